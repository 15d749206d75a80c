//! The targets of the main job. Name the parts to run, or none for all: `cargo bench --bench main_job -- recovery`.

mod closed_loop;
mod fidelity;
mod hard;
mod memory_agent;
mod onnx_rollouts;
mod recovery;

use std::path::Path;

use retort_rl::envs::{self, EnvSpec};
use retort_rl::oracles::OnnxOracle;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
type Part = fn() -> Outcome;

const PARTS: [(&str, Part); 6] = [
    ("fidelity", fidelity::run),
    ("recovery", recovery::run),
    ("closed-loop", closed_loop::run),
    ("onnx-rollouts", onnx_rollouts::run),
    ("hard", hard::run),
    ("ablation", hard::ablate),
];

fn main() -> Outcome {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    for (name, run) in
        PARTS.into_iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|arg| arg == name))
    {
        println!("\n## {name}\n");
        run()?;
    }
    Ok(())
}

fn maze(size: &str) -> Outcome<EnvSpec> {
    Ok(envs::make(&format!("MultiGrid-PerfectMaze{size}-v0"), &[])?)
}

/// The model that `AGENT` names, or else the one that the targets are stated for.
fn agent(env: &EnvSpec) -> Outcome<OnnxOracle> {
    let usual = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/agents/accel_small.onnx");
    Ok(OnnxOracle::load(&std::env::var_os("AGENT").map_or(usual, Into::into), env.spaces())?)
}

/// What `SEED` says, or 0. It moves every part to other levels and other random programs.
fn first_seed() -> Outcome<u64> {
    setting("SEED", 0)
}

fn setting<T: std::str::FromStr<Err: std::error::Error + 'static>>(name: &str, default: T) -> Outcome<T> {
    Ok(std::env::var(name).map_or(Ok(default), |text| text.parse())?)
}
