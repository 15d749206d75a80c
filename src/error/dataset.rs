use std::fmt;
use std::io;
use std::ops::Range;

/// Why a dataset could not be read or added to.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DatasetError {
    /// The system would not read it.
    #[error("{0}")]
    Read(#[from] io::Error),
    /// The file does not begin as datasets do.
    #[error("not a Retort dataset")]
    NotADataset,
    /// The file has a format version that this release does not know.
    #[error("it has format version {found}, and this release reads up to {newest}; it needs a newer Retort")]
    Version {
        /// The file's.
        found: u32,
        /// The newest that this release reads.
        newest: u32,
    },
    /// The header cannot be understood, or is past a limit.
    #[error("bad header: {0}")]
    Header(String),
    /// Part of the file is not as it was written.
    #[error("{0}. `retort dataset merge FILE --salvage --out NEW` copies what is intact")]
    Damaged(Damage),
    /// There is already something at the path of a new dataset.
    #[error("it exists already, and a dataset is never replaced")]
    Exists,
    /// Another writer has the file.
    #[error("another writer has it open")]
    Busy,
    /// The episodes to be added are of another kind than those in the dataset.
    #[error("its {what} is {found}, not {expected}")]
    Mismatch {
        /// The part of the header that differs.
        what: &'static str,
        /// What the dataset has.
        found: String,
        /// What the other episodes have.
        expected: String,
    },
    /// Two datasets to be merged share a seed.
    #[error("seed {0} is also in another of the datasets, so its episode would count twice")]
    SharedSeed(u64),
    /// An episode cannot be stored.
    #[error("the episode of seed {seed} {fault}")]
    BadEpisode {
        /// The episode's seed.
        seed: u64,
        /// What is wrong with it.
        fault: String,
    },
    /// An episode past the last was asked for.
    #[error("there is no episode {index}: it has {count}")]
    NoSuchEpisode {
        /// The episode asked for.
        index: usize,
        /// How many there are.
        count: usize,
    },
    /// A Minari dataset is malformed, or holds what Retort cannot.
    #[error("{0}")]
    Minari(String),
}

/// A part of a file that is not as it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Damage {
    /// The byte at which the part begins.
    pub offset: u64,
    /// What is wrong there.
    pub fault: &'static str,
    /// The episodes that are lost, numbered as they were written. It may be empty.
    pub episodes: Range<u64>,
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "damaged at byte {}: {}", self.offset, self.fault)?;
        match self.episodes.is_empty() {
            true => Ok(()),
            false => write!(f, ", so episodes {} to {} are lost", self.episodes.start, self.episodes.end - 1),
        }
    }
}
