//! The compiled form: observations as rows of bits, rules as look-up tables, levels as state machines.

mod levels;
mod sensor;
mod table;
mod walk;

pub use levels::Levels;
pub use sensor::Sensor;
pub use table::RuleTable;
pub use walk::Played;
