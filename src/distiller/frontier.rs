//! The best rules of each size.

use std::collections::BTreeMap;

use super::catalogue::Rules;
use super::trials::Trial;
use crate::merit::{EXACTNESS_IN_TESTS, PRICE};

#[derive(Clone)]
pub(super) struct Candidate {
    pub rules: Rules,
    pub size: usize,
    pub oddness: f64,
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
        self.agreement - self.trial.charge - price * (self.size as f64 + self.oddness - bonus)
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

    /// The smallest of those that agree most, however they play.
    pub fn most_faithful(&self) -> Option<&Candidate> {
        self.0.values().rev().max_by(|a, b| a.agreement.total_cmp(&b.agreement).then(a.exact.cmp(&b.exact)))
    }

    pub fn candidates(&self) -> impl Iterator<Item = &Candidate> {
        self.0.values()
    }
}
