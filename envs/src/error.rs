use std::io;
use std::path::{Path, PathBuf};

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
    /// A level file could not be read.
    #[error("cannot read the level {}: {cause}", file.display())]
    UnreadableLevel {
        /// Its path.
        file: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The text of a level is wrong at some place.
    #[error("{}line {line}, column {column}: {fault}", file_prefix(file.as_deref()))]
    LevelSyntax {
        /// The file that held the text, if any.
        file: Option<PathBuf>,
        /// The line, from 1.
        line: usize,
        /// The character in that line, from 1.
        column: usize,
        /// What is wrong there.
        fault: String,
    },
    /// A level is too large, or an edit would break it.
    #[error("invalid level: {0}")]
    InvalidLevel(String),
    /// A vector environment was stepped while one of its environments had no episode running.
    #[error("environment {index} must be reset before it is stepped")]
    ResetNeeded {
        /// The first such environment.
        index: usize,
    },
    /// An environment breaks the contract of [`Env`](crate::Env).
    #[error("with seed {seed}, after {steps} steps: {fault}")]
    Nonconforming {
        /// The seed of the episode that shows it.
        seed: u64,
        /// How many steps that episode had taken.
        steps: usize,
        /// The rule that was broken.
        fault: String,
    },
    /// An error from an environment defined outside Retort.
    #[error(transparent)]
    Custom(#[from] Box<dyn std::error::Error + Send + Sync>),
}

fn file_prefix(file: Option<&Path>) -> String {
    file.map(|file| format!("{}, ", file.display())).unwrap_or_default()
}
