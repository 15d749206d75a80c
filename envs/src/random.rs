//! NumPy's default generator, draw for draw, so that a seed gives the level that it gives in Gymnasium.

use rand_pcg::Pcg64;
use rand_pcg::rand_core::Rng;

/// `numpy.random.default_rng(seed)`.
#[derive(Clone, Debug)]
pub(crate) struct Random {
    bits: Pcg64,
    /// NumPy makes two 32-bit draws of each word, the low half first.
    spare: Option<u32>,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        let words = seed_sequence(seed).map(u128::from);
        let join = |at: usize| words[at] << 64 | words[at + 1] << 96 | words[at + 2] | words[at + 3] << 32;
        Self { bits: Pcg64::new(join(0), join(4)), spare: None }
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
        loop {
            let product = u64::from(self.next()) * u64::from(count);
            let fraction = product as u32;
            if fraction >= count || fraction >= count.wrapping_neg() % count {
                return (product >> 32) as usize;
            }
        }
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
            let other = loop {
                let draw = (self.next() & mask) as usize;
                if draw <= last {
                    break draw;
                }
            };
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
