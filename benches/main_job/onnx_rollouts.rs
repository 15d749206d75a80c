//! Whole rollouts of an ONNX oracle beside the runtime's bare rate. `ORT_DYLIB_PATH` chooses the runtime.
//!
//! The first three figures are by processor time. The last two are by the clock, and need two idle cores.

use std::time::Instant;

use cpu_time::ProcessTime;
use retort_rl::{Performance, Player, Runner, Seeds};

use crate::{Outcome, agent, first_seed, maze};

const TURNS: usize = 5;

pub fn run() -> Outcome {
    let env = maze("Medium")?;
    let oracle = agent(&env)?;
    println!(
        "| Episodes | Bare, k steps/s | One thread | Share of bare | Two threads | Speed-up |\n|---|---|---|---|---|---|"
    );
    for episodes in [1000, 10_000] {
        let seeds = Seeds::new(first_seed()?, episodes)?;
        let rollout = |threads| {
            Ok(Performance::measure(&env, Player::greedy(&oracle), seeds, &Runner::new().threads(threads))?
                .steps)
        };
        let jobs: [&dyn Fn() -> Outcome<usize>; 3] =
            [&|| Ok(oracle.run_bare(2000)?), &|| rollout(1), &|| rollout(2)];
        // The three take turns, so that a busy spell of the machine falls on all alike.
        let mut rates = [[[0.0; TURNS]; 2]; 3];
        for turn in 0..TURNS {
            for (job, rates) in jobs.iter().zip(&mut rates) {
                let (processor, clock) = (ProcessTime::now(), Instant::now());
                let thousands = job()? as f64 / 1e3;
                for (rates, time) in rates.iter_mut().zip([processor.elapsed(), clock.elapsed()]) {
                    rates[turn] = thousands / time.as_secs_f64();
                }
            }
        }
        let median = |mut rates: [f64; TURNS]| *rates.select_nth_unstable_by(TURNS / 2, f64::total_cmp).1;
        let [[bare, _], [one, one_by_clock], [_, two]] = rates.map(|rates| rates.map(median));
        println!(
            "| {episodes} | {bare:.0} | {one:.0} | {:.0}% | {two:.0} | {:.2} |",
            100.0 * one / bare,
            two / one_by_clock
        );
    }
    Ok(())
}
