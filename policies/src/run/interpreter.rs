use retort_envs::{Observation, Spaces};

use super::{Binding, Moves, Probe, Recent, Trail, journey_holds};
use crate::{Atom, Decision, PolicyError, Program};

/// A program tied to an environment's spaces, run by walking its rules. This defines the language's meaning.
#[derive(Clone, Debug)]
pub struct Interpreter {
    rules: Decision<(Atom, Option<Probe>)>,
    /// The environment's index for each action that the program uses.
    actions: Vec<Option<usize>>,
    motion: Option<(Moves, Vec<Probe>)>,
    looks_back: bool,
}

/// What a program remembers of one episode.
#[derive(Clone, Debug)]
pub struct Memory {
    recent: Recent,
    steps: u32,
    previous: Vec<u64>,
    trail: Trail,
    way_is_clear: bool,
}

impl Interpreter {
    /// Ties a program to spaces that offer every test and action that it uses.
    pub fn new(program: &Program, spaces: &Spaces) -> Result<Self, PolicyError> {
        let binding = Binding { vocabulary: program.vocabulary(), spaces };
        let probe = |atom: &Atom| atom.test().map(|test| binding.probe(test)).transpose();
        let rules = program.rules().try_map(&mut |atom| probe(atom).map(|probe| (atom.clone(), probe)))?;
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
        Ok(Self { rules, actions, motion, looks_back })
    }

    /// The memory with which an episode starts.
    pub fn memory(&self) -> Memory {
        Memory {
            recent: Recent::START,
            steps: 0,
            previous: Vec::new(),
            trail: Trail::default(),
            way_is_clear: false,
        }
    }

    /// Chooses the action for an observation of the spaces given to [`new`](Self::new).
    ///
    /// Follow each call with one of [`record`](Self::record).
    pub fn decide(&self, observation: Observation<'_>, memory: &mut Memory) -> usize {
        let previous = Observation::new(observation.space(), &memory.previous).unwrap_or(observation);
        let outcome = self.rules.decide(|(atom, probe)| match (atom, probe) {
            (Atom::Previously(_), Some(probe)) => probe.holds(previous),
            (_, Some(probe)) => probe.holds(observation),
            (Atom::Acted { ago, action }, _) => memory.recent.byte(usize::from(ago - 1)) == *action,
            (Atom::Mode(mode), _) => memory.recent.byte(Recent::MODE_BYTE) == *mode,
            _ => journey_holds(atom, memory.steps, &memory.trail),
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
            memory.trail.follow(moves, action, || memory.way_is_clear);
        }
    }
}
