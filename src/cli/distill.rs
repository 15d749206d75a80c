//! The `distill` command.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use serde::Serialize;

use super::args::{PlayArgs, positive, seconds};
use super::inputs::{load_oracle, require_empty, stop_on_ctrl_c};
use super::{Status, terminal};
use crate::envs;
use crate::policies::{Notation, PolicyError, Program, Vocabulary};
use crate::{Budget, Dataset, Distill, Distilled, Error, Finalist, Functions, OutputFile};

#[derive(Args)]
pub struct DistillArgs {
    /// The agent: accel, random, an .onnx model, a .toml description of one, or a policy [default: accel, unless there is --data]
    #[arg(long)]
    oracle: Option<PathBuf>,
    /// A dataset of the agent's episodes; its own environment is the default
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// The most tests that the program may have; a test is one question, such as `wall ahead`
    #[arg(long, value_name = "N", default_value_t = Budget::default().max_tests)]
    max_tests: usize,
    /// The most work to spend, where 1 is about a minute on two cores
    #[arg(long, value_name = "X", default_value_t = Budget::default().effort, value_parser = positive)]
    effort: f64,
    /// Stop searching after this long; a search that is cut short is not reproducible
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// A program to refine, in place of starting afresh
    #[arg(long, value_name = "POLICY")]
    start_from: Option<PathBuf>,
    /// A library from `retort learn`; the conditions that it knows are written by name
    #[arg(long, value_name = "FILE", value_parser = |path: &str| Functions::load(path).map(Box::new))]
    library: Option<Box<Functions>>,
    /// Feed the counterexamples of proofs back into the search, and prefer a proved program
    #[arg(long)]
    verify: bool,
    /// The .policy or .lisp file to write [default: distilled.policy, numbered if that exists]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// A new or empty folder for the best program of each size
    #[arg(long, value_name = "DIR")]
    frontier: Option<PathBuf>,
    #[command(flatten)]
    pub play: PlayArgs,
}

impl DistillArgs {
    pub fn run(&self) -> Result<Status, Error> {
        let (out, runner) = (self.output()?, self.play.runner().on_progress(terminal::progress_printer()));
        let data = self.data.as_deref().map(Dataset::open).transpose()?;
        stop_on_ctrl_c(&runner)?;
        if let (Some(data), None) = (&data, &self.oracle) {
            if self.verify {
                return Err(Error::Setting("--verify needs --oracle, to play the counterexamples".into()));
            }
            let env = self.play.env.of_data_if_any(data)?;
            let start = self.start(&data.header().spaces)?;
            terminal::note(format_args!(
                "Distilling {} from {}",
                data.header().oracle,
                data.path().display()
            ));
            let job = Distill::offline(data, env.as_ref()).episodes(self.play.episodes);
            return self.deliver(&self.configure(job, start.as_ref()).run(&runner)?, out);
        }
        let env = data.as_ref().map_or_else(|| self.play.env.make(), |data| self.play.env.of_data(data))?;
        let (oracle, start) = (
            load_oracle(self.oracle.as_deref().unwrap_or("accel".as_ref()), &env, self.play.device)?,
            self.start(env.spaces())?,
        );
        terminal::note(format_args!("Distilling {} on {env}", oracle.name()));
        let job = data.iter().fold(Distill::checked_by(self.play.check(&env, &*oracle)), Distill::examples);
        self.deliver(&self.configure(job, start.as_ref()).verify(self.verify).run(&runner)?, out)
    }

    fn configure<'a, S>(&'a self, job: Distill<'a, S>, start: Option<&'a Program>) -> Distill<'a, S> {
        let job = self.library.iter().fold(job, |job, library| job.library(&**library));
        job.seed(self.play.seed())
            .max_tests(self.max_tests)
            .effort(self.effort)
            .time_limit(self.time_limit)
            .start_from(start)
    }

    fn start(&self, spaces: &envs::Spaces) -> Result<Option<Program>, Error> {
        Ok(self.start_from.as_ref().map(|path| Program::load(path, &Vocabulary::of(spaces)?)).transpose()?)
    }

    /// Fails now, and not after the search, if the results could not be saved.
    fn output(&self) -> Result<(OutputFile, Notation), Error> {
        self.frontier.as_deref().map(require_empty).transpose()?;
        let Some(path) = &self.out else {
            return Ok((OutputFile::beside_others("distilled.policy")?, Notation::Rules));
        };
        let unknown = || PolicyError::File { path: path.clone(), cause: Box::new(PolicyError::Extension) };
        Ok((OutputFile::replacing(path)?, Notation::of(path).ok_or_else(unknown)?))
    }

    fn deliver<R: Display + Serialize>(
        &self,
        distilled: &Distilled<R>,
        (out, notation): (OutputFile, Notation),
    ) -> Result<Status, Error> {
        // The program is shown even if it could not be saved.
        let saved = out.write(distilled.program.to_file_text(notation)?.as_bytes());
        terminal::note(distilled.spent);
        terminal::note(terminal::trade_off(&distilled.finalists));
        let program = format_args!("{}\n", distilled.program);
        if self.play.json {
            terminal::note(program)
        } else {
            terminal::say(program)?
        }
        distilled.report.iter().try_for_each(|report| terminal::answer(report, self.play.json))?;
        for verification in &distilled.verifications {
            let text = format_args!("\n{verification}");
            if self.play.json { terminal::note(text) } else { terminal::say(text)? }
        }
        let unchecked = if distilled.report.is_some() { "" } else { " the best program so far, unchecked," };
        terminal::note(format_args!("\nSaved{unchecked} to {}", saved?.display()));
        self.frontier.iter().try_for_each(|folder| save_frontier(folder, &distilled.finalists))?;
        Ok(if distilled.report.is_some() { Status::Done } else { Status::Stopped })
    }
}

fn save_frontier(folder: &Path, finalists: &[Finalist]) -> Result<(), Error> {
    for Finalist { program, .. } in finalists {
        let file = OutputFile::beside_others(folder.join(format!("{:02}-tests.policy", program.size())))?;
        file.write(program.to_file_text(Notation::Rules)?.as_bytes())?;
    }
    terminal::note(format_args!("Saved {} programs to {}", finalists.len(), folder.display()));
    Ok(())
}
