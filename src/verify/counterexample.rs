//! A start from which a program fails, in a form that can be played again.

use retort_envs::{Env, Kind, Level, MiniGrid, Spaces};
use retort_policies::{Interpreter, Program};

use super::episodes::{End, play};
use super::schedule::{Extent, Failure, Schedule};
use crate::{Counterexample, Error, Runner};

const REPLAY_WORK: u64 = 1_000_000_000;
/// The seeds that are tried for a start that no level file can hold.
const SEEDS: u64 = 1 << 23;

impl Failure {
    pub fn explained(&self, program: &Program, runner: &Runner) -> Result<Counterexample, Error> {
        let mut level = self.start.as_ref().and_then(Env::level);
        if let Some(own) = &level
            && !self.recurs_on(own, program, runner)?
        {
            level = None;
        }
        let seed = match (&self.start, self.seed, &level) {
            (Some(start), None, None) => seed_of(start, runner)?,
            _ => self.seed,
        };
        Ok(Counterexample { fault: self.fault, steps: self.steps, level, seed })
    }

    /// A level file has no mission and no task but the goal, so it is played to see whether that matters.
    fn recurs_on(&self, level: &Level, program: &Program, runner: &Runner) -> Result<bool, Error> {
        let grid = MiniGrid::from_level(&level.to_string().parse()?)?;
        let spaces =
            Spaces { observation: grid.observation_space().clone(), action: grid.action_space().clone() };
        let has_goal = level.cells().iter().any(|cell| cell.kind() == Kind::Goal);
        let Some(interpreter) = Interpreter::new(program, &spaces).ok().filter(|_| has_goal) else {
            return Ok(false);
        };
        let tally = Schedule { budget: REPLAY_WORK, extent: Extent::FirstFailure, runner }.run(1, |job| {
            let mut grid = grid.clone();
            grid.reset(0)?;
            let end = play(&mut grid, &interpreter, job)?;
            job.solve((end == End { steps: self.steps, fault: Some(self.fault) }).into(), 0);
            Ok(())
        })?;
        Ok(tally.solved == 1 || tally.is_spent)
    }
}

fn seed_of(start: &MiniGrid, runner: &Runner) -> Result<Option<u64>, Error> {
    let (mut grid, wanted) = (start.clone(), start.state_key());
    for seed in 0..SEEDS {
        runner.go_on()?;
        if grid.reset(seed).is_ok() && grid.state_key() == wanted {
            return Ok(Some(seed));
        }
    }
    Ok(None)
}
