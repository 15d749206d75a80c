//! ACCEL (Parker-Holder et al., 2022): replay the levels of highest regret, and edit them to make more.

mod buffer;
mod edit;

pub(crate) use buffer::Buffer;
use buffer::Entry;
use rand::RngExt;
use retort_envs::{Cell, Env, EnvSpec, Level, MiniGrid};

use crate::network::Network;
use crate::ppo::{Lane, TEAM, Team, collect};
use crate::seeds::{Generator, training_seed};
use crate::{Accel, Settings, TrainError};

/// Where new levels come from: 15x15, with up to 60 blocks and 250 steps.
const NEW_LEVELS: &str = "Retort-Cluttered-v0";

impl Accel {
    pub(crate) fn env() -> Result<EnvSpec, TrainError> {
        Ok(retort_envs::make(NEW_LEVELS, &[])?)
    }
}

impl Buffer {
    /// The mean number of walls inside its levels, or `None` if it has no levels.
    pub(crate) fn mean_blocks(&self) -> Option<f64> {
        let blocks = |level: &Level| {
            let walls = level.cells().iter().filter(|&&cell| cell == Cell::WALL).count();
            walls.saturating_sub(2 * (level.width() + level.height()) - 4)
        };
        let total: usize = self.entries.iter().map(|entry| blocks(&entry.level)).sum();
        (!self.entries.is_empty()).then(|| total as f64 / self.entries.len() as f64)
    }
}

/// The rollouts of one update.
pub(crate) struct Round<'a> {
    pub accel: &'a Accel,
    pub settings: &'a Settings,
    pub network: &'a Network,
    pub buffer: &'a mut Buffer,
    pub teams: &'a mut [Team],
    pub update: u64,
    pub rng: &'a mut Generator,
}

impl Round<'_> {
    /// Scores new levels and children, and then leaves a replay in the teams: only replays are learnt from.
    ///
    /// Returns the number of rollouts played.
    pub fn play(mut self) -> Result<u64, TrainError> {
        let (accel, mut rollouts) = (self.accel, 1);
        if self.update > 0 && self.update.is_multiple_of(accel.edit_every) {
            let children = self.children()?;
            self.audition(children)?;
            rollouts += 1;
        }
        while 2 * self.buffer.entries.len() < accel.capacity || !self.rng.random_bool(accel.replay_chance) {
            let levels = self.new_levels()?;
            self.audition(levels)?;
            rollouts += 1;
        }
        let drawn = self.buffer.draw(self.settings.lanes, accel.staleness, self.update, self.rng);
        let levels = drawn.iter().map(|&at| self.buffer.entries[at].level.clone()).collect();
        self.buffer.last_replay = self.score(levels)?;
        for (at, replayed) in drawn.into_iter().zip(&self.buffer.last_replay) {
            let entry = &mut self.buffer.entries[at];
            let shortfall = (entry.best_return - replayed.best_return).max(0.0);
            let (best_return, regret) = (replayed.best_return + shortfall, replayed.regret + shortfall);
            (entry.best_return, entry.regret, entry.played) = (best_return, regret, self.update);
        }
        Ok(rollouts)
    }

    fn new_levels(&mut self) -> Result<Vec<Level>, TrainError> {
        let (mut env, mut levels) = (MiniGrid::new(NEW_LEVELS, &[])?, Vec::new());
        for _ in 0..self.settings.lanes {
            env.reset(training_seed(self.rng))?;
            levels.extend(env.level());
        }
        Ok(levels)
    }

    /// An edited copy of each level of the last replay.
    fn children(&mut self) -> Result<Vec<Level>, TrainError> {
        let parents = self.buffer.last_replay.iter();
        Ok(parents
            .map(|parent| edit::edited(&parent.level, self.accel.edits, self.rng))
            .collect::<Result<_, _>>()?)
    }

    fn audition(&mut self, levels: Vec<Level>) -> Result<(), TrainError> {
        let entries = self.score(levels)?;
        self.buffer.offer(entries, self.accel.capacity);
        Ok(())
    }

    /// Plays each level in a lane of its own, over and over for one rollout.
    fn score(&mut self, levels: Vec<Level>) -> Result<Vec<Entry>, TrainError> {
        for (team, levels) in self.teams.iter_mut().zip(levels.chunks(TEAM)) {
            let lanes = levels.iter().map(|level| Lane::new(Box::new(MiniGrid::from_level(level)?), 0));
            team.field(lanes.collect::<Result<_, _>>()?, self.network);
        }
        collect(self.teams, self.network, self.settings, self.rng)?;
        let entry = |(at, level): (usize, Level)| {
            let rows = || self.teams[at / TEAM].rollout.lane(at % TEAM);
            // A maze rewards only the last step, so the highest reward is the best return.
            let best_return = rows().map(|row| row.reward).fold(0.0, f32::max);
            let mean_value = rows().map(|row| row.value).sum::<f32>() / rows().len() as f32;
            Entry { level, best_return, regret: best_return - mean_value, played: self.update }
        };
        Ok(levels.into_iter().enumerate().map(entry).collect())
    }
}
