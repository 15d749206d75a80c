//! Scoring a network on episodes that it never trains on.

use rayon::prelude::*;
use retort_envs::{EnvSpec, make};

use crate::network::Network;
use crate::ppo::{Lane, TEAM, Team};
use crate::seeds::{Stream, held_out_seed, stream};
use crate::{Score, Task, TrainError};

/// What ACCEL's best agent is chosen on: no perfect maze, and none of the levels with published scores.
const MAZES: [&str; 8] = [
    "MultiGrid-NineRooms-v0",
    "MultiGrid-NineRoomsFewerDoors-v0",
    "MultiGrid-SixteenRoomsFewerDoors-v0",
    "MultiGrid-Labyrinth2-v0",
    "MultiGrid-Maze2-v0",
    "MultiGrid-Maze3-v0",
    "MultiGrid-SmallCorridor-v0",
    "MultiGrid-LargeCorridor-v0",
];

/// A fixed list of episodes, shared evenly among some environments.
pub(crate) struct HeldOut(Vec<EnvSpec>);

/// The episodes behind a score.
const EPISODES: usize = 256;

impl HeldOut {
    /// The episodes that choose the best agent.
    pub fn deciding(task: &Task) -> Result<Self, TrainError> {
        Ok(Self(match task {
            Task::Accel(_) => MAZES.iter().map(|id| make(id, &[])).collect::<Result<_, _>>()?,
            Task::Env(env) => vec![env.clone()],
        }))
    }

    pub fn perfect_mazes() -> Result<Self, TrainError> {
        Ok(Self(vec![make("MultiGrid-PerfectMazeMedium-v0", &[])?]))
    }

    pub fn score(&self, network: &Network) -> Result<Score, TrainError> {
        let teams = (0..EPISODES / TEAM).into_par_iter().map(|team| self.play(network, team));
        let results = teams.collect::<Result<Vec<_>, _>>()?.concat();
        let solved: Option<usize> = results.iter().map(|(_, solved)| solved.map(usize::from)).sum();
        Ok(Score {
            solved: solved.map(|solved| solved as f64 / EPISODES as f64),
            mean_return: results.iter().map(|(total, _)| total).sum::<f64>() / EPISODES as f64,
        })
    }

    /// The return and the success of each of one team's episodes.
    fn play(&self, network: &Network, index: usize) -> Result<Vec<(f64, Option<bool>)>, TrainError> {
        let (env, mut rng) = (&self.0[index % self.0.len()], stream(0, Stream::HeldOut, index as u64));
        let lanes = (0..TEAM).map(|lane| Lane::new(env.make()?, held_out_seed(index * TEAM + lane)));
        let (mut team, mut results, mut totals) = (Team::default(), [None; TEAM], [0.0; TEAM]);
        team.field(lanes.collect::<Result<_, _>>()?, network);
        while results.contains(&None) {
            team.look(network)?;
            for (at, result) in results.iter_mut().enumerate().filter(|(_, result)| result.is_none()) {
                let ((action, _), lane) = (team.draw(at, &mut rng), &mut team.lanes[at]);
                let step = lane.step(action)?;
                totals[at] += step.reward;
                *result = step.is_last().then(|| (totals[at], lane.env.is_success(&step)));
            }
        }
        Ok(results.into_iter().flatten().collect())
    }
}
