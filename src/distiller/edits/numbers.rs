//! Changes to the figures of a threshold or a weighted sum. Each new figure is as round as its change allows.

use rand::RngExt;
use rand::seq::IndexedRandom;
use retort_policies::Condition;

use super::Editor;
use crate::bits;
use crate::distiller::boundary::{Column, POINTS, Plane};
use crate::distiller::catalogue::{Question, Rules};
use crate::distiller::rewrite::{Value, substitute_at};
use crate::distiller::sample::Sample;
use crate::distiller::sums::{MOST_TERMS, Sum};
use crate::distiller::thresholds::roundest;
use crate::distiller::work;

/// The smallest change, as a share of a sum's spread.
const FINEST: f64 = 0.002;
/// The most by which a fitted figure is rounded, as a share of its sum's leading term.
const ROUNDING: f64 = 0.04;
/// A sum turns about the nearest to its threshold of this many steps.
const PIVOTS: usize = 24;
/// The most further changes that are tried on the labels alone, as a new term seldom pays at once.
const MOST_CLIMBS: usize = 12;

impl Editor<'_> {
    pub(super) fn change_numbers(&mut self, rules: &Rules) -> Option<Rules> {
        let sums = rules.atoms().into_iter().map(|&question| self.catalogue.as_sum(question));
        let sums: Vec<(usize, Sum)> =
            sums.enumerate().filter_map(|(place, sum)| Some((place, sum?))).collect();
        let &(place, sum) = sums.choose(&mut self.rng)?;
        let with = |(sum, holds): (Sum, bool)| {
            let asked = Condition::Atom(Question::Sum(sum));
            substitute_at(rules, place, |_| Value::Open(if holds { asked.clone() } else { !asked.clone() }))
        };
        let (reshapes, climbs) = (self.rng.random_bool(0.3), self.rng.random_range(0..=MOST_CLIMBS));
        let mut best = if reshapes { self.with_other_terms(sum)? } else { (self.nudged(sum), true) };
        if self.rng.random_bool(if reshapes { 0.7 } else { 0.1 }) {
            let mut agreement = self.agreement(&with(best));
            for _ in 0..climbs {
                let next = (self.nudged(best.0), best.1);
                let next_agreement = self.agreement(&with(next));
                if next_agreement > agreement {
                    (best, agreement) = (next, next_agreement);
                }
            }
        }
        Some(with(best))
    }

    /// A sum that holds on the first set of steps and not on the second, which counts `harm_weight` times as much.
    pub(super) fn fitted_sum(&mut self, wants: [&[u64]; 2], harm_weight: f64) -> Option<Condition<Question>> {
        let (numbers, [helped, harmed]) = (&self.catalogue.numbers, wants.map(Sample::share));
        let above = (POINTS as f64 * helped / (helped + harm_weight * harmed)) as usize;
        let above = Some(above).filter(|above| (1..POINTS).contains(above))?;
        let mut steps = bits::spread(wants[0], above, self.rng.random());
        steps.extend(bits::spread(wants[1], POINTS - above, self.rng.random()));
        self.work += work::of_plane(numbers.len());

        let (mut columns, mut means): (Vec<Column>, Vec<f32>) = Default::default();
        for (place, number) in numbers.iter().enumerate() {
            let values: Column = std::array::from_fn(|point| self.guide.values(place)[steps[point]]);
            let mean = values.iter().sum::<f32>() / POINTS as f32;
            columns.push(values.map(|value| (value - mean) / number.spread as f32));
            means.push(mean);
        }
        let sides = std::array::from_fn(|point| f32::from(point < above));
        let plane = Plane::fit(&columns, &sides, self.rng.random_range(1..=MOST_TERMS))?;

        // The weightiest term leads, with a weight of 1. The others are rounded by less than they could matter.
        let mut weights: Vec<(usize, f64)> = plane.weights().collect();
        weights.sort_by(|(_, first), (_, second)| second.abs().total_cmp(&first.abs()));
        let (leader, lead) = (&numbers[weights[0].0], weights[0].1);
        let slack = leader.spread * ROUNDING * self.rng.random::<f64>();
        let mut terms: Vec<(usize, f64)> = weights
            .into_iter()
            .map(|(place, weight)| {
                let spread = numbers[place].spread;
                (place, rounded(weight / lead * leader.spread / spread, slack / spread))
            })
            .collect();
        terms[0].1 = 1.0;
        terms.retain(|&(_, weight)| weight != 0.0);
        let at_mean: f64 = terms.iter().map(|&(place, weight)| weight * f64::from(means[place])).sum();
        let threshold =
            Some(at_mean - plane.constant() / lead * leader.spread).filter(|figure| figure.is_finite())?;
        let asked = Condition::Atom(Question::Sum(self.new_sum(&terms, rounded(threshold, slack / 2.0))));
        Some(if lead > 0.0 { asked } else { !asked })
    }

    /// Moves the threshold, turns the sum, or both.
    fn nudged(&mut self, sum: Sum) -> Sum {
        let mut terms = terms_of(sum);
        let reach = self.spread(&terms) * FINEST.powf(self.rng.random());
        let changed = self.rng.random_range(1..1_u32 << terms.len());
        for (_, (number, weight)) in
            terms.iter_mut().enumerate().skip(1).filter(|(bit, _)| changed >> bit & 1 == 1)
        {
            *weight = self.near(*weight, reach / self.catalogue.numbers[*number].spread);
        }
        terms.retain(|&(_, weight)| weight != 0.0);
        let threshold =
            if self.rng.random_bool(0.3) { sum.threshold().into() } else { self.pivoted(sum, &terms) };
        let threshold =
            if changed & 1 == 1 { self.near(threshold, reach) } else { rounded(threshold, reach / 4.0) };
        self.new_sum(&terms, threshold)
    }

    /// Adds a term, drops one, or both. The first weight stays 1, which may turn the question round.
    fn with_other_terms(&mut self, sum: Sum) -> Option<(Sum, bool)> {
        let (mut terms, numbers) = (terms_of(sum), &self.catalogue.numbers);
        let (spread, count) = (self.spread(&terms), terms.len());
        let adds = count == 1 || self.rng.random_bool(0.6);
        if !adds || count == MOST_TERMS || self.rng.random_bool(0.3) && count > 1 {
            terms.remove(self.rng.random_range(0..count));
        }
        if adds {
            let number = self.rng.random_range(0..numbers.len());
            let weight = self.rng.random_range(-1.0..1.0) * spread / numbers[number].spread;
            terms.iter().all(|&(other, _)| other != number).then(|| terms.push((number, weight)))?;
        }
        let lead = terms[0].1;
        let threshold = rounded(self.pivoted(sum, &terms) / lead, (0.05 * spread / lead).abs());
        terms
            .iter_mut()
            .for_each(|(_, weight)| *weight = rounded(*weight / lead, (0.05 * *weight / lead).abs()));
        Some((self.new_sum(&terms, threshold), lead > 0.0))
    }

    fn new_sum(&mut self, terms: &[(usize, f64)], threshold: f64) -> Sum {
        let sum = Sum::new(terms, threshold);
        self.work += work::of_sum(sum);
        sum
    }

    /// The threshold with which new terms still pass through a point on the old boundary.
    fn pivoted(&mut self, old: Sum, terms: &[(usize, f64)]) -> f64 {
        let sample = self.sample;
        let margin = |step: usize| f64::from(old.margin(|number| sample.values(number)[step]));
        let steps = (0..PIVOTS).map(|_| self.rng.random_range(0..Sample::STEPS));
        let pivot = steps.min_by(|&a, &b| margin(a).abs().total_cmp(&margin(b).abs())).unwrap_or(0);
        let at_pivot: f64 =
            terms.iter().map(|&(number, weight)| weight * f64::from(sample.values(number)[pivot])).sum();
        Some(at_pivot - margin(pivot)).filter(|threshold| threshold.is_finite()).unwrap_or(0.0)
    }

    fn spread(&self, terms: &[(usize, f64)]) -> f64 {
        terms
            .iter()
            .fold(0.0, |all, &(number, weight)| all.hypot(weight * self.catalogue.numbers[number].spread))
    }

    fn near(&mut self, figure: f64, reach: f64) -> f64 {
        let change = reach * self.rng.random_range(-1.0..1.0);
        rounded(figure + change, change.abs() / 2.0)
    }
}

fn terms_of(sum: Sum) -> Vec<(usize, f64)> {
    sum.terms().map(|(number, weight)| (number, weight.into())).collect()
}

fn rounded(figure: f64, slack: f64) -> f64 {
    roundest(figure - slack, figure + slack)
}
