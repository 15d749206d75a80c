//! A check's episodes, from which its report follows.

use serde::{Deserialize, Serialize};

use super::Report;
use super::subject::Subject;
use super::tally::Tally;
use crate::Error;

/// What a check keeps of its episodes. It serialises exactly, so a check can be shared among machines.
///
/// ```
/// use retort_rl::oracles::Random;
/// use retort_rl::policies::{Notation, Program, Vocabulary};
/// use retort_rl::{Check, CheckRuns, Runner, envs};
///
/// let pole = envs::make("CartPole-v1", &[])?;
/// let program = Program::parse("otherwise -> push_left", Notation::Rules, &Vocabulary::of(pole.spaces())?)?;
/// let play = |seed, count| Check::new(&pole, &Random).seed(seed).episodes(count).play(&program, &Runner::new());
///
/// assert_eq!(CheckRuns::merge([play(7, 13)?, play(0, 7)?])?.report(), play(0, 20)?.report());
/// assert!(CheckRuns::merge([play(0, 7)?, play(6, 7)?]).is_err());
/// # Ok::<(), retort_rl::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckRuns {
    pub(super) subject: Subject,
    /// One for each environment of a mixture.
    pub(super) parts: Vec<Part>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Part {
    pub env: String,
    /// The oracle's episode and the program's, in the order of their seeds.
    pub pairs: Vec<(Tally, Tally)>,
}

impl CheckRuns {
    /// Joins checks of one program, oracle and environment that have no seed in common.
    pub fn merge(shards: impl IntoIterator<Item = Self>) -> Result<Self, Error> {
        let fault = |fault: &str| Error::Setting(format!("the checks cannot be merged: {fault}"));
        let mut shards = shards.into_iter();
        let mut merged = shards.next().ok_or_else(|| fault("there are none"))?;
        for shard in shards {
            if shard.subject != merged.subject {
                return Err(fault("they differ in their program, oracle, environment or way of acting"));
            }
            merged.parts.iter_mut().zip(shard.parts).for_each(|(part, more)| part.pairs.extend(more.pairs));
        }
        let seed = |(run, _): &(Tally, Tally)| run.outcome.seed;
        for Part { pairs, .. } in &mut merged.parts {
            pairs.sort_by_key(seed);
            if let Some([twice, _]) = pairs.array_windows().find(|[first, next]| seed(first) == seed(next)) {
                return Err(fault(&format!("seed {} is in two of them", seed(twice))));
            }
        }
        Ok(merged)
    }

    /// The figures.
    pub fn report(&self) -> Report {
        let report = |env: &str, parts: &[Part]| {
            let (oracles, programs): (Vec<_>, Vec<_>) =
                parts.iter().flat_map(|part| part.pairs.clone()).unzip();
            Report::new(env, &self.subject, &oracles, &programs)
        };
        let mixed = self.parts.chunks(1).filter(|_| self.parts.len() > 1);
        Report {
            envs: mixed.map(|part| report(&part[0].env, part)).collect(),
            ..report(&self.subject.env, &self.parts)
        }
    }
}
