//! One whole update as a graph: forwards, backwards, and the step. Weights and moments go in and come out.
//!
//! Sequences are padded. Tokens are numbered by their place in `used`, the few that a batch holds or allows,
//! whose last entry is a spare that gets no gradient.

use retort_oracles::graph_writer::Axis::{Fixed, Free};
use retort_oracles::graph_writer::Element;

use super::descent::descend;
use super::writer::Writer;
use crate::Optimiser;
use crate::t5::network::{GELU, Network, Op, Reach, Side, Value};

const BY_HEAD: [i64; 4] = [0, 2, 1, 3];
const TRANSPOSED: [i64; 4] = [0, 1, 3, 2];

/// Its inputs are those of [`Update::declare`] and [`descend`], and its outputs the loss, the gradient's norm and the state.
pub(super) fn write(network: &Network, optimiser: Optimiser) -> Vec<u8> {
    let mut update = Update {
        writer: Writer::new("update", network, None),
        slopes: vec![None; network.ops.len()],
        gradients: vec![None; network.parameters.len()],
    };
    update.declare();
    update.forward();
    update.loss();
    (0..network.ops.len()).rev().for_each(|value| update.backward(value));
    let gradients = Vec::from_iter(update.gradients.into_iter().map(Option::unwrap_or_default));
    descend(&mut update.writer, &gradients, optimiser);
    update.writer.finish()
}

struct Update<'a> {
    writer: Writer<'a>,
    slopes: Vec<Option<String>>,
    /// Those of the embedding and the head have a row for each used token.
    gradients: Vec<Option<String>>,
}

/// The name of one side's input.
fn named(side: Side, input: &str) -> String {
    format!("{side:?}_{input}").to_lowercase()
}

impl Update<'_> {
    fn declare(&mut self) {
        let writer = &mut self.writer;
        for (side, rows, len) in [(Side::Prompt, "P", "L"), (Side::Answer, "A", "T")] {
            writer.indices(&named(side, "tokens"), &[Free(rows)]);
            writer.graph.input_along(&named(side, "shape"), Element::Int64, &[Fixed(4)]);
            writer.indices(&named(side, "buckets"), &[Free(len), Free(len)]);
        }
        writer.floats("padding", &[Free("B"), Fixed(1), Fixed(1), Free("L")]);
        writer.floats("future", &[Free("T"), Free("T")]);
        writer.indices("used", &[Free("U")]);
        writer.floats("columns", &[Free("U")]);
        writer.indices("column_of", &[Fixed(writer.network.shape.tokens)]);
        writer.indices("targets", &[Free("A")]);
        writer.floats("illegal", &[Free("A"), Free("U")]);
        writer.floats("weights", &[Free("A"), Fixed(1)]);
    }

    fn forward(&mut self) {
        let (network, writer) = (self.writer.network, &mut self.writer);
        let table = writer.parameter(network.embedding);
        let table = writer.gather(&table, "used", 0);
        let biases = [(Side::Prompt, "padding"), (Side::Answer, "future")].map(|(side, mask)| {
            let bias = writer.position_bias(side, &named(side, "buckets"));
            writer.apply("Add", [&bias, mask])
        });
        for (value, &op) in network.ops.iter().enumerate() {
            writer.values[value] = match op {
                Op::Embed(side) => {
                    let rows = writer.gather(&table, &named(side, "tokens"), 0);
                    if side == Side::Prompt { writer.sum_parts(rows) } else { rows }
                }
                Op::Attend(reach, inputs) => {
                    let [own, other] = reach.sides();
                    let [queries, keys, values] = [(inputs[0], own), (inputs[1], other), (inputs[2], other)]
                        .map(|(input, side)| split_heads(writer, &writer.values[input].clone(), side));
                    let transposed = writer.transpose(&keys, &TRANSPOSED);
                    let bias = if reach == Reach::Across { "padding" } else { &biases[own as usize] };
                    let [chances, result] = writer.attend([&queries, &transposed, &values], Some(bias));
                    writer.notes[value] = vec![queries, keys, values, chances];
                    join_heads(writer, &result)
                }
                _ => writer.row_wise(value),
            };
        }
    }

    /// Writes the loss, and starts its slopes.
    fn loss(&mut self) {
        let (network, writer) = (self.writer.network, &mut self.writer);
        let last = network.ops.len() - 1;
        let (hidden, head) = (writer.values[last].clone(), writer.parameter(network.head));
        let head = writer.gather(&head, "used", 0);
        let logits = writer.logits(&hidden, &head);
        let logits = writer.apply("Add", [&logits, "illegal"]);
        let chances = writer.graph.node("Softmax", &[&logits], &[("axis", -1)]);
        let targets = one_hot(writer, "targets", "columns");
        let hits = writer.apply("Mul", [&chances, &targets]);
        let hits = writer.sum_along(&hits, 1, true);
        let hits = writer.with_number("Add", &hits, f32::MIN_POSITIVE);
        let logs = writer.apply("Log", [&hits]);
        let total = writer.product([&logs, "weights"], [true, false]);
        writer.apply("Neg", [&total]);
        writer.output_last("loss");

        let misses = writer.apply("Sub", [&chances, &targets]);
        let weights = writer.with_number("Mul", "weights", network.logit_scale());
        let slope = writer.apply("Mul", [&misses, &weights]);
        self.slopes[last] = Some(writer.product([&slope, &head], [false, false]));
        self.gradients[network.head] = Some(writer.product([&slope, &hidden], [true, false]));
    }

    fn backward(&mut self, value: Value) {
        let (network, writer) = (self.writer.network, &mut self.writer);
        let (slope, notes) =
            (self.slopes[value].take().unwrap_or_default(), std::mem::take(&mut writer.notes[value]));
        let values = writer.values.clone();
        let (mut back, mut gradient) = (Vec::new(), None);
        match network.ops[value] {
            Op::Embed(side) => {
                let picks = one_hot(writer, &named(side, "tokens"), "columns");
                let slope = if side == Side::Prompt { writer.spread_to_parts(slope) } else { slope };
                gradient = Some((network.embedding, writer.product([&picks, &slope], [true, false])));
            }
            Op::Norm(x, slot) => {
                let (normal, size, gains) = (&notes[0], &notes[1], writer.parameter(slot));
                let by_gain = writer.apply("Mul", [&slope, normal]);
                gradient = Some((slot, writer.sum_along(&by_gain, 0, false)));
                let [gained, along] = [&slope, &by_gain].map(|each| writer.apply("Mul", [each, &gains]));
                let along = writer.row_mean(&along);
                let along = writer.apply("Mul", [normal, &along]);
                let across = writer.apply("Sub", [&gained, &along]);
                back.push((x, writer.apply("Div", [&across, size])));
            }
            Op::Linear(x, slot) => {
                let matrix = writer.parameter(slot);
                gradient = Some((slot, writer.product([&slope, &values[x]], [true, false])));
                back.push((x, writer.product([&slope, &matrix], [false, false])));
            }
            Op::Add(x, y) => back.extend([(x, slope.clone()), (y, slope)]),
            Op::Multiply(x, y) => {
                back.extend(
                    [(x, y), (y, x)].map(|(own, other)| (own, writer.apply("Mul", [&slope, &values[other]]))),
                );
            }
            Op::Relu(x) => {
                let is_active = writer.with_number("Greater", &values[value], 0.0);
                let is_active = writer.graph.cast(&is_active, Element::Float);
                back.push((x, writer.apply("Mul", [&slope, &is_active])));
            }
            Op::Gelu(x) => {
                let (squares, gate, share) = (&notes[0], &notes[1], &notes[2]);
                let steepness = writer.affine(squares, 3.0 * GELU[0] * GELU[1], GELU[0]);
                let openness = writer.apply("Mul", [gate, gate]);
                let openness = writer.affine(&openness, -0.5, 0.5);
                let change = writer.apply("Mul", [&steepness, &openness]);
                let change = writer.apply("Mul", [&change, &values[x]]);
                let derivative = writer.apply("Add", [&change, share]);
                back.push((x, writer.apply("Mul", [&slope, &derivative])));
            }
            Op::Attend(reach, inputs) => {
                let (to_inputs, to_scores) = attention_backward(writer, reach, &notes, &slope);
                back.extend(inputs.into_iter().zip(to_inputs));
                if let Reach::Within(side) = reach {
                    gradient =
                        Some((network.positions[side as usize], bias_gradient(writer, side, &to_scores)));
                }
            }
        }
        back.into_iter().for_each(|(input, slope)| writer.add_to(&mut self.slopes[input], slope));
        if let Some((slot, gradient)) = gradient {
            writer.add_to(&mut self.gradients[slot], gradient);
        }
    }
}

