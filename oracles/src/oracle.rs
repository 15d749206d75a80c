use retort_envs::{Observations, Spaces};

use crate::OracleError;

/// Anything that acts: a network, a closure or a distilled program.
///
/// An oracle is shared between threads and never changes. The memory of episodes in flight lives in the
/// [`Actor`] that each thread gets from it.
///
/// ```
/// use retort_envs::{Observations, Spaces};
/// use retort_oracles::{Actor, Choices, Cue, Oracle, OracleError, Turn};
///
/// /// Does again what was last done. Each turn tells it that, so it needs no memory.
/// struct Echo;
///
/// impl Oracle for Echo {
///     fn name(&self) -> String {
///         "echo".into()
///     }
///
///     fn actor(&self, _: &Spaces, _slots: usize) -> Result<Box<dyn Actor + '_>, OracleError> {
///         Ok(Box::new(Echo))
///     }
/// }
///
/// impl Actor for Echo {
///     fn act(&mut self, turns: &[Turn], _: &Observations, choices: &mut Choices) -> Result<(), OracleError> {
///         choices.actions.extend(turns.iter().map(|turn| match turn.cue {
///             Cue::Start { .. } => 0,
///             Cue::After { action } => action,
///         }));
///         Ok(())
///     }
/// }
///
/// let pole = retort_envs::make("CartPole-v1", &[])?;
/// let (mut seen, mut choices) = (Observations::new(&pole.spaces().observation), Choices::default());
/// seen.resize(2);
/// let turns = [Turn { slot: 0, cue: Cue::After { action: 1 } }, Turn { slot: 1, cue: Cue::Start { seed: 7 } }];
/// Echo.actor(pole.spaces(), 2)?.act(&turns, &seen, &mut choices)?;
/// assert_eq!(choices.actions, [1, 0]);
/// # Ok::<(), OracleError>(())
/// ```
pub trait Oracle: Send + Sync {
    /// A short name for reports and for the files distilled from it.
    fn name(&self) -> String;

    /// Makes an actor with memory for `slots` episodes, or says why the oracle does not fit these spaces.
    fn actor(&self, spaces: &Spaces, slots: usize) -> Result<Box<dyn Actor + '_>, OracleError>;

    /// How many episodes it likes to be given at once.
    fn batch_size(&self) -> usize {
        1
    }

    /// What its scores mean, or `None` if it gives actions alone.
    fn score_kind(&self) -> Option<ScoreKind> {
        None
    }

    /// How observations reach it, for an oracle that could be wired up wrongly without any error.
    fn wiring(&self) -> Option<Wiring> {
        None
    }

    /// The device that it really runs on, for people to read, if it could run on more than one.
    fn placement(&self) -> Option<String> {
        None
    }
}

/// An [`Oracle`] at work on one thread.
pub trait Actor {
    /// Chooses an action for each turn, given the observation at the same index.
    ///
    /// `choices` arrives empty. No slot appears twice in a call, and slots left out keep their memory.
    /// A choice depends only on its own episode, never on the slot or on the rest of the batch.
    fn act(
        &mut self,
        turns: &[Turn],
        observations: &Observations,
        choices: &mut Choices,
    ) -> Result<(), OracleError>;

    /// Tells it that nobody reads its scores, so that it may leave them out from now on.
    fn spare_scores(&mut self) {}
}

/// One episode's place in a call to [`Actor::act`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turn {
    /// Which of the actor's memories the episode uses.
    pub slot: usize,
    /// What came before this observation.
    pub cue: Cue,
}

/// What came before an observation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// The episode begins, so the slot's memory is wiped.
    Start {
        /// The episode's seed, for oracles that draw random numbers.
        seed: u64,
    },
    /// The episode goes on.
    After {
        /// The action really taken, which need not be the one that this oracle chose.
        action: usize,
    },
}

/// An actor's answers, in the order of the turns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choices {
    /// The best action for each turn. Of actions with equal scores, it is the one with the lowest index.
    pub actions: Vec<usize>,
    /// For each turn, one score for every action of the space. Empty if the oracle has no scores.
    pub scores: Vec<f32>,
}

/// What an oracle's scores mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScoreKind {
    /// The chance of each action under the oracle's policy, so it can be sampled.
    Probabilities,
    /// The worth of each action. They are not a distribution, so the oracle is always greedy.
    Values,
}

/// How an oracle is connected to an environment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wiring {
    /// One line for each input and output.
    pub lines: Vec<String>,
    /// Whether it reproduced a trace recorded by the user's own code.
    pub confirmed: bool,
}
