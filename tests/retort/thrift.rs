use std::sync::atomic::{AtomicU64, Ordering};

use retort_rl::envs::Observation;
use retort_rl::oracles::from_fn;
use retort_rl::{Check, Distill, Runner};

use crate::support::*;

#[test]
fn a_slow_environment_is_kept_near_its_budget_and_the_cost_is_told() {
    const BUDGET: usize = 200_000;
    let (car, asked) = (env("MountainCar-v0").with_step_budget(BUDGET), AtomicU64::new(0));
    let oracle = from_fn("swing", |seen: Observation<'_>| {
        asked.fetch_add(1, Ordering::Relaxed);
        seen.number("velocity").map(|velocity| if velocity > 0.0 { 2 } else { 0 })
    });
    let job = Distill::checked_by(Check::new(&car, &oracle).episodes(20)).effort(0.05);
    let distilled = job.run(&Runner::new().threads(2)).unwrap();
    let (report, spent) = (distilled.report.as_ref().unwrap(), distilled.spent);
    assert!(report.least_agreement() > 0.99 && report.program.solved == Some(1.0), "{report}");
    assert_eq!(spent.oracle_steps, asked.load(Ordering::Relaxed));
    let checked = report.oracle.steps + report.program.steps;
    assert!((checked + 1..checked + BUDGET).contains(&(spent.env_steps as usize)), "{spent}");
    assert_eq!(distilled, job.run(&Runner::new().threads(1)).unwrap());
}

#[test]
fn a_smooth_oracle_in_a_slow_environment_gets_brief_rules_that_play_as_well() {
    const BUDGET: usize = 400_000;
    let pole = env("CartPole-v1").with_step_budget(BUDGET);
    let oracle = from_fn("curved", |seen: Observation<'_>| {
        let [position, velocity, angle, spin] =
            [0, 1, 2, 3].map(|index| seen.element(&seen.space().fields()[0], index));
        usize::from(
            (30.0 * angle).tanh() + spin + velocity * velocity.abs() + 0.3 * (40.0 * position).sin() > 0.0,
        )
    });
    let job = Distill::checked_by(Check::new(&pole, &oracle).episodes(100)).effort(0.3);
    let distilled = job.run(&Runner::new()).unwrap();
    let report = distilled.report.unwrap();
    assert!(report.tests <= 8 && report.meets_return_ratio(0.85), "{}\n{report}", distilled.program);
    assert!(distilled.spent.env_steps < BUDGET as u64, "{}", distilled.spent);
}

#[test]
fn a_boundary_of_several_terms_is_found() {
    let pole = env("CartPole-v1").with_step_budget(400_000);
    let oracle = from_fn("slanted", |seen: Observation<'_>| {
        let [_, velocity, angle, spin] =
            [0, 1, 2, 3].map(|index| seen.element(&seen.space().fields()[0], index));
        usize::from(angle + 0.3 * spin + 0.1 * velocity > 0.0)
    });
    let job = Distill::checked_by(Check::new(&pole, &oracle).episodes(20)).effort(0.05);
    let distilled = job.run(&Runner::new()).unwrap();
    let report = distilled.report.unwrap();
    assert!(report.tests == 3 && report.least_agreement() > 0.999, "{}\n{report}", distilled.program);
}
