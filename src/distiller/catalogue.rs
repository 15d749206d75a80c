//! The numbered atoms of one search.

use std::ops::Range;

use foldhash::HashSet;
use retort_envs::Spaces;
use retort_policies::{Atom, Decision, Outcome, PolicyError, Program, Sensor, Vocabulary};

use super::atoms::{Offer, figures_oddness, oddness};
use super::columns::BitColumns;
use super::ideas::Distiller;
use super::sums::{Number, Sum};
use crate::{Episode, Problem, Runner};

/// An index into a [`Catalogue`].
pub(super) type AtomId = u16;
/// Rules as the search holds them.
pub(super) type Rules = Decision<Question>;

/// An atom as the search holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Question {
    Listed(AtomId),
    Sum(Sum),
    /// An atom that is still to be chosen, and is tried as both true and false.
    Hole,
    /// An atom to be chosen after the hole. Until then it is true.
    NextHole,
}

impl Question {
    pub fn listed(self) -> Option<AtomId> {
        if let Self::Listed(atom) = self { Some(atom) } else { None }
    }
}

const MOST_ATOMS: usize = 4096;
/// The steps looked at to learn which atoms tell steps apart, and those of the episodes that they are taken from.
const SURVEYED: usize = 16_384;
const SENSED: usize = 6 * SURVEYED;
const SENSED_RUN: usize = 32;
/// An atom that nearly always holds says too little to be worth a place. `ever` has the lower bar.
const ALMOST_ALWAYS: [f64; 2] = [0.995, 0.9];

/// The modes that the search may invent, unless it starts from a program with its own.
const NEW_MODES: [&str; 2] = ["alpha", "beta"];

pub(super) struct Catalogue<'a> {
    pub vocabulary: &'a Vocabulary,
    /// It holds the atoms, plainest first.
    pub sensor: Sensor,
    /// The actions that the oracle prefers or takes.
    pub actions: Vec<u8>,
    /// Each atom's size plus its oddness.
    pub costs: Vec<f64>,
    /// The atoms that read each mode.
    pub mode_atoms: Range<AtomId>,
    /// The features that sums are made of. A row has their values after the sensor's words.
    pub numbers: Vec<Number>,
    /// The program to start from.
    pub start: Option<Rules>,
    /// The names of the modes from 1 on.
    modes: Vec<String>,
}

impl<'a> Catalogue<'a> {
    pub fn new(
        problem: &Problem<'a>,
        spaces: &Spaces,
        distiller: &Distiller,
        runner: &Runner,
    ) -> Result<Self, PolicyError> {
        let Problem { vocabulary, examples, start, .. } = *problem;
        let mut is_used = vec![false; vocabulary.actions().len()];
        let taken =
            examples.iter().flat_map(|episode| episode.actions.iter().chain(&episode.driver.best)).copied();
        let given = start
            .into_iter()
            .flat_map(|start| start.rules().outcomes())
            .map(|outcome| usize::from(outcome.action));
        taken.chain(given).for_each(|action| is_used[action] = true);
        let actions: Vec<u8> =
            (0..=u8::MAX).zip(is_used).filter_map(|(action, used)| used.then_some(action)).collect();

        let Offer { plain, doubtful, numbers } = Offer::new(vocabulary, examples, &actions, distiller)?;
        let mut atoms = telling(plain, doubtful, vocabulary, spaces, examples, runner)?;
        let given = start.map(|start| start.modes()[1..].to_vec()).filter(|modes| !modes.is_empty());
        let modes = given.unwrap_or_else(|| NEW_MODES.map(String::from).into());
        let first_mode = atoms.len() as AtomId;
        atoms.extend((0..=modes.len() as u8).map(Atom::Mode));
        let mode_atoms = first_mode..atoms.len() as AtomId;
        let start = start.map(|start| {
            start.rules().map(|atom| {
                atoms.extend((!atoms.contains(atom)).then(|| atom.clone()));
                Question::Listed(atoms.iter().position(|known| known == atom).unwrap_or(0) as AtomId)
            })
        });
        let costs = atoms.iter().map(cost).collect();
        let sensor = Sensor::new(vocabulary, spaces, atoms)?;
        Ok(Self { vocabulary, sensor, actions, costs, mode_atoms, numbers, start, modes })
    }

    /// The size of rules in tests, and that size with their atoms' oddness added.
    pub fn size_and_cost(&self, rules: &Rules) -> (usize, f64) {
        let mut modes_set = 0;
        rules.walk(&mut |node| {
            modes_set += usize::from(matches!(node, Decision::Act(Outcome { mode: Some(_), .. })))
        });
        let costs = rules.atoms().into_iter().map(|question| match question {
            Question::Listed(atom) => self.costs[usize::from(*atom)],
            Question::Sum(sum) => sum.terms().len() as f64 + figures_oddness(sum.digits()).min(0.9),
            Question::Hole | Question::NextHole => 0.0,
        });
        costs.fold((modes_set, modes_set as f64), |(size, total), cost| (size + cost as usize, total + cost))
    }

    pub fn mode_read_by(&self, question: Question) -> Option<u8> {
        question
            .listed()
            .filter(|atom| self.mode_atoms.contains(atom))
            .map(|atom| (atom - self.mode_atoms.start) as u8)
    }

