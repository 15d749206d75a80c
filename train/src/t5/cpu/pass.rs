//! The network's operations, forwards and backwards, on a few examples.
//!
//! A slope is the derivative of the loss by a value.

use retort_neural::Token;

use super::attention::{Attention, Sequences};
use super::rows;
use crate::math::{Floats, Matrix, add_product, choice_loss};
use crate::network::add_rows;
use crate::t5::T5;
use crate::t5::examples::{Batch, columns};
use crate::t5::network::{Op, Side, Slot};

type IsStopped<'a> = &'a (dyn Fn() -> bool + Sync);

/// Every value of one pass. Its buffers are reused from pass to pass.
#[derive(Default)]
pub(super) struct Pass {
    sequences: [Sequences; 2],
    /// The parts of the prompts' tokens.
    parts: Vec<Token>,
    /// Each operation's result.
    values: Vec<Floats>,
    /// What an operation keeps for going backwards.
    notes: Vec<Floats>,
    slopes: Slopes,
}

/// The slopes that have been started and not yet passed back.
#[derive(Default)]
struct Slopes {
    open: Vec<Option<Floats>>,
    spare: Vec<Floats>,
}

/// The end of a forward pass.
pub(super) struct Scored {
    pub loss: f32,
    /// A row for each place of an answer, and a column for each candidate.
    pub logits: Vec<f32>,
    slopes: Vec<f32>,
    candidates: Vec<Token>,
    /// The candidates' rows of the head, scaled.
    head: Vec<f32>,
}

impl Pass {
    /// Adds the gradient of the examples' loss, in which each choice has this weight, and returns the loss.
    pub fn learn(
        &mut self,
        t5: &T5,
        batch: &Batch<'_>,
        weight: f32,
        gradient: &mut [f32],
        is_stopped: IsStopped<'_>,
    ) -> Option<f32> {
        let scored = self.score(t5, batch, weight, is_stopped)?;
        self.slopes.open.clear();
        self.slopes.open.resize_with(self.values.len(), || None);
        self.head_backward(t5, &scored, gradient);
        for (value, &op) in t5.network.ops.iter().enumerate().rev() {
            if is_stopped() {
                return None;
            }
            let slope = self.slopes.take(value, &self.values);
            self.backward(t5, op, value, &slope, gradient);
            self.slopes.spare.push(slope);
        }
        Some(scored.loss)
    }

    pub fn score(
        &mut self,
        t5: &T5,
        batch: &Batch<'_>,
        weight: f32,
        is_stopped: IsStopped<'_>,
    ) -> Option<Scored> {
        let (examples, ops) = (batch.examples.iter(), &t5.network.ops);
        self.parts.clear();
        self.parts.extend(examples.clone().flat_map(|example| &example.prompt));
        self.sequences = [
            Sequences::new(
                examples.clone().map(|example| example.prompt.iter().copied().step_by(t5.shape().parts)),
            ),
            Sequences::new(examples.map(|example| example.decoder_input(t5.shape().start))),
        ];
        [&mut self.values, &mut self.notes]
            .into_iter()
            .for_each(|list| list.resize_with(ops.len(), Floats::default));
        for (value, &op) in ops.iter().enumerate() {
            if is_stopped() {
                return None;
            }
            self.values[value] = self.forward(t5, op, value);
        }
        Some(self.head_forward(t5, batch, weight))
    }

    fn forward(&mut self, t5: &T5, op: Op, value: usize) -> Floats {
        let (buffer, values) = (std::mem::take(&mut self.values[value]), &self.values);
        let width = t5.shape().width;
        let len = match op {
            Op::Embed(side) => self.sequences[side as usize].tokens.len() * width,
            Op::Linear(x, matrix) => {
                let dims = &t5.network.parameters[matrix].dims;
                values[x].len() / dims[1] * dims[0]
            }
            Op::Norm(x, _) | Op::Add(x, _) | Op::Multiply(x, _) | Op::Relu(x) | Op::Gelu(x) => {
                values[x].len()
            }
            Op::Attend(_, [queries, ..]) => values[queries].len(),
        };
        let mut out = buffer.recycled(len);
        match op {
            Op::Embed(Side::Prompt) => {
                let (table, shape) = (t5.values(t5.network.embedding), t5.shape());
                for (row, parts) in out.chunks_exact_mut(width).zip(self.parts.chunks_exact(shape.parts)) {
                    parts.iter().for_each(|&part| add_rows(&table[part as usize * width..][..width], row));
                    row.iter_mut().for_each(|sum| *sum *= shape.part_scale());
                }
            }
            Op::Embed(side) => {
                pick_rows(t5.values(t5.network.embedding), &self.sequences[side as usize].tokens, &mut out)
            }
            Op::Norm(x, gains) => rows::norm(&values[x], t5.values(gains), t5.shape().epsilon, &mut out),
            Op::Linear(x, slot) => {
                let (matrix, [_, inputs]) = matrix(t5, slot);
                add_product(&mut out, Matrix::new(&values[x], inputs), matrix.transposed());
            }
            Op::Add(x, y) => rows::sum(&values[x], &values[y], &mut out),
            Op::Multiply(x, y) => rows::add_products(&values[x], &values[y], &mut out),
            Op::Relu(x) => rows::relu(&values[x], &mut out),
            Op::Gelu(x) => rows::gelu(&values[x], &mut out),
            Op::Attend(reach, inputs) => {
                let attention =
                    Attention::new(t5, reach, &self.sequences, inputs.map(|input| &*values[input]));
                attention.forward(&mut self.notes[value], &mut out);
            }
        }
        out
    }

