//! Playing episodes with a network.

use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use retort_envs::{Env, Observations, Step};
use serde::{Deserialize, Serialize};

use super::rollout::{Rollout, Row};
use crate::math::log_softmax;
use crate::network::{Network, Pass, State};
use crate::seeds::{Generator, training_seed};
use crate::{Settings, TrainError};

/// An episode so far. It is all that an environment's state depends on, so a checkpoint holds this instead.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Episode {
    pub seed: u64,
    pub actions: Vec<usize>,
}

/// An environment that plays one episode after another.
pub(crate) struct Lane {
    pub env: Box<dyn Env>,
    pub episode: Episode,
}

impl Lane {
    pub fn new(env: Box<dyn Env>, seed: u64) -> Result<Self, TrainError> {
        let mut lane = Self { env, episode: Episode::default() };
        lane.restart(seed).map(|()| lane)
    }

    pub fn restart(&mut self, seed: u64) -> Result<(), TrainError> {
        self.episode.actions.clear();
        self.episode.seed = seed;
        Ok(self.env.reset(seed)?)
    }

    pub fn step(&mut self, action: usize) -> Result<Step, TrainError> {
        let step = self.env.step(action)?;
        self.episode.actions.push(action);
        Ok(step)
    }
}

/// Lanes that go through the network together.
#[derive(Default)]
pub(crate) struct Team {
    pub lanes: Vec<Lane>,
    pub state: State,
    pub rollout: Rollout,
    observation: Option<Observations>,
    features: Vec<f32>,
    starts: Vec<bool>,
    pass: Pass,
}

impl Team {
    /// Replaces the lanes with others, whose episodes have not begun.
    pub fn field(&mut self, lanes: Vec<Lane>, network: &Network) {
        self.state = network.blank_state(lanes.len());
        self.lanes = lanes;
    }

    /// Shows each lane's observation to the network.
    pub fn look(&mut self, network: &Network) -> Result<(), TrainError> {
        let width = network.features.width;
        self.features.resize(self.lanes.len() * width, 0.0);
        self.starts.clear();
        for (lane, row) in self.lanes.iter().zip(self.features.chunks_exact_mut(width)) {
            let seen =
                self.observation.get_or_insert_with(|| Observations::new(lane.env.observation_space()));
            seen.resize(1);
            lane.env.observe(&mut seen.at_mut(0))?;
            network.features.encode(seen.at(0), row);
            self.starts.push(lane.episode.actions.is_empty());
        }
        network.forward(&self.features, &self.starts, &mut self.state, &mut self.pass);
        Ok(())
    }

    /// Draws a lane's action from the last look, and gives the logarithm of its chance.
    pub fn draw(&self, lane: usize, rng: &mut Generator) -> (usize, f32) {
        let actions = self.pass.logits().len() / self.lanes.len();
        let (mut rest, mut drawn) = (rng.random::<f32>(), (0, 0.0));
        for (action, (log, chance)) in
            log_softmax(&self.pass.logits()[lane * actions..][..actions]).enumerate()
        {
            // Rounding can leave a rest, which must not go to an action that has no chance.
            drawn = if chance > 0.0 { (action, log) } else { drawn };
            rest -= chance;
            if rest < 0.0 {
                break;
            }
        }
        drawn
    }

    fn play(
        &mut self,
        network: &Network,
        settings: &Settings,
        rng: &mut Generator,
    ) -> Result<(), TrainError> {
        let width = self.lanes.len() * network.features.width;
        let mut rollout = std::mem::take(&mut self.rollout);
        rollout.first_state = self.state.clone();
        rollout.starts.clear();
        rollout.rows.clear();
        for features in rollout.features.sized(settings.horizon * width).chunks_exact_mut(width) {
            self.look(network)?;
            features.copy_from_slice(&self.features);
            rollout.starts.extend(&self.starts);
            for at in 0..self.lanes.len() {
                let ((action, log_chance), lane) = (self.draw(at, rng), &mut self.lanes[at]);
                let (step, value) = (lane.step(action)?, self.pass.values()[at]);
                rollout.rows.push(Row {
                    action,
                    log_chance,
                    value,
                    reward: step.reward as f32,
                    advantage: 0.0,
                });
                if step.is_last() {
                    lane.restart(training_seed(rng))?;
                }
            }
        }
        // The next rollout will take this step again, so it must leave no memory.
        let state = self.state.clone();
        self.look(network)?;
        rollout.starts.extend(&self.starts);
        rollout.estimate_advantages(self.pass.values(), settings.discount, settings.lambda);
        (self.state, self.rollout) = (state, rollout);
        Ok(())
    }
}

/// Fills every team's rollout.
pub(crate) fn collect(
    teams: &mut [Team],
    network: &Network,
    settings: &Settings,
    rng: &mut Generator,
) -> Result<(), TrainError> {
    let streams: Vec<Generator> = teams.iter().map(|_| Generator::from_rng(rng)).collect();
    teams.par_iter_mut().zip(streams).try_for_each(|(team, mut rng)| team.play(network, settings, &mut rng))
}
