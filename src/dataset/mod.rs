//! Episodes in a file. `docs/datasets.md` is the manual, and specifies the format.

mod codec;
mod file;
mod header;

mod merge;
mod minari;
mod reader;
mod record;
mod stored_spaces;
mod summary;
mod wire;
mod writer;

pub use header::Header;
pub use reader::{Dataset, Episodes};
pub use record::Record;
pub use summary::Summary;
pub use writer::DatasetWriter;

use crate::{Damage, DatasetError};
