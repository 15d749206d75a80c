//! `retort train`: its grammar, and the files of a run.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::{Args, Subcommand, ValueEnum};
use retort_train::{Accel, Agent, Architecture, Report, Settings, Task, Trainer};

use super::args::{at_least_one, count};
use super::env_args::EnvArgs;
use super::{Status, terminal};
use crate::{Error, OutputFile, Stop};

/// One environment needs far fewer steps than ACCEL's curriculum.
const PPO_STEPS: u64 = 5_000_000;
/// The most work that a kill can lose.
const SAVE_EVERY: Duration = Duration::from_secs(30);

#[derive(Args)]
pub struct TrainArgs {
    #[command(subcommand)]
    method: Method,
}

#[derive(Subcommand)]
enum Method {
    /// Train a maze agent by PPO on levels that are replayed by regret and edited
    Accel {
        /// How many levels the buffer holds
        #[arg(long, value_name = "N", default_value_t = Accel::default().capacity)]
        levels: usize,
        /// How many random edits make a child of a replayed level
        #[arg(long, value_name = "N", default_value_t = Accel::default().edits)]
        edits: usize,
        #[command(flatten)]
        run: RunOptions,
    },
    /// Train an agent by PPO on one environment
    Ppo {
        #[command(flatten)]
        env: EnvArgs,
        #[command(flatten)]
        run: RunOptions,
    },
    /// Train a T5 to write programs, on the prompts of random ones
    T5(super::train_t5::T5Args),
}

#[derive(Args)]
struct RunOptions {
    /// The .onnx file for the best agent; a .checkpoint and a .csv learning curve go beside it
    #[arg(long, value_name = "FILE", default_value = "agent.onnx")]
    out: PathBuf,
    /// Go on from the checkpoint; give the same settings as before
    #[arg(long, conflicts_with = "overwrite")]
    resume: bool,
    /// Start again, and replace an earlier run's files
    #[arg(long)]
    overwrite: bool,
    /// Also write the agent of each report, with its steps in the file's name
    #[arg(long)]
    snapshots: bool,
    /// The network
    #[arg(long, default_value = "small", ignore_case = true)]
    network: Network,
    /// How many steps to learn from, such as 500000, 500k or 0.5M [default: 200M for accel, 5M for ppo]
    #[arg(long, value_name = "N", value_parser = count)]
    steps: Option<u64>,
    /// The source of every random choice
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many episodes to play side by side: a multiple of 32
    #[arg(long, value_name = "N", default_value_t = Settings::default().lanes)]
    lanes: usize,
    /// How many steps each lane plays for an update
    #[arg(long, value_name = "N", default_value_t = Settings::default().horizon)]
    horizon: usize,
    /// How many passes to make over each rollout
    #[arg(long, value_name = "N", default_value_t = Settings::default().epochs)]
    epochs: usize,
    /// Adam's first rate, which falls linearly to a twentieth
    #[arg(long, value_name = "X", default_value_t = Settings::default().learning_rate)]
    learning_rate: f32,
    /// The discount of later rewards
    #[arg(long, value_name = "X", default_value_t = Settings::default().discount)]
    discount: f32,
    /// The weight of the bonus for entropy
    #[arg(long, value_name = "X", default_value_t = Settings::default().entropy_weight)]
    entropy_weight: f32,
    /// How many times to score the agent on held-out episodes, at even intervals
    #[arg(long, value_name = "N", default_value_t = Settings::default().reports)]
    reports: u64,
    /// How many threads to use; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    threads: Option<NonZeroUsize>,
    /// Print one JSON object on standard output
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Network {
    /// A dense layer and an LSTM of 64
    Small,
    /// The ACCEL paper's: a convolution and an LSTM of 256
    Published,
}

pub fn train(args: &TrainArgs) -> Result<Status, Error> {
    let (task, usual_steps, run) = match &args.method {
        Method::Accel { levels, edits, run } => (
            Task::Accel(Accel { capacity: *levels, edits: *edits, ..Accel::default() }),
            Settings::default().steps,
            run,
        ),
        Method::Ppo { env, run } => (Task::Env(env.make()?), PPO_STEPS, run),
        Method::T5(args) => return args.run(),
    };
    let steps = run.steps.unwrap_or(usual_steps);
    let threads = run.threads.or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let mut trainer = Trainer::new(task, run.settings(steps), threads)?;
    let files = Files::claim(run)?;
    if run.resume {
        trainer = resume(trainer, &run.checkpoint())?;
        terminal::note(format_args!("Resuming after {} steps", trainer.steps()));
    }
    let stop = Stop::default();
    let switch = stop.clone();
    ctrlc::set_handler(move || switch.request()).map_err(|error| Error::Setting(error.to_string()))?;

    files.save(&trainer)?;
    let (started, first_steps, mut saved) = (Instant::now(), trainer.steps(), Instant::now());
    while !trainer.is_finished() && !stop.is_requested() {
        let report = trainer.advance()?;
        if let Some(report) = &report {
            let seconds = started.elapsed().as_secs_f64();
            let rate = (report.steps - first_steps) as f64 / seconds;
            let left = steps.saturating_sub(report.steps) as f64 / rate;
            terminal::note(format_args!(
                "{seconds:5.0}s  {report} ({:.0}k steps/s, {left:.0}s left)",
                rate / 1e3
            ));
            if run.snapshots {
                run.write_snapshot(trainer.latest(), report.steps)?;
            }
        }
        if report.is_some() || saved.elapsed() > SAVE_EVERY {
            files.save(&trainer)?;
            saved = Instant::now();
        }
    }
    let Some(best) = trainer.best_report().filter(|_| trainer.is_finished()) else {
        files.save(&trainer)?;
        terminal::note(format_args!("Stopped after {} steps; add --resume to go on", trainer.steps()));
        return Ok(Status::Stopped);
    };
    if run.json {
        let out = run.out.to_string_lossy();
        terminal::say(serde_json::json!({ "out": out, "steps": trainer.steps(), "best": best }))?;
    } else {
        terminal::say(format_args!("Wrote {}, the best agent: {best}", run.out.display()))?;
    }
    Ok(Status::Done)
}

fn resume(trainer: Trainer, path: &Path) -> Result<Trainer, Error> {
    let failure = |reason: String| Error::Setting(format!("cannot resume from {}: {reason}", path.display()));
    let checkpoint = retort_train::read_checkpoint(path).map_err(|error| failure(error.to_string()))?;
    trainer.resume(&checkpoint).map_err(|error| failure(error.to_string()))
}

impl RunOptions {
    fn settings(&self, steps: u64) -> Settings {
        let Self { seed, lanes, horizon, epochs, learning_rate, discount, entropy_weight, reports, .. } =
            *self;
        let architecture = match self.network {
            Network::Small => Architecture::Small,
            Network::Published => Architecture::Published,
        };
        let ppo = Settings {
            lanes,
            horizon,
            epochs,
            learning_rate,
            discount,
            entropy_weight,
            ..Settings::default()
        };
        Settings { architecture, seed, steps, reports, ..ppo }
    }