    /// The question as a sum whose figures can be changed, if it is about numbers.
    pub fn as_sum(&self, question: Question) -> Option<Sum> {
        match question {
            Question::Sum(sum) => Some(sum),
            _ => Sum::of(&self.sensor.atoms()[usize::from(question.listed()?)], &self.numbers),
        }
    }

    /// Whether a question holds on a row, in a mode.
    pub fn holds(&self, question: Question, row: &[u64], mode: u8) -> bool {
        match (question, self.mode_read_by(question)) {
            (_, Some(read)) => read == mode,
            (Question::Listed(atom), _) => self.sensor.holds(atom.into(), row),
            (Question::Sum(sum), _) => {
                sum.margin(|number| Number::value(row[self.sensor.width() + number])) > 0.0
            }
            (Question::Hole | Question::NextHole, _) => true,
        }
    }

    /// A row for each step of an episode.
    pub fn rows(&self, episode: &Episode) -> Vec<u64> {
        let sensed = sensed(&self.sensor, episode);
        if self.numbers.is_empty() {
            return sensed;
        }
        let steps = sensed.chunks_exact(self.sensor.width()).zip(episode.observations.iter());
        steps
            .flat_map(|(row, seen)| {
                row.iter().copied().chain(self.numbers.iter().map(move |number| number.word(seen)))
            })
            .collect()
    }

    /// One more than the highest mode that rules read or set.
    pub fn modes_used(&self, rules: &Rules) -> usize {
        let read = rules.atoms().into_iter().filter_map(|&atom| self.mode_read_by(atom));
        let set = rules.outcomes().into_iter().filter_map(|outcome| outcome.mode);
        1 + usize::from(read.chain(set).max().unwrap_or(0))
    }

    pub fn program(&self, rules: &Rules) -> Result<Program, PolicyError> {
        let atoms = rules.try_map(&mut |question| match question {
            Question::Listed(atom) => Ok(self.sensor.atoms()[usize::from(*atom)].clone()),
            Question::Sum(sum) => Ok(sum.atom(&self.numbers)),
            Question::Hole | Question::NextHole => Err(PolicyError::Program("a test is missing".into())),
        })?;
        Program::new(self.vocabulary.clone(), atoms, &self.modes[..self.modes_used(rules) - 1])
    }
}

fn sensed(sensor: &Sensor, episode: &Episode) -> Vec<u64> {
    let mut rows = Vec::with_capacity(episode.steps() * sensor.width());
    sensor.trace(episode.observations.iter().zip(episode.actions.iter().copied()), |_| None, &mut rows);
    rows
}

fn cost(atom: &Atom) -> f64 {
    atom.size() as f64 + oddness(atom).min(0.9)
}

/// The plain atoms, and each doubtful one that varies and that no plainer atom equals, in order of cost.
fn telling(
    plain: Vec<Atom>,
    doubtful: Vec<Atom>,
    vocabulary: &Vocabulary,
    spaces: &Spaces,
    examples: &[Episode],
    runner: &Runner,
) -> Result<Vec<Atom>, PolicyError> {
    let marked = |atoms: Vec<Atom>, is_plain: bool| atoms.into_iter().map(move |atom| (atom, is_plain));
    let mut offered: Vec<(Atom, bool)> = marked(plain, true).chain(marked(doubtful, false)).collect();
    offered.sort_by(|(first, _), (second, _)| cost(first).total_cmp(&cost(second)));
    offered.truncate(3 * MOST_ATOMS);
    let sensor = Sensor::new(vocabulary, spaces, offered.iter().map(|(atom, _)| atom.clone()).collect())?;

    let total = examples.iter().map(Episode::steps).sum::<usize>();
    // In runs, because the environments of a mixture take turns.
    let sensed_episodes = examples.chunks(SENSED_RUN).step_by(total.div_ceil(SENSED)).flatten();
    let stride = sensed_episodes.clone().map(Episode::steps).sum::<usize>().div_ceil(SURVEYED);
    let survey = runner
        .map_surely(&Vec::from_iter(sensed_episodes.enumerate()), |&(index, episode)| {
            let rows = sensed(&sensor, episode);
            Vec::from_iter(
                rows.chunks_exact(sensor.width()).skip(index % stride).step_by(stride).flatten().copied(),
            )
        })
        .concat();
    let rows: Vec<&[u64]> = survey.chunks_exact(sensor.width()).cycle().take(SURVEYED).collect();
    let (columns, mut seen) = (BitColumns::new(&sensor, &rows).read(sensor.readings()), HashSet::default());
    let kept = offered.into_iter().zip(columns.as_chunks::<{ SURVEYED / 64 }>().0).filter(
        |((atom, is_plain), column)| {
            let share = f64::from(column.iter().map(|word| word.count_ones()).sum::<u32>()) / SURVEYED as f64;
            let varies = share > 0.0 && share < ALMOST_ALWAYS[usize::from(matches!(atom, Atom::Ever(_)))];
            (seen.insert(*column) && varies) || *is_plain
        },
    );
    Ok(kept.map(|((atom, _), _)| atom).take(MOST_ATOMS).collect())
}
