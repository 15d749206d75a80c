//! A fixed number of labelled steps as one column of bits for each atom, so that rules run on all at once.

use retort_policies::{Condition, Decision};

use super::bits::{self, Tile};
use super::catalogue::{AtomId, Catalogue, Rules};

/// An atom that is still to be chosen, and is tried as both true and false.
pub(super) const HOLE: AtomId = AtomId::MAX;
/// An atom to be chosen after the [`HOLE`]. Until then it is true.
pub(super) const NEXT_HOLE: AtomId = HOLE - 1;

const WORDS: usize = Sample::STEPS / 64;
/// Rules run on this many words at a time, which keeps their working sets in the nearest cache.
const BLOCK: usize = 256;

/// Some of a sample's steps.
pub(super) type StepSet = Vec<u64>;

pub(super) struct Sample {
    /// A column for each atom.
    columns: Vec<u64>,
    /// The same bits, as a run of tiles for each 64 atoms.
    tiles: Vec<Tile>,
    /// The steps labelled with each action.
    labels: Vec<StepSet>,
}

impl Sample {
    pub const STEPS: usize = 1 << 16;

    /// `write_step` fills in the zeroed row of the step at an index, and returns its label.
    pub fn new(catalogue: &Catalogue<'_>, write_step: impl Fn(usize, &mut [u8]) -> u8) -> Self {
        let groups = catalogue.bits() / 64;
        let mut sample = Self {
            columns: vec![0; catalogue.bits() * WORDS],
            tiles: vec![[0; 64]; groups * WORDS],
            labels: vec![vec![0; WORDS]; catalogue.vocabulary.actions().len()],
        };
        let mut row = vec![0; 8 * groups];
        for index in 0..Self::STEPS {
            row.fill(0);
            let label = write_step(index, &mut row);
            sample.labels[usize::from(label)][index / 64] |= 1 << (index % 64);
            for (group, bytes) in row.as_chunks().0.iter().enumerate() {
                sample.tiles[group * WORDS + index / 64][index % 64] = u64::from_le_bytes(*bytes);
            }
        }
        sample.tiles.iter_mut().for_each(bits::transpose);
        for (atom, column) in sample.columns.chunks_exact_mut(WORDS).enumerate() {
            column
                .iter_mut()
                .zip(&sample.tiles[atom / 64 * WORDS..])
                .for_each(|(word, tile)| *word = tile[atom % 64]);
        }
        sample
    }

    pub fn all_steps() -> StepSet {
        vec![u64::MAX; WORDS]
    }

    /// The steps on which an atom holds.
    pub fn column(&self, atom: AtomId) -> &[u64] {
        &self.columns[usize::from(atom) * WORDS..][..WORDS]
    }

    /// The steps labelled with an action.
    pub fn labelled(&self, action: u8) -> &[u64] {
        &self.labels[usize::from(action)]
    }

    /// The share of steps that rules without a hole get right.
    pub fn agreement(&self, rules: &Rules) -> f64 {
        bits::count(&self.right_steps(rules, true)) as f64 / Self::STEPS as f64
    }

    /// The steps that the rules get right, if their hole has this value.
    pub fn right_steps(&self, rules: &Rules, hole: bool) -> StepSet {
        let mut right = vec![0; WORDS];
        for (index, block) in right.chunks_exact_mut(BLOCK).enumerate() {
            Pass { sample: self, start: index * BLOCK, hole }.decide(rules, block);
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
        let mut shares = Vec::with_capacity(self.columns.len() / WORDS);
        for tiles in self.tiles.chunks_exact(WORDS) {
            shares.extend(bits::overlaps(tiles, &read).map(|count| f64::from(count as u32) * scale));
        }
        shares
    }
}

/// One run of rules over one block of words.
struct Pass<'a> {
    sample: &'a Sample,
    start: usize,
    hole: bool,
}

impl Pass<'_> {
    fn decide(&self, rules: &Rules, right: &mut [u64]) {
        let rule = match rules {
            Decision::Act(outcome) => {
                return right.copy_from_slice(self.block(self.sample.labelled(outcome.action)));
            }
            Decision::If(rule) => rule,
        };
        self.decide(&rule.otherwise, right);
        let mut fires = [u64::MAX; BLOCK];
        self.keep(&mut fires, &rule.condition, true);
        if let Decision::Act(outcome) = rule.then {
            bits::blend(right, &fires, self.block(self.sample.labelled(outcome.action)));
        } else {
            let mut inner = [0; BLOCK];
            self.decide(&rule.then, &mut inner);
            bits::blend(right, &fires, &inner);
        }
    }

    /// Keeps the steps on which the condition has the wanted value.
    fn keep(&self, set: &mut [u64], condition: &Condition<AtomId>, wanted: bool) {
        match (condition, wanted) {
            (&Condition::Atom(hole @ NEXT_HOLE..), _) => {
                if wanted != (hole == NEXT_HOLE || self.hole) {
                    set.fill(0);
                }
            }
            (Condition::Atom(atom), _) => bits::keep(set, self.block(self.sample.column(*atom)), wanted),
            (Condition::Not(inner), _) => self.keep(set, inner, !wanted),
            (Condition::All(_), false) | (Condition::Any(_), true) => {
                let mut opposite = [u64::MAX; BLOCK];
                self.keep(&mut opposite, condition, !wanted);
                bits::keep(set, &opposite, false);
            }
            _ => condition.parts().iter().for_each(|part| self.keep(set, part, wanted)),
        }
    }

    fn block<'s>(&self, set: &'s [u64]) -> &'s [u64] {
        &set[self.start..][..BLOCK]
    }
}
