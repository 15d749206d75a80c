//! A network as an ONNX model of one step, which reads the environment's own observation.

use retort_envs::Field;
use retort_oracles::graph_writer::{Element, GraphWriter};

use super::Network;
use super::features::Coding;
use super::layers::{Dense, Linear};

const OPSET: i64 = 17;

impl Network {
    pub fn to_onnx(&self) -> Vec<u8> {
        let mut export = Export { network: self, graph: GraphWriter::new("agent") };
        let features = export.features();
        let (hidden, states) = export.lstm(&features);
        for (name, [first, last]) in ["logits", "value"].into_iter().zip(&self.heads) {
            let units = export.dense(first, &hidden);
            let output = export.dense(last, &units);
            export.graph.output(&output, name, Element::Float, Some(&[None, Some(last.linear.outputs)]));
        }
        for (state, name) in states.iter().zip(["h_out", "c_out"]) {
            export.graph.output(state, name, Element::Float, Some(&export.state_shape()));
        }
        export.graph.into_model(OPSET, &[])
    }
}

/// Each method adds nodes, and returns the name of their result.
struct Export<'a> {
    network: &'a Network,
    graph: GraphWriter,
}

impl Export<'_> {
    fn features(&mut self) -> String {
        let parts = self.network.features.parts.iter().map(|(field, coding)| self.encoded(field, coding));
        let parts: Vec<String> = parts.collect();
        self.graph.join(&parts)
    }

    fn encoded(&mut self, field: &Field, coding: &Coding) -> String {
        let shape: Vec<_> = [None].into_iter().chain(field.space().shape().into_iter().map(Some)).collect();
        let input = self.graph.input(field.name(), field.space().dtype().into(), &shape);
        let input = self.graph.cast(&input, Element::Float);
        let row = self.graph.reshape(&input, &[-1, field.elements() as i64]);
        // Each bit says whether one element of the field has one value.
        let (elements, values): (Vec<usize>, Vec<f32>) = match coding {
            Coding::Numbers(_) => return row,
            Coding::OneHot(count) => (0..*count).map(|value| (0, value as f32)).unzip(),
            Coding::Planes { side, channels, planes } => (planes.iter())
                .flat_map(|&(channel, value)| {
                    (0..side * side).map(move |cell| (cell * channels + channel, f32::from(value)))
                })
                .unzip(),
        };
        let (elements, values) =
            (self.graph.columns(&row, &elements), self.graph.floats(&[1, values.len()], values));
        let bits = self.graph.node("Equal", &[&elements, &values], &[]);
        self.graph.cast(&bits, Element::Float)
    }

    fn state_shape(&self) -> [Option<usize>; 3] {
        [Some(1), None, Some(self.network.lstm.units())]
    }

    /// Declares the state's inputs, and also returns its next values.
    fn lstm(&mut self, features: &str) -> (String, [String; 2]) {
        let Network { branches, gate_bias, lstm, weights, .. } = self.network;
        let mut encoded = Vec::new();
        for branch in branches {
            let is_whole = branch.is_whole(self.network.features.width);
            let patches =
                if is_whole { features.into() } else { self.graph.columns(features, &branch.patches) };
            let patches = self.graph.reshape(&patches, &[-1, branch.layer.linear.inputs as i64]);
            let output = self.dense(&branch.layer, &patches);
            encoded.push(self.graph.reshape(&output, &[-1, branch.to_gates.inputs as i64]));
        }
        let (encoded, width) =
            (self.graph.join(&encoded), branches.iter().map(|b| b.to_gates.inputs as i64).sum());
        let sequence = self.graph.reshape(&encoded, &[1, -1, width]);
        let input_weights = self.gate_weights(branches.iter().map(|branch| &branch.to_gates));
        let recurrent_weights = self.gate_weights([&lstm.0].into_iter());
        // ONNX adds two biases.
        let bias = [&weights.values[gate_bias.clone()], &vec![0.0; gate_bias.len()]].concat();
        let bias = self.graph.floats(&[1, bias.len()], bias);

        let shape = self.state_shape();
        let [h, c] = ["h_in", "c_in"].map(|name| self.graph.input(name, Element::Float, &shape));
        let inputs = [&sequence, &input_weights, &recurrent_weights, &bias, "", &h, &c];
        let output = self.graph.node("LSTM", &inputs, &[("hidden_size", lstm.units() as i64)]);
        let states = ["h", "c"].map(|state| format!("{output}:{state}"));
        self.graph.rename_last(&[&output, &states[0], &states[1]]);
        (self.graph.reshape(&output, &[-1, lstm.units() as i64]), states)
    }

    /// The matrices side by side, with a row for each gate.
    fn gate_weights<'a>(&mut self, matrices: impl Iterator<Item = &'a Linear> + Clone) -> String {
        let (transposed, gates) = (&self.network.weights.transposed, self.network.gate_bias.len());
        let row = |gate: usize| {
            matrices
                .clone()
                .flat_map(move |part| &transposed[part.place.start + gate * part.inputs..][..part.inputs])
        };
        let values: Vec<f32> = (0..gates).flat_map(row).copied().collect();
        self.graph.floats(&[1, gates, values.len() / gates], values)
    }

    fn dense(&mut self, layer: &Dense, input: &str) -> String {
        layer.write(&self.network.weights.values, input, &mut self.graph)
    }
}
