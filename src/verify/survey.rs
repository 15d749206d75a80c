//! From the tally of one environment to its [`Verification`].

use retort_envs::EnvSpec;

use super::schedule::{Tally, WORK_PER_EFFORT};
use crate::findings::CORNER_PAIRS;
use crate::{Counterexample, Error, Verdict, Verification};

/// What was gone through in one environment, and how that went.
pub(super) struct Survey {
    pub scope: Scope,
    pub tally: Tally,
}

#[derive(Clone, Copy)]
pub(super) enum Scope {
    /// Perfect mazes with this many layouts.
    Mazes(u64),
    /// This many listed starts.
    Starts(u64),
    /// Some seeds, as the starts cannot be listed.
    Sample,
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
            effort: work as f64 / WORK_PER_EFFORT,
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
