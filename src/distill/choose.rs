//! Choosing among programs, on levels that neither the search nor the check sees.

use retort_envs::EnvSpec;
use retort_policies::Program;

use crate::check::Outcome;
use crate::merit::{Losses, merit};
use crate::seeds::{Purpose, generator};
use crate::{Episode, Error, Estimate, Player, Progress, Rollout, Runner, Seeds};

const EPISODES: usize = 1000;
const STEPS: usize = 100_000;

/// A candidate and its figures on the validation levels: one point of the trade-off between size and fidelity.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finalist {
    /// The candidate.
    pub program: Program,
    /// Its mean return.
    pub mean_return: f64,
    /// The share of episodes that it solves, if the environment says what success is.
    pub solved: Option<f64>,
    /// Its agreement on the oracle's runs.
    pub on_oracle_runs: f64,
    /// Its agreement on its own runs. That costs oracle steps, so it is measured only if it could win.
    pub on_program_runs: Option<f64>,
    /// Whether it is the one chosen.
    pub chosen: bool,
}

/// Measures the programs and chooses one: of those whose return keeps up, the one of most merit.
pub(super) fn validate(
    env: &EnvSpec,
    oracle: Player<'_>,
    programs: &[Program],
    seed: u64,
    runner: &Runner,
) -> Result<Vec<Finalist>, Error> {
    runner.go_on()?;
    runner.report(Progress::Validating(programs.len()));
    let mut rng = generator(Purpose::Validation, seed);
    let (seeds, wider) =
        (Seeds::for_fitting(&mut rng, EPISODES), Seeds::for_fitting(&mut rng, Losses::LEVELS));
    let shadowed =
        programs.iter().fold(Rollout::new(env, oracle), |rollout, program| rollout.shadow(program));
    let agreements =
        |run: &Episode| (0..programs.len()).map(|shadow| run.agreement(shadow)).collect::<Vec<f64>>();
    let oracle_runs =
        shadowed.play_about(STEPS, seeds, runner, |run| (run.total_reward(), agreements(run)))?;
    let seeds = seeds.split(oracle_runs.len()).0;

    let (mut finalists, mut returns) = (Vec::new(), Vec::new());
    for (index, program) in programs.iter().enumerate() {
        let outcomes = Rollout::new(env, Player::greedy(program)).play(seeds, runner, Outcome::of)?;
        let solved: Option<Estimate> = outcomes.iter().map(|outcome| outcome.solved.map(f64::from)).collect();
        returns.push(outcomes.iter().map(|outcome| outcome.reward).collect::<Estimate>());
        finalists.push(Finalist {
            program: program.clone(),
            mean_return: returns[index].mean(),
            solved: solved.map(|solved| solved.mean()),
            on_oracle_runs: oracle_runs
                .iter()
                .map(|(_, agreements)| agreements[index])
                .collect::<Estimate>()
                .mean(),
            on_program_runs: None,
            chosen: false,
        });
    }
    let bar = return_bar(oracle_runs.iter().map(|(reward, _)| *reward).collect(), &returns);

    let mut best: Option<(usize, f64)> = None;
    for (index, finalist) in
        finalists.iter_mut().enumerate().filter(|(_, finalist)| finalist.mean_return >= bar)
    {
        let program = &finalist.program;
        let own_runs =
            Rollout::new(env, Player::greedy(program))
                .shadow(oracle.oracle)
                .play(seeds, runner, |run| run.agreement(0))?;
        let on_program_runs = Estimate::from_iter(own_runs).mean();
        let merit_losing =
            |share| merit(finalist.on_oracle_runs.midpoint(on_program_runs), program.size(), share);
        let beats_best = |merit: f64| best.is_none_or(|(_, best)| merit > best);
        if beats_best(merit_losing(0.0)) {
            let merit = merit_losing(Losses::find(env, oracle, program, wider, runner)?.share);
            best = if beats_best(merit) { Some((index, merit)) } else { best };
        }
        finalist.on_program_runs = Some(on_program_runs);
    }
    best.into_iter().for_each(|(index, _)| finalists[index].chosen = true);
    finalists.sort_by_key(|finalist| finalist.program.size());
    Ok(finalists)
}

/// The return that keeps up: within a standard error of the oracle's or, if no program gets there, of the best.
fn return_bar(oracle: Estimate, programs: &[Estimate]) -> f64 {
    let bar = |returns: &Estimate| returns.mean() - returns.standard_error();
    let best = programs.iter().max_by(|first, second| first.mean().total_cmp(&second.mean()));
    best.filter(|best| best.mean() < bar(&oracle)).map_or(bar(&oracle), bar)
}