/// The slopes of the queries, keys and values, and those of the scores.
fn attention_backward(
    writer: &mut Writer<'_>,
    reach: Reach,
    notes: &[String],
    slope: &str,
) -> ([String; 3], String) {
    let (queries, keys, values, chances) = (&notes[0], &notes[1], &notes[2], &notes[3]);
    let (slope, values) =
        (split_heads(writer, slope, reach.sides()[0]), writer.transpose(values, &TRANSPOSED));
    let to_chances = writer.apply("MatMul", [&slope, &values]);
    let mean = writer.apply("Mul", [&to_chances, chances]);
    let mean = writer.sum_along(&mean, -1, true);
    let centred = writer.apply("Sub", [&to_chances, &mean]);
    let to_scores = writer.apply("Mul", [&centred, chances]);
    let [by_key, chances] = [&to_scores, chances].map(|each| writer.transpose(each, &TRANSPOSED));
    let to_inputs = [[&to_scores, keys], [&by_key, queries], [&chances, &slope]].map(|[left, right]| {
        let by_head = writer.apply("MatMul", [left, right]);
        join_heads(writer, &by_head)
    });
    (to_inputs, to_scores)
}

fn bias_gradient(writer: &mut Writer<'_>, side: Side, to_scores: &str) -> String {
    let shape = &writer.network.shape;
    let by_head = writer.sum_along(to_scores, 0, false);
    let by_head = writer.graph.reshape(&by_head, &[shape.heads as i64, -1]);
    let buckets =
        writer.graph.floats(&[shape.buckets], (0..shape.buckets).map(|bucket| bucket as f32).collect());
    let picks = one_hot(writer, &named(side, "buckets"), &buckets);
    writer.product([&picks, &by_head], [true, true])
}

/// A row for each index, with 1 in the column that equals it. A product with this sums by index in a fixed
/// order, unlike a GPU's scatter.
fn one_hot(writer: &mut Writer<'_>, indices: &str, columns: &str) -> String {
    let indices = writer.graph.cast(indices, Element::Float);
    let indices = writer.graph.reshape(&indices, &[-1, 1]);
    let is_equal = writer.apply("Equal", [&indices, columns]);
    writer.graph.cast(&is_equal, Element::Float)
}

fn split_heads(writer: &mut Writer<'_>, value: &str, side: Side) -> String {
    let split = writer.apply("Reshape", [value, &named(side, "shape")]);
    writer.transpose(&split, &BY_HEAD)
}

fn join_heads(writer: &mut Writer<'_>, value: &str) -> String {
    let by_token = writer.transpose(value, &BY_HEAD);
    writer.graph.reshape(&by_token, &[-1, writer.network.inner() as i64])
}
