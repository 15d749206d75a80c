//! Recurrent PPO.
//!
//! Lanes are dealt into teams of a fixed size, and a team is the unit of work: it has its own random stream,
//! and teams' gradients are added in order. The result therefore does not depend on the number of threads.

mod learner;
mod loss;
mod rollout;
mod team;

pub(crate) use learner::Learner;
pub(crate) use rollout::Rollout;
pub(crate) use team::{Episode, Lane, Team, collect};

pub(crate) use crate::settings::TEAM;
