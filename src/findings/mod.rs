//! What long jobs find, as plain data that [`Progress`](crate::Progress) can carry while they run.

mod assessment;
mod score;
mod verification;

pub use assessment::Assessment;
pub use score::{Round, Score};
pub(crate) use verification::CORNER_PAIRS;
pub use verification::{Counterexample, Fault, Verdict, Verification};
