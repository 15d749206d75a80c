//! The rounds of a search, and when they stop.

mod inquiry;

use std::time::Instant;

use retort_policies::Program;

use super::aim::Aim;
use super::catalogue::{Catalogue, Rules};
use super::evidence::{Evidence, Origin};
use super::frontier::{Candidate, Frontier};
use super::ideas::{Distiller, Idea};
use super::plans::{self, CHAINS};
use super::rewrite::tidied;
use super::round::Round;
use super::teacher::Teacher;
use super::tournament::Tournament;
use super::trials::Trials;
use super::work;
use crate::check::Outcome;
use crate::seeds::{Generator, Purpose, generator};
use crate::{Error, Problem, Progress, Runner};

/// A chain's work in the first round, and its growth from round to round.
const FIRST_DURATION: f64 = 55e6;
const GROWTH: f64 = 1.3;
/// Fresh levels take a while to make, so rounds that use them are longer, and grow more slowly.
const LEAST_HARD_DURATION: f64 = 450e6;
const HARD_GROWTH: f64 = 1.2;
/// However small the budget, it is spread over this many rounds.
const FEWEST_ROUNDS: f64 = 6.0;
/// The calm rounds that make a plateau, when the best program plays as well as the oracle and when not.
const PATIENCE: [usize; 2] = [3, 6];
/// One calm round is enough if so many chains that started afresh have ended within a test's price of a sound best,
/// in this round and that which found it.
const CONFIRMATIONS: usize = 5;
/// Modes are tried in this round, before rules have grown to do without them, and then in calm ones.
const FIRST_TRY_OF_MODES: usize = 2;

pub(super) struct Search<'a> {
    distiller: &'a Distiller,
    problem: &'a Problem<'a>,
    catalogue: &'a Catalogue<'a>,
    runner: &'a Runner,
    aim: Aim,
    evidence: Evidence<'a>,
    /// The oracle's episodes on levels that a good candidate once lost, the latest first.
    hard_levels: Vec<Outcome>,
    /// Rules that lost none of the fresh levels that they were tried on.
    sound: Vec<Rules>,
    /// The last round's, which the next may play again.
    trials: Option<Trials<'a>>,
    frontier: Frontier,
    /// The best rules of each chain in the last round.
    lineages: Vec<Rules>,
    rng: Generator,
    work: u64,
    deadline: Option<Instant>,
}

/// What a round did for the best score.
struct Advance {
    gain: f64,
    /// The chains that started afresh and came near it.
    confirmations: usize,
}

impl<'a> Search<'a> {
    pub fn new(
        distiller: &'a Distiller,
        problem: &'a Problem<'a>,
        catalogue: &'a Catalogue<'a>,
        runner: &'a Runner,
    ) -> Self {
        Self {
            distiller,
            problem,
            catalogue,
            runner,
            aim: Aim::of(problem),
            evidence: Evidence::new(catalogue, runner),
            hard_levels: Vec::new(),
            sound: Vec::new(),
            trials: None,
            frontier: Frontier::default(),
            lineages: Vec::from_iter(catalogue.start.clone()),
            rng: generator(Purpose::Search, problem.seed),
            work: 0,
            deadline: problem.budget.time_limit.and_then(|limit| Instant::now().checked_add(limit)),
        }
    }

