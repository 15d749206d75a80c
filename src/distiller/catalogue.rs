//! The atoms that the search may use, drawn from the vocabulary and from what the examples show.

use std::collections::BTreeSet;

use retort_envs::{Observation, Spaces};
use retort_policies::{
    Atom, Decision, PolicyError, Program, Region, Sensor, Test, Thing, View, Vocabulary, Weighted, limits,
};

use super::thresholds::round_thresholds;
use crate::{Episode, Error};

/// An index into a [`Catalogue`], and the atom's bit in a step's row.
pub(super) type AtomId = u16;
/// Rules as the search holds them.
pub(super) type Rules = Decision<AtomId>;

const MOST_TESTS: usize = 4096;
/// The observations looked at to learn which tests tell steps apart.
const SURVEYED: usize = 8192;
/// A region that nearly always holds its thing says too little to be worth a place.
const ALMOST_ALWAYS: f64 = 0.995;

/// A step's row is the sensor's row, the start of the previous step's, and then a bit for each recalled action.
pub(super) struct Catalogue<'a> {
    pub vocabulary: &'a Vocabulary,
    pub sensor: Sensor,
    /// The bytes of the previous sensor row that a step's row repeats.
    pub previous_bytes: usize,
    /// The actions that the oracle prefers or takes.
    pub actions: Vec<u8>,
    /// The atom of each bit, or `None` for padding.
    atoms: Vec<Option<Atom>>,
    /// What each atom costs beyond one test, so that of equally good atoms the plainest wins.
    pub oddness: Vec<f64>,
}

impl<'a> Catalogue<'a> {
    pub fn new(vocabulary: &'a Vocabulary, spaces: &Spaces, examples: &[Episode]) -> Result<Self, Error> {
        let seen = || examples.iter().flat_map(|episode| episode.observations.iter());
        let survey: Vec<Observation<'_>> = seen().step_by(seen().count().div_ceil(SURVEYED).max(1)).collect();
        let mut plain = feature_tests(vocabulary, &survey)?;
        let mut wide = Vec::new();
        if let Some(view) = vocabulary.view() {
            let things = things_seen(view, seen())?;
            let sights = regions(view.cells.size)
                .into_iter()
                .flat_map(|region| things.iter().map(move |&thing| Test::Sees(thing, region)));
            let (cells, others): (Vec<Test>, _) =
                sights.partition(|test| matches!(test, Test::Sees(_, region) if region.is_cell()));
            plain.extend(cells);
            wide = not_always_true(others, vocabulary, spaces, &survey)?;
        }
        [&mut plain, &mut wide]
            .into_iter()
            .for_each(|tests| tests.sort_by(|a, b| test_oddness(a).total_cmp(&test_oddness(b))));
        plain.truncate(MOST_TESTS);
        let looked_back = plain.len();
        let sensor =
            Sensor::new(vocabulary, spaces, plain.into_iter().chain(wide).take(MOST_TESTS).collect())?;

        let used = examples.iter().flat_map(|episode| episode.actions.iter().chain(&episode.driver.best));
        let mut is_used = vec![false; vocabulary.actions().len()];
        used.for_each(|&action| is_used[action] = true);
        let actions: Vec<u8> =
            (0..=u8::MAX).zip(is_used).filter_map(|(action, used)| used.then_some(action)).collect();

        let previous_bytes = looked_back.div_ceil(8);
        let mut atoms: Vec<Option<Atom>> = sensor.tests().iter().cloned().map(Atom::Now).map(Some).collect();
        atoms.resize(8 * sensor.width(), None);
        atoms.extend(sensor.tests()[..looked_back].iter().cloned().map(Atom::Previously).map(Some));
        atoms.resize(8 * (sensor.width() + previous_bytes), None);
        atoms.extend(
            (1..=limits::RECENT_ACTIONS)
                .flat_map(|ago| actions.iter().map(move |&action| Some(Atom::Acted { ago, action }))),
        );
        atoms.resize(atoms.len().next_multiple_of(64), None);
        let oddness = atoms.iter().map(|atom| atom.as_ref().map_or(f64::INFINITY, oddness)).collect();
        Ok(Self { vocabulary, sensor, previous_bytes, actions, atoms, oddness })
    }

    /// The bits in a step's row, a multiple of 64.
    pub fn bits(&self) -> usize {
        self.atoms.len()
    }

    pub fn spell_out(&self, rules: &Rules) -> Decision {
        rules.map(|&id| {
            self.atoms[usize::from(id)].clone().expect("padding is infinitely odd, so never chosen")
        })
    }

    pub fn program(&self, rules: &Rules) -> Result<Program, PolicyError> {
        Program::new(self.vocabulary.clone(), self.spell_out(rules), &[])
    }
}

fn oddness(atom: &Atom) -> f64 {
    match atom {
        Atom::Now(test) => test_oddness(test),
        Atom::Previously(test) => 0.15 + test_oddness(test),
        Atom::Acted { ago, .. } => 0.03 * f64::from(ago - 1),
        _ => 0.2,
    }
}

