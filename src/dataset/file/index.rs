//! Finding a file's blocks, by stepping from head to head.

use std::fs::File;
use std::io;
use std::ops::RangeInclusive;

use super::block::{Block, MARKER};
use super::preamble::{Commit, Preamble};
use super::read_at;
use crate::dataset::{Damage, DatasetError, Header};

/// What a file holds, short of its episodes.
#[derive(Debug)]
pub struct Index {
    pub header: Header,
    /// The blocks that have a sound head, and are all there.
    pub blocks: Vec<Block>,
    /// Where the last of them ends.
    pub end: Commit,
    pub damage: Vec<Damage>,
}

impl Index {
    pub fn read(file: &File) -> Result<Self, DatasetError> {
        let Preamble { header, commit, end: mut offset, mut damage } = Preamble::read(file)?;
        let size = file.metadata()?.len();
        // What lies past the saved length is the unfinished work of a writer, not damage.
        let limit = commit.map_or(size, |commit| commit.length.min(size));
        let (mut blocks, mut episodes) = (Vec::new(), 0);
        while let Some(block) =
            next_block(file, offset, limit, episodes)?.filter(|block| block.body.end <= limit)
        {
            if (block.offset, block.episodes.start) != (offset, episodes) {
                damage.push(Damage { offset, fault: BAD_HEAD, episodes: episodes..block.episodes.start });
            }
            (offset, episodes) = (block.body.end, block.episodes.end);
            blocks.push(block);
        }
        let end = Commit { length: offset, episodes };
        if let Some(commit) = commit.filter(|&commit| commit != end) {
            let fault = if commit.length > size { "the file is cut short" } else { BAD_HEAD };
            damage.push(Damage { offset, fault, episodes: episodes..commit.episodes });
        }
        Ok(Self { header, blocks, end, damage })
    }

    /// Reads every block, and sets aside those that fail their checksums.
    pub fn verify(&mut self, file: &File) -> Result<(), DatasetError> {
        for block in std::mem::take(&mut self.blocks) {
            match block.read_body(file) {
                Ok(_) => self.blocks.push(block),
                Err(DatasetError::Damaged(damage)) => self.damage.push(damage),
                Err(other) => return Err(other),
            }
        }
        self.damage.sort_by_key(|damage| damage.offset);
        Ok(())
    }

    /// Every known seed, as ascending ranges that do not touch.
    pub fn seed_ranges(&self) -> Vec<RangeInclusive<u64>> {
        let runs = self.blocks.iter().flat_map(|block| &block.seed_runs);
        let mut ranges: Vec<_> =
            runs.filter_map(|run| Some(run.first?..=run.first? + (run.count as u64 - 1))).collect();
        ranges.sort_unstable_by_key(|range| *range.start());
        ranges.dedup_by(|next, kept| {
            let touches = *next.start() <= kept.end().saturating_add(1);
            if touches {
                *kept = *kept.start()..=*kept.end().max(next.end());
            }
            touches
        });
        ranges
    }

    pub fn require_intact(&self) -> Result<(), DatasetError> {
        self.damage.first().map_or(Ok(()), |damage| Err(DatasetError::Damaged(damage.clone())))
    }
}

const BAD_HEAD: &str = "the head of a block fails its checksum";

/// The first sound head from `offset` on whose episodes do not come before `episode`.
fn next_block(file: &File, mut offset: u64, limit: u64, episode: u64) -> io::Result<Option<Block>> {
    // In a sound file the head is right here. Only after damage is there a search.
    let mut span = 1;
    while offset < limit {
        let bytes = read_at(file, offset, span + MARKER.len() - 1)?;
        for (at, _) in bytes.windows(MARKER.len()).enumerate().filter(|(_, window)| *window == MARKER) {
            if let Some(block) =
                Block::read(file, offset + at as u64)?.filter(|block| block.episodes.start >= episode)
            {
                return Ok(Some(block));
            }
        }
        offset += span as u64;
        span = 1 << 16;
    }
    Ok(None)
}
