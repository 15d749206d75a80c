//! The one definition of T5: a list of operations, which the CPU interprets and the ONNX writers translate.
//!
//! Every value is a matrix with a row for each token. Parameters have Hugging Face's names and layout.

use std::ops::Range;

use retort_neural::{FeedForward, Shape};

use crate::math::Floats;

/// The place of an operation in the list, which stands for its result.
pub(super) type Value = usize;
/// The place of a parameter in the list.
pub(super) type Slot = usize;

/// The constants of the `tanh` form of GELU.
pub(super) const GELU: [f32; 2] = [0.797_884_6, 0.044_715];
/// Added to a score, it leaves no chance.
pub(super) const HIDDEN: f32 = -1e9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Prompt,
    Answer,
}

/// Which tokens attend to which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reach {
    /// A side attends to itself, with a bias for each distance. The answer sees only what came before.
    Within(Side),
    /// The answer attends to the prompt.
    Across,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Op {
    Embed(Side),
    /// Divides each row by its root mean square, and multiplies by gains.
    Norm(Value, Slot),
    Linear(Value, Slot),
    Add(Value, Value),
    Multiply(Value, Value),
    Relu(Value),
    Gelu(Value),
    /// Queries, keys and values.
    Attend(Reach, [Value; 3]),
}

#[derive(Clone, Debug)]
pub(super) struct Parameter {
    pub name: String,
    /// A matrix has a row for each output.
    pub dims: Vec<usize>,
    pub place: Range<usize>,
    pub start: Start,
    /// Its rate, as a multiple of the course's. T5 keeps some scale factors inside its weights, and relies on
    /// steps in proportion to them.
    pub pace: f32,
}

/// A parameter's first values.
#[derive(Clone, Copy, Debug)]
pub(super) enum Start {
    Ones,
    /// With this standard deviation.
    Random(f32),
    /// Biases toward nearby tokens, which is a T5's only sense of order.
    Nearness(Side),
}

#[derive(Clone, Debug)]
pub(super) struct Network {
    pub shape: Shape,
    pub parameters: Vec<Parameter>,
    /// The last gives the rows that `head` turns into logits.
    pub ops: Vec<Op>,
    /// The operations before this one depend on the prompt alone.
    pub first_of_answer: Value,
    pub embedding: Slot,
    pub head: Slot,
    /// Each side's biases, by bucket and head.
    pub positions: [Slot; 2],
    /// How many numbers the parameters take.
    pub len: usize,
}

impl Reach {
    /// The sides of the queries and of the keys.
    pub fn sides(self) -> [Side; 2] {
        match self {
            Self::Within(side) => [side; 2],
            Self::Across => [Side::Answer, Side::Prompt],
        }
    }
}

impl Network {
    pub fn new(shape: &Shape) -> Self {
        let (parameters, ops, shape) = (Vec::new(), Vec::new(), shape.clone());
        let mut network = Self {
            shape,
            parameters,
            ops,
            first_of_answer: 0,
            embedding: 0,
            head: 0,
            positions: [0; 2],
            len: 0,
        };
        network.add_tables();
        let prompt = network.add_encoder();
        network.add_decoder(prompt);
        network
    }

    pub fn logit_scale(&self) -> f32 {
        if self.shape.scales_logits { (self.shape.width as f32).sqrt().recip() } else { 1.0 }
    }

    /// The numbers of all heads together.
    pub fn inner(&self) -> usize {
        self.shape.heads * self.shape.head_width
    }

    fn add_tables(&mut self) {
        let Shape { tokens, width, buckets, heads, .. } = self.shape;
        let root = (width as f32).sqrt();
        self.embedding = self.parameter("shared", &[tokens, width], Start::Random(1.0), root);
        self.head = if self.shape.is_tied {
            self.embedding
        } else {
            let scale = self.logit_scale().recip();
            self.parameter("lm_head", &[tokens, width], Start::Random(scale / root), scale)
        };
        self.positions = [("encoder", Side::Prompt), ("decoder", Side::Answer)].map(|(stack, side)| {
            let name = format!("{stack}.block.0.layer.0.SelfAttention.relative_attention_bias");
            self.parameter(&name, &[buckets, heads], Start::Nearness(side), root)
        });
    }

