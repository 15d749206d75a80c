//! Every step that the oracle has labelled.

use foldhash::HashSet;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::catalogue::{Catalogue, Rules};
use super::sample::{Sample, Step};
use crate::seeds::{Generator, Purpose, generator};
use crate::{ActionMode, Episode, Runner};

/// How much a round's program runs still count in the next round, when the program has moved on.
const FADING: f64 = 0.6;
const FORGOTTEN: f64 = 0.1;
/// The most mistakes of one program to dwell on.
const NEW_MISTAKES: usize = 128;
/// The last steps of a failed run, which are those of its loop.
const END_OF_RUN: usize = 32;

/// An action is surely wrong once it trails the best by this share of the usual spread of a step's scores.
const LENIENCE: f32 = 0.7;

/// Whose run a step comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Oracle,
    /// A program's, shadowed by an oracle that acts in this way.
    Program(ActionMode),
    /// An oracle's run kept only because a program gets it wrong, so it says nothing of how common its steps are.
    Audit,
}

/// The steps of one episode. Each episode counts the same, however long it is.
struct Run {
    rows: Vec<u64>,
    /// The oracle's action at each step.
    labels: Vec<u8>,
    /// Its score for each action at each step, if it has scores and the features are continuous.
    scores: Vec<f32>,
    origin: Origin,
    weight: f64,
    failed: bool,
}

pub(super) struct Evidence<'a> {
    catalogue: &'a Catalogue<'a>,
    runner: &'a Runner,
    runs: Vec<Run>,
    /// Steps that a nearly exact program got wrong.
    mistakes: Vec<(Box<[u64]>, u8)>,
}

impl Run {
    fn new(episode: &Episode, origin: Origin, catalogue: &Catalogue<'_>) -> Self {
        // A sampled oracle's labels are drawn, so agreeing with them is taking actions that it finds likely.
        let actions = match origin {
            Origin::Program(ActionMode::Greedy) => &episode.shadows[0].best,
            Origin::Program(ActionMode::Sampled) => &drawn_labels(episode),
            Origin::Oracle | Origin::Audit => &episode.actions,
        };
        let rows = catalogue.rows(episode);
        let labels = actions.iter().map(|&action| action as u8).collect();
        let opinions =
            if matches!(origin, Origin::Program(_)) { &episode.shadows[0] } else { &episode.driver };
        let scores = if catalogue.numbers.is_empty() { Vec::new() } else { opinions.scores.clone() };
        Self { rows, labels, scores, origin, weight: 1.0, failed: episode.solved == Some(false) }
    }

    fn step(&self, index: usize) -> Step<'_> {
        let width = self.rows.len() / self.labels.len();
        (&self.rows[index * width..][..width], self.labels[index])
    }

    /// How far each action's score is below the best at a step.
    fn regrets(&self, index: usize) -> impl Iterator<Item = f32> {
        let count = self.scores.len() / self.labels.len();
        let scores = &self.scores[index * count..][..count];
        let best = scores.iter().copied().fold(f32::MIN, f32::max);
        scores.iter().map(move |score| best - score)
    }

    fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        (0..self.labels.len()).map(|index| self.step(index))
    }

    fn is_programs(&self) -> bool {
        matches!(self.origin, Origin::Program(_))
    }
}

/// Actions drawn from the shadowing oracle. Where the program loops, they are what it would try in the end.
fn drawn_labels(episode: &Episode) -> Vec<usize> {
    const TRIES: usize = 8;
    let mut rng = generator(Purpose::Sampling, episode.seed);
    let mut labels = episode.shadows[0].draws(&mut rng);
    for _ in (0..TRIES).filter(|_| episode.solved == Some(false)) {
        let steps = labels.iter_mut().zip(&episode.actions).zip(episode.shadows[0].draws(&mut rng));
        for ((label, _), again) in
            steps.rev().take(END_OF_RUN).filter(|((label, taken), _)| **label == **taken)
        {
            *label = again;
        }
    }
    labels
}

impl<'a> Evidence<'a> {
    pub fn new(catalogue: &'a Catalogue<'a>, runner: &'a Runner) -> Self {
        Self { catalogue, runner, runs: Vec::new(), mistakes: Vec::new() }
    }

    /// Adds episodes, in which the oracle drove or, for a program's runs, was the first shadow.
    pub fn add(&mut self, episodes: &[Episode], origin: Origin) {
        if matches!(origin, Origin::Program(_)) {
            self.runs.iter_mut().filter(|run| run.is_programs()).for_each(|run| run.weight *= FADING);
            self.runs.retain(|run| run.weight > FORGOTTEN);
        }
        self.runs
            .extend(self.runner.map_surely(episodes, |episode| Run::new(episode, origin, self.catalogue)));
    }

    /// Steps as common as they are in play, half from the oracle's runs and half from programs'.
    pub fn typical_sample(&self, rng: &mut Generator) -> Sample {
        Sample::new(self.catalogue, self.typical_steps(Sample::STEPS, rng), self.runner)
    }

