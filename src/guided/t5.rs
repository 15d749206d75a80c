//! CodeT5 and LibT5: a T5 proposes whole programs, and a filter keeps those that imitate the task.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use retort_neural::{Draw, MAX_SEQUENCE, Sampler, T5Model};
use retort_oracles::Device;
use retort_policies::{Expr, Program};

use super::draft::Draft;
use super::phrasebook::Phrasebook;
use super::{Recipe, files, no_model};
use crate::seeds::fingerprint;
use crate::{
    Attempt, Error, Functions, Grammar, Lesson, Method, Problem, Progress, Runner, Steps, Synthesizer, Task,
};

/// The most rules in a proposal, however long the task is.
const MOST_RULES: usize = 64;

/// Which of the paper's two methods a [`T5Method`] is, or their control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum T5Variant {
    /// Trained once, with no library.
    CodeT5,
    /// Trained further each time that the library grows.
    LibT5,
    /// LibT5's decoder with random weights. It needs the `train` feature.
    Untrained,
}

/// A T5 that reads a task once and proposes distinct, well-typed programs, of which those that imitate it are kept.
///
/// Only the network sees the task's actions before the programs are whole. It writes in terms of its own library,
/// whatever functions the grammar has.
///
/// ```
/// use retort_rl::policies::{Notation, Program, Vocabulary};
/// use retort_rl::{Cut, Dsl, Grammar, Imitation, Method, Player, Rollout, Runner, Seeds, T5Method, T5Variant, envs};
///
/// let (maze, runner) = (envs::make("MultiGrid-PerfectMazeSmall-v0", &[])?, Runner::new());
/// let rules = "if wall ahead -> left \n otherwise -> forward";
/// let agent = Program::parse(rules, Notation::Rules, &Vocabulary::of(maze.spaces())?)?;
/// let rollout = Rollout::new(&maze, Player::greedy(&agent)).keep_observations();
/// let episodes = rollout.play(Seeds::new(0, 1)?, &runner, Clone::clone)?;
///
/// let tasks = Cut { min_return: None, ..Cut::paper(10) }.tasks(&episodes);
/// let (mut libt5, grammar) = (T5Method::new(T5Variant::LibT5), Grammar::new(Dsl::new(maze.spaces(), [])?));
/// libt5.load_shipped()?;
/// let score = Imitation::run(&libt5, &tasks[..1], &grammar, &runner)?.score();
/// assert_eq!((score.solved, score.mean_tests), (1.0, Some(1.0)));
/// # Ok::<(), retort_rl::Error>(())
/// ```
pub struct T5Method {
    /// How many programs are proposed for a task: 100 by default, as in the paper.
    pub samples: usize,
    /// The source of the proposals' random choices.
    pub seed: u64,
    /// Where the network runs and is trained. It is read when a model is first used.
    pub device: Device,
    /// How it is trained.
    pub recipe: Recipe,
    pub(super) variant: T5Variant,
    pub(super) trained: Option<(T5Model, Functions)>,
    /// The model after the first lesson, beside a number for that lesson. Its siblings share it.
    pub(super) first: Arc<Mutex<Option<(u64, T5Model)>>>,
    /// Loaded copies of the model that no thread is using.
    idle: Mutex<Vec<Sampler>>,
}

impl T5Method {
    /// A method that has yet to be [trained](Method::train) or [loaded](Method::load).
    pub fn new(variant: T5Variant) -> Self {
        let (seed, device, recipe, trained, first, idle) = Default::default();
        Self { samples: Draw::default().samples, seed, device, recipe, variant, trained, first, idle }
    }

    /// A new method with the same settings. A first lesson that either has learned is not learned again.
    #[must_use]
    #[doc(hidden)]
    pub fn sibling(&self, variant: T5Variant) -> Self {
        let Self { samples, seed, device, .. } = *self;
        Self {
            samples,
            seed,
            device,
            recipe: self.recipe.clone(),
            first: self.first.clone(),
            ..Self::new(variant)
        }
    }

    pub(super) fn adopt(&mut self, model: T5Model, library: Functions) -> Result<(), Error> {
        let model = match self.variant {
            #[cfg(feature = "train")]
            T5Variant::Untrained => {
                retort_train::T5::new(model.shape(), 0)?.export(model.tokenizer().clone())?
            }
            #[cfg(not(feature = "train"))]
            T5Variant::Untrained => return Err(Error::cannot_train()),
            _ => model,
        };
        (self.trained, self.idle) = (Some((model, library)), Mutex::default());
        Ok(())
    }

