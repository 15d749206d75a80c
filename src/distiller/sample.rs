//! A fixed number of labelled steps as one column of bits for each atom, so that rules run on all at once.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use retort_policies::{Decision, Outcome};

use super::catalogue::{AtomId, Catalogue, Question, Rules};
use super::columns::{BitColumns, keep};
use super::sums::{Number, Sum};
use crate::Runner;
use crate::bits::{self, Tile};

const WORDS: usize = Sample::STEPS / 64;
/// Rules run on this many words at a time, which keeps their working sets in the nearest cache.
const BLOCK: usize = 256;

/// The most sums whose columns are kept. An edit changes one sum, so the others are asked for again.
const KEPT_SUMS: usize = 256;

/// Some of a sample's steps.
pub(super) type StepSet = Vec<u64>;
/// A sensor's row, and the oracle's action.
pub(super) type Step<'a> = (&'a [u64], u8);

/// Steps are sorted by this many of the plainest atoms.
const SORTING_ATOMS: usize = 16;

pub(super) struct Sample {
    /// One for each 64 atoms.
    groups: Vec<Group>,
    /// For each of the catalogue's numbers, its value on each step.
    values: Vec<Vec<f32>>,
    /// The columns of the latest sums.
    sums: Mutex<HashMap<Sum, Arc<StepSet>>>,
    /// The steps labelled with each action.
    labels: Vec<StepSet>,
    /// The atom that reads mode 0. Those of the other modes follow it.
    first_mode: AtomId,
    /// If the steps are in order, those that start an episode. Each bit of a word then leads to that of the next.
    pub starts: Option<StepSet>,
}

struct Group {
    /// A column for each atom.
    columns: Vec<u64>,
    /// The same bits, as a tile for each word of the columns.
    tiles: Vec<Tile>,
}

impl Group {
    fn new(columns: Vec<u64>) -> Self {
        let mut tiles = vec![[0; 64]; WORDS];
        for (atom, column) in columns.as_chunks::<WORDS>().0.iter().enumerate() {
            tiles.iter_mut().zip(column).for_each(|(tile, &word)| tile[atom] = word);
        }
        Self { columns, tiles }
    }
}

impl Sample {
    pub const STEPS: usize = 1 << 16;

    /// Takes exactly [`STEPS`](Self::STEPS) steps.
    pub fn new(catalogue: &Catalogue<'_>, mut steps: Vec<Step<'_>>, runner: &Runner) -> Self {
        let sensor = &catalogue.sensor;
        // Like steps end up in the same words, so the steps that reach a rule fill few of them.
        steps.sort_by_cached_key(|(row, label)| {
            (0..SORTING_ATOMS.min(sensor.atoms().len()))
                .fold(u32::from(*label), |key, atom| key << 1 | u32::from(sensor.holds(atom, row)))
        });
        Self::of(catalogue, steps, runner)
    }

    /// With each step comes a bit for each further action that counts as right on it.
    pub fn lenient(
        catalogue: &Catalogue<'_>,
        steps: Vec<Step<'_>>,
        allowed: &[u64],
        runner: &Runner,
    ) -> Self {
        let mut sample = Self::of(catalogue, steps, runner);
        for (action, labelled) in sample.labels.iter_mut().enumerate().take(64) {
            for (index, allowed) in allowed.iter().enumerate() {
                labelled[index / 64] |= (allowed >> action & 1) << (index % 64);
            }
        }
        sample
    }

