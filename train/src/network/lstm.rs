//! An LSTM over rows ordered by step and then by lane. Gates are in ONNX's order: input, output, forget, cell.

use super::layers::{Linear, Weights, add_rows};
use crate::math::{Floats, sigmoid, tanh, vectorised};

/// Each lane's hidden and cell values or, going backwards, their slopes.
#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    pub hidden: Floats,
    pub cell: Floats,
}

impl State {
    pub fn zeros(len: usize) -> Self {
        Self { hidden: Floats::zeros(len), cell: Floats::zeros(len) }
    }

    /// Wipes the lanes whose episodes start.
    fn forget(&mut self, starts: &[bool], units: usize) {
        for (lane, _) in starts.iter().enumerate().filter(|(_, starts)| **starts) {
            self.hidden[lane * units..][..units].fill(0.0);
            self.cell[lane * units..][..units].fill(0.0);
        }
    }
}

/// What a forward pass keeps for the backward one.
#[derive(Default)]
pub(super) struct Trace {
    /// On entry, the inputs' share of each gate. Then the gates, and after the backward pass their slopes.
    pub gates: Floats,
    pub output: Floats,
    before: State,
    squashed_cell: Floats,
}

/// The recurrent weights, `units` by four times as many.
#[derive(Clone, Debug)]
pub(super) struct Lstm(pub Linear);

impl Lstm {
    pub fn units(&self) -> usize {
        self.0.inputs
    }

    pub fn forward(&self, weights: &Weights, starts: &[bool], state: &mut State, trace: &mut Trace) {
        let (units, width) = (self.units(), state.hidden.len());
        let Trace { gates, output, before, squashed_cell } = trace;
        for buffer in [&mut *output, &mut before.hidden, &mut before.cell, squashed_cell] {
            buffer.sized(starts.len() * units);
        }
        for (step, starts) in starts.chunks_exact(width / units).enumerate() {
            let (now, gates) =
                (step * width..(step + 1) * width, &mut gates[4 * step * width..][..4 * width]);
            state.forget(starts, units);
            before.hidden[now.clone()].copy_from_slice(&state.hidden);
            before.cell[now.clone()].copy_from_slice(&state.cell);
            self.0.forward(weights, &state.hidden, gates);
            step_cells(units, gates, &mut state.cell, &mut squashed_cell[now.clone()], &mut state.hidden);
            output[now].copy_from_slice(&state.hidden);
        }
    }

    /// `carried` holds the slopes of the state after these steps, and is left with those of the state before.
    pub fn backward(
        &self,
        weights: &Weights,
        starts: &[bool],
        output_slope: &[f32],
        carried: &mut State,
        trace: &mut Trace,
        gradient: &mut [f32],
    ) {
        let (units, width) = (self.units(), carried.hidden.len());
        for (step, starts) in starts.chunks_exact(width / units).enumerate().rev() {
            let now = step * width..(step + 1) * width;
            let gates = &mut trace.gates[4 * step * width..][..4 * width];
            let (before, squashed) = (&trace.before.cell[now.clone()], &trace.squashed_cell[now.clone()]);
            add_rows(&output_slope[now], &mut carried.hidden);
            unstep_cells(units, gates, before, squashed, &carried.hidden, &mut carried.cell);
            carried.hidden.fill(0.0);
            self.0.pass_back(weights, gates, &mut carried.hidden);
            carried.forget(starts, units);
        }
        self.0.add_gradient(&trace.before.hidden, &trace.gates, gradient);
    }
}

vectorised! {
    fn step_cells(units: usize, gates: &mut [f32], cell: &mut [f32], squashed: &mut [f32], hidden: &mut [f32]) {
        for (lane, gates) in gates.chunks_exact_mut(4 * units).enumerate() {
            let (valves, candidate) = gates.split_at_mut(3 * units);
            for valve in valves.iter_mut() {
                *valve = sigmoid(*valve);
            }
            let (input, forget) = (&valves[..units], &valves[2 * units..][..units]);
            let (cell, candidate) = (&mut cell[lane * units..][..units], &mut candidate[..units]);
            for unit in 0..units {
                candidate[unit] = tanh(candidate[unit]);
                cell[unit] = forget[unit] * cell[unit] + input[unit] * candidate[unit];
            }
            let squashed = &mut squashed[lane * units..][..units];
            let (hidden, output) = (&mut hidden[lane * units..][..units], &valves[units..][..units]);
            for unit in 0..units {
                squashed[unit] = tanh(cell[unit]);
                hidden[unit] = output[unit] * squashed[unit];
            }
        }
    }
}

vectorised! {
    /// Replaces the gates with the slopes of their sums, and takes `cell_slope` one step back.
    fn unstep_cells(
        units: usize,
        gates: &mut [f32],
        cell_before: &[f32],
        squashed: &[f32],
        hidden_slope: &[f32],
        cell_slope: &mut [f32],
    ) {
        for (lane, gates) in gates.chunks_exact_mut(4 * units).enumerate() {
            let (inputs, rest) = gates.split_at_mut(units);
            let (outputs, rest) = rest.split_at_mut(units);
            let (forgets, candidates) = rest.split_at_mut(units);
            let (candidates, cell_slope) = (&mut candidates[..units], &mut cell_slope[lane * units..][..units]);
            let [before, squashed, hidden_slope] =
                [cell_before, squashed, hidden_slope].map(|values| &values[lane * units..][..units]);
            for unit in 0..units {
                let (input, output, forget) = (inputs[unit], outputs[unit], forgets[unit]);
                let (candidate, squashed) = (candidates[unit], squashed[unit]);
                let slope = cell_slope[unit] + hidden_slope[unit] * output * (1.0 - squashed * squashed);
                inputs[unit] = slope * candidate * input * (1.0 - input);
                outputs[unit] = hidden_slope[unit] * squashed * output * (1.0 - output);
                forgets[unit] = slope * before[unit] * forget * (1.0 - forget);
                candidates[unit] = slope * input * (1.0 - candidate * candidate);
                cell_slope[unit] = slope * forget;
            }
        }
    }
}
