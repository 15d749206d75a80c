//! A run of training for a T5.

use retort_neural::{FeedForward, NeuralError, Shape};
use retort_oracles::{Device, Runtime};

use super::cpu::Shards;
use super::onnx::OnDevice;
use super::{Examples, T5};
use crate::checkpoint::settings_text;
use crate::course::Timetable;
use crate::{Course, Progress, TrainError};

/// A run of training for a [`T5`], on the CPU or a GPU.
///
/// On the CPU, neither the number of threads nor going through a [`checkpoint`](Self::checkpoint) changes the
/// result.
///
/// ```
/// use retort_neural::{Draw, Sampler, Shape, Tokenizer, UntilEnd};
/// use retort_oracles::Device;
/// use retort_train::{Course, Examples, T5, T5Trainer};
///
/// let words = Tokenizer::from_words(["<start>", "<end>", "wall", "gap", "turn", "go"])?;
/// let (any, mut examples) = (UntilEnd::new(words.size(), 1), Examples::default());
/// for (prompt, answer) in [("wall", "turn go <end>"), ("gap", "go <end>")] {
///     examples.push(&words.encode_prompt(prompt)?, &words.encode(answer)?, any.clone())?;
/// }
/// let course = Course { epochs: 40, ..Course::compact() };
/// let mut trainer = T5Trainer::new(T5::new(&Shape::compact(words.size()), 0)?, &examples, course, Device::Cpu, 1)?;
/// while trainer.advance(|| false)?.is_some() {}
///
/// let mut sampler = Sampler::new(&trainer.t5()?.export(words.clone())?, Device::Cpu, 1)?;
/// let samples = sampler.draw(&words.encode_prompt("wall")?, any, &Draw::default(), || false)?;
/// assert_eq!(words.decode(&samples[0].tokens)?, "turn go <end>");
/// # Ok::<(), retort_train::TrainError>(())
/// ```
pub struct T5Trainer<'a> {
    t5: T5,
    examples: &'a Examples,
    timetable: Timetable,
    backend: Backend,
}

enum Backend {
    Cpu(Shards),
    /// It holds newer weights and moments than the trainer does.
    Graph(Box<OnDevice>),
}

impl<'a> T5Trainer<'a> {
    /// A run at its start. A GPU that is named and absent is an error.
    pub fn new(
        t5: T5,
        examples: &'a Examples,
        course: Course,
        device: Device,
        threads: usize,
    ) -> Result<Self, TrainError> {
        let runtime =
            (device != Device::Cpu).then(|| Runtime::on(device)).transpose().map_err(NeuralError::from)?;
        Self::through(t5, examples, course, runtime.filter(|runtime| runtime.device().is_gpu()), threads)
    }

    /// With a runtime, it trains through the graph that a GPU gets, even if that runtime is on the CPU.
    #[doc(hidden)]
    pub fn through(
        t5: T5,
        examples: &'a Examples,
        course: Course,
        runtime: Option<&'static Runtime>,
        threads: usize,
    ) -> Result<Self, TrainError> {
        examples.check(t5.shape())?;
        let subject = subject(t5.shape(), examples.checksum());
        let timetable = Timetable::new(course, &subject, examples.len(), t5.weights.len())?;
        let backend = match runtime {
            Some(runtime) => {
                Backend::Graph(Box::new(OnDevice::new(&t5.network, timetable.optimiser(), runtime, threads)?))
            }
            None => Backend::Cpu(Shards::new(threads)?),
        };
        Ok(Self { t5, examples, timetable, backend })
    }

    /// The device that it really trains on, for people to read.
    pub fn placement(&self) -> String {
        match &self.backend {
            Backend::Cpu(_) => Device::Cpu.to_string(),
            Backend::Graph(graph) => graph.runtime.placement(),
        }
    }

    /// Whether it has made every update of the course.
    pub fn is_finished(&self) -> bool {
        self.timetable.is_finished()
    }

    /// Makes one update, or gives `None` if it is finished or stopped. The CPU asks `is_stopped` all through
    /// an update, and one that is stopped leaves no trace.
    pub fn advance(&mut self, is_stopped: impl Fn() -> bool + Sync) -> Result<Option<Progress>, TrainError> {
        if self.is_finished() || is_stopped() {
            return Ok(None);
        }
        let Self { t5, examples, timetable, backend } = self;
        let loss = match backend {
            Backend::Cpu(shards) => {
                let batch = examples.batch(timetable.batch(None));
                let Some(loss) = shards.learn(t5, &batch, &is_stopped) else { return Ok(None) };
                shards.descend(t5, timetable)?;
                loss
            }
            Backend::Graph(graph) => {
                // The graph pads a batch to its longest prompt.
                let batch = examples.batch(timetable.batch(Some(&|place| examples.prompt_len(place))));
                graph.update(t5, &batch, timetable)?
            }
        };
        Ok(Some(timetable.count_update(loss)))
    }

    /// The model as it is now.
    pub fn t5(&mut self) -> Result<&T5, TrainError> {
        if let Backend::Graph(graph) = &mut self.backend {
            graph.fetch(&mut self.t5, &mut self.timetable.adam)?;
        }
        Ok(&self.t5)
    }

    /// Everything that [`resume`](Self::resume) needs.
    pub fn checkpoint(&mut self) -> Result<Vec<u8>, TrainError> {
        self.t5()?;
        self.timetable.checkpoint(&self.t5.weights)
    }

    /// Moves to a checkpoint of a run with the same shape, examples and course, made on any device.
    pub fn resume(mut self, checkpoint: &[u8]) -> Result<Self, TrainError> {
        self.t5()?;
        self.t5.weights.copy_from_slice(&self.timetable.resume(checkpoint)?);
        Ok(self)
    }
}

fn subject(shape: &Shape, data: u32) -> String {
    let Shape {
        tokens,
        width,
        heads,
        head_width,
        units,
        encoder_layers,
        decoder_layers,
        feed_forward,
        buckets,
        max_distance,
        epsilon,
        is_tied,
        scales_logits,
        start,
        parts,
    } = shape;
    let feed_forward = match feed_forward {
        FeedForward::Relu => "relu",
        FeedForward::GatedGelu => "gated-gelu",
    };
    settings_text!(tokens, width, heads, head_width, units, encoder_layers, decoder_layers, feed_forward)
        + &settings_text!(buckets, max_distance, epsilon, is_tied, scales_logits, start, parts, data)
}