    fn backward(&mut self, t5: &T5, op: Op, value: usize, slope: &[f32], gradient: &mut [f32]) {
        let Self { values, slopes, sequences, notes, parts } = self;
        let place = |slot: Slot| t5.network.parameters[slot].place.clone();
        match op {
            Op::Embed(Side::Prompt) => {
                let (table, shape) = (&mut gradient[place(t5.network.embedding)], t5.shape());
                let scaled = Vec::from_iter(slope.iter().map(|slope| slope * shape.part_scale()));
                for (row, parts) in scaled.chunks_exact(shape.width).zip(parts.chunks_exact(shape.parts)) {
                    parts.iter().for_each(|&part| add_to_rows(row, &[part], table));
                }
            }
            Op::Embed(side) => add_to_rows(
                slope,
                &sequences[side as usize].tokens,
                &mut gradient[place(t5.network.embedding)],
            ),
            Op::Norm(x, gains) => {
                let (gradient, epsilon) = (&mut gradient[place(gains)], t5.shape().epsilon);
                rows::norm_back(&values[x], t5.values(gains), epsilon, slope, slopes.of(x, values), gradient);
            }
            Op::Linear(x, slot) => {
                let (matrix, [outputs, inputs]) = matrix(t5, slot);
                let slope = Matrix::new(slope, outputs);
                add_product(slopes.of(x, values), slope, matrix);
                add_product(&mut gradient[place(slot)], slope.transposed(), Matrix::new(&values[x], inputs));
            }
            Op::Add(x, y) => [x, y].into_iter().for_each(|input| add_rows(slope, slopes.of(input, values))),
            Op::Multiply(x, y) => {
                rows::add_products(slope, &values[y], slopes.of(x, values));
                rows::add_products(slope, &values[x], slopes.of(y, values));
            }
            Op::Relu(x) => rows::relu_back(&values[value], slope, slopes.of(x, values)),
            Op::Gelu(x) => rows::gelu_back(&values[x], slope, slopes.of(x, values)),
            Op::Attend(reach, inputs) => {
                let attention = Attention::new(t5, reach, sequences, inputs.map(|input| &*values[input]));
                let mut own = inputs.map(|input| slopes.take(input, values));
                attention.backward(&notes[value], slope, &mut own, gradient);
                inputs.into_iter().zip(own).for_each(|(input, slope)| slopes.open[input] = Some(slope));
            }
        }
    }

    /// Only tokens that are legal somewhere get a logit, which spares most of a large vocabulary.
    fn head_forward(&self, t5: &T5, batch: &Batch<'_>, weight: f32) -> Scored {
        let (candidates, width) = (batch.candidates([]), t5.shape().width);
        let mut head = vec![0.0; candidates.len() * width];
        pick_rows(t5.values(t5.network.head), &candidates, &mut head);
        let scale = t5.network.logit_scale();
        head.iter_mut().for_each(|weight| *weight *= scale);
        let mut logits = vec![0.0; self.sequences[Side::Answer as usize].tokens.len() * candidates.len()];
        let hidden = Matrix::new(&self.values[self.values.len() - 1], width);
        add_product(&mut logits, hidden, Matrix::new(&head, width).transposed());

        let (columns, mut slopes, mut loss) =
            (columns(&candidates, t5.shape().tokens), vec![0.0; logits.len()], 0.0);
        let rows = logits.chunks_exact(candidates.len()).zip(slopes.chunks_exact_mut(candidates.len()));
        for ((token, legal), (logits, slopes)) in
            batch.examples.iter().flat_map(|example| batch.choices(example)).zip(rows)
        {
            let legal = Vec::from_iter(legal.iter().map(|&token| columns[token as usize]));
            loss += choice_loss(logits, &legal, columns[token as usize], weight, slopes);
        }
        Scored { loss, logits, slopes, candidates, head }
    }

    fn head_backward(&mut self, t5: &T5, scored: &Scored, gradient: &mut [f32]) {
        let (last, width, scale) = (self.values.len() - 1, t5.shape().width, t5.network.logit_scale());
        let slopes = Matrix::new(&scored.slopes, scored.candidates.len());
        add_product(self.slopes.of(last, &self.values), slopes, Matrix::new(&scored.head, width));
        let mut rows = vec![0.0; scored.head.len()];
        add_product(&mut rows, slopes.transposed(), Matrix::new(&self.values[last], width));
        rows.iter_mut().for_each(|slope| *slope *= scale);
        add_to_rows(
            &rows,
            &scored.candidates,
            &mut gradient[t5.network.parameters[t5.network.head].place.clone()],
        );
    }
}

impl Slopes {
    fn take(&mut self, value: usize, values: &[Floats]) -> Floats {
        let open = self.open[value].take();
        open.unwrap_or_else(|| self.spare.pop().unwrap_or_default().recycled(values[value].len()))
    }

    /// A value's slope so far, to be added to.
    fn of(&mut self, value: usize, values: &[Floats]) -> &mut [f32] {
        let slope = self.take(value, values);
        self.open[value].insert(slope)
    }
}

/// A linear layer's weights, and its outputs and inputs.
fn matrix(t5: &T5, slot: Slot) -> (Matrix<'_>, [usize; 2]) {
    let dims = &t5.network.parameters[slot].dims;
    (Matrix::new(t5.values(slot), dims[1]), [dims[0], dims[1]])
}

fn pick_rows(table: &[f32], tokens: &[Token], rows: &mut [f32]) {
    let width = rows.len() / tokens.len();
    for (row, &token) in rows.chunks_exact_mut(width).zip(tokens) {
        row.copy_from_slice(&table[token as usize * width..][..width]);
    }
}

fn add_to_rows(rows: &[f32], tokens: &[Token], table: &mut [f32]) {
    let width = rows.len() / tokens.len();
    for (row, &token) in rows.chunks_exact(width).zip(tokens) {
        add_rows(row, &mut table[token as usize * width..][..width]);
    }
}
