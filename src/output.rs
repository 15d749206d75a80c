use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

use crate::Error;

/// A file to be written whole or not at all.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// for (name, second) in [("maze.policy", "maze-2.policy"), ("notes", "notes-2")] {
///     let file = retort_rl::OutputFile::beside_others(folder.path().join(name))?;
///     assert!(file.write(b"first")?.ends_with(name));
///     assert!(file.write(b"second")?.ends_with(second));
/// }
/// # Ok::<(), retort_rl::Error>(())
/// ```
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
        self.write_in_parts(|write| write(contents))
    }

    /// The same for contents that `make` passes on a part at a time. If it fails, nothing is written.
    pub(crate) fn write_in_parts(
        &self,
        make: impl FnOnce(&mut dyn FnMut(&[u8]) -> Result<(), Error>) -> Result<(), Error>,
    ) -> Result<PathBuf, Error> {
        let failed = Error::writing(&self.path);
        let mut draft = draft_beside(&self.path).map_err(&failed)?;
        make(&mut |part| draft.write_all(part).map_err(&failed))?;
        self.publish(draft).map_err(failed)
    }

    fn tried(self) -> Result<Self, Error> {
        if self.replaces && self.path.is_dir() {
            return Err(Error::writing(&self.path)(io::ErrorKind::IsADirectory.into()));
        }
        draft_beside(&self.path).map_err(Error::writing(&self.path))?;
        Ok(self)
    }

    fn publish(&self, mut draft: NamedTempFile) -> io::Result<PathBuf> {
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
            let mut name = self.path.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{number}"));
            path.set_file_name(name);
            path.add_extension(self.path.extension().unwrap_or_default());
        }
    }
}

/// A hidden file in the same folder as `path`, with the permissions of any new file.
pub(crate) fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    // The full error would name the hidden file, which means nothing to the user.
    Builder::new().make_in(folder, |path| std::fs::File::create_new(path)).map_err(|error| {
        match error.kind() {
            kind @ io::ErrorKind::NotFound => io::Error::new(kind, "its folder does not exist"),
            kind => kind.into(),
        }
    })
}

/// Makes a folder and those above it, unless they exist.
pub(crate) fn make_folder(folder: &Path) -> Result<(), Error> {
    std::fs::create_dir_all(folder).map_err(Error::writing(folder))
}

/// Writes a file in place of any other.
pub(crate) fn replace(path: impl Into<PathBuf>, contents: impl AsRef<[u8]>) -> Result<(), Error> {
    OutputFile::replacing(path)?.write(contents.as_ref()).map(drop)
}
