//! Playing an oracle on its own, to learn how it should act and whether it is wired up rightly.

use retort_envs::{EnvSpec, Observations, Spaces};
use retort_oracles::{Choices, Cue, Oracle, Random, ScoreKind, Turn};

use crate::replay::replay_all;
use crate::seeds::{Purpose, generator};
use crate::{ActionMode, Assessment, Episode, Error, Estimate, Player, Rollout, Runner, Seeds};

const EPISODES: usize = 200;
const STEPS: usize = 50_000;
/// How many standard errors make a difference real.
const CLEAR: f64 = 2.0;
/// An expected return is itself a rough figure, good to this share.
const EXPECTATION_SLACK: f64 = 0.03;

/// How an oracle is asked to act.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Actions {
    /// Greedily, unless it is clearly better when sampled.
    #[default]
    Auto,
    /// In this way.
    Fixed(ActionMode),
}

impl Actions {
    /// Settles how the oracle acts, playing it if there is a choice.
    pub fn player<'a>(
        self,
        env: &EnvSpec,
        oracle: &'a dyn Oracle,
        runner: &Runner,
    ) -> Result<Player<'a>, Error> {
        let mode = match self {
            Self::Fixed(mode) => mode,
            Self::Auto if oracle.score_kind() != Some(ScoreKind::Probabilities) => ActionMode::Greedy,
            Self::Auto => OwnPlay::of(env, oracle, runner)?.better_mode(),
        };
        Ok(Player { oracle, mode })
    }
}

/// An oracle's return on each level, in each way that it can act.
struct OwnPlay {
    greedy: Vec<f64>,
    sampled: Option<Vec<f64>>,
}

impl OwnPlay {
    fn of(env: &EnvSpec, oracle: &dyn Oracle, runner: &Runner) -> Result<Self, Error> {
        let greedy = Rollout::new(env, Player::greedy(oracle)).scores(false);
        let greedy = greedy.play_about(STEPS, seeds(), runner, Episode::total_reward)?;
        let can_sample = oracle.score_kind() == Some(ScoreKind::Probabilities);
        let sampled = Player { oracle, mode: ActionMode::Sampled };
        let sampled = can_sample.then(|| returns(env, sampled, greedy.len(), runner)).transpose()?;
        Ok(Self { greedy, sampled })
    }

    fn better_mode(&self) -> ActionMode {
        let pairs = self.sampled.iter().flatten().zip(&self.greedy);
        let gain: Estimate = pairs.map(|(sampled, greedy)| sampled - greedy).collect();
        if gain.mean() > CLEAR * gain.standard_error() { ActionMode::Sampled } else { ActionMode::Greedy }
    }
}

impl Assessment {
    /// Plays the oracle in each way that it can act.
    pub fn new(env: &EnvSpec, oracle: &dyn Oracle, actions: Actions, runner: &Runner) -> Result<Self, Error> {
        let own = OwnPlay::of(env, oracle, runner)?;
        Ok(Self {
            mode: match actions {
                Actions::Fixed(mode) => mode,
                Actions::Auto => own.better_mode(),
            },
            random: Estimate::from_iter(returns(env, Player::greedy(&Random), own.greedy.len(), runner)?),
            sampled: own.sampled.map(Estimate::from_iter),
            greedy: Estimate::from_iter(own.greedy),
            confirmed: oracle.wiring().map(|wiring| wiring.confirmed),
        })
    }

    /// Confirms the wiring by the return that the agent has in its owner's code, if that is given.
    pub(crate) fn expecting(self, expected: Option<f64>) -> Result<Self, Error> {
        let Some(expected) = expected else { return Ok(self) };
        let measured = self.working();
        match (measured.mean() - expected).abs()
            <= CLEAR * measured.standard_error() + EXPECTATION_SLACK * expected.abs()
        {
            true if expected.is_finite() => Ok(Self { confirmed: self.confirmed.map(|_| true), ..self }),
            _ => Err(Error::UnexpectedReturn { measured: measured.mean(), expected }),
        }
    }

    /// Refuses an oracle of unconfirmed wiring that, however it acts, is no better than random play.
    pub(crate) fn require_skill(&self) -> Result<(), Error> {
        let beats_chance = |own: &Estimate| {
            own.mean() - self.random.mean() > CLEAR * own.standard_error().hypot(self.random.standard_error())
        };
        match self.confirmed != Some(false) || self.sampled.iter().chain([&self.greedy]).any(beats_chance) {
            true => Ok(()),
            false => Err(Error::WeakOracle { oracle: self.working().mean(), random: self.random.mean() }),
        }
    }
}

fn seeds() -> Seeds<'static> {
    Seeds::for_fitting(&mut generator(Purpose::Assessment, 0), EPISODES)
}

/// The returns on the first so many of the levels.
fn returns(env: &EnvSpec, player: Player<'_>, count: usize, runner: &Runner) -> Result<Vec<f64>, Error> {
    Rollout::new(env, player).play(seeds().split(count).0, runner, Episode::total_reward)
}

/// Shows the oracle recorded episodes again. If it answers differently, it has state that no episode resets.
pub(crate) fn require_repeatable(
    spaces: &Spaces,
    oracle: &dyn Oracle,
    episodes: &[Episode],
    runner: &Runner,
) -> Result<(), Error> {
    const REPLAYED_STEPS: usize = 1000;
    let count =
        episodes.first().map_or(0, |first| (REPLAYED_STEPS / first.steps()).clamp(1, 8).min(episodes.len()));
    let repeats = replay_all(oracle, spaces, &episodes[..count], runner, |episode, again| {
        episode.driver.best == again
    })?;
    let fault = "acts differently when an episode is replayed. Make an agent with memory by `from_factory`, \
                 and let a random one give its probabilities by `from_scores`";
    if repeats.contains(&false) {
        Err(Error::BadOracle { name: oracle.name(), fault: fault.into() })
    } else {
        Ok(())
    }
}

/// Whether the oracle answers steps from all over its episodes alike when each is an episode's first.
pub(crate) fn is_memoryless(
    oracle: &dyn Oracle,
    spaces: &Spaces,
    episodes: &[Episode],
) -> Result<bool, Error> {
    const ASKED: usize = 512;
    let stride = episodes.iter().map(Episode::steps).sum::<usize>().div_ceil(ASKED).max(1);
    let steps = episodes.iter().flat_map(|episode| episode.observations.iter().zip(&episode.driver.best));
    let (mut actor, mut batch) = (oracle.actor(spaces, 1)?, Observations::new(&spaces.observation));
    for (observation, &recorded) in steps.step_by(stride) {
        let mut choices = Choices::default();
        batch.resize(0);
        batch.push(observation);
        actor.act(&[Turn { slot: 0, cue: Cue::Start { seed: 0 } }], &batch, &mut choices)?;
        if choices.actions != [recorded] {
            return Ok(false);
        }
    }
    Ok(true)
}
