//! Layers as places in one flat list of weights, which gradients and the optimiser's moments mirror.

use std::ops::Range;

use rand::RngExt;
use retort_oracles::graph_writer::GraphWriter;

use crate::math::{Floats, Matrix, add_product, tanh, vectorised};
use crate::seeds::Generator;

/// Hands out places in the list.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub len: usize,
    /// Each matrix, with the scale of its first values.
    pub matrices: Vec<(Linear, f32)>,
}

impl Layout {
    pub fn vector(&mut self, len: usize) -> Range<usize> {
        let start = self.len;
        self.len = (start + len).next_multiple_of(Floats::LINE);
        start..start + len
    }

    pub fn linear(&mut self, inputs: usize, outputs: usize, gain: f32) -> Linear {
        let linear = Linear { place: self.vector(inputs * outputs), inputs, outputs };
        self.matrices.push((linear.clone(), gain));
        linear
    }

    pub fn dense(&mut self, inputs: usize, outputs: usize, gain: f32, activation: Activation) -> Dense {
        Dense { linear: self.linear(inputs, outputs, gain), bias: self.vector(outputs), activation }
    }

    /// Random matrices and zero biases.
    pub fn first_values(&self, rng: &mut Generator) -> Vec<f32> {
        let mut values = vec![0.0; self.len];
        for (linear, gain) in &self.matrices {
            let bound = gain * (3.0 / linear.inputs as f32).sqrt();
            values[linear.place.clone()].fill_with(|| rng.random_range(-bound..bound));
        }
        values
    }
}

/// A network's weights.
#[derive(Clone, Debug)]
pub(crate) struct Weights {
    pub values: Floats,
    /// Each matrix transposed in its place: going backwards, that saves repacking it at every step.
    pub transposed: Floats,
}

/// A matrix with a row for each input.
#[derive(Clone, Debug)]
pub(crate) struct Linear {
    pub place: Range<usize>,
    pub inputs: usize,
    pub outputs: usize,
}

impl Linear {
    /// Adds to `output`.
    pub fn forward(&self, weights: &Weights, input: &[f32], output: &mut [f32]) {
        let matrix = Matrix::new(&weights.values[self.place.clone()], self.outputs);
        add_product(output, Matrix::new(input, self.inputs), matrix);
    }

    /// Adds to `input_slope`. A slope is the derivative of the loss by a value.
    pub fn pass_back(&self, weights: &Weights, output_slope: &[f32], input_slope: &mut [f32]) {
        let matrix = Matrix::new(&weights.transposed[self.place.clone()], self.inputs);
        add_product(input_slope, Matrix::new(output_slope, self.outputs), matrix);
    }

    pub fn add_gradient(&self, input: &[f32], output_slope: &[f32], gradient: &mut [f32]) {
        let input = Matrix::new(input, self.inputs).transposed();
        add_product(&mut gradient[self.place.clone()], input, Matrix::new(output_slope, self.outputs));
    }

    pub fn transpose(&self, values: &[f32], transposed: &mut [f32]) {
        let values = &values[self.place.clone()];
        for (output, row) in transposed.chunks_exact_mut(self.inputs).enumerate() {
            let column = row.iter_mut().zip(values.chunks_exact(self.outputs));
            column.for_each(|(to, from)| *to = from[output]);
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Activation {
    Identity,
    Relu,
    Tanh,
}

#[derive(Clone, Debug)]
pub(crate) struct Dense {
    pub linear: Linear,
    pub bias: Range<usize>,
    pub activation: Activation,
}

impl Dense {
    pub fn forward(&self, weights: &Weights, input: &[f32], output: &mut Floats) {
        let output = output.sized(input.len() / self.linear.inputs * self.linear.outputs);
        repeat_row(&weights.values[self.bias.clone()], output);
        self.linear.forward(weights, input, output);
        activate(self.activation, output);
    }

    /// Takes `slope` back through the activation, in place, and adds this layer's gradient.
    pub fn backward(&self, input: &[f32], output: &[f32], slope: &mut [f32], gradient: &mut [f32]) {
        deactivate(self.activation, output, slope);
        self.linear.add_gradient(input, slope, gradient);
        add_rows(slope, &mut gradient[self.bias.clone()]);
    }

    /// Adds its nodes to a graph, and returns the name of their result.
    pub fn write(&self, values: &[f32], input: &str, graph: &mut GraphWriter) -> String {
        let Linear { place, inputs, outputs } = &self.linear;
        let matrix = graph.floats(&[*inputs, *outputs], values[place.clone()].into());
        let bias = graph.floats(&[*outputs], values[self.bias.clone()].into());
        let sum = graph.node("Gemm", &[input, &matrix, &bias], &[]);
        match self.activation {
            Activation::Identity => sum,
            Activation::Relu => graph.node("Relu", &[&sum], &[]),
            Activation::Tanh => graph.node("Tanh", &[&sum], &[]),
        }
    }
}

pub(crate) fn repeat_row(row: &[f32], rows: &mut [f32]) {
    rows.chunks_exact_mut(row.len()).for_each(|copy| copy.copy_from_slice(row));
}

vectorised! {
    pub(crate) fn add_rows(rows: &[f32], sum: &mut [f32]) {
        for row in rows.chunks_exact(sum.len()) {
            for (sum, value) in sum.iter_mut().zip(row) {
                *sum += value;
            }
        }
    }
}

vectorised! {
    fn activate(activation: Activation, values: &mut [f32]) {
        for value in values {
            *value = match activation {
                Activation::Identity => *value,
                Activation::Relu => value.max(0.0),
                Activation::Tanh => tanh(*value),
            };
        }
    }
}

vectorised! {
    fn deactivate(activation: Activation, outputs: &[f32], slopes: &mut [f32]) {
        for (slope, &output) in slopes.iter_mut().zip(outputs) {
            *slope *= match activation {
                Activation::Identity => 1.0,
                Activation::Relu => f32::from(output > 0.0),
                Activation::Tanh => 1.0 - output * output,
            };
        }
    }
}
