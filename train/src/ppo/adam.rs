use serde::{Deserialize, Serialize};

const DECAYS: [f32; 2] = [0.9, 0.999];
const EPSILON: f32 = 1e-5;

/// The Adam optimiser's state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Adam {
    /// The running means of each weight's gradient, and of its square.
    moments: Vec<[f32; 2]>,
    steps: u32,
}

impl Adam {
    pub fn new(weights: usize) -> Self {
        Self { moments: vec![[0.0; 2]; weights], steps: 0 }
    }

    pub fn weights(&self) -> usize {
        self.moments.len()
    }

    pub fn step(&mut self, weights: &mut [f32], gradient: &[f32], rate: f32) {
        self.steps = self.steps.saturating_add(1);
        let [mean_scale, square_scale] = DECAYS.map(|decay| 1.0 / (1.0 - decay.powf(self.steps as f32)));
        for ((weight, slope), [mean, square]) in weights.iter_mut().zip(gradient).zip(&mut self.moments) {
            *mean = flushed(DECAYS[0] * *mean + (1.0 - DECAYS[0]) * slope);
            *square = flushed(DECAYS[1] * *square + (1.0 - DECAYS[1]) * slope * slope);
            *weight -= rate * *mean * mean_scale / ((*square * square_scale).sqrt() + EPSILON);
        }
    }
}

/// An idle weight's moments would decay to subnormal numbers, on which many processors crawl.
fn flushed(moment: f32) -> f32 {
    if moment.abs() < 1e-30 { 0.0 } else { moment }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_gradient_of_any_size_moves_a_weight_by_the_rate() {
        let (mut adam, mut weights) = (Adam::new(3), [0.0; 3]);
        for step in 1..=5 {
            adam.step(&mut weights, &[100.0, -0.5, 0.0], 0.1);
            let expected = [-0.1, 0.1, 0.0].map(|each: f32| each * step as f32);
            assert!(weights.iter().zip(expected).all(|(got, want)| (got - want).abs() < 1e-4), "{weights:?}");
        }
    }
}
