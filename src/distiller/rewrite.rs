//! Changes to the form of rules, which keep or plainly fix their meaning.

use retort_policies::{Branch, Condition, Decision};

use super::catalogue::{Question, Rules};

/// What takes an atom's place.
pub(super) enum Value {
    Known(bool),
    Open(Condition<Question>),
}

impl Value {
    pub fn atom(atom: Question) -> Self {
        Self::Open(Condition::Atom(atom))
    }
}

/// Replaces each atom, in reading order, and drops whatever no longer matters.
pub(super) fn substitute(rules: &Rules, replace: &mut impl FnMut(Question) -> Value) -> Rules {
    let Decision::If(rule) = rules else { return rules.clone() };
    let condition = substitute_in(&rule.condition, replace);
    let (then, otherwise) = (substitute(&rule.then, replace), substitute(&rule.otherwise, replace));
    match condition {
        Value::Open(condition) if then != otherwise => Decision::branch(condition, then, otherwise),
        Value::Known(false) => otherwise,
        _ => then,
    }
}

/// Replaces the atom at one place in reading order.
pub(super) fn substitute_at(
    rules: &Rules,
    place: usize,
    mut replace: impl FnMut(Question) -> Value,
) -> Rules {
    let mut places = 0..;
    substitute(rules, &mut |atom| {
        if places.next() == Some(place) { replace(atom) } else { Value::atom(atom) }
    })
}

fn substitute_in(condition: &Condition<Question>, replace: &mut impl FnMut(Question) -> Value) -> Value {
    let is_any = match condition {
        Condition::Atom(atom) => return replace(*atom),
        Condition::Named(_, inner) => return substitute_in(inner, replace),
        Condition::Not(inner) => {
            return match substitute_in(inner, replace) {
                Value::Known(holds) => Value::Known(!holds),
                Value::Open(inner) => Value::Open(negated(inner)),
            };
        }
        Condition::All(_) => false,
        Condition::Any(_) => true,
    };
    let parts = condition.parts().iter().map(|part| substitute_in(part, replace));
    parts.fold(Value::Known(!is_any), |joined, part| match (joined, part) {
        (Value::Open(first), Value::Open(second)) => {
            Value::Open(if is_any { first.or(second) } else { first.and(second) })
        }
        (Value::Known(holds), other) | (other, Value::Known(holds)) => {
            if holds == is_any {
                Value::Known(holds)
            } else {
                other
            }
        }
    })
}

/// The opposite condition, with `not` only on atoms.
pub(super) fn negated(condition: Condition<Question>) -> Condition<Question> {
    match condition {
        Condition::All(parts) => Condition::Any(parts.into_iter().map(negated).collect()),
        Condition::Any(parts) => Condition::All(parts.into_iter().map(negated).collect()),
        other => !other,
    }
}

/// The same rule, asked the other way round.
pub(super) fn flipped(rule: Branch<Question>) -> Branch<Question> {
    Branch { condition: negated(rule.condition), then: rule.otherwise, otherwise: rule.then }
}

/// One rule for two that share a branch, if they do.
pub(super) fn merged(rule: &Branch<Question>) -> Option<Branch<Question>> {
    [rule.clone(), flipped(rule.clone())].into_iter().find_map(|outer| {
        let Decision::If(inner) = outer.otherwise else { return None };
        let inner = [*inner.clone(), flipped(*inner)].into_iter().find(|inner| inner.then == outer.then)?;
        Some(Branch { condition: outer.condition.or(inner.condition), ..inner })
    })
}

/// The same rules in the form that reads best: a flat list of conjunctions where they allow one.
pub(super) fn tidied(rules: &Rules) -> Rules {
    listed(compacted(rules))
}

/// The same rules with every pair merged that can be.
pub(super) fn compacted(rules: &Rules) -> Rules {
    let Decision::If(rule) = rules else { return rules.clone() };
    let mut rule = Branch {
        condition: rule.condition.clone(),
        then: compacted(&rule.then),
        otherwise: compacted(&rule.otherwise),
    };
    while let Some(shorter) = merged(&rule) {
        rule = shorter;
    }
    if rule.then == rule.otherwise { rule.then } else { Decision::If(Box::new(rule)) }
}

fn listed(rules: Rules) -> Rules {
    let Decision::If(rule) = rules else { return rules };
    // The shorter branch nests, and between two actions a conjunction or a plain atom is easier to read.
    let is_backwards = (rule.then.atoms().len(), awkwardness(&rule.condition))
        > (rule.otherwise.atoms().len(), awkwardness(&negated(rule.condition.clone())));
    let Branch { condition, then, otherwise } = if is_backwards { flipped(*rule) } else { *rule };
    match (sorted(condition), then) {
        (Condition::Any(mut ways), then @ Decision::Act(_))
            if ways.iter().any(|way| way.parts().len() > 1) =>
        {
            // The last way is the longest, and may itself read better the other way round.
            let last = ways.pop().map(|way| listed(Decision::branch(way, then.clone(), otherwise.clone())));
            ways.into_iter()
                .rfold(last.unwrap_or(otherwise), |rest, way| Decision::branch(way, then.clone(), rest))
        }
        (condition, then) => Decision::branch(condition, listed(then), listed(otherwise)),
    }
}

fn awkwardness(condition: &Condition<Question>) -> u8 {
    match condition {
        Condition::All(parts) if parts.iter().any(|part| part.parts().len() > 1) => 2,
        Condition::Any(_) | Condition::Not(_) => 1,
        _ => 0,
    }
}

/// Short parts first, and then plain atoms before odd ones, which is the catalogue's order.
fn sorted(condition: Condition<Question>) -> Condition<Question> {
    let in_order = |parts: Vec<Condition<Question>>| {
        let mut parts: Vec<_> = parts.into_iter().map(sorted).collect();
        parts.sort_by_cached_key(|part| {
            let mut atoms = Vec::new();
            part.for_each_atom(&mut |&atom| atoms.push(atom));
            (atoms.len(), atoms)
        });
        parts
    };
    match condition {
        Condition::All(parts) => Condition::All(in_order(parts)),
        Condition::Any(parts) => Condition::Any(in_order(parts)),
        literal => literal,
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use retort_policies::{Outcome, random_rules};

    use super::*;
    use crate::seeds::{Generator, Purpose, generator};

    #[test]
    fn tidying_and_substitution_keep_the_meaning_and_never_add_a_test() {
        let mut rng = generator(Purpose::Search, 0);
        let outcome = |rng: &mut Generator| Outcome { action: rng.random_range(0..3), mode: None };
        for size in (0..400).map(|case| case % 12) {
            let rules =
                random_rules(size, &mut rng, &|rng| Question::Listed(rng.random_range(0..6)), &outcome);
            let tidy = tidied(&rules);
            let fixed = substitute(&rules, &mut |atom| {
                if atom == Question::Listed(0) { Value::Known(true) } else { Value::atom(atom) }
            });
            assert!(tidy.atoms().len() <= size && !fixed.atoms().contains(&&Question::Listed(0)));
            for input in 0..64 {
                let decide =
                    |rules: &Rules, input: u16| rules.decide(|atom| input >> atom.listed().unwrap() & 1 == 1);
                assert_eq!(decide(&tidy, input), decide(&rules, input));
                assert_eq!(decide(&fixed, input), decide(&rules, input | 1));
            }
        }
    }
}
