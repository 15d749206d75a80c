//! Thresholds on weighted sums. There are too many to list, so rules hold them by value.

use retort_envs::{Field, Observation};
use retort_policies::{Atom, Test, Weighted};

use super::thresholds::digits;

/// The most terms that the search puts in a sum.
pub(super) const MOST_TERMS: usize = 6;

/// A feature that varies continuously.
pub(super) struct Number {
    /// Its place in the vocabulary.
    pub feature: usize,
    pub field: Field,
    pub index: usize,
    /// Its standard deviation in the examples.
    pub spread: f64,
}

impl Number {
    /// Its value, as a word of a row.
    pub fn word(&self, observation: Observation<'_>) -> u64 {
        (observation.element(&self.field, self.index) as f32).to_bits().into()
    }

    pub fn value(word: u64) -> f32 {
        f32::from_bits(word as u32)
    }
}

/// Whether a sum is above a threshold. Floats are held as their bits, so that sums can be compared and sorted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Sum {
    count: u8,
    /// The significant digits of all its figures.
    digits: u8,
    numbers: [u8; MOST_TERMS],
    weights: [u32; MOST_TERMS],
    threshold: u32,
}

impl Sum {
    /// Each term is the index of a [`Number`] and its weight.
    pub fn new(terms: &[(usize, f64)], threshold: f64) -> Self {
        let mut sum =
            Self { count: terms.len() as u8, threshold: (threshold as f32).to_bits(), ..Self::default() };
        for (place, &(number, weight)) in terms.iter().enumerate() {
            (sum.numbers[place], sum.weights[place]) = (number as u8, (weight as f32).to_bits());
        }
        let figures = sum.terms().skip(1).map(|(_, weight)| weight).chain([sum.threshold()]);
        Self { digits: figures.map(digits).sum(), ..sum }
    }

    /// The same question, if the atom is one about these numbers.
    pub fn of(atom: &Atom, numbers: &[Number]) -> Option<Self> {
        let Atom::Now(Test::Above { terms, threshold, inclusive: false }) = atom else { return None };
        let place = |term: &Weighted| numbers.iter().position(|number| number.feature == term.feature);
        let terms = terms.iter().map(|term| Some((place(term)?, term.weight))).collect::<Option<Vec<_>>>()?;
        (terms.len() <= MOST_TERMS).then(|| Self::new(&terms, *threshold))
    }

    pub fn terms(&self) -> impl ExactSizeIterator<Item = (usize, f32)> {
        let terms = self.numbers.into_iter().zip(self.weights).take(self.count.into());
        terms.map(|(number, weight)| (number.into(), f32::from_bits(weight)))
    }

    pub fn threshold(&self) -> f32 {
        f32::from_bits(self.threshold)
    }

    pub fn digits(&self) -> u8 {
        self.digits
    }

    /// How far it is above its threshold, given each number's value.
    pub fn margin(&self, value: impl Fn(usize) -> f32) -> f32 {
        self.terms().map(|(number, weight)| weight * value(number)).sum::<f32>() - self.threshold()
    }

    pub fn atom(&self, numbers: &[Number]) -> Atom {
        // By way of its shortest text, 0.1 widens to 0.1 and not to 0.10000000149.
        let widened = |figure: f32| figure.to_string().parse().unwrap_or(f64::NAN);
        let term = |(number, weight): (usize, f32)| Weighted {
            weight: widened(weight),
            feature: numbers[number].feature,
        };
        let (terms, threshold) = (self.terms().map(term).collect(), widened(self.threshold()));
        Atom::Now(Test::Above { terms, threshold, inclusive: false })
    }
}
