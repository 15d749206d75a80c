//! The layout of a file: a preamble, and then blocks. `docs/datasets.md` specifies it.

mod block;
mod bytes;
mod index;
mod preamble;

pub use block::{Block, Packer};
pub use bytes::write_at;
use bytes::{inflate, read_at};
pub use index::Index;
pub use preamble::{Commit, preamble};
