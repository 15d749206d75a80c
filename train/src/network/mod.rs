//! The recurrent actor and critic, forwards and backwards.
//!
//! Rows are ordered by step and then by lane, a lane being one episode after another.

mod architecture;
mod export;
mod features;
mod layers;
mod lstm;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use architecture::Architecture;
use architecture::Branch;
pub(crate) use features::{Features, Sight};
use layers::repeat_row;
pub(crate) use layers::{Activation, Dense, Layout, Weights, add_rows};
use lstm::Lstm;
pub(crate) use lstm::State;

use crate::TrainError;
use crate::error::require;
use crate::math::Floats;
use crate::seeds::Generator;

const HEAD_UNITS: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct Network {
    pub features: Features,
    layout: Layout,
    branches: Vec<Branch>,
    gate_bias: Range<usize>,
    lstm: Lstm,
    /// The actor's two layers, and the critic's.
    heads: [[Dense; 2]; 2],
    weights: Weights,
}

/// Every value of one forward pass. Its buffers are reused from pass to pass.
#[derive(Default)]
pub(crate) struct Pass {
    /// Each branch's patches and output.
    branches: Vec<[Floats; 2]>,
    lstm: lstm::Trace,
    heads: [[Floats; 2]; 2],
}

impl Pass {
    pub fn logits(&self) -> &[f32] {
        &self.heads[0][1]
    }

    pub fn values(&self) -> &[f32] {
        &self.heads[1][1]
    }
}

/// The derivatives of a loss by the values of a [`Pass`].
#[derive(Default)]
pub(crate) struct Slopes {
    pub logits: Floats,
    pub values: Floats,
    /// By the state after the pass, from the passes that follow it.
    pub state: State,
    head: Floats,
    lstm: Floats,
    branches: Vec<Floats>,
}

impl Network {
    pub fn new(
        architecture: Architecture,
        features: Features,
        actions: usize,
        rng: &mut Generator,
    ) -> Result<Self, TrainError> {
        require(
            features.width > 0 && actions > 0,
            "the environment needs actions, and more to show than text",
        )?;
        let (mut layout, units) = (Layout::default(), architecture.units());
        let branches = architecture.branches(&features, &mut layout)?;
        let (gate_bias, lstm) = (layout.vector(4 * units), Lstm(layout.linear(units, 4 * units, 1.0)));
        // The actor starts with nearly even chances.
        let heads = [(actions, 0.01), (1, 1.0)].map(|(outputs, gain)| {
            let hidden = layout.dense(units, HEAD_UNITS, 2f32.sqrt(), Activation::Tanh);
            [hidden, layout.dense(HEAD_UNITS, outputs, gain, Activation::Identity)]
        });
        let mut values = layout.first_values(rng);
        // Forget gates start mostly open.
        values[gate_bias.start + 2 * units..][..units].fill(1.0);
        let weights = Weights { values: Floats::zeros(layout.len), transposed: Floats::zeros(layout.len) };
        let mut network = Self { features, layout, branches, gate_bias, lstm, heads, weights };
        network.change_weights(|weights| weights.copy_from_slice(&values));
        Ok(network)
    }

    pub fn actions(&self) -> usize {
        self.heads[0][1].linear.outputs
    }

    pub fn weights(&self) -> &[f32] {
        &self.weights.values
    }

    pub fn change_weights(&mut self, change: impl FnOnce(&mut [f32])) {
        let Weights { values, transposed } = &mut self.weights;
        change(values);
        for (linear, _) in &self.layout.matrices {
            linear.transpose(values, &mut transposed[linear.place.clone()]);
        }
    }

    pub fn blank_state(&self, lanes: usize) -> State {
        State::zeros(lanes * self.lstm.units())
    }

    /// Runs whole steps of the lanes that `state` has. `starts` marks the rows that begin an episode.
    pub fn forward(&self, features: &[f32], starts: &[bool], state: &mut State, pass: &mut Pass) {
        let (weights, rows) = (&self.weights, starts.len());
        let gates = pass.lstm.gates.sized(rows * self.gate_bias.len());
        repeat_row(&weights.values[self.gate_bias.clone()], gates);
        pass.branches.resize_with(self.branches.len(), Default::default);
        for (branch, [patches, output]) in self.branches.iter().zip(&mut pass.branches) {
            branch.gather(features, self.features.width, patches.sized(rows * branch.patches.len()));
            branch.layer.forward(weights, patches, output);
            branch.to_gates.forward(weights, output, gates);
        }
        self.lstm.forward(weights, starts, state, &mut pass.lstm);
        for ([first, last], [hidden, output]) in self.heads.iter().zip(&mut pass.heads) {
            first.forward(weights, &pass.lstm.output, hidden);
            last.forward(weights, hidden, output);
        }
    }

    /// Adds a pass's gradient, which uses the pass up. Consecutive passes are taken last first.
    pub fn backward(&self, starts: &[bool], pass: &mut Pass, slopes: &mut Slopes, gradient: &mut [f32]) {
        let weights = &self.weights;
        let lstm_slope = slopes.lstm.zeroed(pass.lstm.output.len());
        let heads = self.heads.iter().zip(&pass.heads).zip([&mut slopes.logits, &mut slopes.values]);
        for (([first, last], [hidden, output]), slope) in heads {
            last.backward(hidden, output, slope, gradient);
            last.linear.pass_back(weights, slope, slopes.head.zeroed(hidden.len()));
            first.backward(&pass.lstm.output, hidden, &mut slopes.head, gradient);
            first.linear.pass_back(weights, &slopes.head, lstm_slope);
        }
        self.lstm.backward(weights, starts, lstm_slope, &mut slopes.state, &mut pass.lstm, gradient);
        let gate_slope = &pass.lstm.gates;
        add_rows(gate_slope, &mut gradient[self.gate_bias.clone()]);
        slopes.branches.resize_with(self.branches.len(), Default::default);
        let branches = self.branches.iter().zip(&pass.branches).zip(&mut slopes.branches);
        for ((branch, [patches, output]), slope) in branches {
            branch.to_gates.add_gradient(output, gate_slope, gradient);
            branch.to_gates.pass_back(weights, gate_slope, slope.zeroed(output.len()));
            branch.layer.backward(patches, output, slope, gradient);
        }
    }
}
