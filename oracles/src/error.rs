use std::path::PathBuf;

use retort_envs::EnvError;
use thiserror::Error;

/// Why an oracle could not be loaded or could not act.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum OracleError {
    /// The oracle was made for other observations or actions.
    #[error("{0}")]
    Mismatch(String),
    /// The oracle chose an action that the environment does not have.
    #[error("the oracle `{oracle}` chose action {action}, but there are only {count}, counted from 0")]
    InvalidAction {
        /// The oracle's name.
        oracle: String,
        /// The action that it chose.
        action: usize,
        /// The size of the action space.
        count: usize,
    },
    /// The oracle gave something from which no action follows, such as NaN.
    #[error("the oracle `{oracle}` gave {fault}")]
    InvalidOutput {
        /// The oracle's name.
        oracle: String,
        /// What it gave.
        fault: String,
    },
    /// The turns of a call break the contract of [`Actor::act`](crate::Actor::act).
    #[error("invalid turns: {0}")]
    InvalidTurns(String),
    /// A file could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// An ONNX file is damaged, or the runtime cannot run it.
    #[error("{}: {fault}", path.display())]
    Model {
        /// The model.
        path: PathBuf,
        /// What is wrong with it.
        fault: String,
    },
    /// A description file is malformed.
    #[error("{}: {fault}", path.display())]
    Description {
        /// The description.
        path: PathBuf,
        /// What is wrong with it.
        fault: String,
    },
    /// A model's inputs or outputs do not fit the environment, or could fit it in several ways.
    #[error(
        "{}: {fault}\n\n{listing}\n\nIf the model is meant for this environment, fill in this description, \
         save it as a .toml file beside the model, and name that file in the model's place:\n\n{template}",
        path.display()
    )]
    Unbound {
        /// The model, or its description.
        path: PathBuf,
        /// What does not fit.
        fault: String,
        /// The names, types and shapes on both sides.
        listing: String,
        /// A description file to fill in.
        template: String,
    },
    /// A trace is malformed, or the model does not reproduce it.
    #[error("{}: {fault}", path.display())]
    Trace {
        /// The trace.
        path: PathBuf,
        /// What is wrong, and on which line.
        fault: String,
    },
    /// The ONNX runtime could not be started.
    #[error("{0}")]
    Runtime(String),
    /// The oracle asked an observation for something that it does not hold.
    #[error(transparent)]
    Observation(#[from] EnvError),
    /// An error from an oracle defined outside Retort.
    #[error(transparent)]
    Custom(#[from] Box<dyn std::error::Error + Send + Sync>),
}
