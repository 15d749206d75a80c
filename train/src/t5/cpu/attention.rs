//! Attention, one head of one sequence at a time.

use std::ops::Range;

use retort_neural::Token;

use super::rows::{softmax, softmax_back};
use crate::math::{Floats, Matrix, add_product_spaced};
use crate::network::add_rows;
use crate::t5::T5;
use crate::t5::network::{HIDDEN, Reach, Side};

/// One side's sequences, end to end.
#[derive(Default)]
pub(super) struct Sequences {
    pub tokens: Vec<Token>,
    spans: Vec<Range<usize>>,
}

pub(super) struct Attention<'a> {
    t5: &'a T5,
    reach: Reach,
    /// The rows of each sequence's queries, and of its keys.
    spans: [&'a [Range<usize>]; 2],
    /// Queries, keys and values.
    inputs: [Matrix<'a>; 3],
    /// No key is this far from a query.
    longest: usize,
}

/// One head of one sequence.
struct Block {
    head: usize,
    queries: Range<usize>,
    keys: Range<usize>,
    columns: Range<usize>,
    /// The length of a row of chances, which is padded to whole cache lines.
    stride: usize,
    /// Where its chances are kept.
    place: Range<usize>,
}

impl Sequences {
    pub fn new(sequences: impl Iterator<Item = impl Iterator<Item = Token>>) -> Self {
        let mut all = Self::default();
        for sequence in sequences {
            let start = all.tokens.len();
            all.tokens.extend(sequence);
            all.spans.push(start..all.tokens.len());
        }
        all
    }
}

impl<'a> Attention<'a> {
    pub fn new(t5: &'a T5, reach: Reach, sequences: &'a [Sequences; 2], inputs: [&'a [f32]; 3]) -> Self {
        let spans = reach.sides().map(|side| &sequences[side as usize].spans[..]);
        let longest = spans.into_iter().flatten().map(Range::len).max().unwrap_or(0);
        Self { t5, reach, spans, inputs: inputs.map(|input| Matrix::new(input, t5.network.inner())), longest }
    }

    pub fn forward(&self, chances: &mut Floats, out: &mut [f32]) {
        let (blocks, inner) = (self.blocks(), self.t5.network.inner());
        *chances = std::mem::take(chances).recycled(blocks.last().map_or(0, |block| block.place.end));
        let biases = self.biases();
        for block in blocks {
            let ([queries, keys, values], scores) =
                (self.operands(&block), &mut chances[block.place.clone()]);
            for (query, row) in scores.chunks_exact_mut(block.stride).enumerate() {
                let (row, padding) = row.split_at_mut(block.keys.len());
                row.copy_from_slice(&biases[self.offsets(&block, query)]);
                padding.fill(HIDDEN);
            }
            add_product_spaced(scores, block.stride, queries, keys.transposed());
            softmax(scores, block.stride);
            add_product_spaced(block.corner(out, &block.queries, inner), inner, block.matrix(scores), values);
        }
    }

    /// Adds to the slopes of the queries, keys and values, and to the gradient of the biases.
    pub fn backward(&self, chances: &[f32], slope: &[f32], back: &mut [Floats; 3], gradient: &mut [f32]) {
        let (inner, [to_queries, to_keys, to_values]) = (self.t5.network.inner(), back);
        let (mut scores, mut to_biases) =
            (Floats::default(), vec![0.0; self.t5.shape().heads * 2 * self.longest]);
        for block in self.blocks() {
            let ([queries, keys, values], chances) = (self.operands(&block), &chances[block.place.clone()]);
            let slope = Matrix::new(slope, inner).block(block.queries.clone(), block.columns.clone());
            add_product_spaced(
                block.corner(to_values, &block.keys, inner),
                inner,
                block.matrix(chances).transposed(),
                slope,
            );
            scores = scores.recycled(chances.len());
            add_product_spaced(&mut scores, block.stride, slope, values.transposed());
            softmax_back(chances, &mut scores, block.stride);
            add_product_spaced(
                block.corner(to_queries, &block.queries, inner),
                inner,
                block.matrix(&scores),
                keys,
            );
            add_product_spaced(
                block.corner(to_keys, &block.keys, inner),
                inner,
                block.matrix(&scores).transposed(),
                queries,
            );
            if self.reach != Reach::Across {
                for (query, row) in scores.chunks_exact(block.stride).enumerate() {
                    add_rows(&row[..block.keys.len()], &mut to_biases[self.offsets(&block, query)]);
                }
            }
        }
        if let Reach::Within(side) = self.reach {
            for (place, slope) in self.bias_places(side).into_iter().zip(to_biases) {
                place.into_iter().for_each(|place| gradient[place] += slope);
            }
        }
    }

    fn blocks(&self) -> Vec<Block> {
        let (shape, mut blocks, mut end) = (self.t5.shape(), Vec::new(), 0);
        for (queries, keys) in self.spans[0].iter().zip(self.spans[1]) {
            let stride = keys.len().next_multiple_of(Floats::LINE);
            for head in 0..shape.heads {
                let (columns, place) = (
                    head * shape.head_width..(head + 1) * shape.head_width,
                    end..end + queries.len() * stride,
                );
                end = place.end;
                blocks.push(Block {
                    head,
                    queries: queries.clone(),
                    keys: keys.clone(),
                    columns,
                    stride,
                    place,
                });
            }
        }
        blocks
    }

    fn operands(&self, block: &Block) -> [Matrix<'a>; 3] {
        let rows = [&block.queries, &block.keys, &block.keys];
        std::array::from_fn(|input| self.inputs[input].block(rows[input].clone(), block.columns.clone()))
    }

    /// The bias of each head at each offset of a key from a query, from `-longest` up.
    fn biases(&self) -> Vec<f32> {
        let Reach::Within(side) = self.reach else {
            return vec![0.0; self.t5.shape().heads * 2 * self.longest];
        };
        self.bias_places(side)
            .into_iter()
            .map(|place| place.map_or(HIDDEN, |place| self.t5.weights[place]))
            .collect()
    }

    /// Where each of the [`biases`](Self::biases) is among the weights. A token's future has none.
    fn bias_places(&self, side: Side) -> Vec<Option<usize>> {
        let (network, query) = (&self.t5.network, self.longest);
        let bucket = |key| match side {
            Side::Prompt => Some(network.shape.encoder_bucket(query, key)),
            Side::Answer => query.checked_sub(key).map(|distance| network.shape.decoder_bucket(distance)),
        };
        let (buckets, heads) = (Vec::from_iter((0..2 * query).map(bucket)), network.shape.heads);
        let first = network.parameters[network.positions[side as usize]].place.start;
        (0..heads)
            .flat_map(|head| buckets.iter().map(move |&bucket| Some(first + bucket? * heads + head)))
            .collect()
    }

    /// The [`biases`](Self::biases) of one query's keys.
    fn offsets(&self, block: &Block, query: usize) -> Range<usize> {
        let first = (2 * block.head + 1) * self.longest - query;
        first..first + block.keys.len()
    }
}

impl Block {
    /// Its chances or scores, without their padding.
    fn matrix<'a>(&self, values: &'a [f32]) -> Matrix<'a> {
        Matrix::new(values, self.stride).block(0..self.queries.len(), 0..self.keys.len())
    }

    /// A matrix of all heads, from this head's first number in these rows.
    fn corner<'a>(&self, values: &'a mut [f32], rows: &Range<usize>, width: usize) -> &'a mut [f32] {
        &mut values[rows.start * width + self.columns.start..]
    }
}
