use retort_envs::{Observation, Spaces};

use super::{Binding, Moves, Probe, Recent, Trail, clock_holds};
use crate::{Atom, Decision, PolicyError, Program};

/// A program tied to an environment's spaces, run by walking its rules. This defines the language's meaning.
#[derive(Clone, Debug)]
pub struct Interpreter {
    rules: Decision<Question>,
    /// The tests of the `ever` atoms, which are put to every observation.
    latches: Vec<Probe>,
    /// The environment's index for each action that the program uses.
    actions: Vec<Option<usize>>,
    motion: Option<(Moves, Vec<Probe>)>,
    looks_back: bool,
}

#[derive(Clone, Debug)]
enum Question {
    Now(Probe),
    Previously(Probe),
    Latch(usize),
    Recall(Atom),
}

/// What a program remembers of one episode.
#[derive(Clone, Debug)]
pub struct Memory {
    recent: Recent,
    steps: u32,
    previous: Vec<u64>,
    latched: Vec<bool>,
    trail: Trail,
    way_is_clear: bool,
}

impl Interpreter {
    /// Ties a program to spaces that offer every test and action that it uses.
    pub fn new(program: &Program, spaces: &Spaces) -> Result<Self, PolicyError> {
        let binding = Binding { vocabulary: program.vocabulary(), spaces };
        let mut latches = Vec::new();
        let rules = program.rules().try_map(&mut |atom| match atom {
            Atom::Now(test) => binding.probe(test).map(Question::Now),
            Atom::Previously(test) => binding.probe(test).map(Question::Previously),
            Atom::Ever(test) => binding.probe(test).map(|probe| {
                latches.push(probe);
                Question::Latch(latches.len() - 1)
            }),
            _ => Ok(Question::Recall(atom.clone())),
        })?;
        let atoms = program.rules().atoms();
        let recalled = atoms
            .iter()
            .filter_map(|atom| if let Atom::Acted { action, .. } = atom { Some(*action) } else { None });
        let mut actions = vec![None; program.vocabulary().actions().len()];
        for action in program.rules().outcomes().iter().map(|outcome| outcome.action).chain(recalled) {
            actions[usize::from(action)] = Some(binding.action(action)?);
        }
        let motion = atoms
            .iter()
            .any(|atom| matches!(atom, Atom::Visited(_)))
            .then(|| binding.motion())
            .transpose()?;
        let looks_back = atoms.iter().any(|atom| matches!(atom, Atom::Previously(_)));
        Ok(Self { rules, latches, actions, motion, looks_back })
    }

    /// The memory with which an episode starts.
    pub fn memory(&self) -> Memory {
        Memory {
            recent: Recent::START,
            steps: 0,
            previous: Vec::new(),
            latched: vec![false; self.latches.len()],
            trail: Trail::default(),
            way_is_clear: false,
        }
    }

    /// Chooses the action for an observation of the spaces given to [`new`](Self::new).
    ///
    /// Follow each call with one of [`record`](Self::record).
    pub fn decide(&self, observation: Observation<'_>, memory: &mut Memory) -> usize {
        let previous = Observation::new(observation.space(), &memory.previous).unwrap_or(observation);
        for (latched, probe) in memory.latched.iter_mut().zip(&self.latches) {
            *latched = *latched || probe.holds(observation);
        }
        let outcome = self.rules.decide(|question| match question {
            Question::Now(probe) => probe.holds(observation),
            Question::Previously(probe) => probe.holds(previous),
            Question::Latch(index) => memory.latched[*index],
            Question::Recall(Atom::Acted { ago, action }) => {
                memory.recent.byte(usize::from(ago - 1)) == *action
            }
            Question::Recall(Atom::Mode(mode)) => memory.recent.byte(Recent::MODE_BYTE) == *mode,
            Question::Recall(Atom::Visited(region)) => memory.trail.visited(*region),
            Question::Recall(atom) => clock_holds(atom, memory.steps),
        });
        memory.recent = memory.recent.in_mode(outcome.mode);
        if self.looks_back {
            observation.words().clone_into(&mut memory.previous);
        }
        if let Some((_, clear)) = &self.motion {
            memory.way_is_clear = clear.iter().any(|probe| probe.holds(observation));
        }
        self.actions[usize::from(outcome.action)].unwrap_or_default()
    }

    /// Notes the action really taken, which is another's choice when the program is shadowing.
    pub fn record(&self, action: usize, memory: &mut Memory) {
        let own = self.actions.iter().position(|&bound| bound == Some(action));
        memory.recent = memory.recent.after_action(own.map_or(u8::MAX, |own| own as u8));
        memory.steps = memory.steps.saturating_add(1);
        if let Some((moves, _)) = self.motion {
            memory.trail.follow(moves, action, memory.way_is_clear);
        }
    }
}
