//! The list of commands.

use clap::Parser;

use super::args::{CheckArgs, ExportArgs, RunArgs};

/// Turns a black-box agent into a small readable program, runs it in the agent's place, and checks it.
///
/// An ORACLE is `accel` or `random` (built in), an .onnx model, a .toml description of one, or a POLICY.
/// A POLICY is a .policy or .lisp file.
#[derive(Parser)]
#[command(name = "retort", version)]
pub enum Command {
    /// Distil an oracle into a program, save it, and check it
    Distill(super::distill::DistillArgs),
    /// Play an oracle or a policy, and report its return
    Run(RunArgs),
    /// Compare a policy with an oracle; exit 1 if it is below a minimum
    Check(CheckArgs),
    /// Show why a policy acts, and where it parts from an oracle
    Explain(super::explain::ExplainArgs),
    /// Prove that a policy always succeeds, or acts as another does; exit 1 if refuted, 3 if undecided
    Verify(super::verify::VerifyArgs),
    /// Write a policy in another language
    Export(ExportArgs),
    /// Find a program for each piece of a dataset's episodes, as the LibT5 paper does
    Imitate(super::imitate::ImitateArgs),
    /// Learn a library of functions by the LibT5 paper's curriculum, and draw the paper's figures
    Learn(super::learn::LearnArgs),
    /// Write random programs and the prompts that they give, to train a model on
    Dream(super::dream::DreamArgs),
    /// Play an oracle, and store its episodes in a dataset
    Record(super::dataset::RecordArgs),
    /// Describe, merge, export or import datasets
    Dataset(super::dataset::DatasetArgs),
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
