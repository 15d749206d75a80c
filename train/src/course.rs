//! Learning from a fixed set of examples: their order, the rate at each update, and checkpoints.

use std::fmt;

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::TrainError;
use crate::adam::Adam;
use crate::checkpoint::{damaged, open, same_run, seal, settings_text};
use crate::error::require;
use crate::math::dot;
use crate::seeds::{Stream, stream};

/// Adam's epsilon.
pub(crate) const EPSILON: f32 = 1e-8;
/// The share of the updates over which the rate rises.
const WARM_UP: f32 = 0.05;
/// How many batches are sorted together where lengths should be alike.
const SORTED_BATCHES: usize = 32;

/// How to learn from a set of examples.
#[derive(Clone, Debug)]
pub struct Course {
    /// How many passes to make over them.
    pub epochs: usize,
    /// How many make an update.
    pub batch: usize,
    /// How gradients become steps.
    pub optimiser: Optimiser,
    /// The highest rate. It rises to this over the first twentieth of the updates, and falls linearly to 0.
    pub learning_rate: f32,
    /// The source of the examples' order.
    pub seed: u64,
}

/// How gradients become steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Optimiser {
    /// Adam, without weight decay.
    Adam,
    /// Muon for a T5's matrices, and Adam for its other weights. It learns more from each example, and its own
    /// cost is small from batches of 64 up.
    Muon,
}

/// Where a course stands after an update.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// The updates made.
    pub updates: u64,
    /// The updates in the whole course.
    pub total: u64,
    /// The mean surprise at this update's choices before it learnt from them, in nats.
    pub loss: f32,
}

impl Default for Course {
    fn default() -> Self {
        Self { epochs: 1, batch: 32, optimiser: Optimiser::Adam, learning_rate: 3e-3, seed: 0 }
    }
}

impl Course {
    /// For a compact T5 that starts from nothing.
    pub fn compact() -> Self {
        Self { batch: 64, optimiser: Optimiser::Muon, learning_rate: 6e-3, ..Self::default() }
    }

    /// For a pretrained model, with the LibT5 paper's five epochs.
    pub fn fine_tuning() -> Self {
        Self { epochs: 5, learning_rate: 3e-4, ..Self::default() }
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "update {} of {}, loss {:.4}", self.updates, self.total, self.loss)
    }
}

/// A course under way.
pub(crate) struct Timetable {
    course: Course,
    examples: usize,
    /// All that decides the run, one setting a line.
    description: String,
    updates: u64,
    /// An epoch, and its batches.
    batches: Option<(u64, Vec<Vec<usize>>)>,
    pub adam: Adam,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    description: String,
    updates: u64,
    weights: Vec<f32>,
    adam: Adam,
}

impl Timetable {
    /// `subject` is the `settings_text!` of the network and the examples.
    pub fn new(course: Course, subject: &str, examples: usize, weights: usize) -> Result<Self, TrainError> {
        require(examples > 0, "there are no examples to learn from")?;
        require(course.epochs > 0 && course.batch > 0, "the epochs and the batch must be at least 1")?;
        require(
            course.learning_rate > 0.0 && course.learning_rate <= 1.0,
            "the learning rate must be in (0, 1]",
        )?;
        let Course { epochs, batch, optimiser, learning_rate, seed } = course;
        let optimiser = match optimiser {
            Optimiser::Adam => "adam",
            Optimiser::Muon => "muon",
        };
        let description =
            subject.to_owned() + &settings_text!(examples, epochs, batch, optimiser, learning_rate, seed);
        Ok(Self { course, examples, description, updates: 0, batches: None, adam: Adam::new(weights) })
    }

    pub fn optimiser(&self) -> Optimiser {
        self.course.optimiser
    }

    fn per_epoch(&self) -> u64 {
        self.examples.div_ceil(self.course.batch) as u64
    }

    fn total(&self) -> u64 {
        self.per_epoch().saturating_mul(self.course.epochs as u64)
    }

    pub fn is_finished(&self) -> bool {
        self.updates >= self.total()
    }

    /// The next update's examples. Given their lengths, it puts those of like length together.
    pub fn batch(&mut self, length: Option<&dyn Fn(usize) -> usize>) -> Vec<usize> {
        let (epoch, place) = (self.updates / self.per_epoch(), self.updates % self.per_epoch());
        self.batches.take_if(|(known, _)| *known != epoch);
        let (_, batches) = self.batches.get_or_insert_with(|| {
            let (mut order, size) = (Vec::from_iter(0..self.examples), self.course.batch);
            let rng = &mut stream(self.course.seed, Stream::Order, epoch);
            order.shuffle(rng);
            if let Some(length) = length {
                let windows = order.chunks_mut(size.saturating_mul(SORTED_BATCHES));
                windows.for_each(|window| window.sort_by_key(|&example| length(example)));
            }
            let mut batches = Vec::from_iter(order.chunks(size).map(Vec::from));
            batches.shuffle(rng);
            (epoch, batches)
        });
        batches[place as usize].clone()
    }

    /// The next update's rate.
    pub fn rate(&self) -> f32 {
        let done = (self.updates as f32 + 0.5) / self.total() as f32;
        self.course.learning_rate * (done / WARM_UP).min((1.0 - done) / (1.0 - WARM_UP))
    }

    /// Shortens a gradient that is longer than 1.
    pub fn clip(&self, gradient: &mut [f32]) -> Result<(), TrainError> {
        let norm = dot(gradient, gradient).sqrt();
        self.check_norm(norm)?;
        if norm > 1.0 {
            gradient.iter_mut().for_each(|slope| *slope *= norm.recip());
        }
        Ok(())
    }

    pub fn check_norm(&self, norm: f32) -> Result<(), TrainError> {
        if norm.is_finite() { Ok(()) } else { Err(TrainError::Diverged { steps: self.updates }) }
    }

    pub fn count_update(&mut self, loss: f32) -> Progress {
        self.updates += 1;
        Progress { updates: self.updates, total: self.total(), loss }
    }

    pub fn checkpoint(&self, weights: &[f32]) -> Result<Vec<u8>, TrainError> {
        let (description, adam) = (self.description.clone(), self.adam.clone());
        seal(&Saved { description, updates: self.updates, weights: weights.into(), adam })
    }

    /// Moves to a checkpoint, and returns its weights.
    pub fn resume(&mut self, checkpoint: &[u8]) -> Result<Vec<f32>, TrainError> {
        let saved: Saved = open(checkpoint)?;
        same_run(&saved.description, &self.description)?;
        if [saved.weights.len(), saved.adam.weights()] != [self.adam.weights(); 2] {
            return Err(damaged());
        }
        (self.updates, self.adam) = (saved.updates, saved.adam);
        Ok(saved.weights)
    }
}
