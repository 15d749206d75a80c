use std::path::PathBuf;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use retort_neural::{Sampler, Shape, Token, Tokenizer};
use retort_oracles::Device;
use retort_train::{Examples, T5, T5Trainer};

use crate::exactly::Exactly;

pub fn fixture(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/t5/fixtures").join(name)
}

pub fn tiny() -> Shape {
    Shape { width: 32, heads: 2, head_width: 16, units: 48, ..Shape::compact(8) }
}

/// Prompts of 2 to 5 tokens below 6.
pub fn prompts(count: usize, seed: u64) -> Vec<Vec<Token>> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..count).map(|_| (0..rng.random_range(2..6)).map(|_| rng.random_range(0..6)).collect()).collect()
}

pub fn as_long_as(prompt: &[Token]) -> Exactly {
    Exactly { left: prompt.len(), legal: 6 }
}

/// Each answer is its prompt, backwards.
pub fn reversals(count: usize, seed: u64) -> Examples {
    let mut examples = Examples::default();
    for prompt in prompts(count, seed) {
        let answer = Vec::from_iter(prompt.iter().rev().copied());
        examples.push(&prompt, &answer, as_long_as(&prompt)).unwrap();
    }
    examples
}

/// The trained model, and each update's loss.
pub fn finish(mut trainer: T5Trainer<'_>) -> (T5, Vec<f32>) {
    let losses =
        std::iter::from_fn(|| trainer.advance(|| false).unwrap()).map(|progress| progress.loss).collect();
    assert!(trainer.is_finished());
    (trainer.t5().unwrap().clone(), losses)
}

pub fn no_words() -> Tokenizer {
    Tokenizer::from_words([""; 0]).unwrap()
}

pub fn sampler(t5: &T5, device: Device) -> Sampler {
    Sampler::new(&t5.export(no_words()).unwrap(), device, 1).unwrap()
}

#[track_caller]
pub fn assert_close(own: &[f32], expected: &[f32], tolerance: f32) {
    assert!(!own.is_empty() && own.len() == expected.len());
    let errors = own.iter().zip(expected).map(|(own, expected)| (own - expected).abs());
    let worst = errors.max_by(f32::total_cmp).unwrap();
    println!("the largest difference is {worst:e}");
    assert!(worst <= tolerance, "they differ by {worst}");
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, impl ToString>, words: &str) {
    let message = result.err().expect("it was accepted").to_string();
    assert!(message.contains(words), "{message}");
}
