//! Filling the hole that an edit leaves, with a question that the labels favour.

use rand::RngExt;
use rand::seq::IndexedRandom;
use retort_policies::Condition;

use super::Editor;
use crate::bits;
use crate::distiller::catalogue::{AtomId, Question, Rules};
use crate::distiller::rewrite::{Value, substitute};
use crate::distiller::sample::{Sample, StepSet};
use crate::distiller::work;
use crate::merit::PRICE;

/// The words read to judge what fits a hole. The whole sample then judges the finished rules.
const WORDS_READ: usize = 96;
/// The range of temperatures at which atoms are drawn, as multiples of the price of a test.
const COOLEST: f64 = 0.05;
const HOTTEST: f64 = 2.0;
const BOLD_SHARE: f64 = 0.15;
/// The share of holes that get a fitted sum, where there are continuous features.
const FITTED_SHARE: f64 = 0.5;

impl Editor<'_> {
    /// Finds a question for the hole, from the steps that want it true and those that want it false.
    pub(super) fn fill(
        &mut self,
        rules: &Rules,
        harm_weight: f64,
        barred: Option<Question>,
    ) -> Option<Rules> {
        let [mut wants_true, mut wants_false] = [true, false].map(|hole| self.right_steps(rules, hole));
        let right_if_true = wants_true.clone();
        bits::keep(&mut wants_true, &wants_false, false);
        bits::keep(&mut wants_false, &right_if_true, false);
        self.work += 2 * work::on_sample(rules);
        let fits_sum =
            self.is_guided && !self.catalogue.numbers.is_empty() && self.rng.random_bool(FITTED_SHARE);
        let literal = match fits_sum {
            true => self.fitted_sum([&wants_true, &wants_false], harm_weight)?,
            false => self.drawn_atom([&wants_true, &wants_false], harm_weight, barred)?,
        };
        Some(substitute(rules, &mut |atom| match atom {
            Question::Hole => Value::Open(literal.clone()),
            Question::NextHole => Value::atom(Question::Hole),
            _ => Value::atom(atom),
        }))
    }

    /// Draws an atom, or its opposite. The more steps it gets right, the likelier it is.
    fn drawn_atom(
        &mut self,
        wants: [&[u64]; 2],
        harm_weight: f64,
        barred: Option<Question>,
    ) -> Option<Condition<Question>> {
        let phase = self.rng.random::<u32>() as usize;
        let [helped, harmed] = wants.map(|set| self.overlaps(set, phase));
        let [all_helped, all_harmed] = wants.map(Sample::share);
        self.work += work::of_fill(helped.len());

        let mut gains = Vec::with_capacity(2 * helped.len());
        for (atom, (helped, harmed)) in helped.into_iter().zip(harmed).enumerate() {
            // An atom that is the same on every step that reaches the hole decides nothing.
            let decides = helped + harmed > 0.0
                && helped + harmed < all_helped + all_harmed - 1e-9
                && barred != Some(Question::Listed(atom as AtomId));
            let cost = if decides { self.price * self.catalogue.costs[atom] } else { f64::INFINITY };
            let gain = helped - harm_weight * harmed;
            gains.extend([gain - cost, all_helped - harm_weight * all_harmed - gain - cost]);
        }
        let usual =
            if self.is_guided { PRICE * COOLEST * (HOTTEST / COOLEST).powf(self.rng.random()) } else { 1.0 };
        // A program that plays badly may need a change that the labels speak against.
        let temperature =
            if self.rng.random_bool(BOLD_SHARE) { usual.max(self.charge / 10.0) } else { usual };
        let drawn = self.draw(&gains, temperature)?;
        let literal = Condition::Atom(Question::Listed((drawn / 2) as AtomId));
        Some(if drawn % 2 == 0 { literal } else { !literal })
    }

    /// An index drawn from the Boltzmann distribution of the gains.
    fn draw(&mut self, gains: &[f64], temperature: f64) -> Option<usize> {
        let top = gains.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let near = gains.iter().enumerate().filter(|&(_, gain)| *gain > top - 6.0 * temperature);
        let weighted: Vec<(usize, f64)> =
            near.map(|(index, gain)| (index, ((gain - top) / temperature).exp())).collect();
        weighted.choose_weighted(&mut self.rng, |(_, weight)| *weight).ok().map(|(index, _)| *index)
    }

    pub(super) fn right_steps(&self, rules: &Rules, hole: bool) -> StepSet {
        match &self.course {
            Some(course) => course.right_steps(rules, hole, self.guide),
            None => self.guide.right_steps(rules, hole),
        }
    }

    /// For each atom, the share of all steps that are in `set` and on which it holds.
    fn overlaps(&self, set: &[u64], phase: usize) -> Vec<f64> {
        let mut shares = self.guide.overlaps(set, WORDS_READ, phase);
        let in_mode = self.course.iter().flat_map(|course| &course.in_mode);
        for (atom, steps) in self.catalogue.mode_atoms.clone().zip(in_mode) {
            let mut both = steps.clone();
            bits::keep(&mut both, set, true);
            shares[usize::from(atom)] = Sample::share(&both);
        }
        shares
    }
}
