//! Proving that two sets of rules always take the same action.

use batsat::Lit;

use super::circuit::TooHard;
use super::situation::Situation;
use crate::{Atom, Condition, Decision, Outcome, Vocabulary, limits};

/// Rules whose atoms are indices into the prover's list.
pub(super) type Rules = Decision<usize>;

pub(super) struct Prover<'a> {
    vocabulary: &'a Vocabulary,
    atoms: &'a [&'a Atom],
    situation: Situation<'a>,
    /// The wire of each atom that is not a mode.
    wires: Vec<Option<Lit>>,
    /// The size past which the circuit is mostly the remains of earlier questions, which slow the solver.
    stale_size: u32,
    /// The work that the present circuit may reach.
    budget: u64,
}

/// What rules do in one mode.
struct Effect {
    /// A wire for each action, true if it is taken.
    action: Vec<Lit>,
    /// A wire for each mode, true if it is the next.
    next_mode: Vec<Lit>,
}

impl<'a> Prover<'a> {
    pub fn new(vocabulary: &'a Vocabulary, atoms: &'a [&'a Atom], budget: u64) -> Self {
        let mut situation = Situation::new(vocabulary).with_latches(atoms);
        let wire = |atom: &&Atom| (situation.circuit.work() < budget).then(|| situation.wire(atom));
        let wires = atoms.iter().map_while(wire).collect();
        let stale_size = 2 * situation.circuit.size() + 16 * atoms.len() as u32;
        Self { vocabulary, atoms, situation, wires, stale_size, budget }
    }

    pub fn is_spent(&self) -> bool {
        self.situation.circuit.work() >= self.budget
    }

    /// True only if the two act alike on every history of observations and actions.
    pub fn proves_same(&mut self, first: &Rules, second: &Rules) -> bool {
        if self.situation.circuit.size() > self.stale_size {
            let left = self.budget.saturating_sub(self.situation.circuit.work());
            *self = Self::new(self.vocabulary, self.atoms, left);
        }
        matches!(self.may_differ(first, second), Ok(false))
    }

    /// Follows the pairs of modes that the two can be in together, looking for one in which they part.
    fn may_differ(&mut self, first: &Rules, second: &Rules) -> Result<bool, TooHard> {
        let (mut pairs, mut done) = (vec![(0, 0)], 0);
        while let Some(&(first_mode, second_mode)) = pairs.get(done) {
            if self.is_spent() {
                return Err(TooHard);
            }
            let (ours, theirs) = (self.effect(first, first_mode), self.effect(second, second_mode));
            let in_time =
                if done == 0 { self.situation.circuit.constant(true) } else { self.situation.has_begun() };
            let circuit = &mut self.situation.circuit;
            let alike = circuit.equal(&ours.action, &theirs.action);
            if circuit.is_possible(&[in_time, !alike])? {
                return Ok(true);
            }
            for (our_mode, &we_enter) in (0..).zip(&ours.next_mode) {
                for (their_mode, &they_enter) in (0..).zip(&theirs.next_mode) {
                    let pair = (our_mode, their_mode);
                    if !pairs.contains(&pair) && circuit.is_possible(&[in_time, we_enter, they_enter])? {
                        pairs.push(pair);
                    }
                }
            }
            done += 1;
        }
        Ok(false)
    }

    fn effect(&mut self, rules: &Rules, mode: u8) -> Effect {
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
