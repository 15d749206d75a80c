//! Every random stream is named by the seed and its place in the run, so none needs saving or sharing.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

pub(crate) type Generator = Xoshiro256PlusPlus;

/// What a stream is for.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Weights = 1,
    Update,
    HeldOut,
    FirstEpisodes,
    Order,
}

pub(crate) fn stream(seed: u64, purpose: Stream, index: u64) -> Generator {
    let mix = |seed: u64, word: u64| Generator::seed_from_u64(seed).next_u64() ^ word;
    Generator::seed_from_u64(mix(mix(seed, purpose as u64), index))
}

// Episodes that users measure have seeds below 2^63. The next bit parts training from held-out episodes.

pub(crate) fn training_seed(rng: &mut Generator) -> u64 {
    0b10 << 62 | rng.next_u64() >> 2
}

pub(crate) fn held_out_seed(episode: usize) -> u64 {
    0b11 << 62 | episode as u64
}
