//! Random changes to rules. A change that needs a new atom leaves a hole, and the sample says what fits it.

mod fill;
mod modes;
mod numbers;

use rand::RngExt;
use rand::seq::IndexedRandom;
use retort_policies::{Branch, Condition, Decision};

use super::catalogue::{Catalogue, Question, Rules};
use super::modes::Course;
use super::rewrite::{Value, compacted, flipped, merged, substitute, substitute_at};
use super::sample::Sample;
use super::work;
use crate::seeds::Generator;

/// The share of changes that are to modes, on a sample that is in order.
const MODE_SHARE: f64 = 0.4;
/// The share that are to figures, where there are continuous features.
const NUMBER_SHARE: f64 = 0.6;

pub(super) struct Editor<'a> {
    pub sample: &'a Sample,
    /// A second sample by which to fill holes, half of the time.
    pub aimed: Option<&'a Sample>,
    /// The sample that fills the holes of the change at hand.
    pub guide: &'a Sample,
    /// The modes of the rules being edited, if they have any.
    pub course: Option<Course>,
    pub catalogue: &'a Catalogue<'a>,
    pub price: f64,
    /// What the rules being edited are charged for their play.
    pub charge: f64,
    /// Whether the labels choose what fills a hole.
    pub is_guided: bool,
    pub rng: Generator,
    pub work: u64,
}

impl<'a> Editor<'a> {
    /// A neighbour of the rules, or `None` if the change drawn does not apply.
    pub fn propose(&mut self, rules: &Rules) -> Option<Rules> {
        let mut rules = rules.clone();
        self.guide = self.aimed.filter(|_| self.rng.random()).unwrap_or(self.sample);
        self.follow(&rules);
        if self.sample.starts.is_some() && self.rng.random_bool(MODE_SHARE) {
            return self.change_modes(rules);
        }
        if !self.catalogue.numbers.is_empty() && self.rng.random_bool(NUMBER_SHARE) {
            return self.change_numbers(&rules);
        }
        if self.rng.random_bool(0.3) {
            self.reshape(&mut rules);
        }
        match self.rng.random_range(0..100) {
            0..25 => self.grow(rules),
            25..40 => self.shrink(&rules),
            40..60 => self.replace_atom(&rules),
            60..85 => self.shrink(&rules).and_then(|rules| self.grow(rules)),
            85..93 => self.move_rule(rules),
            93..95 => self.change_action(rules),
            95..97 => self.copy_block(rules),
            _ => self.hoist_atom(rules),
        }
    }

    pub fn agreement(&mut self, rules: &Rules) -> f64 {
        self.work += work::on_sample(rules);
        Sample::share(&match self.modes_followed(rules) {
            Some((modes, starts)) => Course::right_steps_of(rules, modes, self.sample, starts),
            None => self.sample.right_steps(rules, true),
        })
    }

    fn follow(&mut self, rules: &Rules) {
        let (followed, known) =
            (self.modes_followed(rules), self.course.take().filter(|course| course.rules == *rules));
        self.course =
            known.or_else(|| followed.map(|(modes, starts)| Course::of(rules, modes, self.sample, starts)));
    }

    /// How many modes the rules use and where the sample's episodes start, if there are modes to follow.
    fn modes_followed(&mut self, rules: &Rules) -> Option<(usize, &'a [u64])> {
        let starts = self.sample.starts.as_ref()?;
        let modes = Some(self.catalogue.modes_used(rules)).filter(|&modes| modes > 1)?;
        self.work += work::of_course(rules, modes);
        Some((modes, starts))
    }

    /// Drops atoms for as long as the sample does not miss them.
    pub fn without_idle_atoms(&mut self, mut rules: Rules) -> Rules {
        let agreement = self.agreement(&rules);
        for place in (0..rules.atoms().len()).rev() {
            for value in [true, false] {
                let shorter = substitute_at(&rules, place, |_| Value::Known(value));
                if self.agreement(&shorter) >= agreement {
                    rules = shorter;
                    break;
                }
            }
        }
        rules
    }

    fn grow(&mut self, mut rules: Rules) -> Option<Rules> {
        let hole = || Condition::Atom(Question::Hole);
        let narrows = self.rng.random();
        let joined = |condition: Condition<Question>| {
            if narrows { condition.and(hole()) } else { condition.or(hole()) }
        };
        match self.rng.random_range(0..10) {
            0..3 => {
                let rule = self.any_rule(&mut rules)?;
                rule.condition = joined(rule.condition.clone());
            }
            3 => {
                rules = substitute_at(&rules, self.any_place(&rules)?, |atom| {
                    Value::Open(joined(Condition::Atom(atom)))
                })
            }
            4..7 => self.insert_rule(&mut rules, hole())?,
            _ => {
                // The first atom may do some harm, which the second is there to undo.
                self.insert_rule(&mut rules, hole().and(Condition::Atom(Question::NextHole)))?;
                let harm_weight = self.rng.random::<f64>().powi(3);
                rules = self.fill(&rules, harm_weight, None)?;
            }
        }
        self.fill(&rules, 1.0, None)
    }