/// Near before far, cells before regions, and few words before many.
fn test_oddness(test: &Test) -> f64 {
    let Test::Sees(thing, region) = test else { return 0.02 };
    let distance = region.far + region.right.max(-region.left);
    let holds_agent = region.near == 0 && (region.left..=region.right).contains(&0) && !region.is_cell();
    let words = if let Thing::Described(values) = thing { values.iter().flatten().count() } else { 1 };
    // The first kinds of a view are its background, which people do not speak of.
    let background = matches!(thing, Thing::Described([Some(..=1), ..]));
    0.01 * f64::from(distance)
        + 0.01 * words as f64
        + 0.04 * f64::from(background)
        + 0.01 * f64::from(holds_agent)
        + if region.is_cell() { 0.0 } else { 0.1 }
}

fn missing(field: &str) -> PolicyError {
    PolicyError::Mismatch(format!(
        "its vocabulary reads `{field}`, which the observation does not hold in that shape"
    ))
}

fn feature_tests(vocabulary: &Vocabulary, survey: &[Observation<'_>]) -> Result<Vec<Test>, PolicyError> {
    let mut tests = Vec::new();
    let each = (MOST_TESTS / 2 / vocabulary.features().len().max(1)).min(256);
    for (index, feature) in vocabulary.features().iter().enumerate() {
        let field =
            survey[0].space().field(&feature.field).filter(|field| field.space().shape() == feature.shape);
        let field = field.ok_or_else(|| missing(&feature.field))?;
        tests.extend((0..feature.labels.len()).map(|value| Test::Is { feature: index, value }));
        if feature.labels.is_empty() {
            let values = survey.iter().map(|observation| observation.element(field, feature.index)).collect();
            let terms = vec![Weighted { weight: 1.0, feature: index }];
            tests.extend(round_thresholds(values, each).into_iter().map(|threshold| Test::Above {
                terms: terms.clone(),
                threshold,
                inclusive: false,
            }));
        }
    }
    Ok(tests)
}

/// Each kind that appears; a kind with another of its words, where it appears with several; and the targets.
fn things_seen<'a>(
    view: &View,
    observations: impl Iterator<Item = Observation<'a>>,
) -> Result<Vec<Thing>, PolicyError> {
    let channels = &view.cells.channels;
    let mut pairs = vec![[[false; 256]; 256]; channels.len()];
    let (mut missions, mut observations) = (BTreeSet::new(), observations.peekable());
    let space = observations.peek().map(Observation::space);
    let field = space.and_then(|space| space.field(&view.field)).ok_or_else(|| missing(&view.field))?;
    let mission = space.zip(view.mission.as_ref()).and_then(|(space, name)| space.field(name));
    for observation in observations {
        for cell in observation.bytes(field).chunks_exact(channels.len()) {
            pairs
                .iter_mut()
                .zip(cell)
                .for_each(|(pairs, &value)| pairs[usize::from(cell[0])][usize::from(value)] = true);
        }
        missions.extend(mission.map(|field| observation.element(field, 0) as usize));
    }
    let mut things = Vec::new();
    for kind in (0..channels[0].words.len()).filter(|&kind| pairs[0][kind][kind]) {
        things.push(Thing::kind(kind as u8));
        for (channel, described) in channels.iter().enumerate().skip(1) {
            let values: Vec<usize> =
                (0..described.words.len()).filter(|&value| pairs[channel][kind][value]).collect();
            things.extend(values.iter().filter(|_| values.len() > 1).map(|&value| {
                let mut words = [Some(kind as u8), None, None, None];
                words[channel] = Some(value as u8);
                Thing::Described(words)
            }));
        }
    }
    // Under one mission, a target is just another name for one of the things above.
    things.extend((0..3).filter(|_| missions.len() > 1).map(Thing::Target));
    Ok(things)
}

/// Every cell, and the rectangles whose sides are within two cells of the agent or at the view's edge.
fn regions(size: usize) -> Vec<Region> {
    let view = Region::view(size);
    let spans = |low: i8, high: i8, kept: fn(i8) -> bool| {
        let is_side = move |at: i8| size <= 5 || at == low || at == high || kept(at);
        (low..=high)
            .flat_map(move |start| (start..=high).map(move |end| (start, end)))
            .filter(move |&(start, end)| start == end || is_side(start) && is_side(end))
    };
    let rows = spans(view.near, view.far, |ahead| ahead <= 2);
    rows.flat_map(|(near, far)| {
        spans(view.left, view.right, |right| right.abs() <= 1).map(move |(left, right)| Region {
            near,
            far,
            left,
            right,
        })
    })
    .collect()
}

fn not_always_true(
    tests: Vec<Test>,
    vocabulary: &Vocabulary,
    spaces: &Spaces,
    survey: &[Observation<'_>],
) -> Result<Vec<Test>, PolicyError> {
    let sensor = Sensor::new(vocabulary, spaces, tests)?;
    let (mut counts, mut row) = (vec![0; sensor.tests().len()], Vec::new());
    for &observation in survey {
        row.clear();
        sensor.read(observation, &mut row);
        counts
            .iter_mut()
            .enumerate()
            .for_each(|(bit, count)| *count += u32::from(row[bit / 8] >> (bit % 8) & 1));
    }
    let kept = sensor
        .tests()
        .iter()
        .zip(counts)
        .filter(|&(_, count)| f64::from(count) < ALMOST_ALWAYS * survey.len() as f64);
    Ok(kept.map(|(test, _)| test.clone()).collect())
}
