use retort_envs::Observations;

use crate::{OracleError, Turn};

/// Checks that every turn has an observation and one of an actor's `slots`.
pub fn check_turns(turns: &[Turn], observations: &Observations, slots: usize) -> Result<(), OracleError> {
    let fault = if turns.len() > observations.len() {
        format!("{} turns came with {} observations", turns.len(), observations.len())
    } else if turns.len() > slots {
        format!("{} turns were given to an actor with {slots} slots", turns.len())
    } else if let Some(turn) = turns.iter().find(|turn| turn.slot >= slots) {
        format!("slot {} was given to an actor with {slots} slots", turn.slot)
    } else {
        return Ok(());
    };
    Err(OracleError::InvalidTurns(fault))
}
