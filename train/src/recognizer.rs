//! Training DreamCoder's recognition network.

use retort_neural::Recognizer;
use retort_oracles::graph_writer::{Element, GraphWriter};

use crate::checkpoint::settings_text;
use crate::course::{EPSILON, Timetable};
use crate::error::require;
use crate::math::{Floats, choice_loss};
use crate::network::{Activation, Dense, Layout, Weights};
use crate::seeds::{Stream, stream};
use crate::{Course, Optimiser, Progress, TrainError};

const MAX_WIDTH: usize = 1 << 16;

/// A task, and the choices that its program made.
#[derive(Clone, Debug)]
pub struct Lesson {
    /// The numbers that describe the task. Every lesson has as many.
    pub features: Vec<f32>,
    /// The productions that its program used.
    pub choices: Vec<Choice>,
}

/// A production that was chosen among some others.
#[derive(Clone, Debug)]
pub struct Choice {
    /// The productions that could have stood in its place, itself included, each once.
    pub legal: std::sync::Arc<[usize]>,
    /// The production.
    pub chosen: usize,
    /// How often it was chosen among these.
    pub count: f32,
}

/// Trains a [`Recognizer`] of two hidden layers from nothing, on one thread of the CPU.
///
/// ```
/// use retort_neural::Recognizer;
/// use retort_train::{Choice, Course, Lesson, RecognizerTrainer};
///
/// let lessons = [(1.0, 0), (-1.0, 2)].map(|(feature, chosen)| Lesson {
///     features: vec![feature],
///     choices: vec![Choice { legal: [0, 2].into(), chosen, count: 1.0 }],
/// });
/// let mut trainer = RecognizerTrainer::new(&lessons, 3, 16, Course { epochs: 100, ..Course::default() })?;
/// while trainer.advance()?.is_some() {}
///
/// let weights = Recognizer::new(&trainer.to_onnx())?.log_weights(&[-1.0])?;
/// assert!(weights[2] > weights[0] + 1.0);
/// # Ok::<(), retort_train::TrainError>(())
/// ```
pub struct RecognizerTrainer<'a> {
    lessons: &'a [Lesson],
    layers: [Dense; 3],
    weights: Weights,
    timetable: Timetable,
}

impl<'a> RecognizerTrainer<'a> {
    /// A run at its start, for this many productions and with this many units in each hidden layer.
    pub fn new(
        lessons: &'a [Lesson],
        productions: usize,
        units: usize,
        course: Course,
    ) -> Result<Self, TrainError> {
        let features = lessons.first().map_or(1, |lesson| lesson.features.len());
        let is_sized = [features, productions, units.saturating_mul(16)]
            .iter()
            .all(|size| (1..=MAX_WIDTH).contains(size));
        require(is_sized, "features and productions must number 1 to 65,536, and units 1 to 4,096")?;
        require(course.optimiser == Optimiser::Adam, "a recognition network is trained by Adam")?;
        let mut digest = crc32fast::Hasher::new();
        for lesson in lessons {
            lesson.check(features, productions)?;
            lesson.features.iter().for_each(|feature| digest.update(&feature.to_le_bytes()));
            lesson.choices.iter().for_each(|choice| digest.update(&(choice.chosen as u64).to_le_bytes()));
        }
        let mut layout = Layout::default();
        // It starts with nearly even weights.
        let layers = [
            layout.dense(features, units, 2f32.sqrt(), Activation::Relu),
            layout.dense(units, units, 2f32.sqrt(), Activation::Relu),
            layout.dense(units, productions, 0.01, Activation::Identity),
        ];
        let values = Floats::from(&layout.first_values(&mut stream(course.seed, Stream::Weights, 0))[..]);
        let weights = Weights { values, transposed: Floats::zeros(layout.len) };
        let data = digest.finalize();
        let subject = settings_text!(features, units, productions, data);
        Ok(Self {
            lessons,
            layers,
            weights,
            timetable: Timetable::new(course, &subject, lessons.len(), layout.len)?,
        })
    }

