//! The search for brief rules in a slow environment, where a few thousand episodes must do.
//!
//! Annealing would spend them all on its first few edits. Here every entrant keeps its results, on levels that
//! all share, and the next episodes go to whichever could still prove the best.

mod entrant;
mod newcomers;

use entrant::{Entrant, Precedent};
use newcomers::{LEADERS, Ladder};

use super::catalogue::{Catalogue, Rules};
use super::evidence::{Evidence, Origin};
use super::frontier::{Candidate, Frontier};
use super::ideas::Distiller;
use super::round::Round;
use super::teacher::Teacher;
use super::work;
use crate::merit::return_scale;
use crate::seeds::Generator;
use crate::{Episode, Error, Estimate, Player, Problem, Progress, Rollout, Seeds};

const ROUNDS: usize = 12;
/// A chain's work in a round, at full effort.
const DURATION: f64 = 70e6;
/// A newcomer plays this many levels. Newcomers take about this share of a round's episodes.
const FIRST_LEVELS: usize = 3;
const NEWCOMERS_SHARE: f64 = 0.45;
const MOST_NEWCOMERS: usize = 48;
/// After the oracle's own levels come so many more, on which an entrant is held to the oracle's mean.
const FURTHER_LEVELS: usize = 300;
/// So many of the ladder's most faithful rules take turns to have their runs labelled, beside the leader.
const LABELLED_RUNGS: usize = 4;
/// Validation has fewer levels than the leaders have played, so it gets only rivals this close in merit.
const MARGIN: f64 = 0.1;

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

/// A seed, and the return that is expected on it.
type Level = (u64, f64);

impl Tournament<'_, '_> {
    /// Plays its rounds, numbered from `first`, and keeps the best rules and their close rivals in `frontier`.
    pub fn run(mut self, first: usize, frontier: &mut Frontier) -> Result<(), Error> {
        let (mut entrants, levels) = (Vec::new(), self.levels());
        let budget = work::BUDGET * self.problem.budget.effort.min(1.0);
        let mut ladder =
            Ladder::of(frontier.candidates().filter(|known| self.catalogue.modes_used(&known.rules) == 1));
        let known = frontier.undominated().into_iter().cloned();
        let mut newcomers: Vec<Entrant> = known.map(|known| Entrant::new(known, Precedent::ORACLE)).collect();
        for round in 0..ROUNDS {
            let share = (budget - self.work as f64).max(0.0) / (ROUNDS - round) as f64;
            let (until, room) = (self.work + share as u64, self.room_within(share).min(MOST_NEWCOMERS));
            newcomers.extend(self.newcomers(&mut ladder, &entrants, room)?);
            newcomers.truncate(room.max(LEADERS));
            for mut entrant in newcomers.drain(..) {
                self.play(&mut entrant, &levels)?;
                entrants.push(entrant);
            }
            self.race(&mut entrants, &levels, until)?;

            entrants.sort_by(|first, second| second.merit().total_cmp(&first.merit()));
            let Some(best) = entrants.first() else { break };
            *frontier = Frontier::default();
            let rivals = entrants.iter().take_while(|entrant| entrant.merit() >= best.merit() - MARGIN);
            rivals.for_each(|entrant| frontier.offer(&entrant.proven()));
            let (Candidate { size, agreement, trial, rules, .. }, spent) =
                (best.proven(), self.work as f64 / budget);
            self.teacher.runner.report(Progress::Round {
                number: first + round,
                spent: spent.min(1.0),
                tests: size,
                agreement,
                mean_return: Some(trial.mean_return),
            });
            if spent >= 1.0 || (self.is_over)() {
                break;
            }
            self.label_runs(ladder.0.get(round % LABELLED_RUNGS).into_iter().chain([&rules]))?;
        }
        Ok(())
    }

    fn levels(&mut self) -> Vec<Level> {
        let played = self.problem.examples.iter().map(|level| (level.seed, level.total_reward()));
        let usual = Estimate::from_iter(played.clone().map(|(_, own)| own)).mean();
        let further = Seeds::for_fitting(self.rng, FURTHER_LEVELS);
        played.chain((0..).map_while(|index| Some((further.get(index)?, usual)))).collect()
    }

    /// How many newcomers a round of so much work has room for.
    fn room_within(&self, work: f64) -> usize {
        let examples = self.problem.examples;
        let steps = FIRST_LEVELS * examples.iter().map(Episode::steps).sum::<usize>() / examples.len();
        (NEWCOMERS_SHARE * work / work::of_live_steps(self.teacher.env, steps) as f64).ceil() as usize
    }

    fn newcomers(
        &mut self,
        ladder: &mut Ladder,
        ranked: &[Entrant],
        room: usize,
    ) -> Result<Vec<Entrant>, Error> {
        let round = Round {
            distiller: self.distiller,
            catalogue: self.catalogue,
            evidence: self.evidence,
            trials: None,
            typical: &self.evidence.lenient_sample(self.rng),
            focused: None,
            aimed: None,
            max_tests: self.problem.budget.max_tests,
            runner: self.teacher.runner,
            is_over: self.is_over,
        };
        ladder.newcomers(&round, (DURATION * self.problem.budget.effort) as u64, ranked, room, self.rng)
    }

    fn label_runs<'r>(&mut self, drivers: impl Iterator<Item = &'r Rules>) -> Result<(), Error> {
        let mut runs = Vec::new();
        for rules in drivers {
            runs.extend(self.teacher.label_runs(
                &self.catalogue.program(rules)?,
                self.rng,
                &mut self.work,
            )?);
        }
        self.evidence.add(&runs, Origin::Program(self.problem.mode));
        Ok(())
    }

    /// Gives more levels to the most hopeful entrant, until the work is spent or none could beat one that has played all.
    fn race(&mut self, entrants: &mut [Entrant], levels: &[Level], until: u64) -> Result<(), Error> {
        while self.work < until && !(self.is_over)() {
            let hopeful = entrants.iter_mut().max_by(|first, second| first.hope().total_cmp(&second.hope()));
            match hopeful.filter(|entrant| entrant.levels < levels.len()) {
                Some(entrant) => self.play(entrant, levels)?,
                None => break,
            }
        }
        Ok(())
    }

    /// Plays the entrant on a quarter as many more levels as it has played.
    fn play(&mut self, entrant: &mut Entrant, levels: &[Level]) -> Result<(), Error> {
        let Teacher { env, runner, .. } = self.teacher;
        let scale = return_scale(self.problem.examples.iter().map(Episode::total_reward)).max(f64::EPSILON);
        let next = levels.iter().copied().skip(entrant.levels).take(FIRST_LEVELS.max(entrant.levels / 4));
        let (seeds, expected): (Vec<u64>, Vec<f64>) = next.unzip();
        let program = self.catalogue.program(&entrant.candidate.rules)?;
        let runs =
            Rollout::new(env, Player::greedy(&program))
                .play(Seeds::listed(&seeds), runner, |run| (run.steps(), run.total_reward()))?;
        for ((steps, own), expected) in runs.into_iter().zip(expected) {
            self.work += work::of_live_steps(env, steps);
            entrant.note(own, (own - expected) / scale);
        }
        Ok(())
    }
}