    /// Alternates searching and asking the oracle, until a plateau or the end of the budget.
    pub fn run(&mut self) -> Result<(), Error> {
        self.evidence.add(self.problem.examples, Origin::Oracle);
        let (mut duration, mut calm, mut confirmed) = (FIRST_DURATION, 0, 0);
        for number in 1.. {
            let affordable = (1.0 - self.spent()).min(1.0 / FEWEST_ROUNDS) * self.budget();
            let Advance { gain, confirmations } = self.round(
                duration.min(affordable / CHAINS as f64) as u64,
                self.wants_modes(number == FIRST_TRY_OF_MODES || calm % 3 == 1),
            )?;
            let Some(best) = self.best().cloned() else { break };
            let (spent, mean_return) = (
                self.spent().min(1.0),
                self.problem.env.and(self.aim.play_weight()).map(|_| best.trial.mean_return),
            );
            self.runner.report(Progress::Round {
                number,
                spent,
                tests: best.size,
                agreement: best.agreement,
                mean_return,
            });
            self.runner.go_on()?;
            if spent >= 1.0 || is_past(self.deadline) {
                break;
            }
            (calm, confirmed) = if self.aim.is_calm(gain) { (calm + 1, confirmed) } else { (0, 0) };
            confirmed += confirmations;
            let is_settled = self.aim == Aim::Brevity
                || best.trial.charge == 0.0 && (best.exact || self.nearly_exact().is_none());
            let is_sound = !self.find_faults(&best)?;
            let has_faulty_rival = is_sound && self.find_rivals_faults()?;
            let is_confirmed = !has_faulty_rival
                && confirmed >= CONFIRMATIONS
                && self.aim != Aim::Brevity
                && self.nearly_exact().is_none();
            let patience = match is_settled && is_sound {
                true if is_confirmed => 1,
                plays_as_well => PATIENCE[usize::from(!plays_as_well)],
            };
            if calm >= patience || self.spent() >= 1.0 {
                break;
            }
            self.label_runs(&best)?;
            self.aim = self.aim.revised(&self.frontier, self.catalogue, number, self.spent());
            if let Some(teacher) = self.teacher().filter(|_| self.aim == Aim::Brevity)
                && teacher.env.step_budget().is_some()
            {
                return self.hold_tournament(teacher, number + 1);
            }
            duration = match self.is_hard() {
                true => (duration * HARD_GROWTH).max(LEAST_HARD_DURATION),
                false => duration * GROWTH,
            };
        }
        Ok(())
    }

    fn best(&self) -> Option<&Candidate> {
        self.frontier.best(self.aim.price())
    }

    fn nearly_exact(&self) -> Option<&Candidate> {
        self.aim.nearly_exact(&self.frontier)
    }

    fn budget(&self) -> f64 {
        work::BUDGET * self.problem.budget.effort * self.aim.share_of_budget()
    }

    fn spent(&self) -> f64 {
        self.work as f64 / self.budget()
    }

    /// Whether the best program so far is short of the oracle's return, and no exact copy is in sight.
    fn is_hard(&self) -> bool {
        self.nearly_exact().is_none() && self.best().is_some_and(|best| best.trial.falls_short)
    }

    /// Whether the next round works with modes: while the best rules have some, and now and then as a try.
    fn wants_modes(&self, is_due: bool) -> bool {
        let best = self.best();
        let rules = best.map(|best| &best.rules).or(self.catalogue.start.as_ref());
        let tries = is_due
            && self.aim != Aim::Brevity
            && self.distiller.uses(Idea::Modes)
            && best.is_some_and(|best| !best.exact);
        tries || rules.is_some_and(|rules| self.catalogue.modes_used(rules) > 1)
    }

