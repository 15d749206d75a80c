//! NumPy's default generator, draw for draw, so that a seed gives the level that it gives in Gymnasium.

use rand_pcg::Pcg64;
use rand_pcg::rand_core::Rng;

/// `numpy.random.default_rng(seed)`.
#[derive(Clone, Debug)]
pub(crate) struct Random {
    bits: Pcg64,
    /// NumPy makes two 32-bit draws of each word, the low half first.
    spare: Option<u32>,
    /// If there is one, it decides the whole numbers drawn.
    pub script: Option<Box<Script>>,
}

/// Draws with values given beforehand, and 0 once those run out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Script {
    pub values: Vec<u32>,
    /// How many values each draw so far could have had.
    pub counts: Vec<u32>,
    /// The generator threw some draws away to try again, so it gives nothing that another script does not.
    pub is_rejected: bool,
    /// The generator drew on and on, as one does that tries again without saying so.
    pub is_too_long: bool,
}

impl Script {
    const MOST_DRAWS: usize = 64;

    /// `None` once the script is of no use. Chance then takes over, so that the generator ends.
    #[cold]
    fn draw(&mut self, count: u32) -> Option<usize> {
        let index = self.counts.len();
        self.is_too_long |= index == Self::MOST_DRAWS && !self.is_rejected;
        if self.is_rejected || self.is_too_long {
            return None;
        }
        self.counts.push(count);
        self.values.resize(self.values.len().max(index + 1), 0);
        Some((self.values[index] % count) as usize)
    }
}

impl Random {
    pub fn new(seed: u64) -> Self {
        let words = seed_sequence(seed).map(u128::from);
        let join = |at: usize| words[at] << 64 | words[at + 1] << 96 | words[at + 2] | words[at + 3] << 32;
        Self { bits: Pcg64::new(join(0), join(4)), spare: None, script: None }
    }

    #[inline]
    fn next(&mut self) -> u32 {
        self.spare.take().unwrap_or_else(|| {
            let word = self.bits.next_u64();
            self.spare = Some((word >> 32) as u32);
            word as u32
        })
    }

    /// `integers(0, count)`, by Lemire's method. A single choice costs no draw.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        let count = count as u32;
        if count <= 1 {
            return 0;
        }
        if let Some(scripted) = self.scripted(count) {
            return scripted;
        }
        loop {
            let product = u64::from(self.next()) * u64::from(count);
            let fraction = product as u32;
            if fraction >= count || fraction >= count.wrapping_neg() % count {
                return (product >> 32) as usize;
            }
        }
    }

    #[inline]
    fn scripted(&mut self, count: u32) -> Option<usize> {
        self.script.as_mut()?.draw(count)
    }

    /// Says that the last draws are thrown away, and that the same ones will be made again.
    #[inline]
    pub fn reject(&mut self) {
        self.script.iter_mut().for_each(|script| script.is_rejected = true);
    }

    /// `uniform(low, high)`.
    #[inline]
    pub fn uniform(&mut self, low: f64, high: f64) -> f64 {
        let fraction = (self.bits.next_u64() >> 11) as f64 / (1u64 << 53) as f64;
        low + (high - low) * fraction
    }

    /// `integers(low, high)`: `high` is left out.
    #[inline]
    pub fn between(&mut self, low: i32, high: i32) -> i32 {
        low + self.below((high - low) as usize) as i32
    }

    #[inline]
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// Draws below `count` until the result is not `unwanted`.
    pub fn below_except(&mut self, count: usize, unwanted: usize) -> usize {
        loop {
            let draw = self.below(count);
            if draw != unwanted {
                return draw;
            }
            self.reject();
        }
    }

    /// Draws once from the numbers below `count` that are not `unwanted`.
    #[inline]
    pub fn below_skipping(&mut self, count: usize, unwanted: Option<usize>) -> usize {
        let draw = self.below(count - usize::from(unwanted.is_some()));
        draw + usize::from(unwanted.is_some_and(|unwanted| draw >= unwanted))
    }

    /// Draws `items` one by one without replacement, and leaves them in the order drawn.
    pub fn deal<T, const N: usize>(&mut self, mut items: [T; N]) -> [T; N] {
        for dealt in 0..N {
            let chosen = dealt + self.below(N - dealt);
            (dealt..chosen).rev().for_each(|at| items.swap(at, at + 1));
        }
        items
    }

    /// `shuffle`, which masks and rejects where `integers` multiplies.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            let mask = u32::MAX >> (last as u32).leading_zeros();
            let other = self.scripted(last as u32 + 1).unwrap_or_else(|| {
                loop {
                    let draw = (self.next() & mask) as usize;
                    if draw <= last {
                        break draw;
                    }
                }
            });
            items.swap(last, other);
        }
    }
}

/// `SeedSequence(seed).generate_state(8)`: Melissa O'Neill's `seed_seq` mixer with a pool of four words.
fn seed_sequence(seed: u64) -> [u32; 8] {
    let fold = |value: u32| value ^ value >> 16;
    let hasher = |mut constant: u32, multiplier: u32| {
        move |value: u32| {
            let value = value ^ constant;
            constant = constant.wrapping_mul(multiplier);
            fold(value.wrapping_mul(constant))
        }
    };
    let mut hash = hasher(0x43b0_d7e5, 0x931e_8875);
    let mut pool = [seed as u32, (seed >> 32) as u32, 0, 0].map(&mut hash);
    for source in 0..4 {
        for target in 0..4 {
            if target != source {
                let hashed = hash(pool[source]).wrapping_mul(0x4973_f715);
                pool[target] = fold(pool[target].wrapping_mul(0xca01_f9dd).wrapping_sub(hashed));
            }
        }
    }
    let mut hash = hasher(0x8b51_f9dd, 0x58f3_8ded);
    std::array::from_fn(|at| hash(pool[at % 4]))
}
