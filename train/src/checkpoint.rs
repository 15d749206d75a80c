//! The envelope of a checkpoint: a signature, a version, a checksum, and then the contents as `postcard`.

use std::io;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::TrainError;

const SIGNATURE: &[u8] = b"retort checkpoint\n";
const VERSION: u32 = 1;
const MAX_BYTES: u64 = 8 << 30;

/// The text by which a checkpoint knows its run: a line for each of these variables, under its name.
///
/// It is stored, so a later setting must be left out at the value that earlier runs had. Callers take their
/// structs apart in full, so that a new field does not compile until that is seen to.
macro_rules! settings_text {
    ($($name:ident),+) => {
        [$(format!("{}: {}\n", stringify!($name), $name)),+].concat()
    };
}
pub(crate) use settings_text;

/// The bytes of a checkpoint's file, for a trainer's `resume`.
pub fn read_checkpoint(path: &Path) -> io::Result<Vec<u8>> {
    retort_envs::input::read(path, MAX_BYTES)
}

pub(crate) fn seal(contents: &impl Serialize) -> Result<Vec<u8>, TrainError> {
    let body = postcard::to_vec(contents).map_err(|error| fault(format!("cannot be made: {error}")))?;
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
    let [saved, asked] = [saved, asked].map(|text| text.lines().chain(["no more settings"]));
    match saved.zip(asked).find(|(saved, asked)| saved != asked) {
        Some((saved, asked)) => Err(fault(format!("is of a run with `{saved}`, not `{asked}`"))),
        None => Ok(()),
    }
}

fn fault(text: impl Into<String>) -> TrainError {
    TrainError::Checkpoint(text.into())
}
