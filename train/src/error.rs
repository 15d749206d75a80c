use retort_envs::EnvError;
use retort_neural::NeuralError;

/// Why training could not start or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TrainError {
    /// From the environment.
    #[error(transparent)]
    Env(#[from] EnvError),
    /// From a T5's shape, tokens or runtime.
    #[error(transparent)]
    Neural(#[from] NeuralError),
    /// A Hugging Face checkpoint could not be fetched or read.
    #[error("cannot load `{name}`: {fault}")]
    Pretrained {
        /// Its name or folder.
        name: String,
        /// What went wrong.
        fault: String,
    },
    /// A setting is out of range, or does not fit the environment.
    #[error("{0}")]
    Setting(String),
    /// A checkpoint is damaged, or comes from another version or another run.
    #[error("the checkpoint {0}")]
    Checkpoint(String),
    /// The gradient is no longer a number.
    #[error("training diverged after {steps} steps: lower the learning rate, and check the data for NaN")]
    Diverged {
        /// The steps learnt from before it did.
        steps: u64,
    },
}

/// Fails with the rule if it does not hold.
pub(crate) fn require(holds: bool, rule: impl std::fmt::Display) -> Result<(), TrainError> {
    if holds { Ok(()) } else { Err(TrainError::Setting(rule.to_string())) }
}
