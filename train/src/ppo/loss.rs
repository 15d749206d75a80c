//! PPO's loss, as its derivatives by the network's outputs.

use super::rollout::Row;
use crate::Settings;
use crate::math::log_softmax;

/// The mean over a minibatch of the clipped policy loss, plus half the critic's squared error, less the entropy.
pub(super) struct Loss<'a> {
    settings: &'a Settings,
    mean_advantage: f32,
    advantage_scale: f32,
    row_weight: f32,
}

impl<'a> Loss<'a> {
    /// Advantages are standardised over the minibatch's rows.
    pub fn new<'r>(settings: &'a Settings, rows: impl Iterator<Item = &'r Row>) -> Self {
        let [count, sum, squares] =
            rows.map(|row| f64::from(row.advantage)).fold([0.0; 3], |[count, sum, squares], advantage| {
                [count + 1.0, sum + advantage, squares + advantage * advantage]
            });
        let mean = sum / count;
        let deviation = (squares / count - mean * mean).max(0.0).sqrt() as f32;
        let row_weight = 1.0 / count as f32;
        Self { settings, mean_advantage: mean as f32, advantage_scale: 1.0 / (deviation + 1e-5), row_weight }
    }

    /// Writes the slopes of one row's logits, and returns its entropy.
    pub fn policy_slopes(&self, row: &Row, logits: &[f32], slopes: &mut [f32]) -> f32 {
        let Settings { clip, entropy_weight, .. } = *self.settings;
        let (mut entropy, mut log_total) = (0.0, 0.0);
        for ((slope, logit), (log, chance)) in slopes.iter_mut().zip(logits).zip(log_softmax(logits)) {
            (*slope, entropy, log_total) = (chance, entropy - chance * log, logit - log);
        }
        let ratio = (logits[row.action] - log_total - row.log_chance).exp();
        let advantage = (row.advantage - self.mean_advantage) * self.advantage_scale;
        let is_clipped = if advantage > 0.0 { ratio > 1.0 + clip } else { ratio < 1.0 - clip };
        let push = if is_clipped { 0.0 } else { advantage * ratio };
        for (action, (slope, logit)) in slopes.iter_mut().zip(logits).enumerate() {
            let chance = *slope;
            let policy = push * (chance - f32::from(action == row.action));
            *slope = self.row_weight * (policy + entropy_weight * chance * (logit - log_total + entropy));
        }
        entropy
    }

    pub fn value_slope(&self, row: &Row, value: f32) -> f32 {
        self.row_weight * self.settings.value_weight * (value - (row.value + row.advantage))
    }
}
