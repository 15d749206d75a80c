//! The atoms that a task's programs may use, and their answers on a task's steps.

use foldhash::HashMap;
use retort_policies::{Atom, Region, Sensor, Test, Thing, limits};

use crate::distiller::oddness;
use crate::{Dsl, Episode, Error};

/// Every atom of the paper's language, and of memory if it is allowed: the smallest first, then the plainest.
pub(crate) struct Questions(Sensor);

/// One step, as every atom's answer and the action wanted.
pub(crate) struct Example {
    answers: Vec<u64>,
    pub action: u8,
}

impl Example {
    pub fn holds(&self, atom: usize) -> bool {
        self.answers[atom / 64] >> (atom % 64) & 1 == 1
    }
}

impl Questions {
    pub fn new(dsl: &Dsl, memory: bool) -> Result<Self, Error> {
        let cells_of = |side| Region::view(side).cells().map(|(ahead, right)| Region::cell(ahead, right));
        let cells: Vec<Region> = cells_of(dsl.side()).collect();
        let sights = cells
            .iter()
            .flat_map(|&cell| dsl.kinds().iter().map(move |&kind| Test::Sees(Thing::kind(kind), cell)));
        let tests: Vec<Test> =
            sights.chain((0..4).map(|value| Test::Is { feature: dsl.direction_feature, value })).collect();
        let pairs = (0..cells.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        let alike = pairs.map(|(first, second)| Test::SameKind(cells[first], cells[second]));
        let mut atoms: Vec<Atom> = tests.iter().cloned().chain(alike).map(Atom::Now).collect();
        if memory {
            let vocabulary = dsl.vocabulary();
            atoms.extend(
                tests.iter().flat_map(|test| [Atom::Previously(test.clone()), Atom::Ever(test.clone())]),
            );
            for ago in 1..=limits::RECENT_ACTIONS {
                atoms.extend(dsl.actions().iter().map(|&action| Atom::Acted { ago, action }));
            }
            if vocabulary.view().is_some_and(|view| view.cells.motion.is_some()) {
                atoms.extend(cells_of(dsl.side().min(7)).map(Atom::Visited));
            }
        }
        atoms.sort_by(|a, b| a.size().cmp(&b.size()).then(oddness(a).total_cmp(&oddness(b))));
        Ok(Self(Sensor::new(dsl.vocabulary(), dsl.spaces(), atoms)?))
    }

    pub fn atoms(&self) -> &[Atom] {
        self.0.atoms()
    }

    /// The distinct steps. `None` if two answer alike and want different actions, which proves that no program fits.
    pub fn answers(&self, episodes: &[Episode]) -> Option<Vec<Example>> {
        let (sensor, mut rows) = (&self.0, Vec::new());
        let (mut examples, mut wanted) = (Vec::new(), HashMap::default());
        for episode in episodes {
            rows.clear();
            sensor.trace(
                episode.observations.iter().zip(episode.actions.iter().copied()),
                |_| None,
                &mut rows,
            );
            for (row, &action) in rows.chunks_exact(sensor.width()).zip(&episode.driver.best) {
                let mut answers = vec![0; self.atoms().len().div_ceil(64)];
                for atom in 0..self.atoms().len() {
                    answers[atom / 64] |= u64::from(sensor.holds(atom, row)) << (atom % 64);
                }
                match wanted.insert(answers.clone(), action) {
                    None => examples.push(Example { answers, action: action as u8 }),
                    Some(earlier) if earlier != action => return None,
                    Some(_) => {}
                }
            }
        }
        Some(examples)
    }
}
