//! The search for brief rules in a slow environment, where a few thousand episodes must do.
//!
//! Annealing would spend them all on its first few edits. Here every entrant keeps its results, on levels that
//! all share, and the next episodes go to whichever could still prove the best.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::catalogue::Catalogue;
use super::evidence::{Evidence, Origin};
use super::frontier::{Candidate, Frontier};
use super::plans::CHAINS;
use super::round::{Plan, Round};
use super::teacher::Teacher;
use super::{Distiller, work};
use crate::merit::{SMOOTH_PLAY_WEIGHT, SMOOTH_PRICE, return_scale};
use crate::seeds::Generator;
use crate::{Episode, Error, Estimate, Player, Problem, Progress, Rollout, Seeds};

const ROUNDS: usize = 12;
/// A chain's work in a round, at full effort.
const DURATION: f64 = 70e6;
/// The prices at which chains fit the labels, so that their rules come in every size.
const PRICES: [f64; CHAINS] = [0.001, 0.002, 0.003, 0.005, 0.008, 0.012, 0.02, 0.04];
/// A newcomer plays this many levels. Newcomers take about this share of a round's episodes.
const FIRST_LEVELS: usize = 3;
const NEWCOMERS_SHARE: f64 = 0.45;
/// The most newcomers that are fitted to the labels. The rest are neighbours of the leaders.
const MOST_FITTED: usize = 16;
const MOST_NEWCOMERS: usize = 48;
const LEADERS: usize = 3;
/// A neighbour may agree this much less than its leader.
const SLACK: f64 = 0.03;
/// Validation has fewer levels than the leaders have played, so it gets only rivals within this many tests.
const MARGIN: f64 = 2.0;
/// Before any level has differed, one might: by this share of the oracle's return.
const UNSEEN_DIFFERENCE: f64 = 0.07;
/// A guess weighs as much as this many levels.
const GUESS_LEVELS: f64 = 8.0;

pub(super) struct Tournament<'a, 'b> {
    pub distiller: &'a Distiller,
    pub problem: &'a Problem<'a>,
    pub catalogue: &'a Catalogue<'a>,
    pub teacher: Teacher<'a>,
    pub evidence: &'b mut Evidence<'a>,
    pub rng: &'b mut Generator,
    /// The search's work so far. Here only steps of the environment add to it.
    pub work: u64,
    pub is_over: &'b (dyn Fn() -> bool + Sync),
}

struct Entrant {
    candidate: Candidate,
    /// Its lead as guessed before it played: a leader's, plus what it gains on that leader in agreement.
    guess: f64,
    levels: usize,
    own_return: Estimate,
    /// Its return less the oracle's, level by level, as a share of the oracle's.
    lead: Estimate,
}

impl Entrant {
    fn new(candidate: Candidate, guess: f64) -> Self {
        let (own_return, lead) = Default::default();
        Self { candidate, guess: guess.min(0.0), levels: 0, own_return, lead }
    }

    /// Its lead as measured, drawn towards the guess, since a few levels say little.
    fn likely_lead(&self) -> f64 {
        let levels = self.levels as f64;
        (levels * self.lead.mean() + GUESS_LEVELS * self.guess) / (levels + GUESS_LEVELS)
    }

    /// The charge for its play, if its return is this many standard errors better than is likely.
    fn charge(&self, errors: f64) -> f64 {
        let levels = self.levels as f64;
        let spread = (self.lead.standard_error() * levels.sqrt()).hypot(UNSEEN_DIFFERENCE);
        SMOOTH_PLAY_WEIGHT * (-self.likely_lead() - errors * spread / (levels + GUESS_LEVELS).sqrt()).max(0.0)
    }

    fn hope(&self) -> f64 {
        self.candidate.score(SMOOTH_PRICE) - self.charge(1.0)
    }

