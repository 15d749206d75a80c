//! What a search asks of the environment and the oracle between rounds: trial levels, faults and labels.

use super::Search;
use crate::check::Outcome;
use crate::distiller::aim::Aim;
use crate::distiller::evidence::Origin;
use crate::distiller::frontier::Candidate;
use crate::distiller::ideas::Idea;
use crate::distiller::scoring::Standard;
use crate::distiller::teacher::Teacher;
use crate::distiller::trials::Trials;
use crate::{Error, Seeds};

/// A trial has about this many steps on levels that the oracle has played, and this many on fresh ones.
const PAIRED_STEPS: f64 = 100_000.0;
const FRESH_STEPS: f64 = 60_000.0;
/// Late gains are small, so by the end the fresh levels have grown by this multiple.
const FRESH_GROWTH: f64 = 3.0;
const MOST_HARD_LEVELS: usize = 128;
/// The best program's rival is the best at this share of the price.
const RIVALS_PRICE: f64 = 0.5;

impl<'a> Search<'a> {
    pub(super) fn trials(&mut self) -> Result<Option<Trials<'a>>, Error> {
        let Some((env, weight)) = self.problem.env.zip(self.aim.play_weight()) else { return Ok(None) };
        let examples: Vec<Outcome> = self.problem.examples.iter().map(Outcome::of).collect();
        let per_step = examples.len() as f64 / examples.iter().map(|run| run.steps as f64).sum::<f64>();
        let spent = self.spent();

        let standard = if self.is_hard() && self.distiller.uses(Idea::FreshLevels) {
            Standard::paired(env, &examples, weight).on_average(
                env,
                Seeds::for_fitting(
                    &mut self.rng,
                    (FRESH_STEPS * (1.0 + FRESH_GROWTH * spent) * per_step).ceil() as usize,
                ),
            )
        } else {
            let ordinary = examples.iter().take((PAIRED_STEPS * per_step).ceil() as usize);
            Standard::paired(
                env,
                &self.hard_levels.iter().chain(ordinary).copied().collect::<Vec<_>>(),
                weight,
            )
        };
        let kept = self.trials.take().filter(|last| standard.seeds().starts_with(&last.standard.seeds()));
        let trials = kept.map_or_else(|| Trials::new(env, self.catalogue, standard, self.runner), Ok)?;
        self.work += trials.work_to_make();
        Ok(Some(trials))
    }

    pub(super) fn teacher(&self) -> Option<Teacher<'a>> {
        Some(Teacher { env: self.problem.env?, oracle: self.problem.player()?, runner: self.runner })
    }

    /// Looks for rare faults on fresh levels, keeps them for later rounds, and says whether it found any.
    pub(super) fn find_faults(&mut self, best: &Candidate) -> Result<bool, Error> {
        let mut found = false;
        if let Some(rules) = self.nearly_exact().map(|faithful| faithful.rules.clone()) {
            if let Some(teacher) = self.teacher() {
                let mistaken =
                    teacher.audit(&self.catalogue.program(&rules)?, &mut self.rng, &mut self.work)?;
                self.evidence.add(&mistaken, Origin::Audit);
                found = !mistaken.is_empty();
            }
            self.evidence.note_mistakes(&rules);
            self.evidence.note_mistakes(&best.rules);
        }
        found |= self.find_lost_levels(best)?;
        if let Some((critic, oracle)) = self.problem.critic.zip(self.problem.player()) {
            let lost = critic.lost_levels(&self.catalogue.program(&best.rules)?, oracle, self.runner)?;
            found |= !lost.is_empty();
            self.hard_levels.splice(..0, lost);
        }
        self.hard_levels.truncate(MOST_HARD_LEVELS);
        Ok(found)
    }

    /// The same for a more faithful rival of the best, which the final choice may prefer unless it loses levels.
    pub(super) fn find_rivals_faults(&mut self) -> Result<bool, Error> {
        let is_worth_it =
            self.aim != Aim::Brevity && self.problem.env.is_some_and(|env| env.step_budget().is_none());
        let rival = self.frontier.best(RIVALS_PRICE * self.aim.price()).filter(|_| is_worth_it).cloned();
        rival.map_or(Ok(false), |rival| self.find_lost_levels(&rival))
    }

    fn find_lost_levels(&mut self, candidate: &Candidate) -> Result<bool, Error> {
        let Candidate { rules, exact, trial, .. } = candidate;
        let may_lose =
            self.aim.play_weight().is_some() && !exact && !trial.falls_short && !self.sound.contains(rules);
        let Some(teacher) = self.teacher().filter(|_| may_lose) else { return Ok(false) };
        let lost = teacher.lost_levels(&self.catalogue.program(rules)?, &mut self.rng, &mut self.work)?;
        if lost.is_empty() {
            self.sound.push(rules.clone());
            return Ok(false);
        }
        self.hard_levels.splice(..0, lost);
        self.hard_levels.truncate(MOST_HARD_LEVELS);
        Ok(true)
    }

    pub(super) fn label_runs(&mut self, best: &Candidate) -> Result<(), Error> {
        let Some(teacher) = self.teacher().filter(|_| self.distiller.uses(Idea::Relabelling)) else {
            return Ok(());
        };
        let runs =
            teacher.label_runs(&self.catalogue.program(&best.rules)?, &mut self.rng, &mut self.work)?;
        self.evidence.add(&runs, Origin::Program(self.problem.mode));
        Ok(())
    }
}
