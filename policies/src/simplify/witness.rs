//! From a case that the solver found to the observations that it stands for.

use batsat::Lit;
use retort_envs::{Observations, Spaces};

use super::situation::{Moment, Quantity, Situation, Threshold, Unknown};
use crate::{Region, Thing};

/// How far past its threshold a sum is aimed. The last is for sums that must equal it.
const MARGINS: [f64; 6] = [1.0, 0.125, 0.01, 1e-4, 1e-7, 0.0];
const SWEEPS: usize = 200;

/// That a sum passes a threshold, or does not.
#[derive(Clone, Copy)]
struct Bound<'a> {
    terms: &'a [(usize, u64)],
    threshold: Threshold,
    passes: bool,
    /// The wire that says so.
    wire: Lit,
}

/// The observations up to step `last`, or `None` if no space can hold them.
///
/// The circuit does not know how different sums relate. The error lists wires for which no numbers were found.
pub(super) fn observations(
    situation: &Situation<'_>,
    last: u32,
) -> Result<Option<(Spaces, Observations)>, Vec<Lit>> {
    let vocabulary = situation.vocabulary;
    let Ok(spaces) = vocabulary.spaces(&[mission(situation)]) else { return Ok(None) };
    let mut seen = Observations::new(&spaces.observation);
    for moment in (0..=last).map(Moment::At) {
        let numbers = numbers(bounds(situation, moment), vocabulary.features().len())?;
        let mut out = seen.push_blank();
        let mut set = |field: &str, index, value| {
            let field = spaces.observation.field(field).filter(|field| index < field.elements());
            field.into_iter().for_each(|field| out.set_element(field, index, value));
        };
        for (index, feature) in vocabulary.features().iter().enumerate() {
            let label = situation.value(Unknown::Category(moment, index));
            set(&feature.field, feature.index, label.map_or(numbers[index], |label| label as f64));
        }
        let Some(view) = vocabulary.view() else { continue };
        let whole = Region::view(view.cells.size);
        for (cell, offset) in whole.cells().zip(whole.offsets(&view.cells)) {
            for channel in 0..view.cells.channels.len() {
                let word = situation.value(Unknown::Channel(moment, cell, channel));
                word.into_iter().for_each(|word| set(&view.field, offset + channel, word as f64));
            }
        }
    }
    Ok(Some((spaces, seen)))
}

/// A sentence that names the targets.
fn mission(situation: &Situation<'_>) -> String {
    let Some(view) = situation.vocabulary.view() else { return String::new() };
    let word = |target: u8, channel: usize| {
        let is_named = situation.value(Unknown::Names(Moment::At(0), target, channel)) == Some(1);
        let word = situation.value(Unknown::Named(Moment::At(0), target, channel)).unwrap_or(0);
        view.cells.channels[channel].words.get(word as usize).filter(|_| is_named).map(String::as_str)
    };
    let targets = (0..Thing::TARGETS.len() as u8).take_while(|&target| word(target, 0).is_some());
    let phrase = |target| {
        Vec::from_iter((0..view.cells.channels.len()).rev().filter_map(|at| word(target, at))).join(" ")
    };
    Vec::from_iter(targets.map(phrase)).join(", ")
}

/// For each sum at a moment, the hardest threshold that it passes and the easiest that it does not.
fn bounds<'a>(situation: &'a Situation<'_>, moment: Moment) -> Vec<Bound<'a>> {
    let mut bounds = Vec::new();
    for (quantity, ladder) in &situation.ladders {
        let Quantity::Sum(_, terms) = quantity else { continue };
        if matches!(quantity, Quantity::Sum(own, _) if *own == moment) {
            let passed = ladder.partition_point(|&(_, wire)| situation.circuit.is_true(wire));
            let nearest = ladder.iter().enumerate().skip(passed.saturating_sub(1)).take(1 + passed.min(1));
            bounds.extend(nearest.map(|(rung, &(threshold, wire))| Bound {
                terms,
                threshold,
                passes: rung < passed,
                wire: wire ^ (rung >= passed),
            }));
        }
    }
    bounds.sort_by_key(|bound| bound.wire);
    bounds
}

/// A value for each feature within the bounds, or else a few bounds that still leave none to be found.
fn numbers(mut bounds: Vec<Bound<'_>>, features: usize) -> Result<Vec<f64>, Vec<Lit>> {
    if let Some(values) = relax(&bounds, features) {
        return Ok(values);
    }
    for index in (0..bounds.len()).rev() {
        let bound = bounds.remove(index);
        if relax(&bounds, features).is_some() {
            bounds.insert(index, bound);
        }
    }
    Err(bounds.iter().map(|bound| bound.wire).collect())
}

/// The relaxation method: the point is projected onto each bound that it breaks, in turn.
fn relax(bounds: &[Bound<'_>], features: usize) -> Option<Vec<f64>> {
    MARGINS.into_iter().find_map(|margin| {
        let mut values = vec![0.0; features];
        let is_within = |_| bounds.iter().filter(|bound| bound.enforce(&mut values, margin)).count() == 0;
        (0..SWEEPS).any(is_within).then_some(values)
    })
}

impl Bound<'_> {
    /// Moves the values if they break it, and says whether they did.
    fn enforce(&self, values: &mut [f64], margin: f64) -> bool {
        let terms = || self.terms.iter().map(|&(feature, weight)| (feature, f64::from_bits(weight)));
        let (sum, (threshold, must_exceed)): (f64, _) =
            (terms().map(|(feature, weight)| weight * values[feature]).sum(), self.threshold);
        if (sum > threshold || sum == threshold && !must_exceed) == self.passes {
            return false;
        }
        let aim = threshold + if self.passes { margin } else { -margin };
        let norm: f64 = terms().map(|(_, weight)| weight * weight).sum();
        terms().for_each(|(feature, weight)| values[feature] += (aim - sum) * weight / norm);
        true
    }
}
