//! Default distillations of a maze agent, each checked on its own 1,000 mazes and then run on larger ones.

use std::time::Instant;

use retort_rl::{Distill, Performance, Player, Runner, Seeds};

use crate::{Outcome, agent, first_seed, maze};

pub fn run() -> Outcome {
    let (medium, runner) = (maze("Medium")?, Runner::new());
    let oracle = agent(&medium)?;
    println!(
        "| Seed | Tests | Solved | Return (oracle's) | Agreement: oracle's runs, own runs | Large | XL | Seconds |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for seed in (first_seed()?..).step_by(1000).take(5) {
        let started = Instant::now();
        let distilled = Distill::new(&medium, &oracle).seed(seed).run(&runner)?;
        let seconds = started.elapsed().as_secs_f64();
        let report = distilled.report.ok_or("no report")?;
        let solved = |size: &str| -> Outcome<f64> {
            let played = Performance::measure(
                &maze(size)?,
                Player::greedy(&distilled.program),
                Seeds::new(seed, 1000)?,
                &runner,
            )?;
            Ok(100.0 * played.solved.ok_or("mazes say what success is")?)
        };
        println!(
            "| {seed} | {} | {:.1}% | {:.3} ({:.3}) | {:.2}%, {:.2}% | {:.1}% | {:.1}% | {seconds:.1} |",
            report.tests,
            solved("Medium")?,
            report.program.mean_return,
            report.oracle.mean_return,
            100.0 * report.agreement.on_oracle_runs,
            100.0 * report.agreement.on_program_runs,
            solved("Large")?,
            solved("XL")?,
        );
    }
    Ok(())
}
