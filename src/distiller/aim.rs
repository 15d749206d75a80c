//! What the search is after, which depends on whether a short program can follow the oracle's boundaries.

use super::catalogue::Catalogue;
use super::frontier::{Candidate, Frontier};
use crate::Problem;
use crate::merit::{SMOOTH_PLAY_WEIGHT, SMOOTH_PRICE, is_sharp, may_be_smooth, price};

/// Finding out takes two rounds or this share of the budget, and at most this many rounds if no rules come close.
const SURVEY_SHARE: f64 = 0.1;
const SURVEY_ROUNDS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aim {
    /// The most agreement that is worth this price a test.
    Fidelity(f64),
    /// The same with no trials, to learn whether an oracle of continuous features has sharp rules.
    Survey(f64),
    /// It has none, so the shortest rules that play as well.
    Brevity,
}

impl Aim {
    pub fn of(problem: &Problem<'_>) -> Self {
        let price = price(problem.examples);
        if may_be_smooth(problem) { Self::Survey(price) } else { Self::Fidelity(price) }
    }

    /// The aim after so many rounds and this share of the budget.
    pub fn revised(self, frontier: &Frontier, catalogue: &Catalogue<'_>, rounds: usize, spent: f64) -> Self {
        let Self::Survey(price) = self else { return self };
        let shows_sharp_rules = |known: &Candidate| {
            catalogue.program(&known.rules).is_ok_and(|program| is_sharp(&program, known.agreement))
        };
        let is_hopeless = rounds >= SURVEY_ROUNDS && frontier.nearly_exact(price).is_none();
        match frontier.candidates().any(shows_sharp_rules) {
            true => Self::Fidelity(price),
            false if is_hopeless || rounds > 1 && spent > SURVEY_SHARE => Self::Brevity,
            false => self,
        }
    }

    pub fn price(self) -> f64 {
        match self {
            Self::Fidelity(price) | Self::Survey(price) => price,
            Self::Brevity => SMOOTH_PRICE,
        }
    }

    /// The agreement that the whole of the oracle's return is worth, if candidates are played.
    pub fn play_weight(self) -> Option<f64> {
        match self {
            Self::Fidelity(_) => Some(1.0),
            Self::Survey(_) => None,
            Self::Brevity => Some(SMOOTH_PLAY_WEIGHT),
        }
    }

    /// Short rules are found sooner, and steps of physics cost more than the work that they are counted as.
    pub fn share_of_budget(self) -> f64 {
        if self == Self::Brevity { 0.6 } else { 1.0 }
    }

    /// Whether a round that gains so little counts towards a plateau.
    pub fn is_calm(self, gain: f64) -> bool {
        match self {
            Self::Fidelity(price) => gain < price / 2.0,
            Self::Survey(_) => false,
            Self::Brevity => gain < SMOOTH_PRICE / 10.0,
        }
    }

    /// The candidate whose rare mistakes are worth chasing, if any.
    pub fn nearly_exact(self, frontier: &Frontier) -> Option<&Candidate> {
        frontier.nearly_exact(self.price()).filter(|_| self != Self::Brevity)
    }
}
