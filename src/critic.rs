//! Proofs as a part of distillation: counterexamples become trial levels, and proved programs are preferred.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use retort_envs::{
    ActionSpace, Env, EnvError, EnvSpec, LevelGraph, MiniGrid, ObservationMut, ObservationSpace, Step,
};
use retort_policies::Program;

use crate::check::Outcome;
use crate::verify::{Extent, LARGEST_MAZE, grid_of};
use crate::{Error, Player, Rollout, Runner, Seeds, Verification, Verify};

/// From here on, a seed stands for a counterexample. Those drawn for fitting stay far below.
const FIRST_SEED: u64 = 7 << 61;

/// The starts of the counterexamples met so far.
type Starts = Arc<Mutex<Vec<MiniGrid>>>;

pub(crate) struct Critic {
    /// The environment, in which the counterexamples have seeds too.
    pub env: EnvSpec,
    /// For each part of it, where programs are proved during the search, and where the chosen one is.
    claims: Vec<[EnvSpec; 2]>,
    starts: Starts,
    /// The counterexamples to chosen programs. Those proofs are slow, so later programs are tried on these first.
    rare_seeds: Mutex<Vec<u64>>,
}

impl Critic {
    pub fn new(env: &EnvSpec) -> Result<Self, Error> {
        let (starts, mut claims, mut parts) = (Starts::default(), Vec::new(), Vec::new());
        for part in env.parts() {
            let hopeless = || Error::Setting(format!("no program can be proved on {part}"));
            let grid = grid_of(part)?.ok_or_else(hopeless)?;
            claims.push(match grid.perfect_maze_size() {
                Some(size) => {
                    [maze_up_to(LARGEST_MAZE - 2, size, part)?, maze_up_to(LARGEST_MAZE, size, part)?]
                }
                None if Verify::can_list(&grid) => [part.clone(), part.clone()],
                None => return Err(hopeless()),
            });
            let extended = Extended {
                current: grid.clone(),
                own: grid,
                starts: starts.clone(),
                parts: env.parts().len(),
            };
            parts.push(EnvSpec::new(part.id(), move || Ok(extended.clone()))?.with_args(part.args()));
        }
        Ok(Self { env: EnvSpec::mixture(parts)?, claims, starts, rare_seeds: Mutex::default() })
    }

    /// Whether a program passes the quick proofs, and every known counterexample to the slow ones.
    pub fn passes(&self, program: &Program, runner: &Runner) -> Result<bool, Error> {
        Ok(self.lost_seeds(program, runner)?.is_empty())
    }

    /// The oracle's episodes on levels that the program loses. They must be solved even where it fails too.
    pub fn lost_levels(
        &self,
        program: &Program,
        oracle: Player<'_>,
        runner: &Runner,
    ) -> Result<Vec<Outcome>, Error> {
        let seeds = self.lost_seeds(program, runner)?;
        Rollout::new(&self.env, oracle)
            .play(Seeds::listed(&seeds), runner, |run| Outcome { solved: Some(true), ..Outcome::of(run) })
    }

    /// The slow proofs, one for each part of the environment.
    pub fn prove(&self, program: &Program, runner: &Runner) -> Result<Vec<Verification>, Error> {
        let (verifications, seeds) = self.verify(1, program, runner)?;
        locked(&self.rare_seeds).extend(seeds);
        Ok(verifications)
    }

    fn lost_seeds(&self, program: &Program, runner: &Runner) -> Result<Vec<u64>, Error> {
        let (rare, (_, mut seeds)) = (locked(&self.rare_seeds).clone(), self.verify(0, program, runner)?);
        let runs = Rollout::new(&self.env, Player::greedy(program)).play(
            Seeds::listed(&rare),
            runner,
            Outcome::of,
        )?;
        seeds.extend(runs.iter().filter(|run| run.solved != Some(true)).map(|run| run.seed));
        Ok(seeds)
    }

    /// One of the two claims of each part, and seeds for the counterexamples.
    fn verify(
        &self,
        claim: usize,
        program: &Program,
        runner: &Runner,
    ) -> Result<(Vec<Verification>, Vec<u64>), Error> {
        let (mut verifications, mut seeds) = (Vec::new(), Vec::new());
        for (part, claims) in self.claims.iter().enumerate() {
            let (verification, starts) =
                Verify::new(&claims[claim]).extent(Extent::SomeFailures).with_failures(program, runner)?;
            verifications.push(verification);
            seeds.extend(starts.into_iter().map(|start| self.seed_for(start, part)));
        }
        Ok((verifications, seeds))
    }

    fn seed_for(&self, start: MiniGrid, part: usize) -> u64 {
        let (mut starts, parts) = (locked(&self.starts), self.env.parts().len() as u64);
        starts.push(start);
        (FIRST_SEED.div_ceil(parts) + starts.len() as u64 - 1) * parts + part as u64
    }
}

/// Perfect mazes of this `size` as they are or, if they are larger than `largest`, those of that size and view.
fn maze_up_to(largest: usize, size: usize, env: &EnvSpec) -> Result<EnvSpec, Error> {
    if size <= largest {
        return Ok(env.clone());
    }
    let kept = env.args().iter().filter(|(name, _)| name != "size" && name != "max_steps").cloned();
    let size = (largest != LARGEST_MAZE).then(|| ("size".into(), largest.to_string()));
    Ok(retort_envs::make("MultiGrid-PerfectMazeSmall-v0", &Vec::from_iter(kept.chain(size)))?)
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A grid world whose highest seeds give the counterexamples, which may be of another size.
#[derive(Clone)]
struct Extended {
    own: MiniGrid,
    current: MiniGrid,
    starts: Starts,
    /// The seeds of a mixture's part are this far apart.
    parts: usize,
}

impl Env for Extended {
    fn observation_space(&self) -> &ObservationSpace {
        self.own.observation_space()
    }

    fn action_space(&self) -> &ActionSpace {
        self.own.action_space()
    }

    fn reset(&mut self, seed: u64) -> Result<(), EnvError> {
        let index = (seed / self.parts as u64).checked_sub(FIRST_SEED.div_ceil(self.parts as u64));
        self.current =
            match index.and_then(|index| locked(&self.starts).get(usize::try_from(index).ok()?).cloned()) {
                Some(start) => start,
                None => self.own.reset(seed).map(|()| self.own.clone())?,
            };
        Ok(())
    }

    fn step(&mut self, action: usize) -> Result<Step, EnvError> {
        self.current.step(action)
    }

    fn observe(&self, out: &mut ObservationMut<'_>) -> Result<(), EnvError> {
        self.current.observe(out)
    }

    fn is_success(&self, last: &Step) -> Option<bool> {
        self.current.is_success(last)
    }

    fn state_key(&self) -> Option<u64> {
        self.current.state_key()
    }

    fn level_graph(&self, max_states: usize) -> Option<LevelGraph> {
        self.current.level_graph(max_states)
    }
}
