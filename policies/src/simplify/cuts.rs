//! The ways to make rules smaller by taking one thing out.

use crate::{Condition, Decision, Outcome};

/// The rules after cut number `cut`, or `None` if they have fewer cuts. The cuts are counted off `cut`.
pub(super) fn cut_rules<A: Clone>(rules: &Decision<A>, cut: &mut usize) -> Option<Decision<A>> {
    let rule = match rules {
        Decision::Act(outcome) => {
            return (outcome.mode.is_some() && is_due(cut)).then(|| Decision::act(outcome.action));
        }
        Decision::If(rule) => rule,
    };
    if let Some(only) = [&rule.otherwise, &rule.then].into_iter().find(|_| is_due(cut)) {
        return Some(only.clone());
    }
    if let Some(condition) = cut_condition(&rule.condition, cut) {
        return Some(Decision::branch(condition, rule.then.clone(), rule.otherwise.clone()));
    }
    let (then, otherwise) = match cut_rules(&rule.then, cut) {
        Some(then) => (then, rule.otherwise.clone()),
        None => cut_rules(&rule.otherwise, cut).map(|otherwise| (rule.then.clone(), otherwise))?,
    };
    Some(Decision::branch(rule.condition.clone(), then, otherwise))
}

fn cut_condition<A: Clone>(condition: &Condition<A>, cut: &mut usize) -> Option<Condition<A>> {
    let join = match condition {
        Condition::Atom(_) => return None,
        Condition::Not(inner) => return cut_condition(inner, cut).map(|inner| !inner),
        // What is left no longer means what the name does elsewhere.
        Condition::Named(_, body) => return cut_condition(body, cut),
        Condition::All(_) => Condition::and,
        Condition::Any(_) => Condition::or,
    };
    let parts = condition.parts();
    (0..parts.len()).find_map(|index| {
        let rest = if is_due(cut) { None } else { Some(cut_condition(&parts[index], cut)?) };
        parts[..index].iter().cloned().chain(rest).chain(parts[index + 1..].iter().cloned()).reduce(join)
    })
}

fn is_due(cut: &mut usize) -> bool {
    cut.checked_sub(1).map(|later| *cut = later).is_none()
}

/// The rules with each setting of a mode changed to another, or taken out.
pub(super) fn map_settings<A: Clone>(rules: &Decision<A>, change: &impl Fn(u8) -> Option<u8>) -> Decision<A> {
    rules.map_outcomes(&|outcome| Outcome { mode: outcome.mode.and_then(change), ..outcome })
}
