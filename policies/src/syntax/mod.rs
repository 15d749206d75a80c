//! The syntax tree that both notations stand for.

mod atom;
mod condition;
mod decision;
mod keywords;
mod region;

pub use atom::{Atom, Test, Thing, Weighted};
pub use condition::Condition;
pub use decision::{Branch, Decision, Outcome};
pub(crate) use keywords::is_keyword;
pub use region::Region;

/// The sizes past which a program or its file is refused.
pub mod limits {
    /// The bytes in a policy file.
    pub const FILE_BYTES: usize = 1 << 20;
    /// The bytes in a name.
    pub const NAME_BYTES: usize = 1000;
    /// The tests in a program.
    pub const TESTS: usize = 4096;
    /// The rules that one decision may have to try.
    pub const DEPTH: usize = 256;
    /// How deep blocks of rules may nest, and how deep the operators of a condition may.
    pub const NESTING: usize = 48;
    /// How deep Lisp's brackets may nest.
    pub const LISP_NESTING: usize = 400;
    /// How many steps back a program remembers its actions.
    pub const RECENT_ACTIONS: u8 = 7;
    /// The modes of a program, the starting one included.
    pub const MODES: usize = 16;
    /// The actions of a vocabulary.
    pub const ACTIONS: usize = 255;
    /// The features of a vocabulary.
    pub const FEATURES: usize = 1024;
    /// The channels of a view.
    pub const CHANNELS: usize = 4;
}
