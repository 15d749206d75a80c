//! The hard cases, and what each of the distiller's ideas brings.

use std::time::Instant;

use retort_rl::envs::{self, EnvSpec};
use retort_rl::oracles::{OnnxOracle, Oracle};
use retort_rl::policies::{Notation, Program, Vocabulary};
use retort_rl::{Distill, Distiller, Idea, Report, Runner};

use crate::{Outcome, agent, first_seed, maze, memory_agent, setting};

const IDEAS: [Idea; 9] = [
    Idea::Regions,
    Idea::LongMemory,
    Idea::Modes,
    Idea::FittedStarts,
    Idea::GuidedEdits,
    Idea::AimedEdits,
    Idea::Racing,
    Idea::FreshLevels,
    Idea::Relabelling,
];
const HEADING: &str = "| Task | Seed | Tests | Return, share of the oracle's | Solved | Agreement: oracle's runs, own runs | Seconds |\n|---|---|---|---|---|---|---|";

const LAST_CUE: &str = include_str!("last_cue.policy");

pub fn run() -> Outcome {
    for_each_task("cluttered rooms all memory cue doorkey", rows)
}

/// `IDEAS` names some of the ideas.
pub fn ablate() -> Outcome {
    let wanted = std::env::var("IDEAS").unwrap_or_else(|_| format!("{IDEAS:?}"));
    for_each_task("cluttered", |name, job| {
        rows(name, job)?;
        IDEAS.into_iter().filter(|idea| wanted.contains(&format!("{idea:?}"))).try_for_each(|idea| {
            rows(
                &format!("{name} without {idea:?}"),
                &job.clone().synthesizer(&Distiller::FULL.without(idea)),
            )
        })
    })
}

/// `TASKS` names other tasks than the usual. The DoorKey agent is not ours to ship, so `DOORKEY_AGENT` must name it.
fn for_each_task(usual: &str, measure: impl Fn(&str, &Distill<'_>) -> Outcome) -> Outcome {
    let five = [("agent_view_size", "5"), ("see_through_walls", "true")]
        .map(|(name, value)| (name.into(), value.into()));
    let (cluttered, rooms) =
        (envs::make("Retort-Cluttered-v0", &[])?, envs::make("MiniGrid-FourRooms-v0", &five)?);
    let all = EnvSpec::mixture(vec![cluttered.clone(), rooms.clone(), maze("Medium")?])?;
    let (doorkey, memory) =
        (envs::make("MiniGrid-DoorKey-5x5-v0", &[])?, envs::make("MiniGrid-MemoryS11-v0", &[])?);
    let (accel, scripted) = (agent(&cluttered)?, memory_agent::oracle());
    let cued = Program::parse(LAST_CUE, Notation::Rules, &Vocabulary::of(cluttered.spaces())?)?;
    let sampled = std::env::var_os("DOORKEY_AGENT")
        .map(|path| OnnxOracle::load(path.as_ref(), doorkey.spaces()))
        .transpose()?;

    let mut tasks: Vec<(&str, &EnvSpec, &dyn Oracle)> = vec![
        ("cluttered", &cluttered, &accel),
        ("rooms", &rooms, &accel),
        ("all", &all, &accel),
        ("memory", &memory, &scripted),
        ("cue", &cluttered, &cued),
        ("maze", &all.parts()[2], &accel),
    ];
    tasks.extend(sampled.iter().map(|agent| ("doorkey", &doorkey, agent as &dyn Oracle)));
    let wanted = std::env::var("TASKS").unwrap_or_else(|_| usual.into());
    println!("{HEADING}");
    let mut chosen = tasks.into_iter().filter(|(name, ..)| wanted.contains(name));
    chosen.try_for_each(|(name, env, oracle)| measure(name, &Distill::new(env, oracle)))
}

/// A row for each of `SEEDS` distillation seeds, at an effort of `EFFORT`.
fn rows(name: &str, job: &Distill<'_>) -> Outcome {
    for seed in (first_seed()?..).step_by(1000).take(setting("SEEDS", 5)?) {
        let started = Instant::now();
        let report = job
            .clone()
            .seed(seed)
            .effort(setting("EFFORT", 1.0)?)
            .run(&Runner::new())?
            .report
            .ok_or("no report")?;
        let each = |figure: fn(&Report) -> String| {
            let parts = if report.envs.is_empty() { std::slice::from_ref(&report) } else { &report.envs };
            parts.iter().map(figure).collect::<Vec<_>>().join("; ")
        };
        println!(
            "| {name} | {seed} | {} | {} | {} | {} | {:.0} |",
            report.tests,
            each(|part| format!("{:.1}%", 100.0 * part.program.mean_return / part.oracle.mean_return)),
            each(|part| format!("{:.1}%", 100.0 * part.program.solved.unwrap_or_default())),
            each(|part| format!(
                "{:.1}%, {:.1}%",
                100.0 * part.agreement.on_oracle_runs,
                100.0 * part.agreement.on_program_runs
            )),
            started.elapsed().as_secs_f64(),
        );
    }
    Ok(())
}
