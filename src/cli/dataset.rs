//! `retort record` and `retort dataset`: their grammar, and what they do.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};

use super::args::PlayArgs;
use super::inputs::{load_oracle, stop_on_ctrl_c};
use super::{Status, terminal};
use crate::{Dataset, DatasetError, Error, Record, Runner, Seeds};

#[derive(Args)]
pub struct RecordArgs {
    /// The agent to record: accel, random, an .onnx model, a .toml description of one, or a policy
    #[arg(long, default_value = "accel")]
    oracle: PathBuf,
    /// The dataset to write; one that exists is never replaced
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Add to the dataset: with --seed, the episodes that it lacks; without, new ones after its highest seed
    #[arg(long)]
    append: bool,
    /// Also store the oracle's score for each action
    #[arg(long)]
    scores: bool,
    #[command(flatten)]
    play: PlayArgs,
}

#[derive(Args)]
pub struct DatasetArgs {
    #[command(subcommand)]
    job: Job,
    /// Print one JSON object on standard output
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Job {
    /// Describe a dataset and verify its checksums; exit 2 if it is damaged
    Info {
        /// The dataset
        file: PathBuf,
    },
    /// Join datasets that were recorded on separate seeds
    Merge {
        /// The datasets
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// The dataset to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
        /// Leave out damaged blocks instead of stopping at them
        #[arg(long)]
        salvage: bool,
    },
    /// Write a dataset in another format
    Export {
        /// The dataset
        file: PathBuf,
        /// The format
        #[arg(long, value_name = "FORMAT", ignore_case = true)]
        to: Format,
        /// The folder to write, such as ~/.minari/datasets/maze-v0
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// Minari's id for it, such as mazes/expert-v0 [default: from the folder's name]
        #[arg(long)]
        id: Option<String>,
    },
    /// Convert a Minari dataset in HDF5 form
    Import {
        /// The Minari dataset's folder
        dir: PathBuf,
        /// The dataset to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Minari's, in HDF5
    Minari,
}

pub fn record(args: &RecordArgs) -> Result<Status, Error> {
    let play = &args.play;
    let runner = play.runner().on_progress(|progress| terminal::note(progress));
    let (env, seeds) = (play.env.make()?, Seeds::new(play.seed(), play.episodes)?);
    let oracle = load_oracle(&args.oracle, &env, args.play.device)?;
    stop_on_ctrl_c(&runner)?;
    let record = Record::new(&env, play.player(&env, &*oracle, &runner)?).scores(args.scores);
    let dataset = match (args.append, play.seed) {
        (false, _) => record.create(&args.out, seeds, &runner),
        (true, Some(_)) => record.resume(&args.out, seeds, &runner),
        (true, None) => record.extend(&args.out, play.episodes, &runner),
    };
    if matches!(dataset, Err(Error::Dataset { cause: DatasetError::Exists, .. })) {
        terminal::note(format_args!("To finish a recording, add --append --seed {}", play.seed()));
    }
    terminal::answer(&dataset?.summary(), play.json)?;
    Ok(Status::Done)
}

pub fn dataset(args: &DatasetArgs) -> Result<Status, Error> {
    let runner = Runner::new();
    if !matches!(args.job, Job::Info { .. }) {
        // A job that is stopped, rather than killed, removes its draft.
        stop_on_ctrl_c(&runner)?;
    }
    let dataset = match &args.job {
        Job::Info { file } => Dataset::salvage(file)?,
        Job::Merge { files, out, salvage } => {
            let open = |file| if *salvage { Dataset::salvage(file) } else { Dataset::open(file) };
            let parts: Vec<Dataset> = files.iter().map(open).collect::<Result<_, _>>()?;
            parts.iter().for_each(name_damage);
            Dataset::merge(&parts, out, &runner)?
        }
        Job::Export { file, to: Format::Minari, out, id } => {
            let dataset = Dataset::open(file)?;
            dataset.export_minari(out, id.as_deref(), &runner)?;
            terminal::note(format_args!("Saved to {}", out.display()));
            dataset
        }
        Job::Import { dir, out } => Dataset::import_minari(dir, out, &runner)?,
    };
    terminal::answer(&dataset.summary(), args.json)?;
    name_damage(&dataset);
    Ok(if dataset.damage().is_empty() { Status::Done } else { Status::BadInput })
}

fn name_damage(dataset: &Dataset) {
    for damage in dataset.damage() {
        terminal::note(format_args!("{} is {damage}", dataset.path().display()));
    }
}
