//! The `learn` command.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::args::{PlayArgs, at_least_one, finite};
use super::inputs::{load_oracle, stop_on_ctrl_c};
use super::methods::{MethodArgs, MethodName, RecipeArgs};
use super::{Status, terminal};
use crate::output::make_folder;
use crate::policies::{Expr, Program, Vocabulary};
use crate::progress::tasks_of;
use crate::{
    Curriculum, Dsl, Episode, Error, Functions, Learned, Method, OutputFile, Rollout, Runner, Seeds,
};

/// The runs of `--all`. `exact` and `codet5` take nothing from solved tasks, so a curriculum changes nothing for them.
const ALL: [(MethodName, bool); 8] = [
    (MethodName::Codet5, true),
    (MethodName::Libt5, true),
    (MethodName::Dreamcoder, true),
    (MethodName::Search, true),
    (MethodName::Exact, true),
    (MethodName::Libt5, false),
    (MethodName::Dreamcoder, false),
    (MethodName::Search, false),
];
const BRIEF_ROUNDS: usize = 8;
const BRIEF_EFFORT: f64 = 0.02;
/// The paper's limit on the search for a task, in seconds.
const PAPER_EFFORT: f64 = 720.0;

type Run = (Box<dyn Method>, bool);

#[derive(Args)]
#[command(mut_arg("episodes", |arg| {
    arg.default_value("50").help("How many episodes to learn from, and how many others to score on, before --min-return")
}))]
pub struct LearnArgs {
    /// The agent to imitate
    #[arg(long, default_value = "accel")]
    oracle: PathBuf,
    /// The methods to run, with commas between them
    #[arg(long, default_value = "search,exact", value_delimiter = ',', ignore_case = true)]
    method: Vec<MethodName>,
    /// The paper's whole experiment: every method, and those that learn also without the curriculum. It makes the
    /// defaults 8 rounds, and an effort of 0.02 for search and dreamcoder
    #[arg(long, conflicts_with_all = ["method", "no_curriculum", "memory", "programs"])]
    all: bool,
    #[command(flatten)]
    options: MethodArgs,
    #[command(flatten)]
    recipe: RecipeArgs,
    /// The folder for checkpoints, libraries and figures; runs that it holds are resumed, and drawn too
    #[arg(long, value_name = "DIR", default_value = "learned")]
    out: PathBuf,
    /// Learn on whole episodes from the start
    #[arg(long)]
    no_curriculum: bool,
    /// Learn no functions
    #[arg(long)]
    no_library: bool,
    /// The longest tasks to learn from and to score on
    #[arg(long, value_name = "N", default_value_t = 30)]
    max_length: usize,
    /// The most rounds of learning [default: 26]
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    max_rounds: Option<NonZeroUsize>,
    /// The most functions that the library grows by in a round
    #[arg(long, value_name = "N", default_value = "3", value_parser = at_least_one)]
    growth: NonZeroUsize,
    /// Leave out episodes with a lower return
    #[arg(long, value_name = "X", default_value_t = 0.85, value_parser = finite, allow_negative_numbers = true)]
    min_return: f64,
    /// Keep a task whose actions are all equal as it is; otherwise it grows until one differs
    #[arg(long)]
    keep_uniform: bool,
    /// Play nothing, and learn a library from these .policy or .lisp files
    #[arg(long, value_name = "POLICY", num_args = 1.., conflicts_with_all = ["oracle", "method", "no_library", "no_curriculum"])]
    programs: Vec<PathBuf>,
    #[command(flatten)]
    play: PlayArgs,
}