    /// Its figures on a wary view. A rare failure could be hiding, so one more level counts as lost outright.
    fn proven(&self) -> Candidate {
        let (mut candidate, hidden) = (self.candidate.clone(), SMOOTH_PLAY_WEIGHT / (self.levels + 1) as f64);
        (candidate.trial.charge, candidate.trial.mean_return) =
            (self.charge(-1.0) + hidden, self.own_return.mean());
        candidate
    }
}

impl Tournament<'_, '_> {
    /// Plays its rounds, numbered from `first`, and keeps the best rules and their close rivals in `frontier`.
    pub fn run(mut self, first: usize, frontier: &mut Frontier) -> Result<(), Error> {
        let (mut entrants, runner) = (Vec::new(), self.teacher.runner);
        let budget = work::BUDGET * self.problem.budget.effort.min(1.0);
        let mut newcomers: Vec<Entrant> = frontier
            .undominated()
            .into_iter()
            .map(|known| Entrant::new(known.clone(), known.agreement - 1.0))
            .collect();
        for round in 0..ROUNDS {
            let share = (budget - self.work as f64).max(0.0) / (ROUNDS - round) as f64;
            let (until, room) = (self.work + share as u64, self.room_within(share).min(MOST_NEWCOMERS));
            newcomers.extend(self.newcomers(&entrants, room)?);
            newcomers.truncate(room.max(LEADERS));
            for mut entrant in newcomers.drain(..) {
                self.play(&mut entrant)?;
                entrants.push(entrant);
            }
            self.race(&mut entrants, until)?;

            let merit = |entrant: &Entrant| entrant.proven().score(SMOOTH_PRICE);
            entrants.sort_by(|first, second| merit(second).total_cmp(&merit(first)));
            let Some(best) = entrants.first() else { break };
            *frontier = Frontier::default();
            let rivals =
                entrants.iter().take_while(|entrant| merit(entrant) >= merit(best) - MARGIN * SMOOTH_PRICE);
            rivals.for_each(|entrant| frontier.offer(&entrant.proven()));
            let (&Candidate { size, agreement, .. }, spent) = (&best.candidate, self.work as f64 / budget);
            let mean_return = Some(best.own_return.mean());
            runner.report(Progress::Round {
                number: first + round,
                spent: spent.min(1.0),
                tests: size,
                agreement,
                mean_return,
            });
            if spent >= 1.0 || (self.is_over)() {
                break;
            }
            let runs = self.teacher.label_runs(
                &self.catalogue.program(&best.candidate.rules)?,
                self.rng,
                &mut self.work,
            )?;
            self.evidence.add(&runs, Origin::Program(self.problem.mode), runner)?;
        }
        Ok(())
    }

    /// How many newcomers a round of so much work has room for.
    fn room_within(&self, work: f64) -> usize {
        let examples = self.problem.examples;
        let steps = FIRST_LEVELS * examples.iter().map(Episode::steps).sum::<usize>() / examples.len();
        (NEWCOMERS_SHARE * work / work::of_live_steps(self.teacher.env, steps) as f64).ceil() as usize
    }

