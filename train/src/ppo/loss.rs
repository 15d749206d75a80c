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

#[cfg(test)]
mod tests {
    use super::*;

    /// One row's loss as the PPO paper writes it, given three logits and the value.
    fn plain_loss(settings: &Settings, row: &Row, outputs: [f64; 4]) -> f64 {
        let total: f64 = outputs[..3].iter().map(|logit| logit.exp()).sum();
        let chances = outputs.map(|logit| logit.exp() / total);
        let ratio = chances[row.action] / f64::from(row.log_chance).exp();
        let (advantage, clip) = (f64::from(row.advantage.signum()), f64::from(settings.clip));
        let gain = (ratio * advantage).min(ratio.clamp(1.0 - clip, 1.0 + clip) * advantage);
        let entropy: f64 = chances[..3].iter().map(|chance| -chance * chance.ln()).sum();
        let error = outputs[3] - f64::from(row.value + row.advantage);
        f64::from(settings.value_weight) * error * error / 2.0
            - gain
            - f64::from(settings.entropy_weight) * entropy
    }

    #[test]
    fn slopes_are_the_derivatives_of_the_loss_on_each_side_of_the_clip() {
        let settings = Settings { entropy_weight: 0.3, ..Settings::default() };
        let outputs = [0.4, -0.7, 0.1, 0.9];
        // The action's chance is now 0.36. The two advantages standardise to their signs.
        for old_chance in [0.2f32, 0.35, 0.6] {
            let row = |advantage| Row {
                action: 2,
                log_chance: old_chance.ln(),
                value: 0.2,
                reward: 0.0,
                advantage,
            };
            let rows = [row(3.0), row(-1.0)];
            let loss = Loss::new(&settings, rows.iter());
            for row in &rows {
                let mut slopes = [loss.value_slope(row, outputs[3]); 4];
                loss.policy_slopes(row, &outputs[..3], &mut slopes[..3]);
                for (at, slope) in slopes.into_iter().enumerate() {
                    let [up, down] = [1e-6, -1e-6].map(|nudge| {
                        let mut outputs = outputs.map(f64::from);
                        outputs[at] += nudge;
                        plain_loss(&settings, row, outputs) / rows.len() as f64
                    });
                    assert!((f64::from(slope) - (up - down) / 2e-6).abs() < 1e-5, "{row:?}, output {at}");
                }
            }
        }
    }
}
