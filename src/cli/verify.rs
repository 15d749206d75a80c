//! The `verify` command.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use super::args::{at_least_one, positive};
use super::env_args::EnvArgs;
use super::inputs::{load_policy, read_policy, runner_on};
use super::{Status, terminal};
use crate::{Equivalence, Error, OutputFile, Runner, Verdict, Verify};

#[derive(Args)]
pub struct VerifyArgs {
    /// The program to verify
    policy: PathBuf,
    /// Decide instead whether it always acts as this program does, in any environment
    #[arg(long, value_name = "POLICY", conflicts_with_all = ["anywhere", "count_all", "effort", "out"])]
    same_as: Option<PathBuf>,
    #[command(flatten)]
    env: EnvArgs,
    /// Start on every empty cell of the level, facing each way
    #[arg(long)]
    anywhere: bool,
    /// Go on after the first failure, to count them all
    #[arg(long)]
    count_all: bool,
    /// The most work to spend, where 1 is about a minute on two cores
    #[arg(long, value_name = "X", default_value_t = Verify::EFFORT, value_parser = positive)]
    effort: f64,
    /// The level file for a counterexample [default: counterexample.txt, numbered if that exists]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// How many threads to use; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    threads: Option<NonZeroUsize>,
    /// Print one JSON object on standard output
    #[arg(long)]
    json: bool,
}

impl VerifyArgs {
    pub fn run(&self) -> Result<Status, Error> {
        let env = self.env.make()?;
        if let Some(other) = &self.same_as {
            let (first, second) = (read_policy(&self.policy, &env)?, read_policy(other, &env)?);
            let equivalence = Equivalence::of(&first, &second, &Runner::new())?;
            return terminal::answer(&equivalence, self.json).map(|()| status(equivalence.result));
        }
        let (program, out) =
            (load_policy(&self.policy, &env)?, self.out.as_deref().map(Verify::level_file).transpose()?);
        let runner = runner_on(self.threads).on_progress(terminal::progress_printer());
        let verify = Verify::new(&env).effort(self.effort).anywhere(self.anywhere).count_all(self.count_all);
        let verification = verify.run(&program, &runner)?;

        let level = verification.counterexample.as_ref().and_then(|found| found.level.as_ref());
        // The answer is shown even if the level could not be saved.
        let saved = level.map(|level| {
            out.map_or_else(|| OutputFile::beside_others("counterexample.txt"), Ok)?
                .write(level.to_string().as_bytes())
        });
        let path = saved.as_ref().and_then(|saved| Some(saved.as_ref().ok()?.display().to_string()));
        if self.json {
            let mut object = serde_json::json!(verification);
            object["level_file"] = path.into();
            terminal::say(object)?;
        } else {
            terminal::say(&verification)?;
        }
        if let Some(path) = saved.transpose()? {
            let (policy, path) = (self.policy.display(), path.display());
            terminal::note(format_args!(
                "\nSaved to {path}. Replay it with: retort run {policy} --env {path} --episodes 1"
            ));
        }
        Ok(status(verification.result))
    }
}

fn status(verdict: Verdict) -> Status {
    match verdict {
        Verdict::Proved => Status::Done,
        Verdict::Refuted => Status::BelowMinimum,
        Verdict::Undecided => Status::Undecided,
    }
}
