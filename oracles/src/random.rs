use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use retort_envs::{Observations, Spaces};

use crate::slots::check_turns;
use crate::{Actor, Choices, Cue, Oracle, OracleError, Turn};

/// Keeps these draws apart from those of an environment that starts the same generator from the same seed.
const STREAM: u64 = u64::from_le_bytes(*b"actions!");

/// Chooses uniformly among all actions. The episode's seed decides its choices.
#[derive(Clone, Copy, Debug, Default)]
pub struct Random;

impl Oracle for Random {
    fn name(&self) -> String {
        "random".into()
    }

    fn actor(&self, spaces: &Spaces, slots: usize) -> Result<Box<dyn Actor + '_>, OracleError> {
        let actions = spaces.action.count();
        if actions == 0 {
            return Err(OracleError::Mismatch("the environment has no actions to choose from".into()));
        }
        Ok(Box::new(RandomActor {
            actions,
            generators: vec![Xoshiro256PlusPlus::seed_from_u64(STREAM); slots],
        }))
    }
}

struct RandomActor {
    actions: usize,
    generators: Vec<Xoshiro256PlusPlus>,
}

impl Actor for RandomActor {
    fn act(
        &mut self,
        turns: &[Turn],
        observations: &Observations,
        choices: &mut Choices,
    ) -> Result<(), OracleError> {
        check_turns(turns, observations, self.generators.len())?;
        for turn in turns {
            let generator = &mut self.generators[turn.slot];
            if let Cue::Start { seed } = turn.cue {
                *generator = Xoshiro256PlusPlus::seed_from_u64(seed ^ STREAM);
            }
            choices.actions.push(generator.random_range(0..self.actions));
        }
        Ok(())
    }
}
