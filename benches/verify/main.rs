//! The targets of `verify`. Name the parts to run, or none for all: `cargo bench --bench verify -- 9x9`.
//!
//! `POLICY` names another program than the shipped one, and `PROGRAMS` how many random ones meet brute force.

mod brute_force;

use std::time::Instant;

use cpu_time::ProcessTime;
use retort_rl::envs::{self, EnvSpec};
use retort_rl::policies::{Notation, Program, Vocabulary};
use retort_rl::{Runner, Verdict, Verify};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const MAZE: &str = "MultiGrid-PerfectMazeSmall-v0";

fn main() -> Outcome {
    let wanted = Vec::from_iter(std::env::args().skip(1).filter(|arg| !arg.starts_with('-')));
    let is_wanted = |name: &str| wanted.is_empty() || wanted.iter().any(|arg| arg == name);
    for (size, seconds) in [(9, 1.0), (11, 1200.0)] {
        if is_wanted(&format!("{size}x{size}")) {
            prove(&maze(size)?, seconds)?;
        }
    }
    if is_wanted("brute-force") { against_brute_force() } else { Ok(()) }
}

fn maze(size: usize) -> Outcome<EnvSpec> {
    Ok(envs::make(MAZE, &[("size".into(), size.to_string())])?)
}

fn shipped(maze: &EnvSpec) -> Outcome<Program> {
    let usual = concat!(env!("CARGO_MANIFEST_DIR"), "/policies/programs/maze.policy");
    Ok(Program::load(std::env::var("POLICY").unwrap_or(usual.into()), &Vocabulary::of(maze.spaces())?)?)
}

fn prove(maze: &EnvSpec, target_seconds: f64) -> Outcome {
    let follower = Program::parse(brute_force::FOLLOWER, Notation::Rules, &Vocabulary::of(maze.spaces())?)?;
    for (name, program) in [("A wall follower", follower), ("The shipped program", shipped(maze)?)] {
        let (wall, processor) = (Instant::now(), ProcessTime::now());
        let found = Verify::new(maze).run(&program, &Runner::new().threads(2))?;
        let (wall, processor) = (wall.elapsed().as_secs_f64(), processor.elapsed().as_secs_f64());
        println!("{name}\n{found}\n{} cases, effort {:.4}", found.cases, found.effort);
        println!(
            "{wall:.3} s on two threads (target {target_seconds}), {processor:.3} s of processor time\n"
        );
        assert_eq!(found.result, Verdict::Proved);
    }
    Ok(())
}

/// With a step limit that some mazes miss, so that the time of every run matters.
fn against_brute_force() -> Outcome {
    let maze = envs::make(MAZE, &[("size".into(), "9".into()), ("max_steps".into(), "70".into())])?;
    let random = (0..std::env::var("PROGRAMS").map_or(Ok(20), |text| text.parse())?)
        .map(|seed| (format!("random {seed}"), brute_force::random_program(&maze, seed)));
    println!("program      solved    failed   lazy s   brute force s");
    for (name, program) in [("shipped".into(), shipped(&maze)?)].into_iter().chain(random) {
        let started = ProcessTime::now();
        let found = Verify::new(&maze).count_all(true).run(&program, &Runner::new())?;
        let lazy = started.elapsed().as_secs_f64();
        assert_eq!(
            (found.solved, found.failed, found.worst_steps),
            brute_force::brute_force(&maze, &program)
        );
        let brute = started.elapsed().as_secs_f64() - lazy;
        println!("{name:9} {:9} {:9} {lazy:8.3} {brute:15.1}", found.solved, found.failed);
    }
    Ok(())
}
