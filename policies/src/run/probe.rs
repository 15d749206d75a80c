use bytemuck::cast_slice;
use retort_envs::{Field, Observation};

/// A [`Test`](crate::Test) tied to the bytes of one observation space.
#[derive(Clone, Debug)]
pub(crate) enum Probe {
    /// Cells are given by the offset of their first channel.
    Sees {
        look: Look,
        cells: Vec<usize>,
    },
    SameByte(usize, usize),
    Equals {
        field: Field,
        index: usize,
        value: f64,
    },
    Above {
        terms: Vec<Summand>,
        threshold: f64,
        inclusive: bool,
    },
}

/// A weight, and the field and index of the number that it multiplies.
pub(crate) type Summand = (f64, Field, usize);

#[inline]
pub(super) fn add_up(terms: &[Summand], observation: Observation<'_>) -> f64 {
    terms.iter().map(|(weight, field, index)| weight * observation.element(field, *index)).sum()
}

/// The value that each listed channel of a cell must have.
pub(crate) type Pattern = Vec<(usize, u8)>;

/// How to recognise a thing in a cell.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Look {
    Always(Pattern),
    /// A pattern for each sentence of a text field, or `None` where the sentence names no such object.
    BySentence(Field, Vec<Option<Pattern>>),
}

impl Look {
    /// A bit for each of up to 64 cells, set if the cell holds the thing.
    #[inline]
    pub fn find(&self, observation: Observation<'_>, cells: &[usize]) -> u64 {
        let bytes: &[u8] = cast_slice(observation.words());
        let having = |&(channel, value): &(usize, u8)| {
            cells.iter().rfold(0, |found, cell| found << 1 | u64::from(bytes[cell + channel] == value))
        };
        self.pattern(observation)
            .map_or(0, |pattern| pattern.iter().map(having).fold(u64::MAX, |all, found| all & found))
    }

    #[inline]
    fn pattern(&self, observation: Observation<'_>) -> Option<&Pattern> {
        match self {
            Self::Always(pattern) => Some(pattern),
            Self::BySentence(field, patterns) => {
                patterns.get(observation.element(field, 0) as usize)?.as_ref()
            }
        }
    }
}

impl Probe {
    #[inline]
    pub fn holds(&self, observation: Observation<'_>) -> bool {
        match self {
            Self::Sees { look, cells } => {
                let bytes: &[u8] = cast_slice(observation.words());
                let fits = |cell: &usize, &(channel, value): &(usize, u8)| bytes[cell + channel] == value;
                match look.pattern(observation).map(Vec::as_slice) {
                    None => false,
                    Some([word]) => cells.iter().fold(false, |found, cell| found | fits(cell, word)),
                    Some(words) => cells.iter().any(|cell| words.iter().all(|word| fits(cell, word))),
                }
            }
            Self::SameByte(first, second) => {
                let bytes: &[u8] = cast_slice(observation.words());
                bytes[*first] == bytes[*second]
            }
            Self::Equals { field, index, value } => observation.element(field, *index) == *value,
            Self::Above { terms, threshold, inclusive } => {
                let sum = add_up(terms, observation);
                sum > *threshold || *inclusive && sum == *threshold
            }
        }
    }
}
