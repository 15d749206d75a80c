//! One chain of simulated annealing.

use std::ops::ControlFlow::{self, Break, Continue};

use rand::RngExt;

use super::catalogue::Rules;
use super::edits::Editor;
use super::frontier::{Candidate, Frontier};
use super::scoring::{EarlyEnd, Race, Trial};
use super::trials::Trials;
use super::work;
use crate::{Error, Runner};

/// The temperature at the start and at the end, as multiples of the price of a test.
const HOT: f64 = 0.8;
const COLD: f64 = 0.08;

pub(super) struct Chain<'a> {
    pub editor: Editor<'a>,
    pub heat: f64,
    pub max_tests: usize,
    /// Whether to give up trials that fall behind.
    pub races: bool,
    pub runner: &'a Runner,
    /// Whether to wind up now, because time is up.
    pub is_over: &'a (dyn Fn() -> bool + Sync),
}

impl Chain<'_> {
    /// Anneals for so much work, on agreement and size and, if there are trials, on how candidates play.
    ///
    /// Returns the best rules met at each size.
    pub fn anneal(
        &mut self,
        start: Rules,
        trials: Option<&Trials<'_>>,
        duration: u64,
    ) -> Result<Frontier, Error> {
        let (began, price) = (self.editor.work, self.editor.price);
        let mut current = self.judge(start, trials)?;
        let mut found = Frontier::default();
        found.offer(&current);
        while self.editor.work < began + duration && !(self.is_over)() {
            self.editor.work += work::EDIT;
            self.editor.charge = current.trial.charge;
            let Some(rules) = self.editor.propose(&current.rules) else { continue };
            // Rules that are too long may still shrink.
            let is_too_long = self.editor.catalogue.size_and_cost(&rules).0
                > self.max_tests.max(current.size.saturating_sub(1));
            if is_too_long || rules == current.rules {
                continue;
            }
            let elapsed = (self.editor.work - began) as f64 / duration as f64;
            let temperature = self.heat * price * HOT * (COLD / HOT).powf(elapsed);
            // Drawing the bar first lets most candidates fall before they are run.
            let bar = current.score(price) + temperature * self.editor.rng.random::<f64>().ln();
            let mut next = self.untried(rules);
            if next.score(price) < bar {
                continue;
            }
            if let Some(trials) = trials {
                // Most moves are only steps on the way. A full trial is for one that would be kept.
                let race = Race {
                    allowed: next.score(price) - bar,
                    rival: self.races.then_some(&current.trial),
                    may_glance: !found.is_extended_by(&next),
                };
                match trials.run(&next.rules, Some(race), self.runner, &mut self.editor.work)? {
                    Continue(trial) if trial.charge <= race.allowed => next.trial = trial,
                    Break(EarlyEnd::KeptUp) => {
                        current = Candidate { trial: current.trial, ..next };
                        continue;
                    }
                    _ => continue,
                }
            }
            found.offer(&next);
            current = next;
        }
        Ok(found)
    }

    /// The rules with their figures on this chain's sample and, if there are any, in the trials.
    pub fn judge(&mut self, rules: Rules, trials: Option<&Trials<'_>>) -> Result<Candidate, Error> {
        let trial =
            trials.map(|trials| trials.run(&rules, None, self.runner, &mut self.editor.work)).transpose()?;
        Ok(Candidate {
            trial: trial.and_then(ControlFlow::continue_value).unwrap_or_default(),
            ..self.untried(rules)
        })
    }

    fn untried(&mut self, rules: Rules) -> Candidate {
        let (size, cost) = self.editor.catalogue.size_and_cost(&rules);
        Candidate {
            agreement: self.editor.agreement(&rules),
            size,
            cost,
            exact: false,
            trial: Trial::default(),
            rules,
        }
    }
}
