use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::math::vectorised;

pub(crate) const DECAYS: [f32; 2] = [0.9, 0.999];
const EPSILON: f32 = 1e-5;

/// The Adam optimiser's state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Adam {
    /// The running means of each weight's gradient, and of its square.
    pub moments: Vec<[f32; 2]>,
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
        self.step_parts(weights, gradient, EPSILON, [(0..gradient.len(), rate)]);
    }

    /// A step in which each part of the weights has its own rate.
    pub fn step_parts(
        &mut self,
        weights: &mut [f32],
        gradient: &[f32],
        epsilon: f32,
        rates: impl IntoIterator<Item = (Range<usize>, f32)>,
    ) {
        let scales = self.next_scales();
        self.count_step();
        for (part, rate) in rates {
            let (weights, moments) = (&mut weights[part.clone()], &mut self.moments[part.clone()]);
            descend(weights, moments, &gradient[part], scales, rate, epsilon);
        }
    }

    /// What the next step multiplies the two moments by, to undo their start at zero.
    pub fn next_scales(&self) -> [f32; 2] {
        DECAYS.map(|decay| 1.0 / (1.0 - decay.powf(self.steps.saturating_add(1) as f32)))
    }

    pub fn count_step(&mut self) {
        self.steps = self.steps.saturating_add(1);
    }
}

vectorised! {
    fn descend(weights: &mut [f32], moments: &mut [[f32; 2]], gradient: &[f32], scales: [f32; 2], rate: f32, epsilon: f32) {
        for ((weight, slope), [mean, square]) in weights.iter_mut().zip(gradient).zip(moments) {
            *mean = flushed(DECAYS[0] * *mean + (1.0 - DECAYS[0]) * slope);
            *square = flushed(DECAYS[1] * *square + (1.0 - DECAYS[1]) * slope * slope);
            *weight -= rate * *mean * scales[0] / ((*square * scales[1]).sqrt() + epsilon);
        }
    }
}

/// An idle weight's moments would decay to subnormal numbers, on which many processors crawl.
#[inline(always)]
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
