use std::path::{Path, PathBuf};

use super::hub::Hub;

/// Where a checkpoint's files are.
pub(super) enum Source<'a> {
    Folder(&'a Path),
    Hub(Hub<'a>),
}

impl Source<'_> {
    /// The path of a file, or `None` if the checkpoint has no such file.
    pub fn file(&self, name: &str) -> Result<Option<PathBuf>, String> {
        match self {
            Self::Folder(folder) => Ok(Some(folder.join(name)).filter(|path| path.is_file())),
            Self::Hub(hub) => hub.fetch(name),
        }
    }

    pub fn text(&self, name: &str) -> Result<Option<String>, String> {
        let text = self.file(name)?.map(|path| retort_envs::input::read_text(&path, 64 << 20)).transpose();
        text.map_err(|error| format!("{name}: {error}"))
    }
}
