use std::hash::{BuildHasher, Hash};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use crate::Error;

/// The generator behind every random choice. Its output is the same on every platform.
pub(crate) type Generator = Xoshiro256PlusPlus;

/// What random numbers are for. Each purpose has streams of its own.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Sampling = 1,
    Assessment,
    Examples,
    Search,
    Validation,
    Stress,
    Dreams,
    Probes,
}

pub(crate) fn generator(purpose: Purpose, seed: u64) -> Generator {
    Generator::seed_from_u64(Generator::seed_from_u64(seed).next_u64() ^ purpose as u64)
}

/// A hash that is the same on every run.
pub(crate) fn fingerprint(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// The seeds of a list of episodes.
///
/// Those that users choose are below 2^63 and those drawn for fitting are not, so the two never meet.
///
/// ```
/// use retort_rl::Seeds;
///
/// assert_eq!(Seeds::new(10, 5)?.get(4), Some(14));
/// assert!(Seeds::new(1 << 63, 1).is_err());
/// # Ok::<(), retort_rl::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seeds<'a>(Source<'a>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source<'a> {
    Consecutive { first: u64, count: usize },
    Listed(&'a [u64]),
}

const FITTING: u64 = 1 << 63;

impl<'a> Seeds<'a> {
    /// The most episodes in one run.
    pub const MAX_COUNT: usize = 100_000_000;

    /// `first`, `first + 1`, and so on.
    pub fn new(first: u64, count: usize) -> Result<Self, Error> {
        if !(1..=Self::MAX_COUNT).contains(&count) {
            return Err(Error::Setting(format!(
                "the number of episodes must be 1 to {}, not {count}",
                Self::MAX_COUNT
            )));
        }
        match first.checked_add(count as u64) {
            Some(..=FITTING) => Ok(Self(Source::Consecutive { first, count })),
            _ => Err(Error::Setting(format!(
                "seed {first} is too large: seeds from 2^63 on are kept for fitting"
            ))),
        }
    }

    /// Exactly these seeds, as when episodes are played again.
    pub fn listed(seeds: &'a [u64]) -> Self {
        Self(Source::Listed(seeds))
    }

    /// A run of seeds from a random place among those that no check uses.
    #[doc(hidden)]
    pub fn for_fitting(rng: &mut impl Rng, count: usize) -> Self {
        Self(Source::Consecutive { first: FITTING | rng.next_u64() >> 2, count })
    }

    /// How many there are.
    pub fn count(self) -> usize {
        match self.0 {
            Source::Consecutive { count, .. } => count,
            Source::Listed(seeds) => seeds.len(),
        }
    }

    /// The seed of episode `index`, or `None` past the end.
    pub fn get(self, index: usize) -> Option<u64> {
        match self.0 {
            Source::Consecutive { first, count } => (index < count).then(|| first + index as u64),
            Source::Listed(seeds) => seeds.get(index).copied(),
        }
    }

    /// The first `count`, or all if there are fewer, and the rest.
    pub fn split(self, count: usize) -> (Self, Self) {
        let head = count.min(self.count());
        let (first, second) = match self.0 {
            Source::Consecutive { first, count } => (
                Source::Consecutive { first, count: head },
                Source::Consecutive { first: first + head as u64, count: count - head },
            ),
            Source::Listed(seeds) => (Source::Listed(&seeds[..head]), Source::Listed(&seeds[head..])),
        };
        (Self(first), Self(second))
    }
}
