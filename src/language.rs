use std::path::{Path, PathBuf};

use retort_policies::{Notation, Program};

use crate::{Error, OutputFile};

/// What a program can be written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Language {
    /// A Python file that stands alone
    Python,
    /// A Rust module that needs only the standard library
    Rust,
    /// An ONNX model, which loads back as an oracle
    Onnx,
    /// The Lisp of the LibT5 paper
    Lisp,
    /// Rule text
    Rules,
}

impl Language {
    /// Writes the program to a file, which it replaces.
    pub fn save(self, program: &Program, path: &Path) -> Result<PathBuf, Error> {
        let (bytes, notation) = match self {
            Self::Python => (program.to_python().into_bytes(), None),
            Self::Rust => (program.to_rust().into_bytes(), None),
            Self::Onnx => (program.to_onnx(), None),
            Self::Lisp => (program.to_file_text(Notation::Lisp)?.into_bytes(), Some(Notation::Lisp)),
            Self::Rules => (program.to_file_text(Notation::Rules)?.into_bytes(), Some(Notation::Rules)),
        };
        // A slip here would overwrite a policy with text that is not one.
        if Notation::of(path).is_some_and(|named| Some(named) != notation) {
            let path = path.display();
            return Err(Error::Setting(format!("the extension of {path} is that of another language")));
        }
        OutputFile::replacing(path)?.write(&bytes)
    }
}
