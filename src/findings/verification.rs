use std::fmt;

use retort_envs::Level;
use serde::{Serialize, Serializer};

/// In a perfect maze, the start and the goal are in two different corners.
pub(crate) const CORNER_PAIRS: usize = 12;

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

/// The result of [`Verify`](crate::Verify). It displays as text for people.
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
    /// The starts shown to fail. Only with [`count_all`](crate::Verify::count_all) is that all of them.
    pub failed: u64,
    /// The most steps that any solved start takes.
    pub worst_steps: Option<u32>,
    /// The runs that it took to cover those starts.
    pub cases: u64,
    /// The work spent, in the units of [`effort`](crate::Verify::effort).
    pub effort: f64,
    /// The first failure.
    pub counterexample: Option<Counterexample>,
    /// For a mixture, the result in each environment. The other figures are then over them all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub envs: Vec<Self>,
}

/// A start from which the program fails.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Counterexample {
    /// How it fails.
    pub fault: Fault,
    /// The step on which the episode ends.
    pub steps: u32,
    /// A level on which it fails in that way. `None` for a task that a level file cannot state.
    #[serde(serialize_with = "as_text")]
    pub level: Option<Level>,
    /// A seed that gives the start, if one is known.
    pub seed: Option<u64>,
}

/// How an episode falls short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fault {
    /// It reaches the step limit.
    OutOfTime,
    /// The agent steps into lava.
    Lava,
    /// The task ends in another failure.
    Failure,
}

fn as_text<S: Serializer>(level: &Option<Level>, serializer: S) -> Result<S::Ok, S::Error> {
    level.as_ref().map(Level::to_string).serialize(serializer)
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

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.fault {
            Fault::OutOfTime => write!(f, "It has not succeeded by the limit of {} steps", self.steps)?,
            Fault::Lava => write!(f, "It walks into lava on step {}", self.steps)?,
            Fault::Failure => write!(f, "It fails on step {}", self.steps)?,
        }
        self.seed.iter().try_for_each(|seed| write!(f, " with seed {seed}"))?;
        match &self.level {
            Some(level) => write!(f, " on this level:\n\n{}", level.to_string().trim_end()),
            None => f.write_str("."),
        }
    }
}

/// With a comma between thousands.
fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}
