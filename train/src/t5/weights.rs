use super::network::{Network, Parameter, Side, Slot, Start};
use crate::TrainError;
use crate::error::require;
use crate::math::Floats;
use crate::network::add_rows;
use crate::seeds::{Stream, stream};
use rand::RngExt;
use retort_neural::{NeuralError, Shape, T5Model, Token};
use retort_oracles::graph_writer::stored_floats;
use std::collections::HashMap;

/// An ONNX file holds 2 GB at most.
const MAX_WEIGHTS: usize = 500_000_000;

/// The weights of a T5, which a [`T5Trainer`](super::T5Trainer) changes.
#[derive(Clone)]
pub struct T5 {
    pub(super) network: Network,
    pub(super) weights: Floats,
}

impl T5 {
    /// A model with random weights.
    pub fn new(shape: &Shape, seed: u64) -> Result<Self, TrainError> {
        let rng = &mut stream(seed, Stream::Weights, 0);
        Self::filled(shape, |parameter, values| {
            match parameter.start {
                Start::Ones => values.fill(1.0),
                Start::Random(deviation) => {
                    values.fill_with(|| rng.random_range(-1.0..1.0) * 3f32.sqrt() * deviation)
                }
                Start::Nearness(side) => {
                    let ranks = if side == Side::Prompt { shape.buckets / 2 } else { shape.buckets };
                    // The first head looks nearest, and each next one four times as far.
                    for (place, bias) in values.iter_mut().enumerate() {
                        let (rank, head) = (place / shape.heads % ranks, place % shape.heads);
                        *bias = -(rank as f32) * 0.25f32.powi(head as i32);
                    }
                }
            }
            Ok(())
        })
    }

    /// The weights of an exported model, to train it further.
    pub fn from_model(model: &T5Model) -> Result<Self, TrainError> {
        let mut stored = HashMap::new();
        for graph in model.graphs() {
            stored.extend(stored_floats(graph).map_err(|error| NeuralError::Network(error.to_string()))?);
        }
        Self::filled(model.shape(), |Parameter { name, .. }, values| {
            let found = stored.get(name).filter(|found| found.len() == values.len());
            values.copy_from_slice(found.ok_or_else(|| NeuralError::Network(format!("it lacks `{name}`")))?);
            Ok(())
        })
    }

    pub(super) fn filled(
        shape: &Shape,
        mut fill: impl FnMut(&Parameter, &mut [f32]) -> Result<(), TrainError>,
    ) -> Result<Self, TrainError> {
        shape.check()?;
        let network = Network::new(shape);
        let rule = format_args!("a T5 has at most {MAX_WEIGHTS} weights, and this one has {}", network.len);
        require(network.len <= MAX_WEIGHTS, rule)?;
        let mut weights = Floats::zeros(network.len);
        network
            .parameters
            .iter()
            .try_for_each(|parameter| fill(parameter, &mut weights[parameter.place.clone()]))?;
        Ok(Self { network, weights })
    }

    /// Its sizes.
    pub fn shape(&self) -> &Shape {
        &self.network.shape
    }

    /// How many weights it has.
    pub fn size(&self) -> usize {
        self.network.parameters.iter().map(|parameter| parameter.place.len()).sum()
    }

    /// Adds a token to the vocabulary and returns it. Its embedding starts from the sum of those of the tokens
    /// that it is `like`, such as the body of a new library function, at their usual size.
    ///
    /// Chances among the other tokens do not change.
    pub fn add_token(&mut self, like: &[Token]) -> Result<Token, TrainError> {
        require(!like.is_empty(), "a new token must be like some other")?;
        self.shape().check_tokens(like)?;
        let Shape { tokens, width, .. } = *self.shape();
        let mut olds = self.network.parameters.iter().map(|old| &self.weights[old.place.clone()]);
        *self = Self::filled(&Shape { tokens: tokens + 1, ..self.shape().clone() }, |_, values| {
            let old = olds.next().unwrap_or_default();
            let (kept, new) = values.split_at_mut(old.len());
            kept.copy_from_slice(old);
            if !new.is_empty() {
                like.iter().for_each(|&token| add_rows(&old[token as usize * width..][..width], new));
                new.iter_mut().for_each(|sum| *sum /= (like.len() as f32).sqrt());
            }
            Ok(())
        })?;
        Ok(tokens as Token)
    }

    pub(super) fn values(&self, slot: Slot) -> &[f32] {
        &self.weights[self.network.parameters[slot].place.clone()]
    }
}

impl std::fmt::Debug for T5 {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("T5").field(self.shape()).finish()
    }
}