    fn checkpoint(&self) -> PathBuf {
        self.out.with_extension("checkpoint")
    }

    fn write_snapshot(&self, agent: &Agent, steps: u64) -> Result<(), Error> {
        let path = self.out.with_extension(format!("{steps}.onnx"));
        let may_replace = self.resume || self.overwrite;
        let file = if may_replace { OutputFile::replacing(path) } else { OutputFile::beside_others(path) };
        file?.write(&agent.to_onnx()).map(drop)
    }
}

struct Files {
    agent: OutputFile,
    curve: OutputFile,
    checkpoint: OutputFile,
}

impl Files {
    /// Fails before any training if a file is another run's, or could not be written.
    fn claim(run: &RunOptions) -> Result<Self, Error> {
        if !run.out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("onnx")) {
            return Err(Error::Setting(format!("--out must end in .onnx, unlike {}", run.out.display())));
        }
        let paths = [run.out.clone(), run.out.with_extension("csv"), run.checkpoint()];
        if let Some(taken) = paths.iter().find(|path| !run.resume && !run.overwrite && path.exists()) {
            let advice = "add --resume to go on with that run, or --overwrite to replace it";
            return Err(Error::Setting(format!("{} exists: {advice}", taken.display())));
        }
        let [agent, curve, checkpoint] = paths.map(OutputFile::replacing);
        Ok(Self { agent: agent?, curve: curve?, checkpoint: checkpoint? })
    }

    /// The checkpoint goes first, since the other two can be made from it.
    fn save(&self, trainer: &Trainer) -> Result<(), Error> {
        self.checkpoint.write(&trainer.checkpoint()?)?;
        if !trainer.curve().is_empty() {
            self.agent.write(&trainer.best().to_onnx())?;
            self.curve.write(Report::to_csv(trainer.curve()).as_bytes())?;
        }
        Ok(())
    }
}