    /// For each task, the proposals that imitate it. One that no program could imitate is not shown to the network.
    fn propose(&self, tasks: &[Steps], plain: &Grammar, runner: &Runner) -> Result<Vec<Vec<Expr>>, Error> {
        let (model, library) = self.trained.as_ref().ok_or_else(|| no_model(self.name()))?;
        let grammar = plain.with_functions(if self.uses_library() { library.functions() } else { &[] });
        let book = Phrasebook::new(&grammar, model.tokenizer(), model.shape().parts)?;
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        if idle().is_empty() {
            let sampler = Sampler::new(model, self.device, 1)?;
            runner.report(Progress::Placed(&sampler.runtime().placement()));
            idle().push(sampler);
        }
        let is_on_gpu = idle().iter().any(|sampler| sampler.runtime().device().is_gpu());
        runner.clone().threads(if is_on_gpu { 1 } else { runner.thread_count() }).map(tasks, |task| {
            runner.go_on()?;
            let Some(steps) = task.consistent() else { return Ok(Vec::new()) };
            let taken = idle().pop();
            let mut sampler = taken.map_or_else(|| Sampler::new(model, self.device, 1), Ok)?;
            let draft = Draft::new(&book, book.calls_in_a_rule() * steps.len().min(MOST_RULES));
            let (samples, seed) = (self.samples, fingerprint((self.seed, &steps)));
            let draw = Draw { samples, seed, distinct: true, max_tokens: MAX_SEQUENCE, ..Draw::default() };
            let drawn =
                sampler.draw(&book.prompt(&steps)?, draft.clone(), &draw, || runner.stop().is_requested());
            idle().push(sampler);
            let programs = drawn?.into_iter().filter_map(|sample| draft.clone().program(&sample.tokens));
            Ok(programs.filter(|program| grammar.dsl().imitates(program, &steps)).collect())
        })
    }
}

impl Method for T5Method {
    fn name(&self) -> &str {
        match self.variant {
            T5Variant::CodeT5 => "codet5",
            T5Variant::LibT5 => "libt5",
            T5Variant::Untrained => "untrained",
        }
    }

    fn settings(&self) -> String {
        // Checkpoints store this text. A later setting must add nothing to it at the value that earlier runs had.
        let Recipe { pretrained, width, dreams: [first, later], epochs, paper_dreams } = &self.recipe;
        let start = pretrained.clone().unwrap_or_else(|| format!("width {width}"));
        let sort = if *paper_dreams { "plain" } else { "restless" };
        format!(
            "{} samples, seed {}, {start}, {first} and then {later} {sort} dreams, {} and then {} epochs",
            self.samples, self.seed, epochs[0], epochs[1]
        )
    }

    fn uses_library(&self) -> bool {
        self.variant != T5Variant::CodeT5
    }

    fn solve(&self, tasks: &[Task], grammar: &Grammar, runner: &Runner) -> Result<Vec<Attempt>, Error> {
        let proposals = self.propose(&Task::all_steps(tasks, grammar.dsl()), grammar, runner)?;
        Ok(proposals
            .into_iter()
            .map(|programs| Attempt { programs: shortest(programs), proved_smallest: false })
            .collect())
    }

    #[cfg_attr(not(feature = "train"), expect(unused_variables))]
    fn train(&mut self, lesson: &Lesson<'_>, runner: &Runner) -> Result<(), Error> {
        #[cfg(feature = "train")]
        return self.learn(lesson, runner);
        #[cfg(not(feature = "train"))]
        Err(Error::cannot_train())
    }

    fn save(&self, folder: &Path) -> Result<(), Error> {
        let (model, library) = self.trained.as_ref().ok_or_else(|| no_model(self.name()))?;
        files::save(folder, library, &model.files())
    }

    fn load_shipped(&mut self) -> Result<(), Error> {
        let files = if self.uses_library() { files::LIBT5 } else { files::CODET5 };
        self.adopt(T5Model::from_files(files)?, files::shipped_library(files)?)
    }

    fn load(&mut self, folder: &Path) -> Result<(), Error> {
        self.adopt(T5Model::load(folder)?, Functions::load(folder.join(files::LIBRARY))?)
    }
}

impl Synthesizer for T5Method {
    /// The shortest proposals that imitate all the examples together.
    fn synthesize(&self, problem: &Problem<'_>, runner: &Runner) -> Result<Vec<Program>, Error> {
        let grammar = Grammar::new(problem.dsl()?);
        match self.propose(&[problem.steps(grammar.dsl())], &grammar, runner) {
            Err(Error::Stopped) => Ok(Vec::new()),
            proposals => Ok(problem.within_budget(&shortest(proposals?.concat()))),
        }
    }
}

/// As many as the search keeps. Of equally short ones, the likeliest comes first.
fn shortest(mut programs: Vec<Expr>) -> Vec<Expr> {
    programs.sort_by_cached_key(|program| program.inlined().symbols());
    programs.truncate(crate::Enumeration::KEPT);
    programs
}
