use std::fs::File;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::codec::Codec;
use super::file::{Block, Index};
use super::wire::Stream;
use super::{Damage, DatasetError, Header};
use crate::{Episode, Error};

/// A file of episodes, open for reading.
///
/// It shows what was saved when it was opened, even while a writer adds more. Only an index is held in memory.
#[derive(Debug)]
pub struct Dataset {
    path: PathBuf,
    file: Mutex<File>,
    index: Index,
    /// For each block, the number of episodes up to its end.
    ends: Vec<usize>,
}

impl Dataset {
    /// The most memory that one episode may take.
    pub const MAX_EPISODE_BYTES: usize = super::codec::MAX_EPISODE_BYTES;

    /// Reads the header and the index, and refuses a file that is cut short or whose index is damaged.
    ///
    /// Damage to episodes is reported when they are read.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load(path.as_ref(), |index, _| index.require_intact())
    }

    /// Checks the whole file, and keeps what is intact. [`damage`](Self::damage) lists the rest.
    pub fn salvage(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load(path.as_ref(), Index::verify)
    }

    fn load(path: &Path, check: fn(&mut Index, &File) -> Result<(), DatasetError>) -> Result<Self, Error> {
        let read = || {
            let file = retort_envs::input::open(path)?;
            let mut index = Index::read(&file)?;
            check(&mut index, &file)?;
            Ok(Self::new(path, file, index))
        };
        read().map_err(|cause: DatasetError| cause.at(path))
    }

    fn new(path: &Path, file: File, index: Index) -> Self {
        let ends = index.blocks.iter().scan(0, |end, block| {
            *end += block.len();
            Some(*end)
        });
        Self { path: path.into(), file: Mutex::new(file), ends: ends.collect(), index }
    }

    /// Where it was opened.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What its episodes have in common.
    pub fn header(&self) -> &Header {
        &self.index.header
    }

    /// The number of episodes.
    pub fn len(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    /// Whether it has no episodes.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The number of steps in all its episodes.
    pub fn steps(&self) -> u64 {
        self.index.blocks.iter().map(|block| block.steps).sum()
    }

    /// The size of its header and blocks.
    pub fn bytes(&self) -> u64 {
        self.index.end.length
    }

    /// The seed of each episode, in order, from the index.
    ///
    /// It is `None` for an imported episode whose seed is not known. That episode's own `seed` is 0.
    pub fn seeds(&self) -> impl Iterator<Item = Option<u64>> + '_ {
        self.index.blocks.iter().flat_map(Block::seeds)
    }

    /// Every known seed, as ascending ranges that do not touch.
    pub fn seed_ranges(&self) -> Vec<RangeInclusive<u64>> {
        self.index.seed_ranges()
    }

    /// What [`salvage`](Self::salvage) left out.
    pub fn damage(&self) -> &[Damage] {
        &self.index.damage
    }

    /// The episodes in order, with their observations. Skipping passes over whole blocks unread.
    ///
    /// Each episode of a damaged block is an error, and those after it are still read.
    pub fn episodes(&self) -> Episodes<'_> {
        Episodes { dataset: self, codec: Codec::new(self.header()), position: 0, block: None }
    }

    /// One episode, for which only its own block is read.
    pub fn episode(&self, index: usize) -> Result<Episode, Error> {
        let missing = || Err(DatasetError::NoSuchEpisode { index, count: self.len() }.at(&self.path));
        self.episodes().nth(index).unwrap_or_else(missing)
    }
}

/// The episodes of a [`Dataset`], read a block at a time.
pub struct Episodes<'a> {
    dataset: &'a Dataset,
    codec: Codec,
    position: usize,
    block: Option<OpenBlock<'a>>,
}

struct OpenBlock<'a> {
    head: &'a Block,
    seeds: Vec<Option<u64>>,
    streams: Vec<Stream>,
    /// The index of its first episode in the dataset.
    first: usize,
    decoded: usize,
}

impl<'a> Episodes<'a> {
    fn open_block(&self, index: usize) -> Result<OpenBlock<'a>, DatasetError> {
        let Dataset { file, index: Index { blocks, .. }, ends, .. } = self.dataset;
        let number = ends.partition_point(|&end| end <= index);
        let head = &blocks[number];
        let body = head.read_body(&file.lock().unwrap_or_else(PoisonError::into_inner))?;
        let streams = head.unpack(body, self.codec.stream_count())?;
        Ok(OpenBlock {
            head,
            seeds: head.seeds().collect(),
            streams,
            first: ends[number] - head.len(),
            decoded: 0,
        })
    }

    fn read(&mut self, index: usize) -> Result<Episode, DatasetError> {
        let kept = self.block.take().filter(|block| index < block.first + block.seeds.len());
        let mut block = kept.map_or_else(|| self.open_block(index), Ok)?;
        loop {
            let seed = block.seeds[block.decoded].unwrap_or(0);
            let episode = self.codec.decode(seed, &mut block.streams).map_err(|_| block.head.malformed())?;
            block.decoded += 1;
            if block.first + block.decoded > index {
                self.block = Some(block);
                return Ok(episode);
            }
        }
    }
}

impl Iterator for Episodes<'_> {
    type Item = Result<Episode, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.nth(0)
    }

    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        let (index, count) = (self.position.saturating_add(skipped), self.dataset.len());
        self.position = index.saturating_add(1).min(count);
        (index < count).then(|| self.read(index).map_err(|cause| cause.at(&self.dataset.path)))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.dataset.len() - self.position;
        (left, Some(left))
    }
}

impl ExactSizeIterator for Episodes<'_> {}
