use retort_envs::{Observation, Spaces};

use crate::run::{Binding, Look, Moves, Probe};
use crate::{Atom, PolicyError, Test, Vocabulary};

/// Answers a fixed list of tests at once, as a row of bits: test `i` is bit `i % 8` of byte `i / 8`.
#[derive(Clone, Debug)]
pub struct Sensor {
    tests: Vec<Test>,
    sights: Vec<Sight>,
    others: Vec<(usize, Probe)>,
    /// The environment's index for each action of the vocabulary that it offers.
    pub(super) actions: Vec<Option<usize>>,
    /// How the agent moves. The bit after the tests' says whether the way ahead is clear.
    pub(super) moves: Option<Moves>,
}

/// Up to 64 cells searched for one thing, and the tests that the findings answer.
#[derive(Clone, Debug)]
struct Sight {
    look: Look,
    cells: Vec<usize>,
    /// A bit of the row, and which of the cells set it.
    regions: Vec<(usize, u64)>,
}

impl Sensor {
    /// Compiles tests for the observations of these spaces.
    pub fn new(vocabulary: &Vocabulary, spaces: &Spaces, tests: Vec<Test>) -> Result<Self, PolicyError> {
        let binding = Binding { vocabulary, spaces };
        let actions =
            (0..vocabulary.actions().len()).map(|action| binding.action(action as u8).ok()).collect();
        let mut sensor =
            Self { tests: Vec::new(), sights: Vec::new(), others: Vec::new(), actions, moves: None };
        for (bit, test) in tests.iter().enumerate() {
            vocabulary.check_atom(&Atom::Now(test.clone()), 0).map_err(PolicyError::Program)?;
            sensor.add(bit, binding.probe(test)?);
        }
        if let Ok((moves, clear)) = binding.motion() {
            sensor.moves = Some(moves);
            clear.into_iter().for_each(|probe| sensor.add(tests.len(), probe));
        }
        Ok(Self { tests, ..sensor })
    }

    /// The tests, in the order of their bits.
    pub fn tests(&self) -> &[Test] {
        &self.tests
    }

    /// The bytes in a row.
    pub fn width(&self) -> usize {
        self.tests.len() / 8 + 1
    }

    /// Appends the row for an observation to `rows`.
    pub fn read(&self, observation: Observation<'_>, rows: &mut Vec<u8>) {
        let start = rows.len();
        rows.resize(start + self.width(), 0);
        let row = &mut rows[start..];
        for sight in &self.sights {
            let holds_thing = sight.look.matcher(observation);
            let found =
                sight.cells.iter().rev().fold(0, |found, &cell| found << 1 | u64::from(holds_thing(cell)));
            if found != 0 {
                for &(bit, cells) in &sight.regions {
                    row[bit / 8] |= u8::from(found & cells != 0) << (bit % 8);
                }
            }
        }
        for (bit, probe) in &self.others {
            row[bit / 8] |= u8::from(probe.holds(observation)) << (bit % 8);
        }
    }

    /// Makes `bit` true wherever the probe holds.
    fn add(&mut self, bit: usize, probe: Probe) {
        let Probe::Sees { look, cells } = probe else { return self.others.push((bit, probe)) };
        for cell in cells {
            let has_room =
                |sight: &Sight| sight.look == look && (sight.cells.len() < 64 || sight.cells.contains(&cell));
            let index = self.sights.iter().position(has_room).unwrap_or_else(|| {
                self.sights.push(Sight { look: look.clone(), cells: Vec::new(), regions: Vec::new() });
                self.sights.len() - 1
            });
            let sight = &mut self.sights[index];
            let place = sight.cells.iter().position(|&own| own == cell).unwrap_or_else(|| {
                sight.cells.push(cell);
                sight.cells.len() - 1
            });
            match sight.regions.last_mut() {
                Some((last, cells)) if *last == bit => *cells |= 1 << place,
                _ => sight.regions.push((bit, 1 << place)),
            }
        }
    }
}
