//! The atoms worth offering to the search, drawn from the vocabulary and from what the examples show.

use std::collections::BTreeSet;

use retort_envs::Observation;
use retort_policies::{Atom, PolicyError, Region, Test, Thing, View, Vocabulary, Weighted, limits};

use super::ideas::{Distiller, Idea};
use super::sums::Number;
use super::thresholds::{digits, round_thresholds};
use crate::merit::continuous_features;
use crate::{Episode, Estimate};

const MOST_THRESHOLDS: usize = 1024;
/// Sums are made of the first so many continuous features.
const MOST_NUMBERS: usize = 32;
/// The observations from which thresholds are set.
const SURVEYED: usize = 8192;
const CLOCK_MARKS: [u32; 14] = [0, 1, 2, 3, 4, 6, 9, 12, 16, 24, 32, 48, 64, 100];
const CLOCK_PERIODS: [u32; 7] = [2, 3, 4, 5, 7, 11, 16];

/// Atoms that are always offered, and those offered only if the examples tell them from the others.
pub(super) struct Offer {
    pub plain: Vec<Atom>,
    pub doubtful: Vec<Atom>,
    /// What sums may be made of.
    pub numbers: Vec<Number>,
}

impl Offer {
    pub fn new(
        vocabulary: &Vocabulary,
        examples: &[Episode],
        actions: &[u8],
        distiller: &Distiller,
    ) -> Result<Self, PolicyError> {
        let seen = || examples.iter().flat_map(|episode| episode.observations.iter());
        let survey: Vec<Observation<'_>> = seen().step_by(seen().count().div_ceil(SURVEYED).max(1)).collect();
        let (mut plain, mut wide) = (feature_tests(vocabulary, &survey)?, Vec::new());
        if let Some(view) = vocabulary.view() {
            let things = things_seen(view, seen())?;
            for region in regions(view.cells.size)
                .into_iter()
                .filter(|region| region.is_cell() || distiller.uses(Idea::Regions))
            {
                let tests = if region.is_cell() { &mut plain } else { &mut wide };
                tests.extend(things.iter().map(|&thing| Test::Sees(thing, region)));
            }
        }
        let recalled = (1..=limits::RECENT_ACTIONS)
            .flat_map(|ago| actions.iter().map(move |&action| Atom::Acted { ago, action }));
        let looked = plain.iter().flat_map(|test| [Atom::Now(test.clone()), Atom::Previously(test.clone())]);
        let mut offer = Self {
            plain: looked.chain(recalled).collect(),
            doubtful: wide.iter().cloned().map(Atom::Now).collect(),
            numbers: numbers(vocabulary, examples, &survey),
        };
        offer.plain.retain(|atom| distiller.uses(Idea::ShortMemory) || matches!(atom, Atom::Now(_)));
        if distiller.uses(Idea::LongMemory) {
            offer.doubtful.extend(plain.into_iter().chain(wide).map(Atom::Ever));
            offer.plain.extend(CLOCK_MARKS.map(Atom::StepAbove));
            offer.plain.extend(
                CLOCK_PERIODS
                    .into_iter()
                    .flat_map(|period| (0..period.min(4)).map(move |phase| Atom::StepMod { period, phase })),
            );
            let moving = vocabulary.view().filter(|view| view.cells.motion.is_some());
            let places = moving.into_iter().flat_map(|view| regions(view.cells.size.min(5)));
            offer.doubtful.extend(
                places.filter(|region| region.far <= 3 && region.cells().count() <= 4).map(Atom::Visited),
            );
        }
        Ok(offer)
    }
}

/// What an atom costs beyond its size, as a share of a test, so that of equally good atoms the plainest wins.
pub(crate) fn oddness(atom: &Atom) -> f64 {
    match atom {
        Atom::Now(test) => test_oddness(test),
        Atom::Previously(test) | Atom::Ever(test) => 0.15 + test_oddness(test),
        Atom::Acted { ago, .. } => 0.03 * f64::from(*ago),
        Atom::Visited(region) => 0.1 + region_oddness(*region),
        Atom::Mode(_) => 0.0,
        Atom::StepAbove(_) | Atom::StepMod { .. } => 0.3,
    }
}

/// Few words before many. The first kinds of a view are its background, which people do not speak of.
fn test_oddness(test: &Test) -> f64 {
    let (thing, region) = match test {
        Test::Sees(thing, region) => (thing, region),
        Test::Above { threshold, .. } => return figures_oddness(digits(*threshold as f32)),
        _ => return 0.02,
    };
    let words = if let Thing::Described(values) = thing { values.iter().flatten().count() } else { 1 };
    let is_background = matches!(thing, Thing::Described([Some(..=1), ..]));
    0.01 * words as f64 + 0.04 * f64::from(is_background) + region_oddness(*region)
}

pub(super) fn figures_oddness(digits: u8) -> f64 {
    0.02 * f64::from(1 + digits)
}

/// Near before far, and cells before rectangles.
fn region_oddness(region: Region) -> f64 {
    let distance = 0.01 * f64::from(region.far + region.right.max(-region.left));
    let holds_agent = region.near == 0 && (region.left..=region.right).contains(&0);
    if region.is_cell() { distance } else { distance + 0.1 + 0.01 * f64::from(holds_agent) }
}

fn missing(field: &str) -> PolicyError {
    PolicyError::Mismatch(format!(
        "its vocabulary reads `{field}`, which the observation does not hold in that shape"
    ))
}

fn feature_tests(vocabulary: &Vocabulary, survey: &[Observation<'_>]) -> Result<Vec<Test>, PolicyError> {
    let mut tests = Vec::new();
    let each = (MOST_THRESHOLDS / vocabulary.features().len().max(1)).min(256);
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

fn numbers(vocabulary: &Vocabulary, examples: &[Episode], survey: &[Observation<'_>]) -> Vec<Number> {
    let numbers = continuous_features(vocabulary, examples).filter_map(|place| {
        let feature = &vocabulary.features()[place];
        let (field, index) = (survey[0].space().field(&feature.field)?, feature.index);
        let values =
            || survey.iter().map(|seen| seen.element(field, index)).filter(|value| value.is_finite());
        let spread = Estimate::from_iter(values()).standard_error() * (values().count() as f64).sqrt();
        (spread > 0.0).then_some(Number { feature: place, field: field.clone(), index, spread })
    });
    numbers.take(MOST_NUMBERS).collect()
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
