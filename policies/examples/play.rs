//! Loads a policy file and plays one maze with it. This needs no ONNX runtime and no training library.
//!
//! `cargo run -p retort-policies --example play -- policies/programs/maze.policy`

use retort_envs::Observations;
use retort_policies::{Interpreter, Program, Vocabulary};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("give the path of a .policy file")?;
    let maze = retort_envs::make("MultiGrid-PerfectMazeMedium-v0", &[])?;
    let program = Program::load(path, &Vocabulary::of(maze.spaces())?)?;
    let interpreter = Interpreter::new(&program, maze.spaces())?;

    let (mut env, mut memory) = (maze.make()?, interpreter.memory());
    let mut seen = Observations::new(&maze.spaces().observation);
    env.reset(0)?;
    let last = loop {
        env.observe(&mut seen.push_blank())?;
        let action = interpreter.decide(seen.at(seen.len() - 1), &mut memory);
        interpreter.record(action, &mut memory);
        let step = env.step(action)?;
        if step.is_last() {
            break step;
        }
    };
    println!("{} after {} steps", if last.reward > 0.0 { "Solved" } else { "Lost" }, seen.len());
    Ok(())
}
