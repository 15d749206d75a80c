//! From rollouts to new weights.

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::loss::Loss;
use super::{Rollout, TEAM};
use crate::Settings;
use crate::adam::Adam;
use crate::math::Floats;
use crate::network::{Network, Pass, Slopes, add_rows};
use crate::seeds::Generator;

/// The rows in one pass through the network: enough for fast products, and few enough to stay in cache.
const BLOCK: usize = 16 * TEAM;

pub(crate) struct Learner {
    pub adam: Adam,
    /// One for each team of a minibatch.
    workers: Vec<Worker>,
}

#[derive(Default)]
struct Worker {
    passes: Vec<Pass>,
    slopes: Slopes,
    gradient: Floats,
    total_entropy: f32,
}

impl Learner {
    pub fn new(network: &Network, settings: &Settings) -> Self {
        let workers = (0..settings.lanes / settings.minibatches / TEAM).map(|_| Worker::default()).collect();
        Self { adam: Adam::new(network.weights().len()), workers }
    }

    /// Makes one update, and returns the policy's mean entropy. `None` if a gradient was not a number.
    pub fn learn(
        &mut self,
        network: &mut Network,
        mut rollouts: Vec<&Rollout>,
        settings: &Settings,
        rate: f32,
        rng: &mut Generator,
    ) -> Option<f64> {
        let mut total_entropy = 0.0;
        for _ in 0..settings.epochs {
            rollouts.shuffle(rng);
            for minibatch in rollouts.chunks(self.workers.len()) {
                let loss = Loss::new(settings, minibatch.iter().flat_map(|rollout| &rollout.rows));
                let jobs = self.workers.par_iter_mut().zip(minibatch);
                jobs.for_each(|(worker, rollout)| worker.differentiate(network, rollout, &loss));
                total_entropy +=
                    self.workers.iter().map(|worker| f64::from(worker.total_entropy)).sum::<f64>();

                let (Worker { gradient, .. }, others) = self.workers.split_first_mut()?;
                others.iter().for_each(|other| add_rows(&other.gradient, gradient));
                shorten(gradient, settings.max_gradient_norm)?;
                network.change_weights(|weights| self.adam.step(weights, gradient, rate));
            }
        }
        Some(total_entropy / settings.rollout() as f64 / settings.epochs as f64)
    }
}

/// `None` if the gradient has no finite length.
fn shorten(gradient: &mut [f32], max_norm: f32) -> Option<()> {
    let norm = gradient.iter().map(|slope| slope * slope).sum::<f32>().sqrt();
    let scale = (max_norm / norm).min(1.0);
    norm.is_finite().then(|| gradient.iter_mut().for_each(|slope| *slope *= scale))
}

impl Worker {
    /// Finds one team's share of the gradient, back through its whole rollout.
    fn differentiate(&mut self, network: &Network, rollout: &Rollout, loss: &Loss<'_>) {
        let Self { passes, slopes, gradient, total_entropy } = self;
        let (actions, starts) = (network.actions(), rollout.starts[..rollout.rows.len()].chunks(BLOCK));
        passes.resize_with(starts.len(), Pass::default);
        let mut state = rollout.first_state.clone();
        let features = rollout.features.chunks(BLOCK * network.features.width);
        for ((features, starts), pass) in features.zip(starts.clone()).zip(passes.iter_mut()) {
            network.forward(features, starts, &mut state, pass);
        }

        let gradient = gradient.zeroed(network.weights().len());
        (slopes.state, *total_entropy) = (network.blank_state(TEAM), 0.0);
        for ((rows, starts), pass) in rollout.rows.chunks(BLOCK).zip(starts).zip(passes).rev() {
            let logit_slopes = slopes.logits.sized(rows.len() * actions).chunks_exact_mut(actions);
            for ((row, logits), slopes) in
                rows.iter().zip(pass.logits().chunks_exact(actions)).zip(logit_slopes)
            {
                *total_entropy += loss.policy_slopes(row, logits, slopes);
            }
            for ((row, &value), slope) in rows.iter().zip(pass.values()).zip(slopes.values.sized(rows.len()))
            {
                *slope = loss.value_slope(row, value);
            }
            network.backward(starts, pass, slopes, gradient);
        }
    }
}
