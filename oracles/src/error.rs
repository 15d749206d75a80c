use retort_envs::EnvError;
use thiserror::Error;

/// Why an oracle could not be loaded or could not act.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum OracleError {
    /// The oracle was made for other observations or actions.
    #[error("{0}")]
    Mismatch(String),
    /// The oracle asked an observation for something that it does not hold.
    #[error(transparent)]
    Observation(#[from] EnvError),
    /// An error from an oracle defined outside Retort.
    #[error(transparent)]
    Custom(#[from] Box<dyn std::error::Error + Send + Sync>),
}
