use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use same_file::Handle;
use tempfile::TempPath;

use super::codec::{Batch, Codec};
use super::file::{Commit, Index, Packer, preamble, write_at};
use super::{Dataset, DatasetError, Header};
use crate::output::draft_beside;
use crate::{Episode, Error};

/// The longest that episodes wait to be saved while more arrive.
const SAVE_INTERVAL: Duration = Duration::from_secs(1);

/// Adds episodes to a dataset, which it locks against other writers.
///
/// It saves about once a second, and when it is dropped. What it has saved survives a kill or a power cut.
/// Call [`finish`](Self::finish) to hear of errors, and to get bytes that depend on the episodes alone.
pub struct DatasetWriter {
    path: PathBuf,
    file: File,
    /// The file's hidden name, if it is to appear only when it is finished.
    draft: Option<TempPath>,
    header: Header,
    codec: Codec,
    packer: Packer,
    /// The episode being added, and those that wait for their block to fill.
    episode: Batch,
    waiting: Batch,
    written: Commit,
    saved: Commit,
    /// Where the first block begins that was ended early in order to be saved.
    first_short_block: Option<Commit>,
    earlier_seeds: Vec<RangeInclusive<u64>>,
    opened_at: Instant,
    saved_at: Instant,
}

impl DatasetWriter {
    /// Starts a dataset at a path where there is nothing yet.
    pub fn create(path: impl AsRef<Path>, header: &Header) -> Result<Self, Error> {
        let mut writer = Self::draft(path.as_ref(), header)?;
        writer.publish()?;
        Ok(writer)
    }

