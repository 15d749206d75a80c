use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::{NeuralError, Token};

/// The most tokens in a prompt or an answer. More are refused, never cut: attention needs memory for the square.
pub const MAX_SEQUENCE: usize = 4096;

/// The sizes of a T5.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shape {
    /// The size of the vocabulary.
    pub tokens: usize,
    /// The numbers that stand for a token between layers (`d_model`).
    pub width: usize,
    /// The heads of each attention.
    pub heads: usize,
    /// The numbers in a head (`d_kv`).
    pub head_width: usize,
    /// The units of a feed-forward layer (`d_ff`).
    pub units: usize,
    /// The layers that read the prompt.
    pub encoder_layers: usize,
    /// The layers that write the answer.
    pub decoder_layers: usize,
    /// The kind of feed-forward layer.
    pub feed_forward: FeedForward,
    /// How many relative positions attention tells apart.
    pub buckets: usize,
    /// The distance from which all positions share a bucket.
    pub max_distance: usize,
    /// What is added to a mean square before its root is taken.
    pub epsilon: f32,
    /// Whether logits come from the tokens' embeddings, and not from a matrix of their own.
    pub is_tied: bool,
    /// Whether logits are divided by the root of the width.
    pub scales_logits: bool,
    /// The token that the decoder reads first.
    pub start: Token,
    /// How many entries of the vocabulary make up one token of a prompt, which lists them end to end. The token's
    /// embedding is their sum, over the root of their number. A T5 that reads text has 1.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub parts: usize,
}

fn one() -> usize {
    1
}

fn is_one(count: &usize) -> bool {
    *count == 1
}

/// The kind of a T5's feed-forward layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FeedForward {
    /// The first T5's, and CodeT5's.
    Relu,
    /// That of T5 1.1 and Flan-T5.
    GatedGelu,
}

impl Shape {
    /// A model of about 0.7 million weights, which two cores can train. It starts its answers from token 0.
    pub fn compact(tokens: usize) -> Self {
        let layers = Self { encoder_layers: 2, decoder_layers: 2, ..Self::small(tokens) };
        Self { width: 128, heads: 4, head_width: 32, units: 256, ..layers }
    }

    /// The shape of T5-small and CodeT5-small: 60 million weights with their vocabularies.
    pub fn small(tokens: usize) -> Self {
        Self {
            tokens,
            width: 512,
            heads: 8,
            head_width: 64,
            units: 2048,
            encoder_layers: 6,
            decoder_layers: 6,
            feed_forward: FeedForward::Relu,
            buckets: 32,
            max_distance: 128,
            epsilon: 1e-6,
            is_tied: true,
            scales_logits: true,
            start: 0,
            parts: 1,
        }
    }

    /// Refuses sizes that make no network.
    pub fn check(&self) -> Result<(), NeuralError> {
        let sizes = [
            ("tokens", self.tokens, 1, 1 << 20),
            ("width", self.width, 1, 1 << 14),
            ("heads", self.heads, 1, 256),
            ("head_width", self.head_width, 1, 1024),
            ("units", self.units, 1, 1 << 16),
            ("encoder_layers", self.encoder_layers, 1, 64),
            ("decoder_layers", self.decoder_layers, 1, 64),
            ("parts", self.parts, 1, 1024),
            ("buckets", self.buckets, 4, 1024),
            ("max_distance", self.max_distance, self.buckets / 2 + 1, 1 << 20),
        ];
        for (name, size, least, most) in sizes {
            let rule = format_args!("a T5's `{name}` must be from {least} to {most}, not {size}");
            require((least..=most).contains(&size), rule)?;
        }
        require(self.epsilon > 0.0 && self.epsilon.is_finite(), "a T5's `epsilon` must be above 0")?;
        self.check_tokens(&[self.start])
    }

    /// Refuses an answer that is empty, too long, or outside the vocabulary.
    #[doc(hidden)]
    pub fn check_sequence(&self, tokens: &[Token]) -> Result<(), NeuralError> {
        self.check_with_len(tokens, tokens.len())
    }

    /// The same for a prompt, whose tokens must have all their [`parts`](Self::parts).
    #[doc(hidden)]
    pub fn check_prompt(&self, prompt: &[Token]) -> Result<(), NeuralError> {
        let rule = format_args!("each token of a prompt must have {} parts", self.parts);
        require(prompt.len().is_multiple_of(self.parts), rule)?;
        self.check_with_len(prompt, prompt.len() / self.parts)
    }

    /// What the sum of a token's parts is multiplied by.
    #[doc(hidden)]
    pub fn part_scale(&self) -> f32 {
        (self.parts as f32).sqrt().recip()
    }

    fn check_with_len(&self, tokens: &[Token], len: usize) -> Result<(), NeuralError> {
        let rule = format_args!("a prompt or an answer must have 1 to {MAX_SEQUENCE} tokens, not {len}");
        require((1..=MAX_SEQUENCE).contains(&len), rule)?;
        self.check_tokens(tokens)
    }

    /// Refuses tokens outside the vocabulary.
    #[doc(hidden)]
    pub fn check_tokens(&self, tokens: &[Token]) -> Result<(), NeuralError> {
        let (highest, count) = (tokens.iter().copied().max().unwrap_or(0), self.tokens);
        require(
            (highest as usize) < count,
            format_args!("token {highest} is outside the model's {count} tokens"),
        )
    }

    /// The decoder's bucket for a token this many places back.
    #[doc(hidden)]
    pub fn decoder_bucket(&self, distance: usize) -> usize {
        self.bucket(distance, self.buckets)
    }

    /// The encoder's bucket for the token at `key`, as seen from the one at `query`.
    #[doc(hidden)]
    pub fn encoder_bucket(&self, query: usize, key: usize) -> usize {
        let half = self.buckets / 2;
        self.bucket(query.abs_diff(key), half) + if key > query { half } else { 0 }
    }

    /// [`encoder_bucket`](Self::encoder_bucket) for a whole prompt, with a row for each query.
    #[doc(hidden)]
    pub fn encoder_buckets(&self, len: usize) -> Vec<i32> {
        let by_offset = Vec::from_iter((0..2 * len).map(|key| self.encoder_bucket(len, key) as i32));
        (0..len).flat_map(|query| &by_offset[len - query..][..len]).copied().collect()
    }

    /// Near distances have a bucket each, and far ones share by their logarithm.
    fn bucket(&self, distance: usize, buckets: usize) -> usize {
        let near = buckets / 2;
        if distance < near {
            return distance;
        }
        // In the precision that checkpoints were trained with, since some distances fall on a border.
        let span = (self.max_distance as f64 / near as f64).ln() as f32;
        let share = (distance as f32 / near as f32).ln() / span;
        (near + (share * (buckets - near) as f32) as usize).min(buckets - 1)
    }
}
