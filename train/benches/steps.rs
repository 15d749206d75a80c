//! Training steps per second of processor time, on one thread: `cargo bench -p retort-train`.
//!
//! It fails if ACCEL on the small network is slower than the same recipe in JAX.

use std::process::ExitCode;

use cpu_time::ProcessTime;
use retort_train::{Accel, Architecture, Settings, Task, TrainError, Trainer};

const JAX_STEPS_PER_SECOND: f64 = 90e3;

fn main() -> Result<ExitCode, TrainError> {
    let accel = || Task::Accel(Accel::default());
    let door_key = || retort_envs::make("MiniGrid-DoorKey-8x8-v0", &[]).map(Task::Env);
    let small = rate("accel", accel(), Architecture::Small, 100)?;
    rate("accel", accel(), Architecture::Published, 10)?;
    rate("ppo on DoorKey-8x8", door_key()?, Architecture::Small, 20)?;
    rate("ppo on DoorKey-8x8", door_key()?, Architecture::Published, 4)?;
    println!("accel, Small: {:.1} times the JAX recipe's rate", small / JAX_STEPS_PER_SECOND);
    Ok(ExitCode::from(u8::from(small < JAX_STEPS_PER_SECOND)))
}

fn rate(name: &str, task: Task, architecture: Architecture, updates: usize) -> Result<f64, TrainError> {
    let mut trainer = Trainer::new(task, Settings { architecture, ..Settings::default() }, 1)?;
    // The first update also fills ACCEL's buffer.
    trainer.advance()?;
    let (start, first_steps) = (ProcessTime::now(), trainer.steps());
    (0..updates).try_for_each(|_| trainer.advance().map(drop))?;
    let rate = (trainer.steps() - first_steps) as f64 / start.elapsed().as_secs_f64();
    println!("{name}, {architecture:?}: {rate:.0} steps/s");
    Ok(rate)
}