    fn shrink(&mut self, rules: &Rules) -> Option<Rules> {
        let (place, value) = (self.any_place(rules)?, self.rng.random());
        Some(substitute_at(rules, place, |_| Value::Known(value)))
    }

    fn replace_atom(&mut self, rules: &Rules) -> Option<Rules> {
        let place = self.any_place(rules)?;
        self.fill(
            &substitute_at(rules, place, |_| Value::atom(Question::Hole)),
            1.0,
            Some(*rules.atoms()[place]),
        )
    }

    fn insert_rule(&mut self, rules: &mut Rules, condition: Condition<Question>) -> Option<()> {
        let action = *self.catalogue.actions.choose(&mut self.rng)?;
        self.insert(rules, condition, Decision::act(action))
    }

    fn insert(&mut self, rules: &mut Rules, condition: Condition<Question>, then: Rules) -> Option<()> {
        let node = self.any_node(rules, |node| *node != then)?;
        *node = Decision::branch(condition, then, node.clone());
        Some(())
    }

    fn move_rule(&mut self, mut rules: Rules) -> Option<Rules> {
        let node = self.any_node(&mut rules, is_rule)?;
        let Decision::If(rule) = node.clone() else { return None };
        let rule = if self.rng.random() { flipped(*rule) } else { *rule };
        *node = rule.otherwise;
        self.insert(&mut rules, rule.condition, rule.then).map(|()| rules)
    }

    fn change_action(&mut self, mut rules: Rules) -> Option<Rules> {
        let action = Decision::act(*self.catalogue.actions.choose(&mut self.rng)?);
        let leaf = self.any_node(&mut rules, |node| !is_rule(node) && *node != action)?;
        *leaf = action;
        Some(substitute(&rules, &mut Value::atom))
    }

    /// Puts one block in another's place, so that two that do the same in different words can merge.
    fn copy_block(&mut self, mut rules: Rules) -> Option<Rules> {
        let block = self.any_node(&mut rules, is_rule)?.clone();
        *self.any_node(&mut rules, |node| is_rule(node) && *node != block)? = block.clone();
        Some(compacted(&rules))
    }

    /// Asks one atom first and specialises both branches, which finds shorter ways to say the same.
    fn hoist_atom(&mut self, mut rules: Rules) -> Option<Rules> {
        let node = self.any_node(&mut rules, is_rule)?;
        let first = **node.atoms().choose(&mut self.rng)?;
        let given = |value| {
            substitute(node, &mut |atom| if atom == first { Value::Known(value) } else { Value::atom(atom) })
        };
        *node = Decision::branch(Condition::Atom(first), given(true), given(false));
        Some(self.without_idle_atoms(rules))
    }

    /// Joins two rules or parts one, keeping the meaning, so that other changes come within reach.
    fn reshape(&mut self, rules: &mut Rules) -> Option<()> {
        let rule = self.any_rule(rules)?;
        if let Some(joined) = merged(rule) {
            *rule = joined;
            return Some(());
        }
        let as_any =
            if matches!(rule.condition, Condition::All(_)) { flipped(rule.clone()) } else { rule.clone() };
        let Branch { condition: Condition::Any(mut ways), then: then @ Decision::Act(_), otherwise } = as_any
        else {
            return None;
        };
        let condition = ways.swap_remove(self.rng.random_range(0..ways.len()));
        let rest = ways.into_iter().reduce(Condition::or)?;
        let (first, second) = if self.rng.random() { (condition, rest) } else { (rest, condition) };
        *rule = Branch {
            condition: first,
            then: then.clone(),
            otherwise: Decision::branch(second, then, otherwise),
        };
        Some(())
    }

    fn any_place(&mut self, rules: &Rules) -> Option<usize> {
        Some(rules.atoms().len()).filter(|&count| count > 0).map(|count| self.rng.random_range(0..count))
    }

    fn any_rule<'r>(&mut self, rules: &'r mut Rules) -> Option<&'r mut Branch<Question>> {
        match self.any_node(rules, is_rule)? {
            Decision::If(rule) => Some(rule),
            Decision::Act(_) => None,
        }
    }

    fn any_node<'r>(&mut self, rules: &'r mut Rules, fits: impl Fn(&Rules) -> bool) -> Option<&'r mut Rules> {
        let (mut places, mut next) = (Vec::new(), 0..);
        rules.walk(&mut |node| places.extend(next.next().filter(|_| fits(node))));
        node_at(rules, &mut places.choose(&mut self.rng)?.clone())
    }
}

fn is_rule(node: &Rules) -> bool {
    matches!(node, Decision::If(_))
}

/// The node after `skipped` others in reading order.
fn node_at<'r>(rules: &'r mut Rules, skipped: &mut usize) -> Option<&'r mut Rules> {
    let Some(remaining) = skipped.checked_sub(1) else { return Some(rules) };
    *skipped = remaining;
    let Decision::If(rule) = rules else { return None };
    node_at(&mut rule.then, skipped).or_else(|| node_at(&mut rule.otherwise, skipped))
}
