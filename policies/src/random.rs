use rand::{Rng, RngExt};

use crate::{Condition, Decision, Outcome};

/// Draws nested rules with exactly `atoms` atoms, taking each atom and each outcome from the given sources.
pub fn random_rules<A, R: Rng>(
    atoms: usize,
    rng: &mut R,
    atom: &impl Fn(&mut R) -> A,
    outcome: &impl Fn(&mut R) -> Outcome,
) -> Decision<A> {
    if atoms == 0 {
        return Decision::Act(outcome(rng));
    }
    let asked = rng.random_range(1..=atoms.min(4));
    let nested = if rng.random_bool(0.3) { rng.random_range(0..=atoms - asked) } else { 0 };
    Decision::branch(
        random_condition(asked, rng, atom),
        random_rules(nested, rng, atom, outcome),
        random_rules(atoms - asked - nested, rng, atom, outcome),
    )
}

fn random_condition<A, R: Rng>(atoms: usize, rng: &mut R, atom: &impl Fn(&mut R) -> A) -> Condition<A> {
    if atoms == 1 {
        let condition = Condition::Atom(atom(rng));
        return if rng.random() { condition } else { !condition };
    }
    let left = rng.random_range(1..atoms);
    let (first, second) = (random_condition(left, rng, atom), random_condition(atoms - left, rng, atom));
    let joined = if rng.random_bool(0.7) { first.and(second) } else { first.or(second) };
    if rng.random_bool(0.1) { !joined } else { joined }
}
