//! Retort distils an agent in gymnasium-rs's CartPole, and gymnasium-rs's wrapper runs Retort's maze.
//!
//! `cargo run --release --example adapters`, in this folder. Building gymnasium-rs needs `python3` on the path.

mod ours;
mod theirs;

use gymnasium_rs::core::Env as _;
use gymnasium_rs::envs::cartpole::CartPole;
use gymnasium_rs::wrappers::timelimit::TimeLimitWrapper;
use retort_rl::envs::{self, EnvError, EnvSpec, Observation};
use retort_rl::oracles::from_fn;
use retort_rl::{Check, Distill, Distilled, Error, Runner};

use ours::Ours;
use theirs::Theirs;

fn their_cart_pole() -> Result<EnvSpec, EnvError> {
    let named = envs::make("CartPole-v1", &[])?.spaces().clone();
    EnvSpec::new("gymnasium-rs CartPole", move || Ok(Theirs::new(CartPole::new(), named.clone(), 200)))
}

/// The black box.
fn balancer(seen: Observation<'_>) -> Result<usize, EnvError> {
    let lean = seen.number("pole_angle")?.sin() + (0.3 * seen.number("pole_angular_velocity")?).tanh();
    Ok(usize::from(lean > 0.0))
}

fn distil(effort: f64) -> Result<Distilled, Error> {
    let (env, oracle) = (their_cart_pole()?, from_fn("balancer", balancer));
    Distill::checked_by(Check::new(&env, &oracle).episodes(200)).effort(effort).run(&Runner::new())
}

/// Follows the right-hand wall under their time limit, and gives the steps taken and the last reward.
fn walk_our_maze(step_limit: i32) -> Result<(u32, f32), EnvError> {
    let mut maze = Ours::new(envs::make("MultiGrid-PerfectMazeSmall-v0", &[])?.make()?);
    let mut maze = TimeLimitWrapper::new(&mut maze, step_limit);
    let [left, right, forward] = [0, 1, 2];
    let (mut seen, mut action, mut steps) = (maze.reset_seed(0).0, forward, 0);
    loop {
        // The image comes first, as [x][y][kind, colour, state], and kind 2 is a wall.
        let is_open = |x: usize, y: usize| seen[(x * 5 + y) * 3] != 2.0;
        action = match (action == forward && is_open(3, 4), is_open(2, 3)) {
            (true, _) => right,
            (_, true) => forward,
            _ => left,
        };
        let (next, reward, terminated, truncated, _) = maze.step(action);
        (seen, steps) = (next, steps + 1);
        if terminated || truncated {
            return Ok((steps, reward));
        }
    }
}

fn main() -> Result<(), Error> {
    let distilled = distil(0.1)?;
    println!("{}\n", distilled.program);
    distilled.report.iter().for_each(|report| println!("{report}\n"));
    let (steps, reward) = walk_our_maze(200)?;
    println!("Behind their trait, our maze ends after {steps} steps with a reward of {reward:.3}.");
    Ok(())
}

#[test]
fn their_cart_pole_conforms_and_is_distilled() {
    envs::check_env(&their_cart_pole().unwrap(), 20).unwrap();
    let Distilled { program, report, .. } = distil(0.005).unwrap();
    let report = report.unwrap();
    assert!(report.program.mean_return > 190.0, "{program}\n{report}");
}

#[test]
fn our_maze_is_solved_and_cut_short_behind_their_trait() {
    assert!(walk_our_maze(200).unwrap().1 > 0.0);
    assert_eq!(walk_our_maze(3).unwrap(), (3, 0.0));
}
