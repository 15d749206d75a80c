use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

use crate::Error;

/// A file to be written whole or not at all.
#[derive(Clone, Debug)]
pub struct OutputFile {
    path: PathBuf,
    replaces: bool,
}

impl OutputFile {
    /// A file that replaces any other at `path`. It fails now if it could not be written later.
    pub fn replacing(path: impl Into<PathBuf>) -> Result<Self, Error> {
        Self { path: path.into(), replaces: true }.tried()
    }

    /// A file at `path` or, if that is taken when it is written, at the first free `stem-2`, `stem-3`, and so on.
    pub fn beside_others(path: impl Into<PathBuf>) -> Result<Self, Error> {
        Self { path: path.into(), replaces: false }.tried()
    }

    /// Writes the contents, and returns where they went.
    pub fn write(&self, contents: &[u8]) -> Result<PathBuf, Error> {
        self.publish(contents).map_err(|source| self.error(source))
    }

    fn tried(self) -> Result<Self, Error> {
        if self.replaces && self.path.is_dir() {
            return Err(self.error(io::ErrorKind::IsADirectory.into()));
        }
        draft_beside(&self.path).map_err(|source| self.error(source))?;
        Ok(self)
    }

    fn error(&self, source: io::Error) -> Error {
        Error::Write { path: self.path.clone(), source }
    }

    fn publish(&self, contents: &[u8]) -> io::Result<PathBuf> {
        let mut draft = draft_beside(&self.path)?;
        draft.write_all(contents)?;
        draft.as_file().sync_all()?;
        if self.replaces {
            draft.persist(&self.path)?;
            return Ok(self.path.clone());
        }
        let (mut path, mut number) = (self.path.clone(), 1);
        loop {
            match draft.persist_noclobber(&path) {
                Ok(_) => return Ok(path),
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => draft = taken.file,
                Err(other) => return Err(other.error),
            }
            number += 1;
            let [stem, extension] =
                [self.path.file_stem(), self.path.extension()].map(Option::unwrap_or_default);
            path.set_file_name([stem, extension].join(format!("-{number}.").as_ref()));
        }
    }
}

/// A hidden file in the same folder as `path`, with the permissions of any new file.
pub(crate) fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    // The full error would name the hidden file, which means nothing to the user.
    Builder::new()
        .make_in(folder, |path| std::fs::File::create_new(path))
        .map_err(|error| error.kind().into())
}
