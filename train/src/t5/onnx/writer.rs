//! Writing the operations that every graph has in common. Each method returns the name of its result.

use retort_oracles::graph_writer::{Axis, Element, GraphWriter};

use crate::t5::network::{GELU, Network, Op, Side, Slot, Value};

const OPSET: i64 = 17;

pub(super) struct Writer<'a> {
    pub graph: GraphWriter,
    pub network: &'a Network,
    /// The weights to store in the graph. Without them, parameters are its inputs.
    weights: Option<&'a [f32]>,
    is_stored: Vec<bool>,
    /// The name of each operation's result.
    pub values: Vec<String>,
    /// What each operation worked out on the way, for going backwards.
    pub notes: Vec<Vec<String>>,
}

impl<'a> Writer<'a> {
    pub fn new(name: &str, network: &'a Network, weights: Option<&'a [f32]>) -> Self {
        let (ops, is_stored) = (network.ops.len(), vec![false; network.parameters.len()]);
        let (values, notes) = (vec![String::new(); ops], vec![Vec::new(); ops]);
        Self { graph: GraphWriter::new(name), network, weights, is_stored, values, notes }
    }

    pub fn finish(self) -> Vec<u8> {
        self.graph.into_model(OPSET, &[])
    }

    pub fn parameter(&mut self, slot: Slot) -> String {
        let parameter = &self.network.parameters[slot];
        if let Some(weights) = self.weights.filter(|_| !std::mem::replace(&mut self.is_stored[slot], true)) {
            self.graph.named_floats(
                &parameter.name,
                &parameter.dims,
                weights[parameter.place.clone()].into(),
            );
        }
        parameter.name.clone()
    }

    /// Writes an operation that treats each row alike. Embedding and attention are the caller's.
    pub fn row_wise(&mut self, value: Value) -> String {
        let of = |input: Value| self.values[input].clone();
        match self.network.ops[value] {
            Op::Norm(x, gains) => {
                // In this order, both runtimes fuse it into one kernel on the CPU.
                let x = of(x);
                let squares = self.with_number("Pow", &x, 2.0);
                let mean = self.row_mean(&squares);
                let mean = self.with_number("Add", &mean, self.network.shape.epsilon);
                let size = self.apply("Sqrt", [&mean]);
                let (normal, gains) = (self.apply("Div", [&x, &size]), self.parameter(gains));
                self.notes[value] = vec![normal.clone(), size];
                self.apply("Mul", [&normal, &gains])
            }
            Op::Linear(x, matrix) => {
                let (x, matrix) = (of(x), self.parameter(matrix));
                self.product([&x, &matrix], [false, true])
            }
            Op::Add(x, y) => self.apply("Add", [&of(x), &of(y)]),
            Op::Multiply(x, y) => self.apply("Mul", [&of(x), &of(y)]),
            Op::Relu(x) => self.apply("Relu", [&of(x)]),
            Op::Gelu(x) => {
                let x = of(x);
                let squares = self.apply("Mul", [&x, &x]);
                let steepness = self.affine(&squares, GELU[0] * GELU[1], GELU[0]);
                let inner = self.apply("Mul", [&x, &steepness]);
                let gate = self.apply("Tanh", [&inner]);
                let share = self.affine(&gate, 0.5, 0.5);
                self.notes[value] = vec![squares, gate, share.clone()];
                self.apply("Mul", [&x, &share])
            }
            Op::Embed(_) | Op::Attend(..) => unreachable!("each graph lays these out in its own way"),
        }
    }

    /// Attention over the last two axes, with the keys transposed. It gives the chances and the result.
    pub fn attend(&mut self, [queries, keys, values]: [&str; 3], bias: Option<&str>) -> [String; 2] {
        let scores = self.apply("MatMul", [queries, keys]);
        let scores = bias.map(|bias| self.apply("Add", [&scores, bias])).unwrap_or(scores);
        let chances = self.graph.node("Softmax", &[&scores], &[("axis", -1)]);
        let result = self.apply("MatMul", [&chances, values]);
        [chances, result]
    }

