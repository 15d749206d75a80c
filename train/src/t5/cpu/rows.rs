//! Operations on each row or each number. Those that go backwards add to the slopes that they are given.

use crate::math::{Floats, dot, exp, tanh, vectorised};
use crate::t5::network::GELU;

/// Below this, a score's share of attention is taken for none.
const NEGLIGIBLE: f32 = -30.0;

#[inline(always)]
fn inverse_size(row: &[f32], epsilon: f32) -> f32 {
    (dot(row, row) / row.len() as f32 + epsilon).sqrt().recip()
}

vectorised! {
    pub(super) fn norm(rows: &[f32], gains: &[f32], epsilon: f32, out: &mut [f32]) {
        for (row, out) in rows.chunks_exact(gains.len()).zip(out.chunks_exact_mut(gains.len())) {
            let scale = inverse_size(row, epsilon);
            for ((out, x), gain) in out.iter_mut().zip(row).zip(gains) {
                *out = x * scale * gain;
            }
        }
    }
}

vectorised! {
    pub(super) fn norm_back(rows: &[f32], gains: &[f32], epsilon: f32, slopes: &[f32], back: &mut [f32], gradient: &mut [f32]) {
        let (width, mut gained) = (gains.len(), vec![0.0; gains.len()]);
        for ((row, slopes), back) in rows.chunks_exact(width).zip(slopes.chunks_exact(width)).zip(back.chunks_exact_mut(width)) {
            let scale = inverse_size(row, epsilon);
            let by_gain = gained.iter_mut().zip(gradient.iter_mut()).zip(gains);
            for (((gained, gradient), gain), (x, slope)) in by_gain.zip(row.iter().zip(slopes)) {
                *gained = slope * gain;
                *gradient += slope * x * scale;
            }
            let along = dot(&gained, row) * scale * scale / width as f32;
            for ((back, gained), x) in back.iter_mut().zip(&gained).zip(row) {
                *back += (gained - x * along) * scale;
            }
        }
    }
}

vectorised! {
    pub(super) fn sum(left: &[f32], right: &[f32], out: &mut [f32]) {
        for ((out, left), right) in out.iter_mut().zip(left).zip(right) {
            *out = left + right;
        }
    }
}

vectorised! {
    pub(super) fn add_products(left: &[f32], right: &[f32], sums: &mut [f32]) {
        for ((sum, left), right) in sums.iter_mut().zip(left).zip(right) {
            *sum += left * right;
        }
    }
}

vectorised! {
    pub(super) fn relu(inputs: &[f32], out: &mut [f32]) {
        for (out, &x) in out.iter_mut().zip(inputs) {
            *out = if x < 0.0 { 0.0 } else { x };
        }
    }
}

vectorised! {
    pub(super) fn relu_back(outputs: &[f32], slopes: &[f32], back: &mut [f32]) {
        for ((back, &output), &slope) in back.iter_mut().zip(outputs).zip(slopes) {
            *back += if output > 0.0 { slope } else { 0.0 };
        }
    }
}

#[inline(always)]
fn gelu_gate(x: f32) -> f32 {
    tanh(GELU[0] * x * (1.0 + GELU[1] * x * x))
}

vectorised! {
    pub(super) fn gelu(inputs: &[f32], out: &mut [f32]) {
        for (out, &x) in out.iter_mut().zip(inputs) {
            *out = 0.5 * x * (1.0 + gelu_gate(x));
        }
    }
}

vectorised! {
    pub(super) fn gelu_back(inputs: &[f32], slopes: &[f32], back: &mut [f32]) {
        for ((back, &x), slope) in back.iter_mut().zip(inputs).zip(slopes) {
            let (gate, steepness) = (gelu_gate(x), GELU[0] * (1.0 + 3.0 * GELU[1] * x * x));
            *back += slope * 0.5 * (1.0 + gate + x * (1.0 - gate * gate) * steepness);
        }
    }
}

vectorised! {
    /// Rows are whole cache lines.
    pub(super) fn softmax(scores: &mut [f32], width: usize) {
        for row in scores.chunks_exact_mut(width) {
            let lines = row.as_chunks_mut::<{ Floats::LINE }>().0;
            let (mut tops, mut sums) = ([f32::MIN; Floats::LINE], [0.0; Floats::LINE]);
            for line in lines.iter() {
                for (top, &score) in tops.iter_mut().zip(line) {
                    *top = if score > *top { score } else { *top };
                }
            }
            let top = tops.into_iter().fold(f32::MIN, f32::max);
            for score in lines.as_flattened_mut() {
                *score = if *score - top < NEGLIGIBLE { 0.0 } else { exp(*score - top) };
            }
            for line in lines.iter() {
                for (sum, share) in sums.iter_mut().zip(line) {
                    *sum += share;
                }
            }
            let scale = sums.iter().sum::<f32>().recip();
            for share in row {
                *share *= scale;
            }
        }
    }
}

vectorised! {
    /// Turns slopes by the chances into slopes by the scores.
    pub(super) fn softmax_back(chances: &[f32], slopes: &mut [f32], width: usize) {
        for (chances, slopes) in chances.chunks_exact(width).zip(slopes.chunks_exact_mut(width)) {
            let mean = dot(chances, slopes);
            for (slope, chance) in slopes.iter_mut().zip(chances) {
                *slope = chance * (*slope - mean);
            }
        }
    }
}
