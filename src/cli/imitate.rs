//! The `imitate` command.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use super::args::{at_least_one, finite};
use super::inputs::{grammar, require_empty, runner_on, stop_on_ctrl_c};
use super::methods::{MethodArgs, MethodName};
use super::{Status, terminal};
use crate::oracles::Device;
use crate::{Cut, Dataset, Dsl, Episode, Error, Imitation, Method, Runner, Score};

#[derive(Args)]
pub struct ImitateArgs {
    /// A dataset of the agent's episodes
    #[arg(long, value_name = "FILE")]
    data: PathBuf,
    /// The steps in a task, or `whole` for whole episodes
    #[arg(long, value_name = "N", value_parser = length)]
    length: Length,
    /// How to find programs
    #[arg(long, default_value = "exact", ignore_case = true)]
    method: MethodName,
    #[command(flatten)]
    options: MethodArgs,
    /// A library from `retort learn`, whose functions and probabilities make the grammar
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
    /// A folder from `retort train t5`, or a run's from `retort learn`, for a method with a network [default: built in]
    #[arg(long, value_name = "DIR")]
    model: Option<PathBuf>,
    /// Where a T5 runs: auto, cpu, cuda or webgpu
    #[arg(long, default_value = "auto", value_parser = super::args::device)]
    device: Device,
    /// The source of a T5's random choices
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Leave out episodes with a lower return; the paper's authors used 0.85
    #[arg(long, value_name = "X", value_parser = finite, allow_negative_numbers = true)]
    min_return: Option<f64>,
    /// Keep a task whose actions are all equal as it is; otherwise it grows until one differs, as the authors' did
    #[arg(long)]
    keep_uniform: bool,
    /// A new or empty folder for each task's steps and program
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// How many threads to use; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    threads: Option<NonZeroUsize>,
    /// Print one JSON object on standard output
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy)]
struct Length(Option<NonZeroUsize>);

impl ImitateArgs {
    pub fn run(&self) -> Result<Status, Error> {
        let runner = runner_on(self.threads).on_progress(|progress| terminal::note(progress));
        stop_on_ctrl_c(&runner)?;
        terminal::answer(&self.score(&runner)?, self.json).map(|()| Status::Done)
    }

    pub fn score(&self, runner: &Runner) -> Result<Score, Error> {
        let (method, data) = (self.method()?, Dataset::open(&self.data)?);
        let episodes: Vec<Episode> = data.episodes().collect::<Result<_, _>>()?;
        let grammar = grammar(Dsl::new(&data.header().spaces, &episodes)?, self.library.as_deref())?;
        let cut =
            Cut { length: self.length.0, min_return: self.min_return, grows_uniform: !self.keep_uniform };
        let tasks = cut.tasks(&episodes);
        if tasks.is_empty() {
            return Err(Error::Setting(format!(
                "none of the {} episodes gives a task: try a lower --length or --min-return",
                episodes.len()
            )));
        }
        self.out.as_deref().map(require_empty).transpose()?;
        terminal::note(format_args!(
            "Imitating {} tasks of {} by {}",
            tasks.len(),
            data.header().oracle,
            method.name()
        ));
        let imitation = Imitation::run(&*method, &tasks, &grammar, runner)?;
        if let Some(folder) = &self.out {
            imitation.save(folder, data.header(), runner)?;
            terminal::note(format_args!("Saved {} tasks to {}", tasks.len(), folder.display()));
        }
        Ok(imitation.score())
    }

    fn method(&self) -> Result<Box<dyn Method>, Error> {
        let refusal = match self.method.has_model() {
            true if self.library.is_some() => {
                "a network writes with its own library: give its folder to --model, and no --library"
            }
            false if self.model.is_some() => "--model is for dreamcoder, codet5 and libt5",
            _ if self.device.is_gpu() && !self.method.uses_device() => {
                "only codet5 and libt5 can run on a GPU"
            }
            _ => {
                return self.options.taught(
                    self.method,
                    &self.options.t5(self.seed, self.device),
                    self.model.as_deref(),
                );
            }
        };
        Err(Error::Setting(refusal.into()))
    }
}

fn length(text: &str) -> Result<Length, &'static str> {
    match text.eq_ignore_ascii_case("whole") {
        true => Ok(Length(None)),
        false => {
            text.parse().map(|steps| Length(Some(steps))).map_err(|_| "expected 1 or more steps, or `whole`")
        }
    }
}