    /// Rules that have not played yet. `ranked` has the leaders first.
    fn newcomers(&mut self, ranked: &[Entrant], room: usize) -> Result<Vec<Entrant>, Error> {
        let (sample, rng) = (self.evidence.typical_sample(self.rng), &mut *self.rng);
        let round = Round {
            distiller: self.distiller,
            catalogue: self.catalogue,
            evidence: self.evidence,
            trials: None,
            typical: &sample,
            focused: None,
            aimed: None,
            max_tests: self.problem.budget.max_tests,
            runner: self.teacher.runner,
            is_over: self.is_over,
        };
        let stateless =
            ranked.iter().filter(|leader| self.catalogue.modes_used(&leader.candidate.rules) == 1);
        let leaders: Vec<&Entrant> = stateless.take(LEADERS).collect();
        let plans = PRICES.map(|price| {
            let start = leaders
                .choose(rng)
                .map(|leader| &leader.candidate.rules)
                .filter(|_| rng.random())
                .or(self.catalogue.start.as_ref());
            Plan { start, price, heat: 1.0, is_focused: false, seed: rng.random() }
        });
        let findings = round.explore(&plans, (DURATION * self.problem.budget.effort) as u64)?;
        let near_price = findings.iter().zip(PRICES).flat_map(|(found, price)| {
            [1.0, 3.0].into_iter().filter_map(move |factor| found.frontier.best(factor * price))
        });
        let mut fitted: Vec<&Candidate> = near_price.collect();
        fitted.shuffle(rng);

        let (mut found, mut chain) = (Vec::new(), round.chain(&sample, SMOOTH_PRICE / 10.0, rng.random()));
        // `offset` is a leader's lead less its agreement on this sample.
        let admit = |found: &mut Vec<Entrant>, new: Candidate, offset: f64| {
            let mut known = ranked.iter().chain(&*found);
            if new.size <= round.max_tests && known.all(|known| known.candidate.rules != new.rules) {
                let guess = offset + new.agreement;
                found.push(Entrant::new(new, guess));
            }
        };
        let offset = leaders
            .first()
            .map_or(-1.0, |best| best.likely_lead() - chain.editor.agreement(&best.candidate.rules));
        for candidate in fitted.into_iter().take(MOST_FITTED.min(room.div_ceil(2))) {
            admit(&mut found, candidate.clone(), offset);
        }
        for _ in 0..50 * room {
            let Some(&leader) = leaders.choose(rng).filter(|_| found.len() < room) else { break };
            let Candidate { rules: own, size, .. } = &leader.candidate;
            let Some(rules) = chain.editor.propose(own) else { continue };
            let (neighbour, usual) = (chain.judge(rules, None)?, chain.editor.agreement(own));
            // One that agrees exactly as often most likely acts alike, so it must at least be shorter.
            if neighbour.agreement >= usual - SLACK
                && (neighbour.agreement != usual || neighbour.size < *size)
            {
                admit(&mut found, neighbour, leader.likely_lead() - usual);
            }
        }
        Ok(found)
    }

    /// Gives more levels to the most hopeful entrant, until the work is spent or none could beat one that has played all.
    fn race(&mut self, entrants: &mut [Entrant], until: u64) -> Result<(), Error> {
        while self.work < until && !(self.is_over)() {
            let hopeful = entrants.iter_mut().max_by(|first, second| first.hope().total_cmp(&second.hope()));
            match hopeful.filter(|entrant| entrant.levels < self.problem.examples.len()) {
                Some(entrant) => self.play(entrant)?,
                None => break,
            }
        }
        Ok(())
    }

    /// Plays the entrant on half as many more of the oracle's levels as it has played.
    fn play(&mut self, entrant: &mut Entrant) -> Result<(), Error> {
        let (examples, Teacher { env, runner, .. }) = (self.problem.examples, self.teacher);
        let scale = return_scale(examples.iter().map(Episode::total_reward)).max(f64::EPSILON);
        let levels = &examples
            [entrant.levels..examples.len().min(entrant.levels + FIRST_LEVELS.max(entrant.levels / 2))];
        let (seeds, program) = (
            Vec::from_iter(levels.iter().map(|level| level.seed)),
            self.catalogue.program(&entrant.candidate.rules)?,
        );
        let runs =
            Rollout::new(env, Player::greedy(&program))
                .play(Seeds::listed(&seeds), runner, |run| (run.steps(), run.total_reward()))?;
        for ((steps, own), oracle) in runs.into_iter().zip(levels) {
            self.work += work::of_live_steps(env, steps);
            entrant.own_return.add(own);
            entrant.lead.add((own - oracle.total_reward()) / scale);
        }
        entrant.levels += levels.len();
        Ok(())
    }
}
