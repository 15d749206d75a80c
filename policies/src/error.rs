use std::fmt;
use std::path::PathBuf;

use thiserror::Error;

/// Why a program could not be read, built or run.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum PolicyError {
    /// The text breaks the grammar or the types of the language.
    #[error("{at}: {message}")]
    Text {
        /// Where the fault is.
        at: Position,
        /// What was expected there.
        message: String,
    },
    /// A program is past a limit, or uses something outside its vocabulary.
    #[error("invalid program: {0}")]
    Program(String),
    /// A vocabulary contradicts itself or its spaces.
    #[error("invalid vocabulary: {0}")]
    Vocabulary(String),
    /// The environment does not offer a test or an action that the program uses.
    #[error("the policy was made for another space: {0}")]
    Mismatch(String),
    /// The file is of a format version that this release does not know.
    #[error("the policy has format version {0}, but this release reads version 1")]
    Version(i64),
    /// The file's name does not say which notation it holds.
    #[error("a policy file's name ends in .policy or .lisp")]
    Extension,
    /// The file could not be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// Any of the above, in a file.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: Box<PolicyError>,
    },
}

/// A place in a text. Both numbers count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

impl Position {
    pub(crate) fn error(self, message: impl Into<String>) -> PolicyError {
        PolicyError::Text { at: self, message: message.into() }
    }

    /// The place just after `text`.
    pub(crate) fn after(text: &str) -> Self {
        let last_line = text.rsplit('\n').next().unwrap_or_default();
        Self { line: text.matches('\n').count() + 1, column: last_line.chars().count() + 1 }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column)
    }
}

/// A remark that names the known word nearest to a misspelt one, or nothing if none is near.
pub(crate) fn suggestion<S: AsRef<str>>(word: &str, known: impl IntoIterator<Item = S>) -> String {
    let word: String = word.to_lowercase().chars().take(64).collect();
    let distances = known.into_iter().map(|name| (strsim::damerau_levenshtein(&word, name.as_ref()), name));
    match distances.min_by_key(|(distance, _)| *distance) {
        Some((distance @ 1.., name)) if distance <= word.len() / 3 => {
            format!(" (did you mean `{}`?)", name.as_ref())
        }
        _ => String::new(),
    }
}
