//! A model's folder, and the folders that are built into the library.

use std::path::Path;

use crate::output::{make_folder, replace};
use crate::{Error, Functions};

pub(super) const LIBRARY: &str = "library.toml";
pub(super) const RECOGNIZER: &str = "recognizer.onnx";

/// The most bytes that are read for a recognizer.
pub(super) const MAX_RECOGNIZER_BYTES: u64 = 2 << 30;

/// The name and contents of each file, with the library first.
pub(super) type Shipped = &'static [(&'static str, &'static [u8])];

macro_rules! shipped {
    ($folder:literal: $($file:literal),*) => {
        &[$(($file, include_bytes!(concat!("../../models/", $folder, "/", $file)))),*]
    };
}

pub(super) static LIBT5: Shipped =
    shipped!("libt5": "library.toml", "model.json", "encoder.onnx", "decoder.onnx");
pub(super) static CODET5: Shipped =
    shipped!("codet5": "library.toml", "model.json", "encoder.onnx", "decoder.onnx");
pub(super) static DREAMCODER: Shipped = shipped!("dreamcoder": "library.toml", "recognizer.onnx");

pub(super) fn shipped_library(files: Shipped) -> Result<Functions, Error> {
    (retort_envs::input::text(files[0].1).map_err(|error| error.to_string()))
        .and_then(|text| Functions::parse(&text))
        .map_err(|fault| Error::Unreadable { path: LIBRARY.into(), fault })
}

/// Writes a library and a network's files.
pub(super) fn save(
    folder: &Path,
    library: &Functions,
    files: &[(&str, impl AsRef<[u8]>)],
) -> Result<(), Error> {
    make_folder(folder)?;
    replace(folder.join(LIBRARY), library.to_file_text()?)?;
    files.iter().try_for_each(|(name, bytes)| replace(folder.join(name), bytes))
}
