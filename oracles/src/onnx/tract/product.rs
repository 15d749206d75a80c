//! A dense layer on x86. tract's kernels store their sums one number at a time, which in a layer as thin as a
//! policy's takes as long as the products.

#![allow(unsafe_code)]
#![cfg_attr(not(target_arch = "x86_64"), allow(dead_code, unused_variables))]

use tract_onnx::prelude::Tensor;

/// The rows of one tile. Its columns are two vectors.
const ROWS: usize = 6;

/// `rows x weights + bias`. Each sum is taken in the same order, whatever the batch and the vectors' width.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Product {
    depth: usize,
    width: usize,
    /// The numbers in a vector.
    lanes: usize,
    /// For each two vectors of columns, their `depth` rows of weights and then their bias.
    panels: Tensor,
}

/// The numbers in each kind of vector that this processor can multiply and add, widest first.
fn vector_widths() -> impl Iterator<Item = usize> {
    #[cfg(target_arch = "x86_64")]
    let found = [(16, is_x86_feature_detected!("avx512f")), (8, is_x86_feature_detected!("fma"))];
    #[cfg(not(target_arch = "x86_64"))]
    let found = [(0, false)];
    found.into_iter().filter_map(|(lanes, is_there)| is_there.then_some(lanes))
}

impl Product {
    /// `weight` is given a row and a column. `None` on a processor that is better left to tract.
    pub fn new(depth: usize, bias: &[f32], weight: impl Fn(usize, usize) -> f32) -> Option<Self> {
        Self::in_lanes(vector_widths().next()?, depth, bias, weight)
    }

    fn in_lanes(
        lanes: usize,
        depth: usize,
        bias: &[f32],
        weight: impl Fn(usize, usize) -> f32,
    ) -> Option<Self> {
        let (width, mut panels) = (bias.len(), Vec::new());
        for first in (0..width).step_by(2 * lanes) {
            for row in 0..=depth {
                panels.extend((first..first + 2 * lanes).map(|column| match bias.get(column) {
                    Some(_) if row < depth => weight(row, column),
                    own => own.copied().unwrap_or_default(),
                }));
            }
        }
        let panels = Tensor::from_shape_align(&[panels.len()], &panels, 64).ok()?;
        (depth > 0 && width > 0).then_some(Self { depth, width, lanes, panels })
    }

    /// Writes a row of `sums` for each of `rows`.
    pub fn apply(&self, rows: &[f32], sums: &mut [f32]) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: `lanes` is a width that this processor was found to have.
        unsafe {
            if self.lanes == 16 { avx512::apply(self, rows, sums) } else { fma::apply(self, rows, sums) }
        }
    }
}

macro_rules! kernel {
    ($name:ident, $feature:literal, $lanes:literal, $splat:ident, $fused:ident, $add:ident) => {
        #[cfg(target_arch = "x86_64")]
        mod $name {
            use std::arch::x86_64::{$add, $fused, $splat};
            use std::mem::transmute;

            use super::{Product, ROWS};

            type Pair = [f32; 2 * $lanes];

            #[target_feature(enable = $feature)]
            pub fn apply(product: &Product, rows: &[f32], sums: &mut [f32]) {
                let (depth, width) = (product.depth, product.width);
                let panels = product.panels.as_plain_ram().and_then(|plain| plain.as_slice::<f32>().ok());
                let panels: &[Pair] = panels.unwrap_or_default().as_chunks().0;
                for (panel, first) in panels.chunks_exact(depth + 1).zip((0..).step_by(2 * $lanes)) {
                    for (rows, sums) in rows.chunks(ROWS * depth).zip(sums.chunks_mut(ROWS * width)) {
                        if rows.len() == ROWS * depth {
                            tile::<ROWS>(rows, panel, sums, first);
                        } else {
                            let each = rows.chunks_exact(depth).zip(sums.chunks_exact_mut(width));
                            each.for_each(|(row, sums)| tile::<1>(row, panel, sums, first));
                        }
                    }
                }
            }

            /// Writes one panel's columns of `N` rows, from column `first` on.
            #[inline]
            #[target_feature(enable = $feature)]
            #[allow(clippy::missing_transmute_annotations)]
            fn tile<const N: usize>(rows: &[f32], panel: &[Pair], out: &mut [f32], first: usize) {
                let Some((bias, weights)) = panel.split_last() else { return };
                let (depth, width) = (weights.len(), out.len() / N);
                let mut own = [&rows[..depth]; N];
                (1..N).for_each(|row| own[row] = &rows[row * depth..][..depth]);
                // SAFETY (here and below): two vectors are a `Pair`, and any bits are valid for both.
                let vectors = |pair: &Pair| -> [_; 2] { unsafe { transmute(*pair) } };
                let mut sums = [[$splat(0.0); 2]; N];
                for (at, weights) in weights.iter().enumerate() {
                    let [left, right] = vectors(weights);
                    for (sums, row) in sums.iter_mut().zip(&own) {
                        // SAFETY: each row is as long as `weights`.
                        let value = $splat(unsafe { *row.get_unchecked(at) });
                        *sums = [$fused(value, left, sums[0]), $fused(value, right, sums[1])];
                    }
                }
                let [left, right] = vectors(bias);
                for row in 0..N {
                    let sums: Pair =
                        unsafe { transmute([$add(sums[row][0], left), $add(sums[row][1], right)]) };
                    let out = &mut out[row * width + first..(row + 1) * width];
                    match out.first_chunk_mut() {
                        Some(whole) => *whole = sums,
                        None => out.copy_from_slice(&sums[..out.len()]),
                    }
                }
            }
        }
    };
}
kernel!(avx512, "avx512f", 16, _mm512_set1_ps, _mm512_fmadd_ps, _mm512_add_ps);
kernel!(fma, "fma", 8, _mm256_set1_ps, _mm256_fmadd_ps, _mm256_add_ps);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_gives_the_bits_of_three_plain_loops() {
        let number = |at: usize| (at as f32 * 0.7).sin();
        for (count, depth, width) in [(1, 1, 1), (12, 54, 64), (7, 5, 33), (13, 128, 3), (5, 3, 17)] {
            let rows = Vec::from_iter((0..count * depth).map(number));
            let bias = Vec::from_iter((99..99 + width).map(number));
            let weight = |row, column| number(7 + row * width + column);
            let plain = (0..count * width).map(|at| {
                let (row, column) = (&rows[at / width * depth..], at % width);
                (0..depth).fold(0.0, |sum, k| row[k].mul_add(weight(k, column), sum)) + bias[column]
            });
            for lanes in vector_widths() {
                let mut sums = vec![f32::NAN; count * width];
                Product::in_lanes(lanes, depth, &bias, weight).unwrap().apply(&rows, &mut sums);
                assert_eq!(sums, Vec::from_iter(plain.clone()), "{count} x {depth} x {width} in {lanes}");
            }
        }
    }
}
