//! `retort train t5`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use super::args::at_least_one;
use super::inputs::{require_empty, runner_on, stop_on_ctrl_c};
use super::methods::RecipeArgs;
use super::{Status, terminal};
use crate::oracles::Device;
use crate::{
    Dreams, Dsl, Error, Functions, Grammar, Lesson, Method, OutputFile, Recipe, T5Method, T5Variant,
};

#[derive(Args)]
pub struct T5Args {
    /// A new or empty folder for the model, which `retort imitate --model` reads
    #[arg(long, value_name = "DIR", default_value = "t5")]
    out: PathBuf,
    /// Go on from the checkpoint in that folder; give the same settings as before
    #[arg(long, conflicts_with = "overwrite")]
    resume: bool,
    /// Start again, and replace an earlier run's files
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    recipe: RecipeArgs,
    /// A library from `retort learn`, whose functions and probabilities make the grammar
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
    /// Where to train: auto, cpu, cuda or webgpu
    #[arg(long, default_value = "auto", value_parser = super::args::device)]
    device: Device,
    /// The source of every random choice
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many threads to use; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    threads: Option<NonZeroUsize>,
    /// Print one JSON object on standard output
    #[arg(long)]
    json: bool,
}

impl T5Args {
    pub fn run(&self) -> Result<Status, Error> {
        let (mazes, runner) =
            (Dreams::mazes()?, runner_on(self.threads).on_progress(terminal::progress_printer()));
        let plain = Grammar::new(Dsl::new(mazes.spaces(), [])?);
        let empty = || Ok(Functions::new(plain.dsl().vocabulary().clone()));
        let library = self.library.as_ref().map_or_else(empty, Functions::load)?;
        let (grammar, checkpoint) = (library.grammar(&plain)?, self.claim()?);
        let mut lesson = Lesson::new(&grammar, &library, &mazes, self.seed);
        lesson.checkpoint = Some(&checkpoint);

        let mut t5 = T5Method::new(T5Variant::LibT5);
        (t5.recipe, t5.device) = (self.recipe.recipe(), self.device);
        stop_on_ctrl_c(&runner)?;
        t5.train(&lesson, &runner).inspect_err(|error| {
            if matches!(error, Error::Stopped) && checkpoint.exists() {
                terminal::note("Saved a checkpoint; add --resume to go on");
            }
        })?;
        t5.save(&self.out)?;
        // A short run makes none, and one that is left behind does no harm.
        let _ = std::fs::remove_file(&checkpoint);
        if self.json {
            let (out, Recipe { dreams, epochs, .. }) = (self.out.to_string_lossy(), t5.recipe);
            terminal::say(serde_json::json!({ "out": out, "dreams": dreams[0], "epochs": epochs[0] }))?;
        } else {
            terminal::say(format_args!(
                "Wrote {0}; use it with `retort imitate --method libt5 --model {0}`",
                self.out.display()
            ))?;
        }
        Ok(Status::Done)
    }

    /// The checkpoint's path. It fails before any training if the folder is another run's, or could not be written.
    fn claim(&self) -> Result<PathBuf, Error> {
        let checkpoint = self.out.join("training.checkpoint");
        if self.resume && !checkpoint.exists() {
            return Err(Error::Setting(format!("cannot resume: there is no {}", checkpoint.display())));
        }
        match require_empty(&self.out) {
            Err(Error::Setting(_)) if self.resume => {}
            Err(Error::Setting(_)) if self.overwrite => drop(std::fs::remove_file(&checkpoint)),
            Err(Error::Setting(taken)) => {
                return Err(Error::Setting(format!(
                    "{taken}: add --resume to go on with its run, or --overwrite to replace it"
                )));
            }
            other => other?,
        }
        OutputFile::replacing(&checkpoint).map(|_| checkpoint)
    }
}
