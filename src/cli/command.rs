//! The list of commands.

use clap::Parser;

use super::args::{CheckArgs, ExportArgs, RunArgs};

const OVERVIEW: &str = "\
Examples:
  retort distill
  retort distill --oracle agent.onnx --env CartPole-v1 --out pole.policy
  retort explain pole.policy --oracle agent.onnx --env CartPole-v1 --out pole.html
  retort export pole.policy --to python --out pole.py

Exit status: 0 done, 1 below a minimum or refuted, 2 bad input, 3 undecided, 130 stopped";

const CHECK: &str = "\
A policy does not store its environment, so give the --env that it was distilled in:
  retort check pole.policy --oracle agent.onnx --env CartPole-v1 --min-return-ratio 0.95";

const VERIFY: &str = "\
Mazes above 11x11, the default among them, have too many layouts for a proof. Try:
  retort verify distilled.policy --env MultiGrid-PerfectMazeSmall-v0 --env-arg size=9
  retort verify edited.policy --same-as distilled.policy";

/// Turns a black-box agent into a small readable program, runs it in the agent's place, and checks it.
///
/// An ORACLE is `accel` or `random` (built in), an .onnx model, a .toml description of one, or a POLICY.
/// A POLICY is a .policy or .lisp file.
#[derive(Parser)]
#[command(name = "retort", version, after_help = OVERVIEW)]
pub enum Command {
    /// Distil an agent (the oracle) into a program, save it, and check it
    #[command(alias = "distil")]
    Distill(super::distill::DistillArgs),
    /// Play an oracle or a policy, and report its return
    Run(RunArgs),
    /// Compare a program (a policy file) with an oracle; exit 1 if it is below a minimum
    #[command(after_help = CHECK)]
    Check(CheckArgs),
    /// Show why a policy acts, and where it parts from an oracle
    Explain(super::explain::ExplainArgs),
    /// Prove that a policy always succeeds, or acts as another does; exit 1 if refuted, 3 if undecided
    #[command(after_help = VERIFY)]
    Verify(super::verify::VerifyArgs),
    /// Write a policy in another language
    Export(ExportArgs),
    /// Play an oracle, and store its episodes in a dataset
    Record(super::dataset::RecordArgs),
    /// Describe, merge, export or import datasets
    Dataset(super::dataset::DatasetArgs),
    /// Find a program for each piece of a dataset's episodes, as the LibT5 paper does
    Imitate(super::imitate::ImitateArgs),
    /// Learn a library of functions by the LibT5 paper's curriculum, and draw the paper's figures
    Learn(super::learn::LearnArgs),
    /// Write random programs and the prompts that they give, to train a model on
    Dream(super::dream::DreamArgs),
    /// Train an agent to distil, or a T5
    #[cfg(feature = "train")]
    Train(super::train::TrainArgs),
    /// Train an agent to distil, or a T5 (needs a build with the `train` feature)
    #[cfg(not(feature = "train"))]
    #[command(disable_help_flag = true)]
    Train {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        _ignored: Vec<std::ffi::OsString>,
    },
    /// List the built-in environments
    Envs {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Print a script that completes commands, options and environment ids
    ///
    /// For bash, add this to ~/.bashrc: eval "$(retort completions bash)"
    Completions {
        /// The shell to write it for
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}
