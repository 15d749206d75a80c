//! Taking the interpreter through an episode, while its memory follows the actions really taken.

use retort_envs::{Field, Space, Spaces, ViewSpace};
use retort_policies::{Answer, Atom, CallGraph, Gauge, Interpreter, Listing, Memory, Notation, PolicyFile};

use crate::{Episode, Error, Opinions, Runner, Side};

/// At most so many series are kept, and those that the program never tests only fill up to the second number.
const SERIES: (usize, usize) = (24, 8);

pub(super) struct Tracer<'a> {
    pub policy: &'a PolicyFile,
    pub listing: Listing,
    /// Its calls, if it is written in Lisp.
    pub graph: Option<CallGraph<'a>>,
    pub atoms: Vec<&'a Atom>,
    pub gauges: Vec<Gauge>,
    pub spaces: &'a Spaces,
    interpreter: Interpreter,
    pub view: Option<(&'a Field, &'a ViewSpace)>,
}

/// One decision.
pub(super) struct Traced {
    pub choice: usize,
    pub trace: Vec<Answer>,
    /// The mode in which it was made.
    pub mode: u8,
}

/// What the oracle thought in an episode, if it drove or shadowed.
pub(super) fn opinions(episode: &Episode, driver: Side) -> Option<&Opinions> {
    if driver == Side::Oracle { Some(&episode.driver) } else { episode.shadows.first() }
}

impl<'a> Tracer<'a> {
    pub fn new(policy: &'a PolicyFile, spaces: &'a Spaces) -> Result<Self, Error> {
        let program = policy.program();
        let (interpreter, mut gauges) = (Interpreter::new(program, spaces)?, program.gauges(spaces));
        gauges.truncate(
            gauges.iter().filter(|gauge| !gauge.atoms.is_empty()).count().clamp(SERIES.1, SERIES.0),
        );
        let field = program.vocabulary().view().and_then(|view| spaces.observation.field(&view.field));
        let view = field
            .and_then(|field| if let Space::View(view) = field.space() { Some((field, view)) } else { None });
        Ok(Self {
            policy,
            listing: Listing::new(program),
            graph: (policy.notation() == Notation::Lisp)
                .then(|| CallGraph::of(program, policy.text()))
                .transpose()?,
            atoms: program.rules().atoms(),
            gauges,
            spaces,
            interpreter,
            view,
        })
    }

    /// A Lisp program's definitions. Rule text has none.
    pub fn functions(&self) -> Vec<String> {
        self.graph.as_ref().map(|graph| graph.definitions().to_vec()).unwrap_or_default()
    }

    /// Shows `visit` each of the first `steps` decisions, with the memory as that decision left it.
    pub fn follow(
        &self,
        episode: &Episode,
        steps: usize,
        runner: &Runner,
        mut visit: impl FnMut(usize, Traced, &Memory),
    ) -> Result<(), Error> {
        let mut memory = self.interpreter.memory();
        for (step, (observation, &taken)) in
            episode.observations.iter().zip(&episode.actions).take(steps).enumerate()
        {
            runner.go_on()?;
            let mode = memory.mode();
            let (choice, trace) = self.interpreter.trace(observation, &mut memory);
            visit(step, Traced { choice, trace, mode }, &memory);
            self.interpreter.record(taken, &mut memory);
        }
        Ok(())
    }
}
