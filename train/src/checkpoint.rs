//! The envelope of a checkpoint: a signature, a version, a checksum, and then the contents as `postcard`.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::TrainError;

const SIGNATURE: &[u8] = b"retort checkpoint\n";
const VERSION: u32 = 1;

pub(crate) fn seal(contents: &impl Serialize) -> Result<Vec<u8>, TrainError> {
    let body = postcard::to_allocvec(contents).map_err(|error| fault(format!("cannot be made: {error}")))?;
    Ok([SIGNATURE, &VERSION.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat())
}

pub(crate) fn open<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, TrainError> {
    let mut rest = bytes.strip_prefix(SIGNATURE).ok_or_else(|| fault("is some other kind of file"))?;
    let mut word = || {
        let (word, tail) = rest.split_first_chunk().ok_or_else(damaged)?;
        rest = tail;
        Ok::<_, TrainError>(u32::from_le_bytes(*word))
    };
    let (version, checksum) = (word()?, word()?);
    if version != VERSION {
        return Err(fault(format!("has format {version}, and this version of Retort reads {VERSION}")));
    }
    if checksum != crc32fast::hash(rest) {
        return Err(damaged());
    }
    postcard::from_bytes(rest).map_err(|_| damaged())
}

pub(crate) fn damaged() -> TrainError {
    fault("is damaged")
}

/// Fails at the first line in which two runs' descriptions differ.
pub(crate) fn same_run(saved: &str, asked: &str) -> Result<(), TrainError> {
    let tidy = |line: &str| line.trim_matches([' ', ',']).to_string();
    match saved.lines().map(tidy).zip(asked.lines().map(tidy)).find(|(saved, asked)| saved != asked) {
        Some((saved, asked)) => Err(fault(format!("is of a run with `{saved}`, not `{asked}`"))),
        None => Ok(()),
    }
}

fn fault(text: impl Into<String>) -> TrainError {
    TrainError::Checkpoint(text.into())
}
