//! The rounds of a search, and when they stop.

use std::time::Instant;

use retort_policies::Program;

use super::catalogue::{Catalogue, Rules};
use super::evidence::{Evidence, Origin};
use super::frontier::{Candidate, Frontier};
use super::rewrite::tidied;
use super::round::Round;
use super::teacher::Teacher;
use super::trials::Trials;
use super::work;
use crate::merit::PRICE;
use crate::seeds::{Generator, Purpose, generator};
use crate::{Error, Problem, Progress, Runner};

/// A chain's work in the first round, as a share of the budget, and its growth from round to round.
const FIRST_DURATION: f64 = 0.0012;
const GROWTH: f64 = 1.2;
/// A round that gains less than this is calm.
const PROGRESS: f64 = PRICE / 2.0;
/// The calm rounds that make a plateau, when the best program plays as well as the oracle and when not.
const PATIENCE: [usize; 2] = [3, 6];
/// Above this agreement, the oracle may well be a program itself.
const NEARLY_EXACT: f64 = 0.99;
const FINALISTS: usize = 7;

pub(super) struct Search<'a> {
    problem: &'a Problem<'a>,
    catalogue: &'a Catalogue<'a>,
    runner: &'a Runner,
    evidence: Evidence<'a>,
    trials: Option<Trials<'a>>,
    frontier: Frontier,
    rng: Generator,
    work: u64,
    deadline: Option<Instant>,
}

impl<'a> Search<'a> {
    pub fn new(problem: &'a Problem<'a>, catalogue: &'a Catalogue<'a>, runner: &'a Runner) -> Self {
        let mut evidence = Evidence::new(catalogue);
        evidence.add(problem.examples, Origin::Oracle);
        let deadline = problem.budget.time_limit.and_then(|limit| Instant::now().checked_add(limit));
        let rng = generator(Purpose::Search, problem.seed);
        Self {
            problem,
            catalogue,
            runner,
            evidence,
            trials: None,
            frontier: Frontier::default(),
            rng,
            work: 0,
            deadline,
        }
    }

    /// Alternates searching and asking the oracle, until a plateau or the end of the budget.
    pub fn run(&mut self) -> Result<(), Error> {
        let trials =
            self.problem.env.map(|env| Trials::new(env, self.catalogue, self.problem.examples, self.runner));
        self.trials = trials.transpose()?;
        let budget = work::BUDGET * self.problem.budget.effort;
        let (mut duration, mut calm) = (FIRST_DURATION * budget, 0);
        for number in 1.. {
            let gain = self.round(duration.min((budget - self.work as f64) / 8.0) as u64)?;
            let Some(best) = self.frontier.best(PRICE).cloned() else { break };
            let (spent, mean_return) =
                ((self.work as f64 / budget).min(1.0), self.trials.as_ref().map(|_| best.trial.mean_return));
            self.runner.report(Progress::Round {
                number,
                spent,
                tests: best.size,
                agreement: best.agreement,
                mean_return,
            });
            if spent >= 1.0 || is_past(self.deadline) {
                break;
            }
            calm = if gain < PROGRESS { calm + 1 } else { 0 };
            let is_settled = best.trial.charge == 0.0 && (best.exact || self.nearly_exact().is_none());
            let is_sound = !self.find_faults(&best)?;
            if calm >= PATIENCE[usize::from(!(is_settled && is_sound))] || self.work as f64 >= budget {
                break;
            }
            self.label_runs(&best)?;
            duration *= GROWTH;
        }
        Ok(())
    }

    /// Runs the chains on a new sample, and returns how much the best score rose.
    fn round(&mut self, duration: u64) -> Result<f64, Error> {
        let typical = self.evidence.typical_sample(&mut self.rng);
        let focused = self.nearly_exact().is_some().then(|| self.evidence.focused_sample(&mut self.rng));
        let is_over = || self.runner.stop().is_requested() || is_past(self.deadline);
        let round = Round {
            catalogue: self.catalogue,
            evidence: &self.evidence,
            trials: self.trials.as_ref(),
            typical: &typical,
            focused: focused.as_ref(),
            max_tests: self.problem.budget.max_tests,
            runner: self.runner,
            is_over: &is_over,
        };
        let (mut frontier, judging) =
            round.judge(&self.frontier.candidates().map(|known| &known.rules).collect::<Vec<_>>())?;
        let best_score =
            |frontier: &Frontier| frontier.best(PRICE).map_or(f64::NEG_INFINITY, |best| best.score(PRICE));
        let before = best_score(&frontier);
        let (found, exploring) = round.explore(&frontier, duration, &mut self.rng)?;
        let (new, rejudging) = round.judge(&found.iter().collect::<Vec<&Rules>>())?;
        new.candidates().for_each(|candidate| frontier.offer(candidate));
        self.work += judging + exploring + rejudging;
        self.frontier = frontier;
        Ok(best_score(&self.frontier) - before)
    }

    fn nearly_exact(&self) -> Option<&Candidate> {
        let exact = self.frontier.best(PRICE).filter(|best| best.exact);
        exact.or(self.frontier.most_faithful().filter(|faithful| faithful.agreement > NEARLY_EXACT))
    }

    fn teacher(&self) -> Option<Teacher<'a>> {
        Some(Teacher { env: self.problem.env?, oracle: self.problem.oracle?, runner: self.runner })
    }

    /// Looks for rare faults on fresh levels, keeps them for later rounds, and says whether it found any.
    fn find_faults(&mut self, best: &Candidate) -> Result<bool, Error> {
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
        if let Some((teacher, trials)) = self.teacher().zip(self.trials.as_mut()).filter(|_| !best.exact) {
            let lost =
                teacher.lost_levels(&self.catalogue.program(&best.rules)?, &mut self.rng, &mut self.work)?;
            trials.add_hard(&lost, self.runner)?;
            found |= !lost.is_empty();
        }
        Ok(found)
    }

    fn label_runs(&mut self, best: &Candidate) -> Result<(), Error> {
        if let Some(teacher) = self.teacher() {
            let runs =
                teacher.label_runs(&self.catalogue.program(&best.rules)?, &mut self.rng, &mut self.work)?;
            self.evidence.add(&runs, Origin::Program);
        }
        Ok(())
    }

    /// The best program, its closest rivals, and a few smaller ones that show the trade-off.
    pub fn finalists(&self) -> Result<Vec<Program>, Error> {
        let Some(best) = self.frontier.best(PRICE) else { return self.runner.go_on().map(|()| Vec::new()) };
        let mut rivals = self.frontier.undominated();
        // Validation is too short to tell an exact program from one that is nearly so.
        rivals.retain(|rival| rival.size != best.size && !(best.exact && rival.agreement > 0.9));
        rivals.sort_by(|first, second| second.score(PRICE).total_cmp(&first.score(PRICE)));
        let mut others = rivals.split_off(rivals.len().min(FINALISTS / 2));
        others.retain(|other| other.size > 0);
        others.sort_by_key(|other| other.size);
        let spread = others.iter().step_by(others.len().div_ceil(FINALISTS / 2).max(1));
        let chosen = [best].into_iter().chain(rivals).chain(spread.copied());
        chosen.map(|candidate| Ok(self.catalogue.program(&tidied(&candidate.rules))?)).collect()
    }
}

fn is_past(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}
