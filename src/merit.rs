//! What makes one program better than another. Search and the final choice share it.

use retort_envs::EnvSpec;
use retort_policies::{Atom, Feature, Program, Test, Vocabulary};

use crate::check::Outcome;
use crate::rollout::share_equal;
use crate::thrift::afford;
use crate::{Episode, Error, Estimate, Player, Problem, Rollout, Runner, Seeds};

/// The agreement that a test must bring to be worth reading.
pub(crate) const PRICE: f64 = 0.001;
const PRICE_OF_CHANCE: f64 = 0.02;
/// Never disagreeing is worth this many tests, so that a rare rule of the oracle's is not priced out.
pub(crate) const EXACTNESS_IN_TESTS: f64 = 8.0;
const LOSS_WEIGHT: f64 = 0.5;

/// No short program follows a smooth boundary, and each test brings a little more agreement without end. So the search
/// gives a test this price against such an oracle, and play weighs so much that a test is 1.25% of the return.
pub(crate) const SMOOTH_PRICE: f64 = 0.1;
pub(crate) const SMOOTH_PLAY_WEIGHT: f64 = 8.0;
/// A program of plain thresholds that agrees this often shows that the oracle has sharp rules after all.
const SHARP: f64 = 0.999;

/// What a size costs when a program is chosen against a smooth oracle.
///
/// The first few tests are dearer than in the search, since a longer rival's small lead is often chance. Later
/// ones cost ever less, so that a task which needs twenty is not given up for the sake of brevity.
pub(crate) fn length_charge(tests: f64) -> f64 {
    const FEW: f64 = 5.0;
    const HALVING: f64 = 3.0;
    1.5 * SMOOTH_PRICE * (tests.min(FEW) + HALVING * ((tests - FEW).max(0.0) / HALVING).ln_1p())
}

/// Whether a program shows that its oracle has sharp rules.
///
/// A weighted sum can follow a network closely wherever its runs go, so one shows that only by being exact.
pub(crate) fn is_sharp(program: &Program, agreement: f64) -> bool {
    let is_sum = |atom: &&Atom| matches!(atom.test(), Some(Test::Above { terms, .. }) if terms.len() > 1);
    agreement >= if program.rules().atoms().iter().any(is_sum) { 1.0 } else { SHARP }
}

/// The places in the vocabulary of the features that are measurements, and not counts or flags.
pub(crate) fn continuous_features(
    vocabulary: &Vocabulary,
    examples: &[Episode],
) -> impl Iterator<Item = usize> {
    let seen = || examples.iter().take(8).flat_map(|episode| episode.observations.iter());
    let is_continuous = move |feature: &Feature| {
        let mut values =
            seen().filter_map(|seen| Some(seen.element(seen.space().field(&feature.field)?, feature.index)));
        values.any(|value| value.fract().abs() > 0.0)
    };
    vocabulary
        .features()
        .iter()
        .enumerate()
        .filter_map(move |(place, feature)| is_continuous(feature).then_some(place))
}

/// Whether programs can be played, and see continuous features and no grid.
pub(crate) fn may_be_smooth(problem: &Problem<'_>) -> bool {
    problem.env.is_some()
        && problem.vocabulary.view().is_none()
        && continuous_features(problem.vocabulary, problem.examples).next().is_some()
}

/// The size of return against which a shortfall is measured. Where rewards are rare, it is half of one.
pub(crate) fn return_scale(returns: impl Iterator<Item = f64> + Clone) -> f64 {
    let largest = returns.clone().fold(0.0, f64::max);
    returns.map(f64::abs).collect::<Estimate>().mean().max(largest / 2.0)
}

/// The price of a test against the oracle of these episodes.
///
/// Where a sampled oracle's choices are chance, matching more of them is worth less, so the price rises.
pub(crate) fn price(examples: &[Episode]) -> f64 {
    let by_chance: Estimate =
        examples.iter().map(|run| 1.0 - share_equal(&run.actions, &run.driver.best)).collect();
    PRICE + PRICE_OF_CHANCE * by_chance.mean()
}

/// Agreement, less the price of the tests, less a charge for lost levels.
pub(crate) fn merit(agreement: f64, tests: usize, price: f64, lost_share: f64) -> f64 {
    let bonus = if agreement >= 1.0 { EXACTNESS_IN_TESTS } else { 0.0 };
    agreement - price * (tests as f64 - bonus) - loss_charge(lost_share)
}

/// The charge for losing a share of levels: those that the oracle solves and the program does not.
///
/// It is steepest at zero, since a loop that is rare on the fitted levels is common on larger ones.
pub(crate) fn loss_charge(lost_share: f64) -> f64 {
    LOSS_WEIGHT * lost_share.max(0.0).sqrt()
}

/// Lost levels, found by playing the program widely and the oracle only where the program fails.
#[derive(Default)]
pub(crate) struct Losses {
    pub share: f64,
    /// The oracle's episodes on some of them.
    pub levels: Vec<Outcome>,
    pub program_steps: usize,
    pub oracle_steps: usize,
}

impl Losses {
    pub const LEVELS: usize = 4096;
    const STEPS: usize = 1_000_000;
    /// With this many failures the share is known well enough.
    const ENOUGH: usize = 24;

    pub fn find(
        env: &EnvSpec,
        oracle: Player<'_>,
        program: &Program,
        mut seeds: Seeds<'_>,
        runner: &Runner,
    ) -> Result<Self, Error> {
        let (mut failed, mut played, mut program_steps) = (Vec::new(), 0, 0);
        let (most_steps, least_batch) = (afford(env, Self::STEPS), afford(env, 32));
        while seeds.count() > 0 && failed.len() < Self::ENOUGH && program_steps < most_steps {
            let batch;
            (batch, seeds) = seeds.split(played.clamp(least_batch, 512));
            let outcomes = Rollout::new(env, Player::greedy(program)).play(batch, runner, Outcome::of)?;
            played += outcomes.len();
            program_steps += outcomes.iter().map(|outcome| outcome.steps).sum::<usize>();
            if outcomes.iter().all(|outcome| outcome.solved.is_none()) {
                break;
            }
            failed.extend(
                outcomes.iter().filter(|outcome| outcome.solved == Some(false)).map(|outcome| outcome.seed),
            );
        }
        if failed.is_empty() {
            return Ok(Self { program_steps, ..Self::default() });
        }
        let mut levels = Rollout::new(env, oracle).play(
            Seeds::listed(&failed).split(Self::ENOUGH).0,
            runner,
            Outcome::of,
        )?;
        let (asked, oracle_steps) = (levels.len(), levels.iter().map(|outcome| outcome.steps).sum());
        levels.retain(|outcome| outcome.solved == Some(true));
        let share = (failed.len() * levels.len()) as f64 / (played * asked) as f64;
        Ok(Self { share, levels, program_steps, oracle_steps })
    }
}
