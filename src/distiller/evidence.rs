//! Every step that the oracle has labelled.

use foldhash::HashMap;
use rand::RngExt;
use retort_policies::limits;

use super::catalogue::{Catalogue, Rules};
use super::sample::Sample;
use crate::Episode;
use crate::seeds::Generator;

/// How much a round's program runs still count in the next round, when the program has moved on.
const FADING: f64 = 0.6;
/// The most mistakes of one program to dwell on.
const NEW_MISTAKES: usize = 128;

/// Whose run a step comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Oracle,
    Program,
    /// An oracle's run kept only because a program gets it wrong, so it says nothing of how common its steps are.
    Audit,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Step {
    /// Where this observation's sensor row starts, and the previous one's.
    rows: [u32; 2],
    recent: [u8; limits::RECENT_ACTIONS as usize],
    label: u8,
}

/// The steps of one episode. Each episode counts the same, however long it is.
struct Run {
    steps: std::ops::Range<usize>,
    origin: Origin,
    weight: f64,
}

pub(super) struct Evidence<'a> {
    catalogue: &'a Catalogue<'a>,
    rows: Vec<u8>,
    row_starts: HashMap<Box<[u64]>, u32>,
    steps: Vec<Step>,
    runs: Vec<Run>,
    /// Steps that a nearly exact program got wrong.
    mistakes: Vec<Step>,
}

impl<'a> Evidence<'a> {
    pub fn new(catalogue: &'a Catalogue<'a>) -> Self {
        Self {
            catalogue,
            rows: Vec::new(),
            row_starts: HashMap::default(),
            steps: Vec::new(),
            runs: Vec::new(),
            mistakes: Vec::new(),
        }
    }

    /// Adds episodes, in which the oracle drove or, for a program's runs, was the first shadow.
    pub fn add(&mut self, episodes: &[Episode], origin: Origin) {
        if origin == Origin::Program {
            self.runs.iter_mut().filter(|run| run.origin == origin).for_each(|run| run.weight *= FADING);
        }
        for episode in episodes {
            let labels =
                if origin == Origin::Program { &episode.shadows[0].best } else { &episode.driver.best };
            let (first, mut previous, mut recent) = (self.steps.len(), None, [u8::MAX; _]);
            for ((observation, &label), &action) in
                episode.observations.iter().zip(labels).zip(&episode.actions)
            {
                let row = self.row_starts.get(observation.words()).copied().unwrap_or_else(|| {
                    let row = self.rows.len() as u32;
                    self.catalogue.sensor.read(observation, &mut self.rows);
                    self.row_starts.insert(observation.words().into(), row);
                    row
                });
                self.steps.push(Step {
                    rows: [row, previous.replace(row).unwrap_or(row)],
                    recent,
                    label: label as u8,
                });
                recent.rotate_right(1);
                recent[0] = action as u8;
            }
            self.runs.push(Run { steps: first..self.steps.len(), origin, weight: 1.0 });
        }
    }

    /// Steps as common as they are in play, half from the oracle's runs and half from programs'.
    pub fn typical_sample(&self, rng: &mut Generator) -> Sample {
        self.sample_of(self.typical_steps(Sample::STEPS, rng))
    }

    /// A sample in which past mistakes are half of the steps, so that each outweighs the price of a test.
    pub fn focused_sample(&self, rng: &mut Generator) -> Sample {
        let mut steps: Vec<Step> = self.mistakes.iter().copied().cycle().take(Sample::STEPS / 2).collect();
        steps.extend(self.typical_steps(Sample::STEPS - steps.len(), rng));
        self.sample_of(steps)
    }

    /// Whether the rules give the oracle's label on every step.
    pub fn is_exact(&self, rules: &Rules) -> bool {
        self.mistakes.iter().chain(self.steps.iter().rev()).all(|step| self.is_right(rules, step))
    }

    /// Remembers some steps that the rules get wrong, spread over all of them.
    pub fn note_mistakes(&mut self, rules: &Rules) {
        let mut known: foldhash::HashSet<Step> = self.mistakes.iter().copied().collect();
        let new: Vec<Step> = self
            .steps
            .iter()
            .copied()
            .filter(|step| !self.is_right(rules, step) && known.insert(*step))
            .collect();
        self.mistakes.extend(new.iter().step_by(new.len().div_ceil(NEW_MISTAKES).max(1)));
    }

    fn is_right(&self, rules: &Rules, step: &Step) -> bool {
        rules.decide(|&atom| self.bit(step, atom.into())).action == step.label
    }

    fn bit(&self, step: &Step, bit: usize) -> bool {
        let Catalogue { sensor, previous_bytes, actions, .. } = self.catalogue;
        let in_row = |row: u32, bit: usize| self.rows[row as usize + bit / 8] >> (bit % 8) & 1 == 1;
        let Some(bit) = bit.checked_sub(8 * sensor.width()) else { return in_row(step.rows[0], bit) };
        let Some(bit) = bit.checked_sub(8 * previous_bytes) else { return in_row(step.rows[1], bit) };
        step.recent[bit / actions.len()] == actions[bit % actions.len()]
    }

    fn typical_steps(&self, count: usize, rng: &mut Generator) -> Vec<Step> {
        let mut steps = Vec::with_capacity(count);
        for (origin, until) in [(Origin::Program, count / 2), (Origin::Oracle, count)] {
            let runs = || self.runs.iter().filter(|run| run.origin == origin && !run.steps.is_empty());
            let per_weight = (until - steps.len()) as f64 / runs().map(|run| run.weight).sum::<f64>();
            let mut due = steps.len() as f64 + 0.5;
            for run in runs() {
                due += run.weight * per_weight;
                // One draw from each of so many equal stretches covers the episode evenly.
                let draws = (due as usize).min(until) - steps.len();
                let stretch = run.steps.len() as f64 / draws as f64;
                let places = (0..draws).map(|draw| ((draw as f64 + rng.random::<f64>()) * stretch) as usize);
                steps
                    .extend(places.map(|place| self.steps[run.steps.start + place.min(run.steps.len() - 1)]));
            }
        }
        steps
    }

    fn sample_of(&self, mut steps: Vec<Step>) -> Sample {
        let Catalogue { sensor, previous_bytes, actions, .. } = self.catalogue;
        let row = |start: u32, length: usize| &self.rows[start as usize..][..length];
        // Like steps end up in the same words, so the steps that reach a rule fill few of them.
        steps.sort_by_cached_key(|step| {
            let plainest = row(step.rows[0], sensor.width().min(4))
                .iter()
                .fold(0, |key, byte| key << 8 | u32::from(byte.reverse_bits()));
            (step.label, step.recent[0], plainest)
        });
        Sample::new(self.catalogue, |index, out| {
            let step = steps[index];
            let (now, rest) = out.split_at_mut(sensor.width());
            let (previous, recalled) = rest.split_at_mut(*previous_bytes);
            now.copy_from_slice(row(step.rows[0], sensor.width()));
            previous.copy_from_slice(row(step.rows[1], *previous_bytes));
            for (ago, action) in step.recent.iter().enumerate() {
                if let Some(bit) =
                    actions.iter().position(|own| own == action).map(|index| ago * actions.len() + index)
                {
                    recalled[bit / 8] |= 1 << (bit % 8);
                }
            }
            step.label
        })
    }
}
