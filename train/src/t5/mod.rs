//! T5: its weights, its training and its export.
//!
//! `network` defines it once. `cpu` trains it with hand-written layers, and `onnx` writes it as graphs, both for
//! sampling and for training on a GPU.

mod cpu;
mod examples;
mod muon;
mod network;
mod onnx;
#[cfg(feature = "pretrained")]
mod pretrained;
#[cfg(test)]
mod tests;
mod trainer;
mod weights;

pub use examples::Examples;
use retort_neural::{T5Model, Token, Tokenizer};
pub use trainer::T5Trainer;
pub use weights::T5;

use crate::TrainError;

impl T5 {
    /// The logits of the whole vocabulary before each token of an answer, row after row, as training sees them.
    pub fn logits(&self, prompt: &[Token], answer: &[Token]) -> Result<Vec<f32>, TrainError> {
        let mut examples = Examples::default();
        let all = Vec::from_iter(0..self.shape().tokens as Token);
        examples.push_masked(prompt, answer, vec![&all; answer.len()])?;
        examples.check(self.shape())?;
        Ok(cpu::logits(self, &examples))
    }

    /// The mean surprise at the examples' choices, in nats.
    pub fn loss(&self, examples: &Examples) -> Result<f32, TrainError> {
        examples.check(self.shape())?;
        Ok(cpu::loss(self, examples))
    }

    /// The model in ONNX, for a [`Sampler`](retort_neural::Sampler).
    pub fn export(&self, tokenizer: Tokenizer) -> Result<T5Model, TrainError> {
        Ok(T5Model::new(self.shape().clone(), tokenizer, onnx::export(self))?)
    }
}
