//! Oracles made from closures.

use std::error::Error;

use retort_envs::{Observation, Observations, Spaces};

use crate::slots::check_turns;
use crate::{Actor, Choices, Cue, Oracle, OracleError, ScoreKind, Turn};

/// What a closure may return: an action (`usize`) or scores (`Vec<f32>`), bare or in a `Result`.
pub trait Reply<T> {
    /// The value, or the closure's error as [`OracleError::Custom`].
    fn into_result(self) -> Result<T, OracleError>;
}

impl Reply<usize> for usize {
    fn into_result(self) -> Result<usize, OracleError> {
        Ok(self)
    }
}

impl Reply<Vec<f32>> for Vec<f32> {
    fn into_result(self) -> Result<Vec<f32>, OracleError> {
        Ok(self)
    }
}

impl<T, E: Into<Box<dyn Error + Send + Sync>>> Reply<T> for Result<T, E> {
    fn into_result(self) -> Result<T, OracleError> {
        self.map_err(|error| OracleError::Custom(error.into()))
    }
}

/// An oracle without memory: `choose` maps an observation to an action.
///
/// Episodes reach it interleaved and from several threads, so an agent with memory needs [`from_factory`].
///
/// ```
/// use retort_envs::Observations;
/// use retort_oracles::{Choices, Cue, Oracle, Turn, from_fn};
///
/// let oracle = from_fn("chase", |seen| seen.number("velocity").map(|speed| if speed > 0.0 { 2 } else { 0 }));
///
/// let car = retort_envs::make("MountainCar-v0", &[])?;
/// let (mut seen, mut choices) = (Observations::new(&car.spaces().observation), Choices::default());
/// seen.push_blank().set("velocity", 0.01)?;
/// oracle.actor(car.spaces(), 1)?.act(&[Turn { slot: 0, cue: Cue::Start { seed: 0 } }], &seen, &mut choices)?;
/// assert_eq!(choices.actions, [2]);
/// # Ok::<(), retort_oracles::OracleError>(())
/// ```
pub fn from_fn<F, R>(name: impl Into<String>, choose: F) -> impl Oracle
where
    F: Fn(Observation<'_>) -> R + Send + Sync,
    R: Reply<usize>,
{
    let answer =
        move |_: &mut Option<()>, _, seen: Observation<'_>| choose(seen).into_result().map(Answer::Action);
    Closure::new(name.into(), None, answer)
}

/// An oracle without memory that scores every action, and takes the first of the best.
///
/// ```
/// use retort_oracles::{Oracle, ScoreKind, from_scores};
///
/// let oracle = from_scores("biased coin", ScoreKind::Probabilities, |_| vec![0.25, 0.75]);
/// assert_eq!(oracle.score_kind(), Some(ScoreKind::Probabilities));
/// ```
pub fn from_scores<F, R>(name: impl Into<String>, kind: ScoreKind, score: F) -> impl Oracle
where
    F: Fn(Observation<'_>) -> R + Send + Sync,
    R: Reply<Vec<f32>>,
{
    let answer = move |_: &mut Option<()>, _, seen: Observation<'_>| {
        score(seen).into_result().map(|given| Answer::Scores(given, kind))
    };
    Closure::new(name.into(), Some(kind), answer)
}

/// An oracle with memory: `factory` makes a fresh closure for each episode.
///
/// That closure gets the observation and the action really taken before it, which is `None` on the first
/// step and need not be the one that it chose.
///
/// ```
/// use retort_oracles::{Oracle, from_factory};
///
/// let oracle = from_factory("zigzag", || {
///     let mut steps = 0;
///     move |_seen, _last_action| {
///         steps += 1;
///         steps % 2
///     }
/// });
/// assert_eq!(oracle.name(), "zigzag");
/// ```
pub fn from_factory<F, A, R>(name: impl Into<String>, factory: F) -> impl Oracle
where
    F: Fn() -> A + Send + Sync,
    A: FnMut(Observation<'_>, Option<usize>) -> R,
    R: Reply<usize>,
{
    let answer = move |agent: &mut Option<A>, last, seen: Observation<'_>| {
        agent.get_or_insert_with(&factory)(seen, last).into_result().map(Answer::Action)
    };
    Closure::new(name.into(), None, answer)
}

enum Answer {
    Action(usize),
    Scores(Vec<f32>, ScoreKind),
}

/// An oracle whose `answer` gets an episode's memory `M`, the last action and the observation.
struct Closure<F, M> {
    name: String,
    score_kind: Option<ScoreKind>,
    answer: F,
    memory: std::marker::PhantomData<fn() -> M>,
}

impl<F, M> Closure<F, M> {
    fn new(name: String, score_kind: Option<ScoreKind>, answer: F) -> Self {
        Self { name, score_kind, answer, memory: std::marker::PhantomData }
    }
}

impl<F, M> Oracle for Closure<F, M>
where
    F: Fn(&mut Option<M>, Option<usize>, Observation<'_>) -> Result<Answer, OracleError> + Send + Sync,
{
    fn name(&self) -> String {
        self.name.clone()
    }

    fn actor(&self, spaces: &Spaces, slots: usize) -> Result<Box<dyn Actor + '_>, OracleError> {
        let memories = (0..slots).map(|_| None).collect();
        Ok(Box::new(ClosureActor { oracle: self, count: spaces.action.count(), memories }))
    }

    fn score_kind(&self) -> Option<ScoreKind> {
        self.score_kind
    }
}

struct ClosureActor<'a, F, M> {
    oracle: &'a Closure<F, M>,
    count: usize,
    memories: Vec<Option<M>>,
}

impl<F, M> Actor for ClosureActor<'_, F, M>
where
    F: Fn(&mut Option<M>, Option<usize>, Observation<'_>) -> Result<Answer, OracleError>,
{
    fn act(
        &mut self,
        turns: &[Turn],
        observations: &Observations,
        choices: &mut Choices,
    ) -> Result<(), OracleError> {
        check_turns(turns, observations, self.memories.len())?;
        let (oracle, count) = (self.oracle, self.count);
        for (turn, seen) in turns.iter().zip(observations.iter()) {
            let memory = &mut self.memories[turn.slot];
            let last = match turn.cue {
                Cue::After { action } => Some(action),
                Cue::Start { .. } => {
                    *memory = None;
                    None
                }
            };
            match (oracle.answer)(memory, last, seen)? {
                Answer::Action(action) if action < count => choices.actions.push(action),
                Answer::Action(action) => {
                    return Err(OracleError::InvalidAction { oracle: oracle.name.clone(), action, count });
                }
                Answer::Scores(given, kind) => choices
                    .push_scores(&given, kind, count)
                    .map_err(|fault| OracleError::InvalidOutput { oracle: oracle.name.clone(), fault })?,
            }
        }
        Ok(())
    }
}
