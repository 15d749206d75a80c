//! What is known, and what may be hoped, of rules that have played only a few levels.

use crate::Estimate;
use crate::distiller::frontier::Candidate;
use crate::merit::{SMOOTH_PLAY_WEIGHT, length_charge};

/// Before any level has differed, one might: by this share of the oracle's return.
const UNSEEN_DIFFERENCE: f64 = 0.07;
/// A guess weighs as much as this many levels.
const GUESS_LEVELS: f64 = 8.0;

pub(super) struct Entrant {
    pub candidate: Candidate,
    /// Its lead as guessed before it played.
    guess: f64,
    pub levels: usize,
    own_return: Estimate,
    /// Its return less the oracle's, level by level, as a share of the oracle's.
    lead: Estimate,
}

/// The likely lead and the agreement of other rules, from which a newcomer's lead is guessed.
#[derive(Clone, Copy)]
pub(super) struct Precedent {
    pub lead: f64,
    pub agreement: f64,
}

impl Precedent {
    pub const ORACLE: Self = Self { lead: 0.0, agreement: 1.0 };
}

impl Entrant {
    /// Rules that make half as many mistakes as the precedent are guessed to fall half as far short.
    pub fn new(candidate: Candidate, precedent: Precedent) -> Self {
        let mistakes = ((1.0 - candidate.agreement) / (1.0 - precedent.agreement)).min(1.0);
        let guess = precedent.lead * mistakes + candidate.agreement - precedent.agreement;
        let (own_return, lead) = Default::default();
        Self { candidate, guess: guess.min(0.0), levels: 0, own_return, lead }
    }

    pub fn note(&mut self, own_return: f64, lead: f64) {
        self.levels += 1;
        self.own_return.add(own_return);
        self.lead.add(lead);
    }

    /// Its lead as measured, drawn towards the guess, since a few levels say little.
    pub fn likely_lead(&self) -> f64 {
        let levels = self.levels as f64;
        (levels * self.lead.mean() + GUESS_LEVELS * self.guess) / (levels + GUESS_LEVELS)
    }

    pub fn hope(&self) -> f64 {
        self.candidate.agreement - length_charge(self.candidate.cost) - self.charge(1.0)
    }

    pub fn merit(&self) -> f64 {
        self.proven().score(0.0) - length_charge(self.candidate.cost)
    }

    /// Its figures on a wary view. A rare failure could be hiding, so one more level counts as lost outright.
    pub fn proven(&self) -> Candidate {
        let (mut candidate, hidden) = (self.candidate.clone(), SMOOTH_PLAY_WEIGHT / (self.levels + 1) as f64);
        (candidate.trial.charge, candidate.trial.mean_return) =
            (self.charge(-1.0) + hidden, self.own_return.mean());
        candidate
    }

    /// The charge for its play, if its return is this many standard errors better than is likely.
    fn charge(&self, errors: f64) -> f64 {
        let levels = self.levels as f64;
        let spread = (self.lead.standard_error() * levels.sqrt()).hypot(UNSEEN_DIFFERENCE);
        SMOOTH_PLAY_WEIGHT * (-self.likely_lead() - errors * spread / (levels + GUESS_LEVELS).sqrt()).max(0.0)
    }
}