    /// Runs the chains on a new sample.
    fn round(&mut self, duration: u64, has_modes: bool) -> Result<Advance, Error> {
        let (trials, is_hard, spent, price) =
            (self.trials()?, self.is_hard(), self.spent(), self.aim.price());
        let is_frugal = trials.as_ref().is_some_and(Trials::are_dear);
        if is_frugal {
            self.frontier = Frontier::shortlist(self.frontier.candidates(), price);
            self.lineages.truncate(usize::from(self.frontier.best(price).is_none()));
        }
        let typical = match has_modes {
            true => self.evidence.ordered_sample(&mut self.rng),
            false => self.evidence.typical_sample(&mut self.rng),
        };
        let focused = (!has_modes && self.nearly_exact().is_some())
            .then(|| self.evidence.focused_sample(&mut self.rng));
        let aimed = (!has_modes && is_hard && self.distiller.uses(Idea::AimedEdits))
            .then(|| self.evidence.failure_sample(&mut self.rng));
        let is_over = || self.runner.stop().is_requested() || is_past(self.deadline);
        let Self { distiller, catalogue, runner, ref evidence, .. } = *self;
        let (typical, focused, max_tests) = (&typical, focused.as_ref(), self.problem.budget.max_tests);
        let round = Round {
            distiller,
            catalogue,
            evidence,
            trials: trials.as_ref(),
            typical,
            focused,
            aimed: aimed.as_ref(),
            max_tests,
            runner,
            is_over: &is_over,
        };

        let can_judge = |rules: &Rules| has_modes || catalogue.modes_used(rules) == 1;
        self.lineages.retain(can_judge);
        let known = self.frontier.candidates().map(|known| &known.rules).filter(|rules| can_judge(rules));
        let known: Vec<&Rules> = self.lineages.iter().chain(known).collect();
        let mut known = round.judge(&known, &mut self.work)?;
        let mut frontier = Frontier::from_iter(&known);
        known.truncate(self.lineages.len());
        let best_score =
            |frontier: &Frontier| frontier.best(price).map_or(f64::NEG_INFINITY, |best| best.score(price));
        let (before, may_restart) = (best_score(&frontier), catalogue.start.is_none());

        let plans = match is_hard && self.aim != Aim::Brevity && !is_frugal {
            true => plans::deep(&frontier, &known, price, spent, may_restart, &mut self.rng),
            false => plans::broad(&frontier, price, may_restart, &mut self.rng),
        };
        let findings = round.explore(&plans, duration)?;
        self.work += findings.iter().map(|found| found.work).sum::<u64>();
        let fresh = plans.iter().zip(&findings).filter(|(plan, _)| plan.start.is_none());
        let fresh: Vec<f64> = fresh.map(|(_, found)| best_score(&found.frontier)).collect();
        let found = findings.iter().flat_map(|found| found.frontier.undominated());
        let shortlist = is_frugal.then(|| Frontier::shortlist(found.clone(), price));
        let found = shortlist.as_ref().map_or_else(|| found.collect(), Frontier::undominated);
        let found: Vec<&Rules> = found.into_iter().map(|found| &found.rules).collect();
        round.judge(&found, &mut self.work)?.iter().for_each(|candidate| frontier.offer(candidate));
        self.lineages =
            findings.iter().filter_map(|found| Some(found.frontier.best(price)?.rules.clone())).collect();
        (self.frontier, self.trials) = (frontier, trials);
        let after = best_score(&self.frontier);
        let confirmations = fresh.into_iter().filter(|own| (own - after).abs() < price).count();
        Ok(Advance { gain: after - before, confirmations })
    }

    fn hold_tournament(&mut self, teacher: Teacher<'a>, first_round: usize) -> Result<(), Error> {
        let Self {
            distiller, problem, catalogue, runner, work, deadline, ref mut evidence, ref mut rng, ..
        } = *self;
        let is_over = &|| runner.stop().is_requested() || is_past(deadline);
        let tournament = Tournament { distiller, problem, catalogue, teacher, evidence, rng, work, is_over };
        tournament.run(first_round, &mut self.frontier)
    }

    /// The frontier, best first.
    pub fn programs(&self) -> Result<Vec<Program>, Error> {
        let mut ranked = self.frontier.undominated();
        ranked.retain(|candidate| candidate.size <= self.problem.budget.max_tests);
        ranked.sort_by(|first, second| {
            second.score(self.aim.price()).total_cmp(&first.score(self.aim.price()))
        });
        // Validation is too short to tell an exact program from one that is nearly so.
        if let Some(exact) = ranked.first().filter(|best| best.exact).map(|best| best.size) {
            ranked.retain(|rival| rival.size == exact || rival.agreement <= 0.9);
        }
        ranked
            .iter()
            .map(|candidate| Ok(self.catalogue.program(&tidied(&candidate.rules))?.simplified()))
            .collect()
    }
}

fn is_past(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}
