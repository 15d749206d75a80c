//! Loops over sets of steps, compiled for several instruction sets and chosen at run time.

use multiversion::multiversion;

/// The same word of 64 atoms' columns.
pub(crate) type Tile = [u64; 64];

/// Keeps the steps of `set` on which `column` has the wanted value.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(crate) fn keep(set: &mut [u64], column: &[u64], wanted: bool) {
    let flip = u64::from(wanted).wrapping_sub(1);
    set.iter_mut().zip(column).for_each(|(word, column)| *word &= column ^ flip);
}

/// The steps on which a sum of weighted values is above the threshold.
#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
pub(crate) fn above(terms: &[(f32, &[f32])], threshold: f32) -> Vec<u64> {
    let mut set = vec![0; terms.first().map_or(0, |(_, values)| values.len() / 64)];
    for (place, word) in set.iter_mut().enumerate() {
        let mut sums = [0.0; 64];
        for &(weight, values) in terms {
            sums.iter_mut().zip(&values[64 * place..][..64]).for_each(|(sum, value)| *sum += weight * value);
        }
        *word = (0..64).fold(0, |above, bit| above | u64::from(sums[bit] > threshold) << bit);
    }
    set
}

/// Takes `other` in place of `set` on the steps of `mask`.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
pub(crate) fn blend(set: &mut [u64], mask: &[u64], other: &[u64]) {
    set.iter_mut()
        .zip(mask)
        .zip(other)
        .for_each(|((word, mask), other)| *word = *word & !mask | other & mask);
}

#[multiversion(targets("x86_64+avx512f+avx512vpopcntdq", "x86_64+avx2+popcnt", "x86_64+popcnt"))]
pub(crate) fn count(set: &[u64]) -> u64 {
    set.iter().map(|word| u64::from(word.count_ones())).sum()
}

/// For each of 64 atoms, on how many steps of a set it holds. The set is a list of words and their places.
#[multiversion(targets("x86_64+avx512f+avx512vpopcntdq", "x86_64+avx2+popcnt", "x86_64+popcnt"))]
pub(crate) fn overlaps(tiles: &[Tile], set: &[(usize, u64)]) -> [u64; 64] {
    let mut counts = [0; 64];
    for &(place, word) in set {
        counts
            .iter_mut()
            .zip(&tiles[place])
            .for_each(|(count, column)| *count += u64::from((column & word).count_ones()));
    }
    counts
}

/// So many steps of a set that is not empty, evenly spaced from a `phase` between 0 and 1.
pub(crate) fn spread(set: &[u64], wanted: usize, phase: f64) -> Vec<usize> {
    let (stride, mut steps, mut passed) = (count(set) as f64 / wanted as f64, Vec::with_capacity(wanted), 0);
    for (place, &word) in set.iter().enumerate().filter(|(_, word)| **word != 0) {
        let rank = |drawn: usize| ((drawn as f64 + 0.999 * phase) * stride) as u32;
        while steps.len() < wanted && rank(steps.len()) < passed + word.count_ones() {
            let rest = (passed..rank(steps.len())).fold(word, |rest, _| rest & (rest - 1));
            steps.push(64 * place + rest.trailing_zeros() as usize);
        }
        passed += word.count_ones();
    }
    steps
}

/// Swaps bit `j` of word `i` with bit `i` of word `j`, by exchanging ever smaller blocks.
pub(crate) fn transpose(tile: &mut Tile) {
    let mut mask = u64::MAX;
    for span in [32, 16, 8, 4, 2, 1] {
        mask ^= mask << span;
        for pair in tile.chunks_exact_mut(2 * span) {
            let (lows, highs) = pair.split_at_mut(span);
            for (low, high) in lows.iter_mut().zip(highs) {
                let swapped = (*low >> span ^ *high) & mask;
                *high ^= swapped;
                *low ^= swapped << span;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::seeds::{Purpose, generator};

    #[test]
    fn the_loops_agree_with_bit_by_bit_twins() {
        let mut rng = generator(Purpose::Search, 0);
        let [first, second, third]: [Tile; 3] = [(); 3].map(|()| std::array::from_fn(|_| rng.next_u64()));
        let bit = |set: &[u64], index: usize| set[index / 64] >> (index % 64) & 1 == 1;
        let (mut kept, mut blended, mut turned) = (first, first, first);
        keep(&mut kept, &second, false);
        blend(&mut blended, &second, &third);
        transpose(&mut turned);
        let values: Vec<f32> = (0..2 * 64 * 64).map(|_| rng.next_u32() as f32).collect();
        let high = above(&[(1.0, &values[..64 * 64]), (-0.5, &values[64 * 64..])], 1e9);
        for index in 0..64 * 64 {
            assert_eq!(bit(&kept, index), bit(&first, index) && !bit(&second, index));
            assert_eq!(bit(&high, index), values[index] - 0.5 * values[64 * 64 + index] > 1e9);
            assert_eq!(bit(&blended, index), bit(if bit(&second, index) { &third } else { &first }, index));
            assert_eq!(bit(&turned, index), bit(&first, index % 64 * 64 + index / 64));
        }
        let members: Vec<usize> = (0..64 * 64).filter(|&index| bit(&first, index)).collect();
        assert_eq!(spread(&first, members.len(), 0.5), members);
        assert_eq!(count(&first) as usize, (0..64 * 64).filter(|&index| bit(&first, index)).count());
        for (atom, found) in overlaps(&[first, second], &[(1, third[0])]).into_iter().enumerate() {
            assert_eq!(
                found as usize,
                (0..64).filter(|&step| bit(&third, step) && bit(&second, 64 * atom + step)).count()
            );
        }
    }
}