impl LearnArgs {
    pub fn run(&self) -> Result<Status, Error> {
        let (env, runner) =
            (self.play.env.make()?, self.play.runner().on_progress(|progress| terminal::note(progress)));
        stop_on_ctrl_c(&runner)?;
        if !self.programs.is_empty() {
            return self.learn_from_files(&Vocabulary::of(env.spaces())?, &runner);
        }
        let methods = self.methods()?;
        Dsl::new(env.spaces(), [])?;
        let (oracle, seeds) = (
            load_oracle(&self.oracle, &env, self.play.device)?,
            Seeds::new(self.play.seed(), self.play.episodes)?,
        );
        let rollout = Rollout::new(&env, self.play.player(&env, &*oracle, &runner)?).keep_observations();
        let training = rollout.play(
            Curriculum::training_seeds(self.play.seed(), seeds.count()),
            &runner,
            Episode::clone,
        )?;
        let evaluation = rollout.play(seeds, &runner, Episode::clone)?;

        let mut plan = Curriculum::new(&env, &training, &evaluation);
        (plan.cut.min_return, plan.cut.grows_uniform) = (Some(self.min_return), !self.keep_uniform);
        plan.learns_library = !self.no_library;
        (plan.max_length, plan.seed) = (self.max_length, self.play.seed());
        let usual_rounds =
            if self.all && !self.recipe.paper_settings { BRIEF_ROUNDS } else { plan.max_rounds };
        (plan.max_rounds, plan.growth) =
            (self.max_rounds.map_or(usual_rounds, usize::from), self.growth.get());
        let mut runs = Vec::new();
        for (mut method, lengthens) in methods {
            let ablation = if lengthens { "" } else { ", without the curriculum" };
            terminal::note(format_args!(
                "Learning to imitate {} by {}{ablation}",
                oracle.name(),
                method.name()
            ));
            plan.lengthens = lengthens;
            runs = crate::write_figures(&self.out, &plan.run(&mut *method, &self.out, &runner)?)?;
        }
        self.report(&runs)?;
        terminal::note(format_args!(
            "Saved figure3.svg, tables.md and each run's library to {}",
            self.out.display()
        ));
        Ok(Status::Done)
    }

    /// The method of each run, and whether its tasks start short.
    fn methods(&self) -> Result<Vec<Run>, Error> {
        let mut t5 = self.options.t5(self.play.seed(), self.play.device);
        t5.recipe = self.recipe.recipe();
        let chosen = Vec::from_iter(self.method.iter().map(|&name| (name, !self.no_curriculum)));
        let run = |&(name, lengthens): &(MethodName, bool)| {
            if name.has_model() && !cfg!(feature = "train") {
                return Err(Error::cannot_train());
            }
            let mut options = self.options.clone();
            let effort = if self.recipe.paper_settings {
                Some(PAPER_EFFORT)
            } else {
                self.all.then_some(BRIEF_EFFORT)
            };
            options.effort = options.effort.or(effort.filter(|_| name != MethodName::Exact));
            Ok((options.untaught(name, &t5)?, lengthens))
        };
        if self.all { &ALL[..] } else { &chosen }.iter().map(run).collect()
    }

    fn report(&self, runs: &[Learned]) -> Result<(), Error> {
        if self.play.json {
            let runs = runs.iter().map(|run| {
                let scores = run.scores.iter().map(|(length, score)| {
                    let mut score = json!(score);
                    score["length"] = json!(length);
                    score
                });
                let (functions, scores) = (run.library.functions().len(), scores.collect::<Vec<_>>());
                json!({"name": run.name, "functions": functions, "rounds": run.rounds, "scores": scores})
            });
            return terminal::say(json!({"runs": runs.collect::<Vec<_>>()}));
        }
        for run in runs {
            let (functions, rounds) = (run.library.functions().len(), run.rounds.len());
            terminal::say(format_args!("{}: {functions} functions after {rounds} rounds", run.name))?;
            let mut shown =
                run.scores.iter().filter(|(length, _)| length.is_none_or(|length| length % 5 == 0));
            shown.try_for_each(|(length, score)| {
                terminal::say(format_args!("  {}: {score}", tasks_of(*length)))
            })?;
        }
        Ok(())
    }

    fn learn_from_files(&self, fallback: &Vocabulary, runner: &Runner) -> Result<Status, Error> {
        let programs: Vec<Program> =
            self.programs.iter().map(|path| Program::load(path, fallback)).collect::<Result<_, _>>()?;
        if let Some(odd) =
            programs.iter().position(|program| program.vocabulary() != programs[0].vocabulary())
        {
            return Err(Error::Setting(format!(
                "{} has another vocabulary than the first program",
                self.programs[odd].display()
            )));
        }
        let bodies: Vec<Expr> = programs.iter().map(Expr::of).collect::<Result<_, _>>()?;
        let mut library = Functions::new(programs[0].vocabulary().clone());
        let functions = library.learn_from(&bodies, Functions::MAX_COUNT, runner)?;
        make_folder(&self.out)?;
        let path = OutputFile::beside_others(self.out.join("library.toml"))?
            .write(library.to_file_text()?.as_bytes())?;
        if self.play.json {
            terminal::say(json!({"functions": functions, "library": path.display().to_string()}))?;
        } else {
            let mut lines = library.functions().iter().zip(library.definitions());
            lines
                .try_for_each(|(function, body)| terminal::say(format_args!("{} = {body}", function.name)))?;
        }
        terminal::note(format_args!("Saved {functions} functions to {}", path.display()));
        Ok(Status::Done)
    }
}