    /// Lays episodes end to end along each bit, so that modes can be followed. They are used again if too few.
    pub fn in_order(catalogue: &Catalogue<'_>, episodes: &[Vec<Step<'_>>], runner: &Runner) -> Self {
        let (mut episodes, mut starts) = (episodes.iter().cycle(), vec![0; WORDS]);
        let mut steps: Vec<Step<'_>> = vec![(&[], 0); Self::STEPS];
        for bit in 0..64 {
            let lane = episodes.by_ref().flat_map(|episode| episode.iter().enumerate()).take(WORDS);
            for (word, (time, step)) in lane.enumerate() {
                steps[64 * word + bit] = *step;
                starts[word] |= u64::from(time == 0) << bit;
            }
        }
        Self { starts: Some(starts), ..Self::of(catalogue, steps, runner) }
    }

    fn of(catalogue: &Catalogue<'_>, steps: Vec<Step<'_>>, runner: &Runner) -> Self {
        let sensor = &catalogue.sensor;
        let by_bit = BitColumns::new(sensor, &steps.iter().map(|(row, _)| *row).collect::<Vec<_>>());
        let groups = Vec::from_iter(sensor.readings().chunks(64));
        let groups = runner.map_surely(&groups, |readings| Group::new(by_bit.read(readings)));
        let values = (sensor.width()..).take(catalogue.numbers.len());
        let values =
            values.map(|word| steps.iter().map(|(row, _)| Number::value(row[word])).collect()).collect();
        let mut labels = vec![vec![0; WORDS]; catalogue.vocabulary.actions().len()];
        for (index, (_, label)) in steps.into_iter().enumerate() {
            labels[usize::from(label)][index / 64] |= 1 << (index % 64);
        }
        Self {
            groups,
            values,
            sums: Mutex::default(),
            labels,
            first_mode: catalogue.mode_atoms.start,
            starts: None,
        }
    }

    pub fn share(set: &[u64]) -> f64 {
        bits::count(set) as f64 / Self::STEPS as f64
    }

    pub fn all_steps() -> StepSet {
        vec![u64::MAX; WORDS]
    }

    /// Every step, or none.
    pub fn constant(holds: bool) -> &'static [u64] {
        if holds { &[u64::MAX; WORDS] } else { &[0; WORDS] }
    }

    /// The steps on which an atom holds.
    pub fn column(&self, atom: AtomId) -> &[u64] {
        &self.groups[usize::from(atom / 64)].columns[usize::from(atom % 64) * WORDS..][..WORDS]
    }

    fn sum_column(&self, sum: Sum) -> Arc<StepSet> {
        let kept = || self.sums.lock().unwrap_or_else(PoisonError::into_inner);
        let known = kept().get(&sum).cloned();
        known.unwrap_or_else(|| {
            let terms: Vec<_> = sum.terms().map(|(number, weight)| (weight, self.values(number))).collect();
            let (column, mut kept) = (Arc::new(bits::above(&terms, sum.threshold())), kept());
            if kept.len() == KEPT_SUMS {
                kept.clear();
            }
            kept.insert(sum, column.clone());
            column
        })
    }

    pub fn values(&self, number: usize) -> &[f32] {
        &self.values[number]
    }

    /// The steps labelled with an action.
    pub fn labelled(&self, action: u8) -> &[u64] {
        &self.labels[usize::from(action)]
    }

    /// The steps that rules with no modes get right, if their hole has this value.
    pub fn right_steps(&self, rules: &Rules, hole: bool) -> StepSet {
        self.run(rules, hole, &[], &|outcome| self.labelled(outcome.action))
    }

    /// The steps that are among those of the outcome that fires on them, given the steps in each mode.
    pub fn run<'s>(
        &'s self,
        rules: &Rules,
        hole: bool,
        in_mode: &[&[u64]],
        right_for: &dyn Fn(Outcome) -> &'s [u64],
    ) -> StepSet {
        let (mut right, mut sums) = (vec![0; WORDS], Vec::new());
        for question in (!self.values.is_empty()).then(|| rules.atoms()).into_iter().flatten() {
            if let Question::Sum(sum) = *question {
                sums.push((sum, self.sum_column(sum)));
            }
        }
        for (index, block) in right.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
            Pass { sample: self, start: index * BLOCK, hole, in_mode, sums: &sums, right_for }
                .decide(rules, block);
        }
        right
    }

    /// For each atom, the share of all steps that are in `set` and on which it holds.
    ///
    /// A set that fills more than `most_words` words is estimated from so many, starting at a place given by `phase`.
    pub fn overlaps(&self, set: &[u64], most_words: usize, phase: usize) -> Vec<f64> {
        let filled: Vec<(usize, u64)> =
            set.iter().copied().enumerate().filter(|&(_, word)| word != 0).collect();
        let stride = filled.len().div_ceil(most_words).max(1);
        let read: Vec<(usize, u64)> = filled.into_iter().skip(phase % stride).step_by(stride).collect();
        let steps_read: u32 = read.iter().map(|(_, word)| word.count_ones()).sum();
        let scale = bits::count(set) as f64 / f64::from(steps_read.max(1)) / Self::STEPS as f64;
        let mut shares = Vec::with_capacity(64 * self.groups.len());
        for Group { columns, tiles } in &self.groups {
            let counts = &bits::overlaps(tiles, &read)[..columns.len() / WORDS];
            shares.extend(counts.iter().map(|&count| f64::from(count as u32) * scale));
        }
        shares
    }
}

/// One run of rules over one block of words.
struct Pass<'a, 's> {
    sample: &'s Sample,
    start: usize,
    hole: bool,
    in_mode: &'a [&'a [u64]],
    sums: &'a [(Sum, Arc<StepSet>)],
    /// The steps on which an outcome is right.
    right_for: &'a dyn Fn(Outcome) -> &'s [u64],
}

impl Pass<'_, '_> {
    fn decide(&self, rules: &Rules, right: &mut [u64]) {
        let rule = match rules {
            Decision::Act(outcome) => return right.copy_from_slice(self.block((self.right_for)(*outcome))),
            Decision::If(rule) => rule,
        };
        self.decide(&rule.otherwise, right);
        let mut fires = [u64::MAX; BLOCK];
        keep(&mut fires, &rule.condition, true, &|set, &question, wanted| self.keep(set, question, wanted));
        if let Decision::Act(outcome) = rule.then {
            bits::blend(right, &fires, self.block((self.right_for)(outcome)));
        } else {
            let mut inner = [0; BLOCK];
            self.decide(&rule.then, &mut inner);
            bits::blend(right, &fires, &inner);
        }
    }

    fn keep(&self, set: &mut [u64], question: Question, wanted: bool) {
        match question {
            Question::Listed(atom) => {
                let mode = self.in_mode.get(usize::from(atom.wrapping_sub(self.sample.first_mode)));
                bits::keep(
                    set,
                    self.block(mode.copied().unwrap_or_else(|| self.sample.column(atom))),
                    wanted,
                );
            }
            Question::Sum(sum) => {
                let column = self.sums.iter().find(|(known, _)| *known == sum);
                column.into_iter().for_each(|(_, column)| bits::keep(set, self.block(column), wanted));
            }
            _ if wanted == (question == Question::NextHole || self.hole) => {}
            Question::Hole | Question::NextHole => set.fill(0),
        }
    }

    fn block<'b>(&self, set: &'b [u64]) -> &'b [u64] {
        &set[self.start..][..BLOCK]
    }
}
