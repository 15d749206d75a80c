//! Training on the CPU.
//!
//! A batch is dealt into shards by its size alone, and their gradients are added in order, so the result does
//! not depend on the number of threads. Sequences lie end to end, with no padding.

mod attention;
mod pass;
mod rows;

use pass::Pass;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::examples::Batch;
use super::network::Parameter;
use super::{Examples, T5, muon};
use crate::TrainError;
use crate::course::{EPSILON, Timetable};
use crate::math::Floats;
use crate::network::add_rows;

/// The fewest examples that are worth a gradient of their own.
const SHARD: usize = 8;
/// The most numbers that the shards' gradients take together, unless one is larger.
const MAX_GRADIENTS: usize = 1 << 28;
/// About how many tokens go through the network together: enough for the matrix kernels, and few enough for
/// the caches.
const PASS_TOKENS: usize = 1024;

pub(super) struct Shards {
    pool: ThreadPool,
    shards: Vec<(Pass, Floats)>,
}

impl Shards {
    pub fn new(threads: usize) -> Result<Self, TrainError> {
        let pool = (ThreadPoolBuilder::new().num_threads(threads.clamp(1, 256)).build())
            .map_err(|error| TrainError::Setting(format!("cannot start {threads} threads: {error}")))?;
        Ok(Self { pool, shards: Vec::new() })
    }

    /// Works out the batch's gradient and returns its mean loss, unless it is stopped.
    pub fn learn(
        &mut self,
        t5: &T5,
        batch: &Batch<'_>,
        is_stopped: &(dyn Fn() -> bool + Sync),
    ) -> Option<f32> {
        let len = t5.weights.len();
        let count = batch.examples.len().div_ceil(SHARD).min(MAX_GRADIENTS / len).max(1);
        self.shards.resize_with(count, Default::default);
        let (weight, parts) = (batch.choice_weight(), deal(t5, batch, count));
        let learn = |((pass, gradient), part): (&mut (Pass, Floats), &Batch<'_>)| {
            let gradient = gradient.zeroed(len);
            passes(t5, part)
                .map(|part| pass.learn(t5, &part, weight, gradient, is_stopped))
                .sum::<Option<f32>>()
        };
        let losses: Option<Vec<f32>> =
            self.pool.install(|| self.shards.par_iter_mut().zip(&parts).map(learn).collect());
        let ((_, sum), others) = self.shards.split_first_mut()?;
        others.iter().for_each(|(_, gradient)| add_rows(gradient, sum));
        Some(losses?.iter().sum())
    }

    /// The gradient that [`learn`](Self::learn) left.
    pub fn gradient(&mut self) -> &mut [f32] {
        &mut self.shards[0].1
    }

    /// Takes a step against the gradient.
    pub fn descend(&mut self, t5: &mut T5, timetable: &mut Timetable) -> Result<(), TrainError> {
        timetable.clip(self.gradient())?;
        let (gradient, rate, T5 { network, weights }) = (&*self.shards[0].1, timetable.rate(), t5);
        let evened = muon::matrices(network, timetable.optimiser());
        // Adam keeps the momentum of Muon's matrices too.
        let rates = network.parameters.iter().enumerate().map(|(slot, parameter)| {
            (parameter.place.clone(), if evened.contains(&slot) { 0.0 } else { rate * parameter.pace })
        });
        timetable.adam.step_parts(weights, gradient, EPSILON, rates);

        let (evened, moments) =
            (Vec::from_iter(evened.iter().map(|&slot| &network.parameters[slot])), &timetable.adam.moments);
        let direction = |Parameter { place, dims, .. }: &&Parameter| {
            muon::direction(&moments[place.clone()], &gradient[place.clone()], dims)
        };
        let directions: Vec<_> = self.pool.install(|| evened.par_iter().map(direction).collect());
        for (Parameter { place, dims, pace, .. }, direction) in evened.into_iter().zip(directions) {
            let rate = rate * pace * muon::step_size(dims);
            weights[place.clone()].iter_mut().zip(direction).for_each(|(weight, way)| *weight -= rate * way);
        }
        Ok(())
    }
}

/// Parts with about as many tokens each.
fn deal<'a>(t5: &T5, batch: &Batch<'a>, count: usize) -> Vec<Batch<'a>> {
    let mut longest_first = batch.examples.clone();
    longest_first.sort_by_key(|example| std::cmp::Reverse(example.tokens(t5.shape())));
    let mut parts = vec![(0, Vec::new()); count];
    for example in longest_first {
        if let Some((tokens, examples)) = parts.iter_mut().min_by_key(|(tokens, _)| *tokens) {
            *tokens += example.tokens(t5.shape());
            examples.push(example);
        }
    }
    parts.iter().map(|(_, examples)| batch.part(examples)).collect()
}

fn passes<'a>(t5: &T5, batch: &Batch<'a>) -> impl Iterator<Item = Batch<'a>> {
    let tokens: usize = batch.examples.iter().map(|example| example.tokens(t5.shape())).sum();
    let size = batch.examples.len().div_ceil(tokens.div_ceil(PASS_TOKENS).max(1));
    batch.examples.chunks(size.max(1)).map(|examples| batch.part(examples))
}

pub(super) fn loss(t5: &T5, examples: &Examples) -> f32 {
    let (batch, mut pass) = (examples.batch(0..examples.len()), Pass::default());
    let weight = batch.choice_weight();
    passes(t5, &batch)
        .filter_map(|part| pass.score(t5, &part, weight, &|| false))
        .map(|scored| scored.loss)
        .sum()
}

/// The logits of the examples' candidates.
pub(super) fn logits(t5: &T5, examples: &Examples) -> Vec<f32> {
    let scored = Pass::default().score(t5, &examples.batch(0..examples.len()), 1.0, &|| false);
    scored.map(|scored| scored.logits).unwrap_or_default()
}
