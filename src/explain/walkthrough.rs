use std::ops::Range;

use retort_policies::{Call, Listing};
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::Explain;
use super::run::Run;
use super::source::Source;
use crate::{ActionMode, Error, Runner, Side};

/// One episode, decision by decision. It is written as text, a PNG strip, a GIF or JSON.
#[derive(Clone, Debug)]
pub struct Walkthrough {
    pub(super) title: String,
    pub(super) listing: Listing,
    /// The definitions, if the program is written in Lisp.
    pub(super) functions: Vec<String>,
    pub(super) run: Run,
    pub(super) has_probabilities: bool,
    first: usize,
    count: Option<usize>,
}

/// One decision of a [`Walkthrough`]. Cells are distances ahead of the agent and to its right.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExplainedStep<'a> {
    /// The steps taken before it.
    pub step: usize,
    /// The action really taken.
    pub taken: &'a str,
    /// The program's action.
    pub program: &'a str,
    /// The oracle's most likely action, if that is known.
    pub oracle: Option<&'a str>,
    /// The oracle's score for each action, if they are known.
    pub scores: &'a [f32],
    /// The rule that acted.
    pub rule: String,
    /// The tests made and the functions called, in order.
    pub calls: &'a [Call],
    /// The cells read from the view.
    pub cells_read: &'a [(i8, i8)],
    /// The cells read from the view of the step before.
    pub previous_cells_read: &'a [(i8, i8)],
    /// What the program remembered, as names and values.
    pub memory: &'a [(String, String)],
}

impl Explain<'_> {
    /// Traces the first episode.
    pub fn walkthrough(&self, runner: &Runner) -> Result<Walkthrough, Error> {
        let (tracer, start, driver) = (self.tracers()?.remove(0), self.first_start()?, self.driver()?);
        let mode = match self.source {
            Source::Oracle(check) if driver == Side::Oracle || check.expected_return.is_some() => {
                check.player(runner)?.mode
            }
            _ => ActionMode::Greedy,
        };
        let run = self.run(&tracer, (start, driver, mode), usize::MAX, runner)?;
        let episode = self.source.describe(start);
        if self.first_step >= run.length || self.steps == Some(0) {
            let (steps, first) = (run.length, self.first_step);
            return Err(Error::Setting(format!(
                "no step to show from step {first} on: {episode} has {steps} steps"
            )));
        }
        let env =
            Some(self.source.env_name()).filter(|name| !name.is_empty() && self.source.envs().len() < 2);
        let oracle = self.source.oracle_name().map(|name| match driver {
            Side::Oracle => format!(", following {name}"),
            Side::Program => format!(", beside {name}"),
        });
        let env = env.map(|name| format!(" on {name}"));
        Ok(Walkthrough {
            title: format!(
                "{}{}, {episode}{}",
                self.name,
                env.unwrap_or_default(),
                oracle.unwrap_or_default()
            ),
            functions: tracer.functions(),
            listing: tracer.listing,
            run,
            has_probabilities: self.source.scores_are_probabilities(),
            first: self.first_step,
            count: self.steps,
        })
    }
}

impl Walkthrough {
    /// An episode of up to so many steps, such as a task from `imitate`, is shown whole in every form.
    const SHORT: usize = 40;

    /// The steps that were asked for, or else all of them.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = ExplainedStep<'_>> {
        self.span(usize::MAX).map(|step| self.step(step))
    }

    pub(super) fn step(&self, step: usize) -> ExplainedStep<'_> {
        let (run, reason) = (&self.run, &self.run.reasons[step]);
        ExplainedStep {
            step,
            taken: &run.actions[run.taken[step]],
            program: &run.actions[run.program[step]],
            oracle: run.oracle.get(step).map(|&action| &*run.actions[action]),
            scores: run.scores_at(step),
            rule: self.listing.lines()[reason.line].to_string(),
            calls: reason.calls(),
            cells_read: &reason.cells,
            previous_cells_read: &reason.previous_cells,
            memory: &run.memories[step].items,
        }
    }

    /// The steps to show, in a form that shows `usual` of them unless told otherwise.
    pub(super) fn span(&self, usual: usize) -> Range<usize> {
        let usual = if self.run.steps() <= Self::SHORT { Self::SHORT } else { usual };
        self.first..self.run.steps().min(self.first.saturating_add(self.count.unwrap_or(usual)))
    }
}

impl Serialize for Walkthrough {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Walkthrough", 4)?;
        fields.serialize_field("title", &self.title)?;
        fields.serialize_field("driver", &self.run.driver)?;
        fields.serialize_field("length", &self.run.length)?;
        fields.serialize_field("steps", &self.steps().collect::<Vec<_>>())?;
        fields.end()
    }
}
