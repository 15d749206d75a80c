use retort_envs::{Observation, Spaces};

use super::facts::{Facts, Masks};
use crate::run::{Binding, Moves, Recent, Trail, clock_holds};
use crate::{Atom, Condition, Decision, PolicyError, Program, Region, Test, Vocabulary, limits};

/// Turns each step of an episode into a row of words, from which a fixed list of atoms is read by masks.
///
/// A row is the observation's facts, the previous one's, all facts so far, and then a word each for recent
/// actions with the mode, visited cells and the clock.
#[derive(Clone, Debug)]
pub struct Sensor {
    atoms: Vec<Atom>,
    readings: Vec<Condition<Bits>>,
    pub(super) facts: Facts,
    /// The cell behind each bit of the visited word.
    pub(super) trail_cells: Vec<(i8, i8)>,
    /// The atom behind each bit of the clock word.
    pub(super) clock: Vec<Atom>,
    /// How the agent moves and which facts say that the way is clear, if any atom reads visited cells.
    pub(super) motion: Option<(Moves, Masks)>,
    /// The environment's index for each action of the vocabulary that it offers.
    pub(super) actions: Vec<Option<usize>>,
}

/// A question about a row: whether one of its words differs from `flip` anywhere in `mask`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    /// The index of the word.
    pub word: usize,
    /// What the word is compared with.
    pub flip: u64,
    /// The bits that count.
    pub mask: u64,
}

/// Where each part of a row starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Layout {
    pub previous: usize,
    pub ever: usize,
    pub recent: usize,
    pub visited: usize,
    pub clock: usize,
}

impl Sensor {
    /// Compiles atoms for these spaces. They may name up to 64 visited cells and 64 tests of the clock.
    pub fn new(vocabulary: &Vocabulary, spaces: &Spaces, atoms: Vec<Atom>) -> Result<Self, PolicyError> {
        atoms
            .iter()
            .try_for_each(|atom| vocabulary.check_atom(atom, limits::MODES))
            .map_err(PolicyError::Program)?;
        let binding = Binding { vocabulary, spaces };
        let mut tests: Vec<&Test> = Vec::new();
        let test_indices: Vec<usize> =
            atoms.iter().map(|atom| atom.test().map_or(0, |test| index_of(&mut tests, test))).collect();
        let mut probes = tests.iter().map(|test| binding.probe(test)).collect::<Result<Vec<_>, _>>()?;
        let motion = atoms
            .iter()
            .any(|atom| matches!(atom, Atom::Visited(_)))
            .then(|| binding.motion())
            .transpose()?;
        probes.extend(motion.iter().flat_map(|(_, clear)| clear.iter().cloned()));
        let (facts, masks) = Facts::new(&probes);
        let mut sensor = Self {
            atoms: Vec::new(),
            readings: Vec::new(),
            facts,
            trail_cells: Vec::new(),
            clock: Vec::new(),
            motion: motion.map(|(moves, _)| (moves, masks[tests.len()..].concat())),
            actions: (0..vocabulary.actions().len())
                .map(|action| binding.action(action as u8).ok())
                .collect(),
        };
        let readings =
            atoms.iter().zip(test_indices).map(|(atom, test)| sensor.lay_out(atom, masks.get(test)));
        let too_many = || PolicyError::Program("more than 64 visited cells or tests of the clock".into());
        let readings = readings.collect::<Option<_>>().ok_or_else(too_many)?;
        Ok(Self { atoms, readings, ..sensor })
    }

    /// A sensor for one program's atoms, and the program's rules over their indices.
    pub fn for_program(program: &Program, spaces: &Spaces) -> Result<(Self, Decision<u16>), PolicyError> {
        let mut atoms = Vec::new();
        let rules = program.rules().map(|atom| index_of(&mut atoms, atom.clone()) as u16);
        Ok((Self::new(program.vocabulary(), spaces, atoms)?, rules))
    }

    /// The atoms, in the order given.
    pub fn atoms(&self) -> &[Atom] {
        &self.atoms
    }

    /// The environment's index for an action of the vocabulary, if it offers it.
    pub fn action(&self, action: u8) -> Option<usize> {
        *self.actions.get(usize::from(action))?
    }

    /// How each atom is read from a row.
    pub fn readings(&self) -> &[Condition<Bits>] {
        &self.readings
    }

