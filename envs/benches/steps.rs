//! Steps per second of processor time for every id, on one core: `cargo bench -p retort-envs -- [TEXT ...]`
//! times the ids that contain any of the texts.
//!
//! A vector environment takes uniformly random actions and writes every observation. Each round starts
//! with a reset and lasts for at least one step limit, so that resets take their true share. Like
//! the peers in `benches/envs_peers.py`, it gets the better of two batch sizes.

use std::hint::black_box;

use cpu_time::ProcessTime;
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;
use retort_envs::{Autoreset, Buffers, EnvError, EnvSpec, VectorEnv, make, registered};

const ROUNDS: u64 = 3;
const MIN_STEPS: usize = 1000;
const MAX_STATES: usize = 10_000;

fn main() -> Result<(), EnvError> {
    let filters = Vec::from_iter(std::env::args().skip(1).filter(|arg| !arg.starts_with("--")));
    println!("{:44}{:>12}{:>12}{:>12}", "id", "steps/s", "reset ns", "graph us");
    for id in registered().map(|entry| entry.id) {
        if filters.is_empty() || filters.iter().any(|text| id.contains(text)) {
            let spec = make(id, &[])?;
            let step = seconds_to_step::<256>(&spec)?.min(seconds_to_step::<1024>(&spec)?);
            let (reset, graph) = (seconds_to_reset(&spec)?, seconds_for_graph(&spec)?);
            println!("{id:44}{:12.0}{:12.0}{:12.1}", 1.0 / step, reset * 1e9, graph * 1e6);
        }
    }
    Ok(())
}

/// The time for each of the `count` things that `round` does, in the best of the rounds.
fn best_time(count: usize, mut round: impl FnMut(u64) -> Result<(), EnvError>) -> Result<f64, EnvError> {
    (0..ROUNDS).try_fold(f64::INFINITY, |best, index| {
        let start = ProcessTime::now();
        round(index << 32)?;
        Ok(best.min(start.elapsed().as_secs_f64() / count as f64))
    })
}

fn seconds_to_step<const ENVS: usize>(spec: &EnvSpec) -> Result<f64, EnvError> {
    let steps = spec.make()?.level().map_or(0, |level| level.settings.max_steps as usize).max(MIN_STEPS);
    let mut random = Pcg32::new(0, 0);
    let actions =
        Vec::from_iter((0..64 * ENVS).map(|_| random.next_u32() as usize % spec.spaces().action.count()));
    let mut envs = VectorEnv::new(spec, ENVS, Autoreset::SameStep)?;
    let words = ENVS * spec.spaces().observation.words();
    let mut out = Buffers {
        observations: &mut vec![0; words],
        rewards: &mut [0.0; ENVS],
        terminated: &mut [false; ENVS],
        truncated: &mut [false; ENVS],
        final_observations: &mut vec![0; words],
    };
    best_time(steps * ENVS, |seed| {
        envs.reset(seed, out.observations)?;
        (0..steps).try_for_each(|_| {
            let start = random.next_u32() as usize % (actions.len() - ENVS);
            envs.step(&actions[start..start + ENVS], black_box(&mut out))
        })
    })
}

fn seconds_to_reset(spec: &EnvSpec) -> Result<f64, EnvError> {
    let mut env = spec.make()?;
    best_time(2000, |seed| (seed..seed + 2000).try_for_each(|seed| env.reset(seed)))
}

/// A reset and then a level graph, or giving up on one.
fn seconds_for_graph(spec: &EnvSpec) -> Result<f64, EnvError> {
    let mut env = spec.make()?;
    best_time(50, |seed| {
        (seed..seed + 50)
            .try_for_each(|seed| env.reset(seed).map(|()| _ = black_box(env.level_graph(MAX_STATES))))
    })
}
