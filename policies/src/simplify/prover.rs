//! Proving that two sets of rules always take the same action.

use std::collections::VecDeque;

use batsat::Lit;
use foldhash::HashSet;

use super::circuit::TooHard;
use super::situation::Situation;
use crate::{Atom, Condition, Decision, Outcome, Vocabulary, limits};

/// Rules whose atoms are indices into the prover's list.
pub(super) type Rules = Decision<usize>;

pub(super) struct Prover<'a> {
    vocabulary: &'a Vocabulary,
    pub atoms: &'a [&'a Atom],
    pub situation: Situation<'a>,
    /// The wire of each atom that is not a mode.
    pub wires: Vec<Option<Lit>>,
    /// The size past which the circuit is mostly the remains of earlier questions, which slow the solver.
    stale_size: u32,
    /// The work that the present circuit may reach.
    budget: u64,
    is_stopped: &'a dyn Fn() -> bool,
}

/// What two sets of rules remember, as far as a proof follows it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct State {
    modes: [u8; 2],
    /// The newest first.
    recent: Vec<u8>,
}

/// What rules do in one mode.
pub(super) struct Effect {
    /// A wire for each action, true if it is taken.
    pub action: Vec<Lit>,
    /// A wire for each mode, true if it is the next.
    pub next_mode: Vec<Lit>,
}

impl<'a> Prover<'a> {
    pub fn new(vocabulary: &'a Vocabulary, atoms: &'a [&'a Atom], budget: u64) -> Self {
        let mut situation = Situation::new(vocabulary).with_latches(atoms);
        let wire = |atom: &&Atom| (situation.circuit.work() < budget).then(|| situation.wire(atom));
        let wires = atoms.iter().map_while(wire).collect();
        let stale_size = 2 * situation.circuit.size() + 16 * atoms.len() as u32;
        Self { vocabulary, atoms, situation, wires, stale_size, budget, is_stopped: &|| false }
    }

    /// The same prover for one hard question, in place of many easy ones.
    pub fn patient(mut self, most_conflicts: u32, is_stopped: &'a dyn Fn() -> bool) -> Self {
        self.situation.circuit.allow_conflicts(most_conflicts);
        Self { is_stopped, ..self }
    }

    pub fn is_spent(&self) -> bool {
        self.situation.circuit.work() >= self.budget || (self.is_stopped)()
    }

    /// True only if the two act alike on every history of observations and actions.
    pub fn proves_same(&mut self, first: &Rules, second: &Rules) -> bool {
        if self.situation.circuit.size() > self.stale_size {
            let left = self.budget.saturating_sub(self.situation.circuit.work());
            *self = Self::new(self.vocabulary, self.atoms, left);
        }
        matches!(self.may_differ(first, second, 0), Ok(false))
    }

    /// Follows the states that the two can be in together, looking for one in which they part.
    ///
    /// A state is their modes and their last `recalled` actions. Earlier actions may be anyone's.
    pub fn may_differ(&mut self, first: &Rules, second: &Rules, recalled: u8) -> Result<bool, TooHard> {
        let mut waiting = VecDeque::from([State::default()]);
        let mut known = HashSet::from_iter(waiting.clone());
        while let Some(state) = waiting.pop_front() {
            if self.is_spent() {
                return Err(TooHard);
            }
            let ours = self.effect(first, Some(state.modes[0]));
            let theirs = self.effect(second, Some(state.modes[1]));
            let given = self.premise(&state, recalled);
            let circuit = &mut self.situation.circuit;
            let alike = circuit.equal(&ours.action, &theirs.action);
            if circuit.is_possible(&[given, !alike])? {
                return Ok(true);
            }
            let never = circuit.constant(false);
            let live = |wires: &[Lit]| {
                Vec::from_iter((0..=u8::MAX).zip(wires.to_vec()).filter(|&(_, wire)| wire != never))
            };
            let actions = if recalled == 0 { vec![(0, !never)] } else { live(&ours.action) };
            for (our_mode, we_enter) in live(&ours.next_mode) {
                for (their_mode, they_enter) in live(&theirs.next_mode) {
                    for &(action, is_taken) in &actions {
                        let recent =
                            [action].iter().chain(&state.recent).take(recalled.into()).copied().collect();
                        let next = State { modes: [our_mode, their_mode], recent };
                        if !known.contains(&next)
                            && circuit.is_possible(&[given, we_enter, they_enter, is_taken])?
                        {
                            known.insert(next.clone());
                            waiting.push_back(next);
                        }
                    }
                }
            }
        }
        Ok(false)
    }

    /// What being in a state says of the clock and of the last actions.
    fn premise(&mut self, state: &State, recalled: u8) -> Lit {
        let acted = (1..).zip(&state.recent).map(|(ago, &action)| Atom::Acted { ago, action });
        let mut facts = Vec::from_iter(acted.filter_map(|atom| self.situation.wire(&atom)));
        if state.recent.len() < recalled.into() {
            facts.push(!self.situation.steps_above(state.recent.len() as u32));
        }
        if state.modes != [0, 0] {
            facts.push(self.situation.has_begun());
        }
        self.situation.circuit.all(facts)
    }

    /// With no `mode`, the atoms about it must have wires, and a next mode is given only where one is set.
    pub fn effect(&mut self, rules: &Rules, mode: Option<u8>) -> Effect {
        let mode = mode.unwrap_or(u8::MAX);
        let mut fired = Vec::new();
        self.firings(rules, mode, self.situation.circuit.constant(true), &mut fired);
        let mut wires = |count: usize, value: &dyn Fn(Outcome) -> u8| {
            let giving = |wanted| fired.iter().filter(move |rule| usize::from(value(rule.0)) == wanted);
            (0..count).map(|wanted| self.situation.circuit.any(giving(wanted).map(|rule| rule.1))).collect()
        };
        Effect {
            action: wires(self.vocabulary.actions().len(), &|outcome| outcome.action),
            next_mode: wires(limits::MODES, &|outcome| outcome.mode.unwrap_or(mode)),
        }
    }

    /// Lists each outcome with the wire that says whether its rule fires.
    fn firings(&mut self, rules: &Rules, mode: u8, reached: Lit, fired: &mut Vec<(Outcome, Lit)>) {
        match rules {
            Decision::Act(outcome) => fired.push((*outcome, reached)),
            Decision::If(rule) => {
                let holds = self.condition(&rule.condition, mode);
                for (way, taken) in [(&rule.then, holds), (&rule.otherwise, !holds)] {
                    let reached = self.situation.circuit.all([reached, taken]);
                    self.firings(way, mode, reached, fired);
                }
            }
        }
    }

    fn condition(&mut self, condition: &Condition<usize>, mode: u8) -> Lit {
        let parts: Vec<Lit> = condition.parts().iter().map(|part| self.condition(part, mode)).collect();
        let circuit = &mut self.situation.circuit;
        match *condition {
            Condition::Atom(atom) => {
                self.wires[atom].unwrap_or_else(|| circuit.constant(*self.atoms[atom] == Atom::Mode(mode)))
            }
            Condition::Not(_) => !parts[0],
            Condition::Named(..) => parts[0],
            Condition::All(_) => circuit.all(parts),
            Condition::Any(_) => circuit.any(parts),
        }
    }
}
