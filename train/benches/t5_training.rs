//! Examples per second of processor time for the compact T5, on one thread:
//! `cargo bench -p retort-train --bench t5_training`.

use cpu_time::ProcessTime;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use retort_neural::{Draw, Sampler, Shape, Token, Tokenizer};
use retort_oracles::Device;
use retort_train::{Course, Examples, T5, T5Trainer, TrainError};

#[path = "../tests/t5/exactly.rs"]
mod exactly;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const TOKENS: Token = 300;
const LEGAL: Token = 50;

fn main() -> Result<(), TrainError> {
    let t5 = T5::new(&Shape::compact(TOKENS as usize), 0)?;
    let mut sampler = Sampler::new(&t5.export(Tokenizer::from_words([""; 0])?)?, Device::Cpu, 1)?;
    println!("{} weights; sampling on {}", t5.size(), sampler.runtime().placement());
    for (prompt, answer) in [(10, 10), (20, 15), (50, 25), (100, 40)] {
        let (mut rng, mut examples) = (Xoshiro256PlusPlus::seed_from_u64(0), Examples::default());
        let mut random = |len: usize, below| Vec::from_iter((0..len).map(|_| rng.random_range(0..below)));
        let constraint = exactly::Exactly { left: answer, legal: LEGAL };
        for _ in 0..640 {
            examples.push(&random(prompt, TOKENS), &random(answer, LEGAL), constraint.clone())?;
        }
        let mut trainer = T5Trainer::new(t5.clone(), &examples, Course::compact(), Device::Cpu, 1)?;
        let start = ProcessTime::now();
        while trainer.advance(|| false)?.is_some() {}
        let rate = examples.len() as f64 / start.elapsed().as_secs_f64();

        // The worst case: no two draws are alike, and no token is forced.
        let (draw, start) = (Draw { distinct: true, ..Draw::default() }, ProcessTime::now());
        for _ in 0..4 {
            sampler.draw(&random(prompt, TOKENS), constraint.clone(), &draw, || false)?;
        }
        let task = start.elapsed().as_secs_f64() / 4.0;
        println!(
            "prompts of {prompt}, answers of {answer}: {rate:.0} examples/s; {task:.3} s for 100 samples"
        );
    }
    Ok(())
}
