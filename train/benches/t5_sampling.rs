//! Retort's half of `benches/t5_generate.py`, which gives it the path of a job and reads one line of JSON.

use std::error::Error;
use std::time::Instant;

use cpu_time::ProcessTime;
use retort_neural::{Draw, Sampler, Token};
use retort_oracles::Device;
use retort_train::{Course, Examples, T5, T5Trainer};
use serde::Deserialize;

#[path = "../tests/t5/exactly.rs"]
mod exactly;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Deserialize)]
struct Job {
    checkpoint: String,
    device: String,
    threads: usize,
    prompts: Vec<Vec<Token>>,
    answer: Vec<Token>,
    /// For each timing, how many tokens are legal.
    legal: Vec<Token>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let Some(path) = std::env::args().find(|argument| argument.ends_with(".json")) else {
        println!("Run this through benches/t5_generate.py");
        return Ok(());
    };
    let job: Job = serde_json::from_slice(&std::fs::read(path)?)?;
    let (t5, tokenizer) = T5::pretrained(&job.checkpoint, &|_, _| true)?;
    let (device, prompt) = (job.device.parse::<Device>()?, &job.prompts[0]);
    let mut sampler = Sampler::new(&t5.export(tokenizer)?, device, job.threads)?;
    let logits = sampler.logits(prompt, &job.answer)?;
    let exactly = |legal| exactly::Exactly { left: job.answer.len(), legal };

    let mut seconds = Vec::new();
    for &legal in &job.legal {
        let mut draw = |prompt| sampler.draw(prompt, exactly(legal), &Draw::default(), || false);
        if device.is_gpu() {
            // A GPU compiles its kernels on first use.
            draw(prompt)?;
        }
        let (wall, cpu) = (Instant::now(), ProcessTime::now());
        job.prompts.iter().try_for_each(|prompt| draw(prompt).map(drop))?;
        seconds
            .push([wall.elapsed(), cpu.elapsed()].map(|time| time.as_secs_f64() / job.prompts.len() as f64));
    }

    let mut examples = Examples::default();
    examples.push(&prompt[..prompt.len().min(32)], &job.answer, exactly(job.legal[0]))?;
    let mut losses = Vec::new();
    for device in [Device::Cpu, device].into_iter().filter(|_| device.is_gpu()) {
        let course = Course { epochs: 3, learning_rate: 1e-4, ..Course::default() };
        let mut trainer = T5Trainer::new(t5.clone(), &examples, course, device, job.threads)?;
        let updates = std::iter::from_fn(|| trainer.advance(|| false).transpose());
        losses.push(updates.map(|update| Ok(update?.loss)).collect::<Result<Vec<_>, Box<dyn Error>>>()?);
    }
    let device = sampler.runtime().placement();
    println!(
        "{}",
        serde_json::json!({ "device": device, "logits": logits, "seconds": seconds, "losses": losses })
    );
    Ok(())
}
