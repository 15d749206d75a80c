mod dataset;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use retort_envs::EnvError;
use retort_neural::NeuralError;
use retort_oracles::OracleError;
use retort_policies::PolicyError;

pub use dataset::{Damage, DatasetError};

/// Why a rollout, a check or a distillation failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// From the environment.
    #[error(transparent)]
    Env(#[from] EnvError),
    /// From the oracle.
    #[error(transparent)]
    Oracle(#[from] OracleError),
    /// From a program.
    #[error(transparent)]
    Policy(#[from] PolicyError),
    /// From a synthesizer's network.
    #[error(transparent)]
    Neural(NeuralError),
    /// A setting is out of range, or contradicts another.
    #[error("{0}")]
    Setting(String),
    /// The oracle broke its contract, or cannot do what was asked of it.
    #[error("the oracle `{name}` {fault}")]
    BadOracle {
        /// The oracle's name.
        name: String,
        /// What it did.
        fault: String,
    },
    /// A model plays no better than chance, so it is probably wired up wrongly.
    #[error(
        "the oracle's return is {oracle:.3}, no better than random play's {random:.3}. It may be fed differently \
         than in training: image scale (none, /10, /255), layout or an x/y swap, missing normalisation or frame \
         stacking, or another environment. Declare these in a .toml description. If the agent really is this \
         weak, pass its return as the expected one (--expect-return)"
    )]
    WeakOracle {
        /// The oracle's mean return.
        oracle: f64,
        /// Random play's, on the same levels.
        random: f64,
    },
    /// The oracle's return is not the one that its owner expected.
    #[error(
        "the oracle's return is {measured:.3}, not the expected {expected}: check its image scale, layout, \
         normalisation and frame stacking, and the environment"
    )]
    UnexpectedReturn {
        /// The return here.
        measured: f64,
        /// The return in the owner's own code.
        expected: f64,
    },
    /// A synthesizer gave no program within the size limit.
    #[error("the synthesizer found no program")]
    NoProgram,
    /// A proof went through all its cases, and they do not add up. That is a fault in Retort.
    #[error("the proof covered {counted} starts, but there are {starts}; this is a bug in Retort")]
    Miscount {
        /// The sum over the cases.
        counted: u64,
        /// The number that there are.
        starts: u64,
    },
    /// A dataset could not be read or added to.
    #[error("dataset {}: {cause}", path.display())]
    Dataset {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong.
        cause: DatasetError,
    },
    /// A library or a checkpoint could not be read.
    #[error("{}: {fault}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What is wrong.
        fault: String,
    },
    /// An output could not be written.
    #[error("cannot write {}: {source}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: std::io::Error,
    },
    /// The work was told to stop before it had a result.
    #[error("stopped")]
    Stopped,
}

impl Error {
    /// For `map_err`: this file could not be written.
    pub(crate) fn writing(path: &Path) -> impl Fn(std::io::Error) -> Self + '_ {
        move |source| Self::Write { path: path.into(), source }
    }

    pub(crate) fn unreadable(path: &Path, fault: impl Display) -> Self {
        Self::Unreadable { path: path.into(), fault: fault.to_string() }
    }

    /// What a build without the `train` feature answers when it is asked to train.
    #[cfg(any(feature = "cli", not(feature = "train")))]
    pub(crate) fn cannot_train() -> Self {
        Self::Setting("this build cannot train: build it with `--features train`".into())
    }
}

impl From<NeuralError> for Error {
    fn from(error: NeuralError) -> Self {
        if matches!(error, NeuralError::Stopped) { Self::Stopped } else { Self::Neural(error) }
    }
}

#[cfg(feature = "train")]
impl From<retort_train::TrainError> for Error {
    fn from(error: retort_train::TrainError) -> Self {
        Self::Setting(error.to_string())
    }
}

impl DatasetError {
    pub(crate) fn at(self, path: &Path) -> Error {
        Error::Dataset { path: path.into(), cause: self }
    }
}
