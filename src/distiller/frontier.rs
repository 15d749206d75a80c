//! The best rules of each size.

use std::collections::BTreeMap;

use super::catalogue::Rules;
use super::scoring::Trial;
use crate::merit::{EXACTNESS_IN_TESTS, PRICE};

/// Above this agreement, the oracle may well be a program itself.
const NEARLY_EXACT: f64 = 0.99;

#[derive(Clone)]
pub(super) struct Candidate {
    pub rules: Rules,
    pub size: usize,
    /// Its size, with the oddness of its atoms added.
    pub cost: f64,
    /// On a sample.
    pub agreement: f64,
    /// Whether it is known to be right on every labelled step.
    pub exact: bool,
    pub trial: Trial,
}

impl Candidate {
    /// The search's stand-in for [`merit`](crate::merit::merit), at some price a test.
    pub fn score(&self, price: f64) -> f64 {
        let bonus = if self.exact { EXACTNESS_IN_TESTS } else { 0.0 };
        self.agreement - self.trial.charge - price * (self.cost - bonus)
    }
}

#[derive(Clone, Default)]
pub(super) struct Frontier(BTreeMap<usize, Candidate>);

impl Frontier {
    pub fn offer(&mut self, candidate: &Candidate) {
        if self.0.get(&candidate.size).is_none_or(|held| candidate.score(PRICE) > held.score(PRICE)) {
            self.0.insert(candidate.size, candidate.clone());
        }
    }

    /// Whether a candidate beats the one of its size, and every smaller one before size is charged for.
    pub fn is_extended_by(&self, candidate: &Candidate) -> bool {
        self.0.range(..=candidate.size).all(|(&size, held)| {
            let price = if size == candidate.size { PRICE } else { 0.0 };
            candidate.score(price) > held.score(price)
        })
    }

    /// The candidates that beat every smaller one before size is charged for, smallest first.
    pub fn undominated(&self) -> Vec<&Candidate> {
        let mut kept: Vec<&Candidate> = Vec::new();
        for candidate in self.0.values() {
            if kept.last().is_none_or(|smaller| {
                candidate.score(0.0) > smaller.score(0.0) || candidate.exact && !smaller.exact
            }) {
                kept.push(candidate);
            }
        }
        kept
    }

    pub fn best(&self, price: f64) -> Option<&Candidate> {
        self.0.values().rev().max_by(|first, second| first.score(price).total_cmp(&second.score(price)))
    }

    /// The best candidate if it is exact, or else the smallest of those that agree most, if that is nearly always.
    pub fn nearly_exact(&self, price: f64) -> Option<&Candidate> {
        let most_faithful = self
            .0
            .values()
            .rev()
            .max_by(|a, b| a.agreement.total_cmp(&b.agreement).then(a.exact.cmp(&b.exact)));
        self.best(price)
            .filter(|best| best.exact)
            .or(most_faithful.filter(|faithful| faithful.agreement > NEARLY_EXACT))
    }

    /// The best candidates at a few prices: all that is worth a trial in a slow environment.
    pub fn shortlist<'a>(candidates: impl Iterator<Item = &'a Candidate>, price: f64) -> Self {
        let all = Self::from_iter(candidates);
        [0.3, 1.0, 4.0, 16.0].into_iter().filter_map(|factor| all.best(factor * price)).collect()
    }

    pub fn candidates(&self) -> impl Iterator<Item = &Candidate> {
        self.0.values()
    }
}

impl<'a> FromIterator<&'a Candidate> for Frontier {
    fn from_iter<I: IntoIterator<Item = &'a Candidate>>(candidates: I) -> Self {
        let mut frontier = Self::default();
        candidates.into_iter().for_each(|candidate| frontier.offer(candidate));
        frontier
    }
}