    /// A side's bias for each head, and then along the axes of `buckets`.
    pub fn position_bias(&mut self, side: Side, buckets: &str) -> String {
        let table = self.parameter(self.network.positions[side as usize]);
        let by_head = self.transpose(&table, &[1, 0]);
        self.gather(&by_head, buckets, 1)
    }

    /// From a row for each part of a prompt's tokens to one for each token.
    pub fn sum_parts(&mut self, rows: String) -> String {
        let shape = &self.network.shape;
        if shape.parts == 1 {
            return rows;
        }
        let by_token = self.graph.reshape(&rows, &[-1, shape.parts as i64, shape.width as i64]);
        let sums = self.sum_along(&by_token, 1, false);
        self.with_number("Mul", &sums, shape.part_scale())
    }

    /// The slope of each part, given that of each token.
    pub fn spread_to_parts(&mut self, slope: String) -> String {
        let shape = &self.network.shape;
        if shape.parts == 1 {
            return slope;
        }
        let by_token = self.graph.reshape(&slope, &[-1, 1, shape.width as i64]);
        let scales = self.graph.floats(&[1, shape.parts, 1], vec![shape.part_scale(); shape.parts]);
        let by_part = self.apply("Mul", [&by_token, &scales]);
        self.graph.reshape(&by_part, &[-1, shape.width as i64])
    }

    /// The logits of some rows of the head.
    pub fn logits(&mut self, hidden: &str, head: &str) -> String {
        let scaled = self.with_number("Mul", hidden, self.network.logit_scale());
        self.product([&scaled, head], [false, true])
    }

    pub fn indices(&mut self, name: &str, axes: &[Axis]) -> String {
        self.graph.input_along(name, Element::Int32, axes)
    }

    pub fn floats(&mut self, name: &str, axes: &[Axis]) -> String {
        self.graph.input_along(name, Element::Float, axes)
    }

    /// Makes the value just written an output, without the copy that a cast would be.
    pub fn output_last(&mut self, name: &str) -> String {
        self.graph.output_last(name, Element::Float);
        name.into()
    }

    pub fn apply<const N: usize>(&mut self, operator: &str, inputs: [&str; N]) -> String {
        self.graph.node(operator, &inputs, &[])
    }

    pub fn with_number(&mut self, operator: &str, value: &str, number: f32) -> String {
        let number = self.graph.floats(&[], vec![number]);
        self.apply(operator, [value, &number])
    }

    pub fn add_to(&mut self, sum: &mut Option<String>, term: String) {
        *sum = Some(sum.as_ref().map(|sum| self.apply("Add", [sum, &term])).unwrap_or(term));
    }

    /// The sum of two values, each times a factor.
    pub fn blend(&mut self, terms: [(&str, f32); 2]) -> String {
        let [left, right] = terms.map(|(value, factor)| self.with_number("Mul", value, factor));
        self.apply("Add", [&left, &right])
    }

    pub fn affine(&mut self, value: &str, factor: f32, term: f32) -> String {
        let scaled = self.with_number("Mul", value, factor);
        self.with_number("Add", &scaled, term)
    }

    /// The product of two matrices, each of which may be transposed first.
    pub fn product(&mut self, factors: [&str; 2], [left, right]: [bool; 2]) -> String {
        self.graph.node("Gemm", &factors, &[("transA", left.into()), ("transB", right.into())])
    }

    pub fn gather(&mut self, table: &str, indices: &str, axis: i64) -> String {
        self.graph.node("Gather", &[table, indices], &[("axis", axis)])
    }

    pub fn transpose(&mut self, value: &str, order: &[i64]) -> String {
        let result = self.apply("Transpose", [value]);
        self.graph.list_on_last("perm", order);
        result
    }

    pub fn row_mean(&mut self, value: &str) -> String {
        let result = self.apply("ReduceMean", [value]);
        self.graph.list_on_last("axes", &[-1]);
        result
    }

    pub fn sum_along(&mut self, value: &str, axis: i64, keeps_axis: bool) -> String {
        let axes = self.graph.integers(&[1], vec![axis]);
        self.graph.node("ReduceSum", &[value, &axes], &[("keepdims", keeps_axis.into())])
    }
}