    /// A typical sample in which an action that the oracle likes nearly as much is the likelier to count as right.
    pub fn lenient_sample(&self, rng: &mut Generator) -> Sample {
        let places = self.typical_places(Sample::STEPS, rng);
        let stakes = places.iter().map(|&(run, index)| run.regrets(index).fold(0.0, f32::max));
        let reach = LENIENCE * stakes.sum::<f32>() / places.len() as f32;
        let allowed = places.iter().map(|&(run, index)| {
            let bar = reach * rng.random::<f32>();
            (0..64)
                .zip(run.regrets(index))
                .fold(0, |allowed, (action, regret)| allowed | u64::from(regret < bar) << action)
        });
        let allowed: Vec<u64> = allowed.collect();
        Sample::lenient(
            self.catalogue,
            places.into_iter().map(|(run, index)| run.step(index)).collect(),
            &allowed,
            self.runner,
        )
    }

    /// Whole episodes, in order. A short one is the likelier to be drawn, so that each counts the same.
    pub fn ordered_sample(&self, rng: &mut Generator) -> Sample {
        let mut episodes: Vec<Vec<Step<'_>>> = Vec::new();
        while episodes.is_empty() {
            for is_programs in [true, false] {
                let runs = || self.runs.iter().filter(|run| run.is_programs() == is_programs);
                let per_weight = Sample::STEPS as f64 / runs().map(|run| run.weight).sum::<f64>();
                for run in runs() {
                    let copies = run.weight * per_weight / run.labels.len() as f64 + rng.random::<f64>();
                    episodes.extend((0..copies as usize).map(|_| run.steps().collect()));
                }
            }
        }
        episodes.shuffle(rng);
        Sample::in_order(self.catalogue, &episodes, self.runner)
    }

    /// A sample in which past mistakes are half of the steps, so that each outweighs the price of a test.
    pub fn focused_sample(&self, rng: &mut Generator) -> Sample {
        self.sample_dwelling_on(self.past_mistakes().collect(), Sample::STEPS / 2, rng)
    }

    /// A sample in which the ends of the latest program's failed runs, where it loops, stand out.
    pub fn failure_sample(&self, rng: &mut Generator) -> Sample {
        let failed = self.runs.iter().filter(|run| run.is_programs() && run.failed && run.weight == 1.0);
        let ends =
            failed.flat_map(|run| (0..run.labels.len()).rev().take(END_OF_RUN).map(|index| run.step(index)));
        self.sample_dwelling_on(ends.collect(), Sample::STEPS / 4, rng)
    }

    fn sample_dwelling_on(&self, chosen: Vec<Step<'_>>, count: usize, rng: &mut Generator) -> Sample {
        let mut steps: Vec<Step<'_>> = chosen.into_iter().cycle().take(count).collect();
        steps.extend(self.typical_steps(Sample::STEPS - steps.len(), rng));
        Sample::new(self.catalogue, steps, self.runner)
    }

    /// Whether the rules give the oracle's label on every step.
    pub fn is_exact(&self, rules: &Rules) -> bool {
        // A past mistake is a step without its episode, so its mode is not known.
        let mut past = self.past_mistakes().filter(|_| self.catalogue.modes_used(rules) == 1);
        past.all(|step| self.is_right(rules, step, &mut 0)) && self.wrong_steps(rules).next().is_none()
    }

    /// Remembers some steps that the rules get wrong, spread over all of them.
    pub fn note_mistakes(&mut self, rules: &Rules) {
        let mut known: HashSet<Step<'_>> = self.past_mistakes().collect();
        let new: Vec<Step<'_>> = self.wrong_steps(rules).filter(|&step| known.insert(step)).collect();
        let kept: Vec<_> = new
            .iter()
            .step_by(new.len().div_ceil(NEW_MISTAKES).max(1))
            .map(|&(row, label)| (row.into(), label))
            .collect();
        self.mistakes.extend(kept);
    }

    fn wrong_steps<'s>(&'s self, rules: &Rules) -> impl Iterator<Item = Step<'s>> {
        self.runs.iter().flat_map(move |run| {
            let mut mode = 0;
            run.steps().filter(move |&step| !self.is_right(rules, step, &mut mode))
        })
    }

    fn past_mistakes(&self) -> impl Iterator<Item = Step<'_>> {
        self.mistakes.iter().map(|(row, label)| (&**row, *label))
    }

    /// Also moves `mode` on.
    fn is_right(&self, rules: &Rules, (row, label): Step<'_>, mode: &mut u8) -> bool {
        let outcome = rules.decide(|&question| self.catalogue.holds(question, row, *mode));
        *mode = outcome.mode.unwrap_or(*mode);
        outcome.action == label
    }

    fn typical_steps(&self, count: usize, rng: &mut Generator) -> Vec<Step<'_>> {
        self.typical_places(count, rng).into_iter().map(|(run, index)| run.step(index)).collect()
    }

    fn typical_places(&self, count: usize, rng: &mut Generator) -> Vec<(&Run, usize)> {
        let mut steps = Vec::with_capacity(count);
        for (is_programs, until) in [(true, count / 2), (false, count)] {
            let runs = || {
                self.runs.iter().filter(|run| run.origin != Origin::Audit && run.is_programs() == is_programs)
            };
            let per_weight = (until - steps.len()) as f64 / runs().map(|run| run.weight).sum::<f64>();
            let mut due = steps.len() as f64 + 0.5;
            for run in runs() {
                due += run.weight * per_weight;
                // One draw from each of so many equal stretches covers the episode evenly.
                let draws = (due as usize).min(until) - steps.len();
                let stretch = run.labels.len() as f64 / draws as f64;
                let places = (0..draws).map(|draw| ((draw as f64 + rng.random::<f64>()) * stretch) as usize);
                steps.extend(places.map(|place| (run, place.min(run.labels.len() - 1))));
            }
        }
        steps
    }
}
