use thiserror::Error;

/// Why an environment could not be made, stepped or observed.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum EnvError {
    /// A space contradicts itself.
    #[error("invalid space: {0}")]
    InvalidSpace(String),
    /// The observation has no field or component of this name and type.
    #[error("the observation has no {wanted}; it has {space}")]
    NoSuchEntry {
        /// What was asked for.
        wanted: String,
        /// What the observation holds.
        space: String,
    },
    /// The action is outside the action space.
    #[error("action {action} is outside the action space, which has {count} actions")]
    InvalidAction {
        /// The action given.
        action: usize,
        /// The size of the action space.
        count: usize,
    },
    /// An error from an environment defined outside Retort.
    #[error(transparent)]
    Custom(#[from] Box<dyn std::error::Error + Send + Sync>),
}