    /// Continues an intact dataset that has the same header, or starts one if there is none.
    pub fn append(path: impl AsRef<Path>, header: &Header) -> Result<Self, Error> {
        let path = path.as_ref();
        let file = match File::options().read(true).write(true).open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Self::create(path, header),
            opened => opened.map_err(Error::writing(path))?,
        };
        let inspect = || {
            lock(&file)?;
            // The writer before may have put a new file in its place, and then let go of this one.
            if Handle::from_file(file.try_clone()?)? != Handle::from_path(path)? {
                return Err(DatasetError::Busy);
            }
            let mut index = Index::read(&file)?;
            index.header.require_like(header)?;
            index.verify(&file)?;
            index.require_intact().map(|()| index)
        };
        let index = inspect().map_err(|cause| cause.at(path))?;
        file.set_len(index.end.length).map_err(Error::writing(path))?;
        let mut writer = Self::new(path, file, header, index.end)?;
        writer.earlier_seeds = index.seed_ranges();
        Ok(writer)
    }

    /// Starts a dataset that appears at its path only when it is finished.
    pub(super) fn draft(path: &Path, header: &Header) -> Result<Self, Error> {
        if path.symlink_metadata().is_ok() {
            return Err(DatasetError::Exists.at(path));
        }
        let bytes = preamble(header).map_err(|cause| cause.at(path))?;
        Self::draft_from(path, header, &bytes[..], Commit { length: bytes.len() as u64, episodes: 0 })
    }

    /// A draft that begins with the first bytes of a dataset, up to `end`.
    fn draft_from(path: &Path, header: &Header, bytes: impl Read, end: Commit) -> Result<Self, Error> {
        let (mut file, name) = draft_beside(path).map_err(Error::writing(path))?.into_parts();
        lock(&file).map_err(|cause| cause.at(path))?;
        io::copy(&mut bytes.take(end.length), &mut file).map_err(Error::writing(path))?;
        let mut writer = Self::new(path, file, header, end)?;
        writer.draft = Some(name);
        Ok(writer)
    }

    fn new(path: &Path, file: File, header: &Header, end: Commit) -> Result<Self, Error> {
        Ok(Self {
            path: path.into(),
            file,
            draft: None,
            header: header.clone(),
            codec: Codec::new(header),
            packer: Packer::new().map_err(Error::writing(path))?,
            episode: Batch::default(),
            waiting: Batch::default(),
            written: end,
            saved: end,
            first_short_block: None,
            earlier_seeds: Vec::new(),
            opened_at: Instant::now(),
            saved_at: Instant::now(),
        })
    }

    /// Adds an episode that kept its observations. Its shadows are not stored.
    ///
    /// If its `driver.best` is empty, the actions taken stand for it.
    pub fn push(&mut self, episode: &Episode) -> Result<(), Error> {
        self.push_with_seed(episode, Some(episode.seed))
    }

    pub(crate) fn push_with_seed(&mut self, episode: &Episode, seed: Option<u64>) -> Result<(), Error> {
        self.codec.encode(episode, &mut self.episode).map_err(|cause| cause.at(&self.path))?;
        self.episode.seeds.fill(seed);
        self.waiting.extend(&self.episode);
        self.write_if_due()
    }

    /// Adds an episode that was coded elsewhere, under the same header.
    pub(super) fn push_coded(&mut self, episode: &Batch) -> Result<(), Error> {
        self.waiting.extend(episode);
        self.write_if_due()
    }

    /// How many episodes of the file are safely on the disk, those of earlier writers included.
    pub fn saved(&self) -> u64 {
        self.saved.episodes
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn header(&self) -> &Header {
        &self.header
    }

    /// The seeds that the file had when it was opened, as ascending ranges.
    pub(super) fn earlier_seeds(&self) -> &[RangeInclusive<u64>] {
        &self.earlier_seeds
    }

    /// Saves every episode so far.
    pub fn save(&mut self) -> Result<(), Error> {
        if !self.waiting.seeds.is_empty() {
            self.first_short_block.get_or_insert(self.written);
        }
        self.write_and_commit()
    }

    /// Saves the rest, and opens the dataset for reading.
    pub fn finish(mut self) -> Result<Dataset, Error> {
        self.write_and_commit()?;
        self.publish()?;
        if let Some(start) = self.first_short_block {
            self.repack_from(start)?;
        }
        Dataset::open(&self.path)
    }

    fn write_if_due(&mut self) -> Result<(), Error> {
        let is_full = Packer::is_full(&self.waiting);
        if is_full {
            self.write_block()?;
        }
        if self.draft.is_some() {
            return Ok(());
        }
        // Full blocks are saved well within the interval, so that a fast recording never needs a short one.
        // The first is saved at once, and the gaps then grow.
        let (unsaved, age) = (self.saved_at.elapsed(), self.saved_at - self.opened_at);
        let patience = if is_full { (4 * age).min(SAVE_INTERVAL / 2) } else { SAVE_INTERVAL };
        if unsaved >= patience { self.save() } else { Ok(()) }
    }

    fn write_block(&mut self) -> Result<(), Error> {
        if self.waiting.seeds.is_empty() {
            return Ok(());
        }
        let Commit { length, episodes } = self.written;
        let block = self.packer.pack(&self.waiting, episodes).map_err(Error::writing(&self.path))?;
        if let Err(error) = write_at(&self.file, length, &block) {
            // The disk may be full. Give back the half-written block, and keep the whole ones.
            let _ = self.file.set_len(length);
            let _ = self.commit();
            return Err(Error::writing(&self.path)(error));
        }
        self.written = Commit {
            length: length + block.len() as u64,
            episodes: episodes + self.waiting.seeds.len() as u64,
        };
        self.waiting.clear();
        Ok(())
    }

    fn write_and_commit(&mut self) -> Result<(), Error> {
        self.write_block()?;
        if self.saved == self.written { Ok(()) } else { self.commit() }
    }

    fn commit(&mut self) -> Result<(), Error> {
        self.written.write(&self.file).map_err(Error::writing(&self.path))?;
        (self.saved, self.saved_at) = (self.written, Instant::now());
        Ok(())
    }

    /// Gives a draft its name, unless something has taken that meanwhile.
    fn publish(&mut self) -> Result<(), Error> {
        let Some(draft) = self.draft.take() else { return Ok(()) };
        self.file.sync_data().map_err(Error::writing(&self.path))?;
        draft.persist_noclobber(&self.path).map_err(|failure| match failure.error.kind() {
            io::ErrorKind::AlreadyExists => DatasetError::Exists.at(&self.path),
            _ => Error::writing(&self.path)(failure.error),
        })?;
        sync_folder_of(&self.path);
        Ok(())
    }

    /// Replaces the file with one whose blocks from `start` on are full, so that timing leaves no trace in it.
    fn repack_from(&mut self, start: Commit) -> Result<(), Error> {
        let failed = Error::writing(&self.path);
        let target = fs::canonicalize(&self.path).map_err(&failed)?;
        self.file.rewind().map_err(&failed)?;
        let mut copy = Self::draft_from(&target, &self.header, &self.file, start)?;
        for episode in Dataset::open(&target)?.episodes().skip(start.episodes as usize) {
            copy.push(&episode?)?;
        }
        copy.write_block()?;
        copy.commit()?;
        self.file.metadata().and_then(|old| copy.file.set_permissions(old.permissions())).map_err(&failed)?;
        copy.draft
            .take()
            .map_or(Ok(()), |draft| draft.persist(&target))
            .map_err(|failure| failed(failure.error))?;
        sync_folder_of(&target);
        Ok(())
    }
}

impl Drop for DatasetWriter {
    fn drop(&mut self) {
        if self.draft.is_none() {
            let _ = self.write_and_commit();
        }
        // A child process that is being started shares the file for a moment, and would keep the lock alive.
        let _ = self.file.unlock();
    }
}

fn lock(file: &File) -> Result<(), DatasetError> {
    file.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => DatasetError::Busy,
        TryLockError::Error(error) => error.into(),
    })
}

/// Makes a new name survive a power cut, on the systems that let a folder be synced.
fn sync_folder_of(path: &Path) {
    let _ = File::open(path.with_file_name(".")).and_then(|folder| folder.sync_all());
}
