//! Choosing among programs, on episodes that neither the search nor the check sees.

use retort_envs::{EnvSpec, Spaces};
use retort_policies::Program;

use crate::check::Outcome;
use crate::merit::{
    Losses, SMOOTH_PLAY_WEIGHT, is_sharp, length_charge, loss_charge, may_be_smooth, merit, price,
    return_scale,
};
use crate::replay::replay_all;
use crate::rollout::share_equal;
use crate::seeds::{Purpose, generator};
use crate::{ActionMode, Episode, Error, Estimate, Player, Problem, Progress, Rollout, Runner, Seeds};

/// Of the programs whose return keeps up, this many of the synthesizer's favourites are looked at closely.
const CONTENDERS: usize = 4;

/// A candidate and its figures on the validation levels: one point of the trade-off between size and fidelity.
///
/// Against a sampled oracle, its agreement is the chance that the oracle takes the same action.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finalist {
    /// The candidate.
    pub program: Program,
    /// Its mean return, if there is an environment.
    pub mean_return: Option<f64>,
    /// The share of episodes that it solves, if the environment says what success is.
    pub solved: Option<f64>,
    /// Its agreement on the oracle's runs.
    pub on_oracle_runs: f64,
    /// Its agreement on its own runs. That costs oracle steps, so it is measured only if it could win.
    pub on_program_runs: Option<f64>,
    /// Whether it is the one chosen.
    pub chosen: bool,
}

impl Finalist {
    /// By the figures measured so far.
    fn merit(&self, price: f64, lost_share: f64) -> f64 {
        let agreement = self.on_program_runs.into_iter().fold(self.on_oracle_runs, f64::min);
        merit(agreement, self.program.size(), price, lost_share)
    }
}

/// Measures the programs and chooses one: of those whose return keeps up, the one of most merit.
///
/// With a critic, one that is proved comes before any that is not.
pub(super) fn validate(
    problem: &Problem<'_>,
    held_out: &[Episode],
    programs: &[Program],
    runner: &Runner,
) -> Result<Vec<Finalist>, Error> {
    runner.go_on()?;
    if held_out.is_empty() {
        return Ok(Vec::new());
    }
    runner.report(Progress::Validating(programs.len()));
    let seeds: Vec<u64> = held_out.iter().map(|episode| episode.seed).collect();
    let spaces = problem.spaces()?;
    let measured = programs
        .iter()
        .map(|program| measure(program, problem.env, &spaces, held_out, Seeds::listed(&seeds), runner));
    let (mut finalists, runs): (Vec<Finalist>, Vec<Vec<Outcome>>) = measured.collect::<Result<_, Error>>()?;
    let is_smooth = may_be_smooth(problem)
        && !finalists.iter().any(|finalist| is_sharp(&finalist.program, finalist.on_oracle_runs));
    let (keeps_up, matches_oracle) = match problem.env {
        Some(_) if is_smooth => (briefest(held_out, &finalists, &runs), false),
        Some(env) => keeping_up(env, held_out, &runs),
        None => (vec![true; runs.len()], false),
    };

    let contenders = contenders(problem, programs, &keeps_up, runner)?;
    // Where no program matches the oracle, lost levels are common and already count in the return.
    choose(problem, &mut finalists, &contenders, Seeds::listed(&seeds), matches_oracle, runner)?;
    finalists.sort_by_key(|finalist| finalist.program.size());
    Ok(finalists)
}

/// Marks the contender of most merit.
///
/// Each further figure is dear and can only lower a merit, so it is measured for whichever contender then leads.
fn choose(
    problem: &Problem<'_>,
    finalists: &mut [Finalist],
    contenders: &[usize],
    seeds: Seeds<'_>,
    charges_for_losses: bool,
    runner: &Runner,
) -> Result<(), Error> {
    let wider = Seeds::for_fitting(&mut generator(Purpose::Stress, problem.seed), Losses::LEVELS);
    let (price, mut lost_shares) = (price(problem.examples), vec![None; finalists.len()]);
    loop {
        let merit = |index: &usize| finalists[*index].merit(price, lost_shares[*index].unwrap_or(0.0));
        let leader = contenders.iter().rev().max_by(|first, second| merit(first).total_cmp(&merit(second)));
        let Some(&leader) = leader else { return Ok(()) };
        let Finalist { program, on_program_runs, chosen, .. } = &mut finalists[leader];
        match problem.env.zip(problem.player()) {
            Some((env, oracle)) if on_program_runs.is_none() => {
                *on_program_runs = Some(agreement_on_own_runs(program, env, oracle, seeds, runner)?);
            }
            Some((env, oracle)) if charges_for_losses && lost_shares[leader].is_none() => {
                lost_shares[leader] = Some(Losses::find(env, oracle, program, wider, runner)?.share);
            }
            _ => {
                *chosen = true;
                return Ok(());
            }
        }
    }
}

