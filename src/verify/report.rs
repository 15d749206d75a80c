//! What a verification found.

use std::fmt;

use retort_envs::EnvSpec;
use serde::Serialize;

use super::maze::CORNER_PAIRS;
use super::schedule::Tally;
use super::{Counterexample, Scope, Survey};
use crate::Error;

/// The answer to a claim. Of several answers, the greatest is the answer to them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It holds in every case.
    Proved,
    /// Neither a proof nor a counterexample was found.
    Undecided,
    /// There is a case in which it does not hold.
    Refuted,
}

/// The result of [`Verify`](super::Verify). It displays as text for people.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// Whether the program succeeds from every start.
    pub result: Verdict,
    /// The environment, with its keywords.
    pub env: String,
    /// How many distinct starts there are. `None` if they cannot be listed, so that seeds were sampled.
    pub starts: Option<u64>,
    /// For perfect mazes, the number of layouts. Each has 12 starts.
    pub layouts: Option<u64>,
    /// The starts shown to succeed.
    pub solved: u64,
    /// The starts shown to fail. Only with [`count_all`](super::Verify::count_all) is that all of them.
    pub failed: u64,
    /// The most steps that any solved start takes.
    pub worst_steps: Option<u32>,
    /// The runs that it took to cover those starts.
    pub cases: u64,
    /// The work spent, in the units of [`effort`](super::Verify::effort).
    pub effort: f64,
    /// The first failure.
    pub counterexample: Option<Counterexample>,
    /// For a mixture, the result in each environment. The other figures are then over them all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub envs: Vec<Self>,
}

impl Survey {
    fn verdict(&self) -> Verdict {
        match self.starts() {
            _ if !self.tally.failures.is_empty() => Verdict::Refuted,
            Some(starts) if starts == self.tally.solved && !self.tally.is_spent => Verdict::Proved,
            _ => Verdict::Undecided,
        }
    }

    fn starts(&self) -> Option<u64> {
        match self.scope {
            Scope::Mazes(layouts) => Some(layouts * CORNER_PAIRS as u64),
            Scope::Starts(starts) => Some(starts),
            Scope::Sample => None,
        }
    }
}

impl Verification {
    pub(super) fn new(
        env: &EnvSpec,
        survey: &Survey,
        counterexample: Option<Counterexample>,
    ) -> Result<Self, Error> {
        let Tally { solved, failed, worst_steps, cases, work, is_spent, .. } = survey.tally;
        let (result, starts) = (survey.verdict(), survey.starts());
        if let Some(starts) = starts.filter(|_| result == Verdict::Undecided && !is_spent) {
            return Err(Error::Miscount { counted: solved, starts });
        }
        Ok(Self {
            result,
            env: env.to_string(),
            starts,
            layouts: if let Scope::Mazes(layouts) = survey.scope { Some(layouts) } else { None },
            solved,
            failed,
            worst_steps: (solved > 0).then_some(worst_steps),
            cases,
            effort: work as f64 / super::WORK_PER_EFFORT,
            counterexample,
            envs: Vec::new(),
        })
    }

    pub(super) fn joined(env: &EnvSpec, mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let each = || parts.iter();
        Self {
            result: each().map(|part| part.result).max().unwrap_or(Verdict::Undecided),
            env: env.to_string(),
            starts: each().map(|part| part.starts).sum(),
            layouts: each().map(|part| part.layouts).sum(),
            solved: each().map(|part| part.solved).sum(),
            failed: each().map(|part| part.failed).sum(),
            worst_steps: each().filter_map(|part| part.worst_steps).max(),
            cases: each().map(|part| part.cases).sum(),
            effort: each().map(|part| part.effort).sum(),
            counterexample: each().find_map(|part| part.counterexample.clone()),
            envs: parts,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Proved => "proved",
            Self::Undecided => "undecided",
            Self::Refuted => "refuted",
        })
    }
}

impl fmt::Display for Verification {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.envs.is_empty() {
            self.envs.iter().try_for_each(|part| write!(f, "{part}\n\n"))?;
            return write!(f, "All {} environments: {}", self.envs.len(), self.result);
        }
        write!(f, "{}: {}", self.env, self.result)?;
        let (solved, worst) = (grouped(self.solved), self.worst_steps.unwrap_or(0));
        let starts = self.starts.map(|starts| match (starts, self.layouts) {
            (1, _) => "1 start".into(),
            (_, None) => format!("{} starts", grouped(starts)),
            (_, Some(layouts)) => {
                format!(
                    "{} starts ({} layouts x {CORNER_PAIRS} corner pairs)",
                    grouped(starts),
                    grouped(layouts)
                )
            }
        });
        match (self.result, starts) {
            (Verdict::Proved, Some(starts)) => {
                write!(f, "\nIt succeeds from every start, in at most {worst} steps: {starts}.")?;
            }
            (Verdict::Refuted, Some(starts)) if Some(self.solved + self.failed) == self.starts => {
                write!(f, "\nIt fails from {} of {starts}.", grouped(self.failed))?;
            }
            (Verdict::Refuted, _) => {}
            (_, Some(starts)) => {
                write!(f, "\nThe effort ran out with no failure, having covered {solved} of {starts}.")?;
            }
            (_, None) => write!(
                f,
                "\nNo proof is possible, as there are too many starts or the steps are random. \
                 None of the first {solved} seeds fails."
            )?,
        }
        self.counterexample.iter().try_for_each(|counterexample| write!(f, "\n{counterexample}"))
    }
}

/// With a comma between thousands.
fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}
