//! The compiled form: steps as rows of bits, rules as masks over those rows, levels as state machines.

mod facts;
mod lanes;
mod levels;
mod played;
mod sensor;
mod table;
mod walk;

pub use levels::Levels;
pub use played::Played;
pub use sensor::{Bits, Sensor};
pub use table::RuleTable;
