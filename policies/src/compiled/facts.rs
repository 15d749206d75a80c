//! One observation as a few words, in which every test is a mask.

use retort_envs::Observation;

use crate::run::{Look, Probe};

/// A bit for each pair of a thing and a cell, and for each other test.
#[derive(Clone, Debug, Default)]
pub(super) struct Facts {
    sights: Vec<Sight>,
    others: Vec<(usize, Probe)>,
    /// The bits taken in each word.
    taken: Vec<usize>,
}

/// Up to 64 cells searched for one thing. Their bits are side by side in one word.
#[derive(Clone, Debug)]
struct Sight {
    look: Look,
    cells: Vec<usize>,
    first_bit: usize,
}

/// Masks of words, with the index of each. A test holds if any has a bit set.
pub(super) type Masks = Vec<(usize, u64)>;

impl Facts {
    /// Lays out the facts that the probes need, and gives each probe's masks.
    pub fn new(probes: &[Probe]) -> (Self, Vec<Masks>) {
        let mut wanted: Vec<(&Look, Vec<usize>)> = Vec::new();
        for probe in probes {
            let Probe::Sees { look, cells } = probe else { continue };
            match wanted.iter_mut().find(|(known, _)| *known == look) {
                Some((_, known)) => known.extend(cells),
                None => wanted.push((look, cells.clone())),
            }
        }
        let mut facts = Self::default();
        for (look, mut cells) in wanted {
            cells.sort_unstable();
            cells.dedup();
            for cells in cells.chunks(64) {
                let first_bit = facts.take(cells.len());
                facts.sights.push(Sight { look: look.clone(), cells: cells.to_vec(), first_bit });
            }
        }
        let masks = probes.iter().map(|probe| facts.masks(probe)).collect();
        (facts, masks)
    }

    pub fn words(&self) -> usize {
        self.taken.len()
    }

    /// Sets the facts of an observation in zeroed words.
    #[inline]
    pub fn read(&self, observation: Observation<'_>, words: &mut [u64]) {
        for sight in &self.sights {
            words[sight.first_bit / 64] |=
                sight.look.find(observation, &sight.cells) << (sight.first_bit % 64);
        }
        for (bit, probe) in &self.others {
            words[bit / 64] |= u64::from(probe.holds(observation)) << (bit % 64);
        }
    }

    /// The first of `count` free bits in one word.
    fn take(&mut self, count: usize) -> usize {
        let word = self.taken.iter().position(|taken| taken + count <= 64).unwrap_or_else(|| {
            self.taken.push(0);
            self.taken.len() - 1
        });
        self.taken[word] += count;
        64 * word + self.taken[word] - count
    }

    fn masks(&mut self, probe: &Probe) -> Masks {
        let Probe::Sees { look, cells } = probe else {
            let bit = self.take(1);
            self.others.push((bit, probe.clone()));
            return vec![(bit / 64, 1 << (bit % 64))];
        };
        let masks = self.sights.iter().filter(|sight| sight.look == *look).map(|sight| {
            let places = cells.iter().filter_map(|cell| sight.cells.binary_search(cell).ok());
            (sight.first_bit / 64, places.fold(0, |mask, place| mask | 1 << (sight.first_bit % 64 + place)))
        });
        masks.filter(|&(_, mask)| mask != 0).collect()
    }
}