/// The first few programs of the best class: those that pass a critic's proofs, and then those that keep up.
fn contenders(
    problem: &Problem<'_>,
    programs: &[Program],
    keeps_up: &[bool],
    runner: &Runner,
) -> Result<Vec<usize>, Error> {
    let passes = |program| problem.critic.map_or(Ok(true), |critic| critic.passes(program, runner));
    let classes = programs.iter().zip(keeps_up).map(|(program, &keeps_up)| Ok((passes(program)?, keeps_up)));
    let classes = classes.collect::<Result<Vec<_>, Error>>()?;
    let best = classes.iter().max();
    Ok((0..classes.len()).filter(|&index| Some(&classes[index]) == best).take(CONTENDERS).collect())
}

fn measure(
    program: &Program,
    env: Option<&EnvSpec>,
    spaces: &Spaces,
    held_out: &[Episode],
    seeds: Seeds<'_>,
    runner: &Runner,
) -> Result<(Finalist, Vec<Outcome>), Error> {
    let agreements =
        replay_all(program, spaces, held_out, runner, |episode, own| share_equal(&episode.actions, own))?;
    let runs = env
        .map(|env| Rollout::new(env, Player::greedy(program)).play(seeds, runner, Outcome::of))
        .transpose()?;
    let mean = |figure: fn(&Outcome) -> Option<f64>| {
        Some(runs.as_ref()?.iter().map(figure).collect::<Option<Estimate>>()?.mean())
    };
    let finalist = Finalist {
        program: program.clone(),
        mean_return: mean(|run| Some(run.reward)),
        solved: mean(|run| run.solved.map(f64::from)),
        on_oracle_runs: Estimate::from_iter(agreements).mean(),
        on_program_runs: None,
        chosen: false,
    };
    Ok((finalist, runs.unwrap_or_default()))
}

fn agreement_on_own_runs(
    program: &Program,
    env: &EnvSpec,
    oracle: Player<'_>,
    seeds: Seeds<'_>,
    runner: &Runner,
) -> Result<f64, Error> {
    let agreements = Rollout::new(env, Player::greedy(program))
        .shadow(oracle.oracle)
        .scores(oracle.mode == ActionMode::Sampled)
        .play(seeds, runner, |run| match oracle.mode {
            ActionMode::Greedy => run.agreement(0),
            ActionMode::Sampled => run.shadows[0].mean_score(&run.actions),
        })?;
    Ok(Estimate::from_iter(agreements).mean())
}

/// Against an oracle with smooth boundaries, marks the program that best trades its size for its play.
fn briefest(oracle: &[Episode], finalists: &[Finalist], runs: &[Vec<Outcome>]) -> Vec<bool> {
    let scale = return_scale(oracle.iter().map(Episode::total_reward)).max(f64::EPSILON);
    let merit = |(finalist, runs): (&Finalist, &Vec<Outcome>)| {
        let mean = |figure: fn(&Episode, &Outcome) -> f64| {
            oracle.iter().zip(runs).map(|(oracle, own)| figure(oracle, own)).collect::<Estimate>().mean()
        };
        let shortfall = mean(|oracle, own| oracle.total_reward() - own.reward).max(0.0) / scale;
        let lost =
            mean(|oracle, own| f64::from(oracle.solved == Some(true)) - f64::from(own.solved == Some(true)));
        let price = length_charge(finalist.program.size() as f64);
        finalist.on_oracle_runs - price - SMOOTH_PLAY_WEIGHT * (shortfall + loss_charge(lost))
    };
    let merits: Vec<f64> = finalists.iter().zip(runs).map(merit).collect();
    merits.iter().map(|own| merits.iter().all(|other| own >= other)).collect()
}

/// Which programs' returns keep up, and whether that is with the oracle's.
///
/// They keep up if they are within a standard error of the oracle's in every environment or, if none is,
/// within one of the best program's in the environment where each falls furthest short.
fn keeping_up(env: &EnvSpec, oracle: &[Episode], programs: &[Vec<Outcome>]) -> (Vec<bool>, bool) {
    let by_part = |runs: &[Outcome]| {
        let mut returns = vec![Estimate::default(); env.parts().len()];
        runs.iter().for_each(|run| returns[env.part_of(run.seed)].add(run.reward));
        returns
    };
    let oracle = by_part(&oracle.iter().map(Outcome::of).collect::<Vec<_>>());
    let programs: Vec<Vec<Estimate>> = programs.iter().map(|runs| by_part(runs)).collect();
    let matches = |own: &Vec<Estimate>| {
        own.iter().zip(&oracle).all(|(own, oracle)| own.mean() >= oracle.mean() - oracle.standard_error())
    };
    if programs.iter().any(matches) {
        return (programs.iter().map(matches).collect(), true);
    }
    let worst_part = |own: &Vec<Estimate>| {
        let relative = own.iter().zip(&oracle).map(|(own, oracle)| {
            let scale = oracle.mean().abs().max(f64::EPSILON);
            ((own.mean() - oracle.mean()) / scale, own.standard_error() / scale)
        });
        relative.min_by(|first, second| first.0.total_cmp(&second.0)).unwrap_or_default()
    };
    let (lead, error) = programs
        .iter()
        .map(worst_part)
        .max_by(|first, second| first.0.total_cmp(&second.0))
        .unwrap_or_default();
    (programs.iter().map(|own| worst_part(own).0 >= lead - error).collect(), false)
}