    /// The words in a row.
    pub fn width(&self) -> usize {
        self.layout().clock + 1
    }

    /// Whether the atom at an index holds on a row.
    pub fn holds(&self, atom: usize, row: &[u64]) -> bool {
        self.readings[atom].holds(&mut |bits| (row[bits.word] ^ bits.flip) & bits.mask != 0)
    }

    /// Appends a row for each step of an episode, given its observation and the action then taken.
    ///
    /// `set_mode` sees each row, and says which mode is set for the next.
    pub fn trace<'a>(
        &self,
        steps: impl IntoIterator<Item = (Observation<'a>, usize)>,
        mut set_mode: impl FnMut(&[u64]) -> Option<u8>,
        rows: &mut Vec<u64>,
    ) {
        let (at, words) = (self.layout(), self.facts.words());
        let (mut row, mut recent, mut trail) = (vec![0; self.width()], Recent::START, Trail::default());
        for (step, (observation, action)) in (0..).zip(steps) {
            row.copy_within(..words, at.previous);
            row[..words].fill(0);
            self.facts.read(observation, &mut row);
            if step == 0 {
                row.copy_within(..words, at.previous);
            }
            (0..words).for_each(|word| row[at.ever + word] |= row[word]);
            row[at.recent] = recent.0;
            row[at.visited] = pack(
                self.trail_cells.iter().map(|&(ahead, right)| trail.visited(Region::cell(ahead, right))),
            );
            row[at.clock] = self.clock_word(step);
            rows.extend_from_slice(&row);

            let own = self.actions.iter().position(|&bound| bound == Some(action));
            recent = recent.in_mode(set_mode(&row)).after_action(own.map_or(u8::MAX, |own| own as u8));
            if let Some((moves, clear)) = &self.motion {
                trail.follow(*moves, action, any_set(clear, &row));
            }
        }
    }

    pub(super) fn layout(&self) -> Layout {
        let words = self.facts.words();
        Layout {
            previous: words,
            ever: 2 * words,
            recent: 3 * words,
            visited: 3 * words + 1,
            clock: 3 * words + 2,
        }
    }

    pub(super) fn clock_word(&self, steps: u32) -> u64 {
        pack(self.clock.iter().map(|atom| clock_holds(atom, steps)))
    }

    /// `masks` are those of the atom's test, if it has one.
    fn lay_out(&mut self, atom: &Atom, masks: Option<&Masks>) -> Option<Condition<Bits>> {
        let at = self.layout();
        let any_of = |word, mask| Condition::Atom(Bits { word, flip: 0, mask });
        let in_part = |start: usize| {
            masks?.iter().map(|&(word, mask)| any_of(start + word, mask)).reduce(Condition::or)
        };
        let byte_is = |byte: usize, value: u8| {
            !Condition::Atom(Bits {
                word: at.recent,
                flip: u64::from(value) << (8 * byte),
                mask: 0xff << (8 * byte),
            })
        };
        let bit = |index: usize| 1_u64.checked_shl(index.try_into().ok()?);
        match *atom {
            Atom::Now(_) => in_part(0),
            Atom::Previously(_) => in_part(at.previous),
            Atom::Ever(_) => in_part(at.ever),
            Atom::Acted { ago, action } => Some(byte_is(usize::from(ago - 1), action)),
            Atom::Mode(mode) => Some(byte_is(Recent::MODE_BYTE, mode)),
            Atom::StepAbove(_) | Atom::StepMod { .. } => {
                Some(any_of(at.clock, bit(index_of(&mut self.clock, atom.clone()))?))
            }
            Atom::Visited(region) => {
                let mask = region
                    .cells()
                    .try_fold(0, |mask, cell| Some(mask | bit(index_of(&mut self.trail_cells, cell))?))?;
                Some(any_of(at.visited, mask))
            }
        }
    }
}

/// The place of an item in a list, to which it is added if need be.
pub(super) fn index_of<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

pub(super) fn any_set(masks: &Masks, words: &[u64]) -> bool {
    masks.iter().any(|&(word, mask)| words[word] & mask != 0)
}

fn pack(bits: impl DoubleEndedIterator<Item = bool>) -> u64 {
    bits.rfold(0, |word, bit| word << 1 | u64::from(bit))
}
