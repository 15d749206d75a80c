//! A block: whole episodes, under a head that lists their seeds.

use std::fs::File;
use std::io;
use std::ops::Range;

use super::{inflate, read_at};
use crate::dataset::codec::{Batch, MAX_EPISODE_BYTES};
use crate::dataset::wire::{Malformed, Stream, require};
use crate::dataset::{Damage, DatasetError};

pub const MARKER: [u8; 4] = *b"\x89BLK";
const FIXED_BYTES: usize = 32;
/// A run of seeds takes at most this much.
const RUN_BYTES: usize = 12;

// A block ends with the episode that takes it to any of these.
const FULL_EPISODES: usize = 4096;
const FULL_STEPS: usize = 1 << 15;
const FULL_BYTES: usize = 1 << 22;
/// No step is coded in more than twice the bytes that it has in memory.
const MAX_BYTES: usize = FULL_BYTES + 2 * MAX_EPISODE_BYTES;

/// Consecutive seeds from `first`, or episodes whose seeds are not known.
#[derive(Clone, Copy, Debug)]
pub struct SeedRun {
    pub first: Option<u64>,
    pub count: usize,
}

/// What the head of a block says.
#[derive(Clone, Debug)]
pub struct Block {
    pub offset: u64,
    /// The numbers that its episodes had when they were written.
    pub episodes: Range<u64>,
    pub steps: u64,
    pub seed_runs: Vec<SeedRun>,
    pub body: Range<u64>,
    checksum: u32,
}

/// Compresses batches into blocks.
pub struct Packer(zstd::bulk::Compressor<'static>);

impl Packer {
    pub fn new() -> io::Result<Self> {
        zstd::bulk::Compressor::new(zstd::DEFAULT_COMPRESSION_LEVEL).map(Self)
    }

    /// Whether a batch makes a whole block. This depends on its episodes alone, and so do a file's bytes.
    pub fn is_full(batch: &Batch) -> bool {
        batch.seeds.len() >= FULL_EPISODES || batch.steps >= FULL_STEPS || batch.bytes() >= FULL_BYTES
    }

    /// The block of a batch whose first episode has this number.
    pub fn pack(&mut self, batch: &Batch, first: u64) -> io::Result<Vec<u8>> {
        let (mut seeds, mut body) = (Stream::default(), Stream::default());
        let follows =
            |seed: &Option<u64>, next: &Option<u64>| seed.map(|seed| seed.checked_add(1)) == next.map(Some);
        for run in batch.seeds.chunk_by(follows) {
            seeds.put_varint(2 * run.len() as u64 + u64::from(run[0].is_some()));
            run[0].into_iter().for_each(|seed| seeds.put_varint(seed));
        }
        for stream in &batch.streams {
            let frame = if stream.bytes.is_empty() { Vec::new() } else { self.0.compress(&stream.bytes)? };
            body.put_varint(frame.len() as u64);
            body.put(&frame);
        }
        let counts = [batch.seeds.len(), batch.steps, seeds.bytes.len(), body.bytes.len()];
        let counts = counts.map(|count| (count as u32).to_le_bytes()).concat();
        let checksum = crc32fast::hash(&body.bytes).to_le_bytes();
        let head = [&MARKER[..], &first.to_le_bytes(), &counts, &checksum, &seeds.bytes].concat();
        Ok([&head[..], &crc32fast::hash(&head).to_le_bytes(), &body.bytes].concat())
    }
}

impl Block {
    /// The block at this offset, or `None` if no sound head is there.
    pub fn read(file: &File, offset: u64) -> io::Result<Option<Self>> {
        let fixed = read_at(file, offset, FIXED_BYTES)?;
        let seed_bytes =
            fixed.get(20..).and_then(<[u8]>::first_chunk).map(|&word| u32::from_le_bytes(word) as usize);
        match seed_bytes {
            Some(count) if fixed.starts_with(&MARKER) && count <= FULL_EPISODES * RUN_BYTES => {
                Ok(Self::parse(read_at(file, offset, FIXED_BYTES + count + 4)?, offset).ok())
            }
            _ => Ok(None),
        }
    }

    fn parse(head: Vec<u8>, offset: u64) -> Result<Self, Malformed> {
        let body_at = offset + head.len() as u64;
        let expected = crc32fast::hash(head.split_last_chunk::<4>().ok_or(Malformed)?.0);
        let mut head = Stream::from(head);
        head.take(MARKER.len())?;
        let first = head.u64()?;
        let (episodes, steps, seed_bytes) = (head.u32()? as usize, head.u32()?, head.u32()? as usize);
        let (body_bytes, checksum) = (head.u32()?, head.u32()?);
        let mut seeds = Stream::from(head.take(seed_bytes)?.to_vec());
        require(head.u32()? == expected && (1..=FULL_EPISODES).contains(&episodes))?;

        let (mut seed_runs, mut left) = (Vec::new(), episodes);
        while left > 0 {
            let tag = seeds.below(2 * left + 2)?;
            let run = SeedRun { first: (tag % 2 == 1).then(|| seeds.varint()).transpose()?, count: tag / 2 };
            require(run.count > 0 && run.first.unwrap_or(0).checked_add(run.count as u64 - 1).is_some())?;
            seed_runs.push(run);
            left -= run.count;
        }
        Ok(Self {
            offset,
            episodes: first..first.checked_add(episodes as u64).ok_or(Malformed)?,
            steps: steps.into(),
            seed_runs,
            body: body_at..body_at + u64::from(body_bytes),
            checksum,
        })
    }

    pub fn len(&self) -> usize {
        (self.episodes.end - self.episodes.start) as usize
    }

    /// The seed of each episode, where it is known.
    pub fn seeds(&self) -> impl Iterator<Item = Option<u64>> + '_ {
        self.seed_runs.iter().flat_map(|run| (0..run.count as u64).map(|index| Some(run.first? + index)))
    }

    pub fn damage(&self, fault: &'static str) -> Damage {
        Damage { offset: self.offset, fault, episodes: self.episodes.clone() }
    }

    pub fn malformed(&self) -> DatasetError {
        DatasetError::Damaged(self.damage("a block does not follow the format"))
    }

    pub fn read_body(&self, file: &File) -> Result<Vec<u8>, DatasetError> {
        let body = read_at(file, self.body.start, (self.body.end - self.body.start) as usize)?;
        match crc32fast::hash(&body) == self.checksum {
            true => Ok(body),
            false => Err(DatasetError::Damaged(self.damage("a block fails its checksum"))),
        }
    }

    /// Decompresses the body's `count` streams.
    pub fn unpack(&self, body: Vec<u8>, count: usize) -> Result<Vec<Stream>, DatasetError> {
        let (mut zstd, mut body, mut room) =
            (zstd::bulk::Decompressor::new()?, Stream::from(body), MAX_BYTES);
        let mut next = || {
            let length = body.below(usize::MAX)?;
            let bytes = if length == 0 { Vec::new() } else { inflate(&mut zstd, body.take(length)?, room)? };
            room -= bytes.len();
            Ok(Stream::from(bytes))
        };
        (0..count).map(|_| next()).collect::<Result<_, Malformed>>().map_err(|_| self.malformed())
    }
}