    fn add_encoder(&mut self) -> Value {
        let mut x = self.op(Op::Embed(Side::Prompt));
        for block in 0..self.shape.encoder_layers {
            x = self.attention(
                &format!("encoder.block.{block}.layer.0"),
                x,
                Reach::Within(Side::Prompt),
                None,
            );
            x = self.feed_forward(&format!("encoder.block.{block}.layer.1"), x);
        }
        self.norm("encoder.final_layer_norm", x)
    }

    fn add_decoder(&mut self, prompt: Value) {
        let layer = |block: usize, layer: usize| format!("decoder.block.{block}.layer.{layer}");
        let blocks = 0..self.shape.decoder_layers;
        let memories =
            blocks.map(|block| self.keys_and_values(&(layer(block, 1) + ".EncDecAttention"), prompt));
        let memories: Vec<[Value; 2]> = memories.collect();
        self.first_of_answer = self.ops.len();
        let mut x = self.op(Op::Embed(Side::Answer));
        for (block, memory) in memories.into_iter().enumerate() {
            x = self.attention(&layer(block, 0), x, Reach::Within(Side::Answer), None);
            x = self.attention(&layer(block, 1), x, Reach::Across, Some(memory));
            x = self.feed_forward(&layer(block, 2), x);
        }
        self.norm("decoder.final_layer_norm", x);
    }

    fn attention(&mut self, layer: &str, x: Value, reach: Reach, memory: Option<[Value; 2]>) -> Value {
        let normal = self.norm(&format!("{layer}.layer_norm"), x);
        let name = format!("{layer}.{}", if memory.is_some() { "EncDecAttention" } else { "SelfAttention" });
        let (width, inner, scale) =
            (self.shape.width, self.inner(), (self.shape.head_width as f32).sqrt().recip());
        let queries = self.linear(&format!("{name}.q"), normal, [inner, width], scale);
        let [keys, values] = memory.unwrap_or_else(|| self.keys_and_values(&name, normal));
        let attended = self.op(Op::Attend(reach, [queries, keys, values]));
        let change = self.linear(&format!("{name}.o"), attended, [width, inner], 1.0);
        self.op(Op::Add(x, change))
    }

    fn keys_and_values(&mut self, name: &str, x: Value) -> [Value; 2] {
        ["k", "v"]
            .map(|part| self.linear(&format!("{name}.{part}"), x, [self.inner(), self.shape.width], 1.0))
    }

    fn feed_forward(&mut self, layer: &str, x: Value) -> Value {
        let normal = self.norm(&format!("{layer}.layer_norm"), x);
        let (name, Shape { width, units, .. }) = (format!("{layer}.DenseReluDense"), self.shape.clone());
        let active = match self.shape.feed_forward {
            FeedForward::Relu => Op::Relu(self.linear(&format!("{name}.wi"), normal, [units, width], 1.0)),
            FeedForward::GatedGelu => {
                let [gate, gated] =
                    [0, 1].map(|part| self.linear(&format!("{name}.wi_{part}"), normal, [units, width], 1.0));
                Op::Multiply(self.op(Op::Gelu(gate)), gated)
            }
        };
        let active = self.op(active);
        let change = self.linear(&format!("{name}.wo"), active, [width, units], 1.0);
        self.op(Op::Add(x, change))
    }

    fn norm(&mut self, name: &str, x: Value) -> Value {
        let gains = self.parameter(name, &[self.shape.width], Start::Ones, 1.0);
        self.op(Op::Norm(x, gains))
    }

    fn linear(&mut self, name: &str, x: Value, dims: [usize; 2], scale: f32) -> Value {
        let matrix = self.parameter(name, &dims, Start::Random(scale / (dims[1] as f32).sqrt()), scale);
        self.op(Op::Linear(x, matrix))
    }

    fn op(&mut self, op: Op) -> Value {
        self.ops.push(op);
        self.ops.len() - 1
    }

    fn parameter(&mut self, name: &str, dims: &[usize], start: Start, pace: f32) -> Slot {
        let place = self.len..self.len + dims.iter().product::<usize>();
        self.len = place.end.next_multiple_of(Floats::LINE);
        self.parameters.push(Parameter {
            name: format!("{name}.weight"),
            dims: dims.into(),
            place,
            start,
            pace,
        });
        self.parameters.len() - 1
    }
}
