use retort_envs::{Observations, Spaces};
use retort_oracles::{Actor, Choices, Cue, Oracle, OracleError, Turn, check_turns};

use super::{Interpreter, Memory};
use crate::Program;

impl Oracle for Program {
    fn name(&self) -> String {
        format!("a program of {} tests", self.size())
    }

    fn actor(&self, spaces: &Spaces, slots: usize) -> Result<Box<dyn Actor + '_>, OracleError> {
        let interpreter =
            Interpreter::new(self, spaces).map_err(|error| OracleError::Mismatch(error.to_string()))?;
        Ok(Box::new(ProgramActor { memories: vec![interpreter.memory(); slots], interpreter }))
    }
}

struct ProgramActor {
    interpreter: Interpreter,
    memories: Vec<Memory>,
}

impl Actor for ProgramActor {
    fn act(
        &mut self,
        turns: &[Turn],
        observations: &Observations,
        choices: &mut Choices,
    ) -> Result<(), OracleError> {
        check_turns(turns, observations, self.memories.len())?;
        for (index, turn) in turns.iter().enumerate() {
            let memory = &mut self.memories[turn.slot];
            match turn.cue {
                Cue::Start { .. } => *memory = self.interpreter.memory(),
                Cue::After { action } => self.interpreter.record(action, memory),
            }
            choices.actions.push(self.interpreter.decide(observations.at(index), memory));
        }
        Ok(())
    }
}
