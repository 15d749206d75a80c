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
    /// A buffer or list is too long or too short.
    #[error("{what} has length {given}, not {expected}")]
    WrongLength {
        /// Which one.
        what: &'static str,
        /// Its length.
        given: usize,
        /// The length that it must have.
        expected: usize,
    },
    /// No environment has this id.
    #[error("unknown environment `{id}`; the nearest id is `{nearest}`")]
    UnknownId {
        /// The id given.
        id: String,
        /// The registered id that is most like it.
        nearest: String,
    },
    /// A keyword is unknown, or has a value that the environment cannot take.
    #[error("keyword `{name}` {fault}; {id} accepts {}", accepted.join(", "))]
    InvalidKeyword {
        /// The environment.
        id: String,
        /// The keyword at fault.
        name: String,
        /// What is wrong with it.
        fault: String,
        /// Every keyword that the environment takes.
        accepted: Vec<String>,
    },
    /// A generator found no place for something, as happens when keywords crowd a level.
    #[error("the level of seed {seed} has no room for everything that belongs in it")]
    NoRoom {
        /// The seed given to `reset`.
        seed: u64,
    },
    /// An error from an environment defined outside Retort.
    #[error(transparent)]
    Custom(#[from] Box<dyn std::error::Error + Send + Sync>),
}
