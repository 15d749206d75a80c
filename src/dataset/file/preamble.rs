//! The start of a file: its version, how much of it is saved, and its header.

use std::fs::File;
use std::io;

use super::{inflate, read_at, write_at};
use crate::dataset::wire::{Malformed, Stream, require};
use crate::dataset::{Damage, DatasetError, Header};

/// As in PNG, the first and last bytes show up a transfer in text mode.
const MAGIC: [u8; 8] = *b"\x89RETORT\n";
const VERSION: u32 = 1;
const MAX_HEADER_BYTES: usize = 1 << 24;

const COMMIT_AT: usize = 12;
const ENTRIES_AT: usize = 32;
const HEADERS_AT: usize = 48;

/// How much of a file is saved. It is rewritten in place, once the blocks that it covers are on the disk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Commit {
    pub length: u64,
    pub episodes: u64,
}

impl Commit {
    fn to_bytes(self) -> Vec<u8> {
        let figures = [self.length, self.episodes].map(u64::to_le_bytes).concat();
        [&figures[..], &crc32fast::hash(&figures).to_le_bytes()].concat()
    }

    fn parse(bytes: &[u8]) -> Result<Self, Malformed> {
        let mut stream = Stream::from(bytes.to_vec());
        let commit = Self { length: stream.u64()?, episodes: stream.u64()? };
        require(commit.to_bytes() == bytes).map(|()| commit)
    }

    /// Makes what has been written durable, and only then says so.
    pub fn write(self, file: &File) -> io::Result<()> {
        file.sync_data()?;
        write_at(file, COMMIT_AT as u64, &self.to_bytes())?;
        file.sync_data()
    }
}

/// The bytes of a dataset with no episodes. The header is stored twice, since nothing can be read without it.
pub fn preamble(header: &Header) -> Result<Vec<u8>, DatasetError> {
    let json = serde_json::to_vec(header).map_err(|error| DatasetError::Header(error.to_string()))?;
    let frame = zstd::bulk::compress(&json, zstd::DEFAULT_COMPRESSION_LEVEL)?;
    // A header that could not be read back is not written.
    parse_header(&frame)?;
    let entry = [frame.len() as u32, crc32fast::hash(&frame)].map(u32::to_le_bytes).concat();
    let commit = Commit { length: (HEADERS_AT + 2 * frame.len()) as u64, episodes: 0 };
    Ok([&MAGIC[..], &VERSION.to_le_bytes(), &commit.to_bytes(), &entry, &entry, &frame, &frame].concat())
}

fn parse_header(frame: &[u8]) -> Result<Header, DatasetError> {
    let json = inflate(&mut zstd::bulk::Decompressor::new()?, frame, MAX_HEADER_BYTES)
        .map_err(|_| DatasetError::Header("it is not a zstd frame that holds at most 16 MiB".into()))?;
    serde_json::from_slice(&json).map_err(|error| DatasetError::Header(error.to_string()))
}

pub struct Preamble {
    pub header: Header,
    /// `None` if it is damaged.
    pub commit: Option<Commit>,
    /// Where the blocks begin.
    pub end: u64,
    pub damage: Vec<Damage>,
}

impl Preamble {
    pub fn read(file: &File) -> Result<Self, DatasetError> {
        let fixed = read_at(file, 0, HEADERS_AT)?;
        let word = |at: usize| fixed.get(at..)?.first_chunk().copied().map(u32::from_le_bytes);
        let cut = || DatasetError::Header("the file is cut short within it".into());
        match (fixed.starts_with(&MAGIC), word(MAGIC.len())) {
            (false, _) => return Err(DatasetError::NotADataset),
            (_, Some(found)) if found != VERSION => {
                return Err(DatasetError::Version { found, newest: VERSION });
            }
            _ if fixed.len() < HEADERS_AT => return Err(cut()),
            _ => {}
        }
        let mut damage = Vec::new();
        let mut note =
            |offset: usize, fault| damage.push(Damage { offset: offset as u64, fault, episodes: 0..0 });

        // A writer may be rewriting the record at this very moment, so one bad reading proves nothing.
        let commit = match Commit::parse(&fixed[COMMIT_AT..ENTRIES_AT]) {
            Err(_) => Commit::parse(&read_at(file, COMMIT_AT as u64, ENTRIES_AT - COMMIT_AT)?).ok(),
            first => first.ok(),
        };
        if commit.is_none() {
            note(COMMIT_AT, "the record of what is saved fails its checksum");
        }

        let (mut good, mut failure) = (None, DatasetError::Header("both copies fail their checksums".into()));
        for (copy, entry) in [ENTRIES_AT, ENTRIES_AT + 8].into_iter().enumerate() {
            let length = word(entry).ok_or_else(cut)? as usize;
            if length > MAX_HEADER_BYTES {
                failure = DatasetError::Header(format!("it claims {length} bytes, and the limit is 16 MiB"));
                note(entry, "a copy of the header claims an absurd size");
                continue;
            }
            match read_at(file, (HEADERS_AT + copy * length) as u64, length)? {
                frame if frame.len() < length => {
                    failure = cut();
                    note(entry, "a copy of the header is cut short");
                }
                frame if word(entry + 4) == Some(crc32fast::hash(&frame)) => good = Some(frame),
                _ => note(entry, "a copy of the header fails its checksum"),
            }
        }
        let frame = good.ok_or(failure)?;
        Ok(Self { header: parse_header(&frame)?, commit, end: (HEADERS_AT + 2 * frame.len()) as u64, damage })
    }
}