    /// Makes one update, unless the course is finished.
    pub fn advance(&mut self) -> Result<Option<Progress>, TrainError> {
        if self.timetable.is_finished() {
            return Ok(None);
        }
        let batch = Vec::from_iter(self.timetable.batch(None).into_iter().map(|place| &self.lessons[place]));
        let features = Vec::from_iter(batch.iter().flat_map(|lesson| &lesson.features).copied());
        let mut values = vec![Floats::from(&features[..])];
        for (depth, layer) in self.layers.iter().enumerate() {
            let mut output = Floats::default();
            layer.forward(&self.weights, &values[depth], &mut output);
            values.push(output);
        }

        let total: f32 = batch.iter().flat_map(|lesson| &lesson.choices).map(|choice| choice.count).sum();
        let (logits, width) = (&values[self.layers.len()], self.layers[2].linear.outputs);
        let (mut slope, mut loss) = (Floats::zeros(logits.len()), 0.0);
        for ((lesson, logits), slope) in batch.iter().zip(logits.chunks(width)).zip(slope.chunks_mut(width)) {
            for Choice { legal, chosen, count } in &lesson.choices {
                loss += choice_loss(logits, legal, *chosen, count / total, slope);
            }
        }

        let mut gradient = vec![0.0; self.weights.values.len()];
        for (depth, layer) in self.layers.iter().enumerate().rev() {
            layer.backward(&values[depth], &values[depth + 1], &mut slope, &mut gradient);
            if depth > 0 {
                let Weights { values: own, transposed } = &mut self.weights;
                layer.linear.transpose(own, &mut transposed[layer.linear.place.clone()]);
                let output_slope = std::mem::replace(&mut slope, Floats::zeros(values[depth].len()));
                layer.linear.pass_back(&self.weights, &output_slope, &mut slope);
            }
        }
        self.timetable.clip(&mut gradient)?;
        let rates = [(0..gradient.len(), self.timetable.rate())];
        self.timetable.adam.step_parts(&mut self.weights.values, &gradient, EPSILON, rates);
        Ok(Some(self.timetable.count_update(loss)))
    }

    /// Everything that [`resume`](Self::resume) needs.
    pub fn checkpoint(&self) -> Result<Vec<u8>, TrainError> {
        self.timetable.checkpoint(&self.weights.values)
    }

    /// Moves to a checkpoint of a run with the same lessons and settings.
    pub fn resume(mut self, checkpoint: &[u8]) -> Result<Self, TrainError> {
        self.weights.values.copy_from_slice(&self.timetable.resume(checkpoint)?);
        Ok(self)
    }

    /// The network as it is now, for [`Recognizer::new`].
    pub fn to_onnx(&self) -> Vec<u8> {
        let (features, productions) = (self.layers[0].linear.inputs, self.layers[2].linear.outputs);
        let mut graph = GraphWriter::new("recognizer");
        let input = graph.input("features", Element::Float, &[None, Some(features)]);
        let output = self
            .layers
            .iter()
            .fold(input, |input, layer| layer.write(&self.weights.values, &input, &mut graph));
        graph.output(&output, "log_weights", Element::Float, Some(&[None, Some(productions)]));
        Recognizer::write(graph, features, productions)
    }
}

impl Lesson {
    fn check(&self, features: usize, productions: usize) -> Result<(), TrainError> {
        let is_sound =
            self.features.len() == features && self.features.iter().all(|feature| feature.is_finite());
        require(is_sound, format_args!("every lesson needs {features} finite features"))?;
        for Choice { legal, chosen, count } in &self.choices {
            require(
                legal.iter().all(|&legal| legal < productions),
                format_args!("there are only {productions} productions"),
            )?;
            require(
                legal.contains(chosen),
                format_args!("production {chosen} was chosen where it is not legal"),
            )?;
            require(count.is_normal() && *count > 0.0, "a choice's count must be above 0")?;
        }
        Ok(())
    }
}
