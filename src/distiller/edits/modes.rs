//! Changes that make rules read and set modes, aimed at steps that the oracle treats differently by history.

use rand::RngExt;
use rand::seq::IndexedRandom;
use retort_policies::{Condition, Decision, Outcome};

use super::{Editor, is_rule};
use crate::bits;
use crate::distiller::catalogue::{Question, Rules};
use crate::distiller::rewrite::{Value, substitute, substitute_at};
use crate::distiller::sample::Sample;

impl Editor<'_> {
    pub(super) fn change_modes(&mut self, mut rules: Rules) -> Option<Rules> {
        let used = self.catalogue.modes_used(&rules);
        let mode = self.rng.random_range(0..used) as u8;
        match self.rng.random_range(0..10) {
            _ if used == 1 => self.invent_mode(rules, 1),
            0 if used < self.catalogue.mode_atoms.len() => self.invent_mode(rules, used as u8),
            0..3 => self.read_mode(rules, mode),
            3..7 => self.set_mode(rules, mode),
            choice => {
                let Decision::Act(outcome) = self.any_node(&mut rules, |node| !is_rule(node))? else {
                    return None;
                };
                outcome.mode = (choice == 7).then_some(mode);
                Some(substitute(&rules, &mut Value::atom))
            }
        }
    }

    /// A mode pays only once it is both read and set, so those come in one change.
    fn invent_mode(&mut self, rules: Rules, mode: u8) -> Option<Rules> {
        let mut rules = self.read_mode(rules, mode)?;
        for mode in [mode, 0, mode].into_iter().take(self.rng.random_range(1..=3)) {
            self.follow(&rules);
            rules = self.set_mode(rules.clone(), mode).unwrap_or(rules);
        }
        Some(self.without_idle_atoms(rules))
    }

    /// Lets the mode mend a step that the rules get wrong, or stand in for an atom.
    fn read_mode(&mut self, mut rules: Rules, mode: u8) -> Option<Rules> {
        let asked = Condition::Atom(Question::Listed(self.catalogue.mode_atoms.start + u16::from(mode)));
        if self.rng.random_bool(0.25) {
            let asked = if self.rng.random() { asked } else { !asked };
            return Some(substitute_at(&rules, self.any_place(&rules)?, |_| Value::Open(asked.clone())));
        }
        let mut wrong = Sample::all_steps();
        bits::keep(&mut wrong, &self.right_steps(&rules, true), false);
        let step = self.any_step(&wrong)?;
        let action =
            *self.catalogue.actions.iter().find(|&&action| holds(self.sample.labelled(action), step))?;
        let leaf = self.leaf_at(&mut rules, step);
        let mended = Decision::Act(Outcome { action, mode: self.rng.random::<bool>().then_some(0) });
        *leaf = match self.rng.random() {
            true => Decision::branch(asked, mended, leaf.clone()),
            false => Decision::branch(asked, leaf.clone(), mended),
        };
        Some(rules)
    }

    /// Sets the mode in a rule that fires where it is missed, always or under a new test.
    fn set_mode(&mut self, mut rules: Rules, mode: u8) -> Option<Rules> {
        if self.rng.random_bool(0.25) {
            let Decision::Act(outcome) = self.any_node(&mut rules, |node| !is_rule(node))? else {
                return None;
            };
            outcome.mode = Some(mode);
            return Some(rules);
        }
        let unwanted = &self.course.as_ref()?.unwanted;
        let mut wanted = unwanted.iter().fold(Sample::all_steps(), |mut all_fine, unwanted| {
            bits::keep(&mut all_fine, unwanted, false);
            all_fine
        });
        wanted
            .iter_mut()
            .zip(unwanted.get(usize::from(mode))?)
            .for_each(|(word, own)| *word = !(*word | own));
        let step = self.any_step(&wanted)?;
        let leaf = self.leaf_at(&mut rules, step);
        let Decision::Act(outcome) = *leaf else { return None };
        let setting = Decision::Act(Outcome { mode: Some(mode), ..outcome });
        *leaf = Decision::branch(Condition::Atom(Question::Hole), setting, leaf.clone());
        // Setting a mode once is enough, but setting it wrongly once spoils it.
        let harm_weight = 10_f64.powf(self.rng.random());
        self.fill(&rules, harm_weight, None)
    }

    fn any_step(&mut self, set: &[u64]) -> Option<usize> {
        let words: Vec<(usize, u64)> = set.iter().copied().enumerate().collect();
        let &(place, word) = words.choose_weighted(&mut self.rng, |(_, word)| word.count_ones()).ok()?;
        let skipped = self.rng.random_range(0..word.count_ones() as usize);
        (0..64).map(|bit| 64 * place + bit).filter(|&step| holds(set, step)).nth(skipped)
    }

    /// The outcome that fires on a step of the sample.
    fn leaf_at<'r>(&self, rules: &'r mut Rules, step: usize) -> &'r mut Rules {
        let Decision::If(rule) = rules else { return rules };
        let fires = rule.condition.holds(&mut |&question| {
            let in_mode = self.course.as_ref().zip(self.catalogue.mode_read_by(question));
            match (question, in_mode.and_then(|(course, mode)| course.in_mode.get(usize::from(mode)))) {
                (_, Some(steps)) => holds(steps, step),
                (Question::Sum(sum), _) => sum.margin(|number| self.sample.values(number)[step]) > 0.0,
                _ => question.listed().is_some_and(|atom| holds(self.sample.column(atom), step)),
            }
        });
        self.leaf_at(if fires { &mut rule.then } else { &mut rule.otherwise }, step)
    }
}

fn holds(set: &[u64], step: usize) -> bool {
    set[step / 64] >> (step % 64) & 1 == 1
}
