//! Activations without branches or library calls, so that loops over them become vector code.

use std::f32::consts::{LN_2, LOG2_E};

/// Adding this rounds a small number to an integer, and leaves that in the low bits.
const ROUNDER: f32 = (3 << 22) as f32;

/// `e^x`, as `2^n e^r` with a Taylor series for `e^r`. Past 30 either way, the activations are flat.
#[inline(always)]
pub(crate) fn exp(x: f32) -> f32 {
    let x = x.clamp(-30.0, 30.0);
    let rounded = x * LOG2_E + ROUNDER;
    let rest = x - (rounded - ROUNDER) * LN_2;
    let terms = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let series = terms.iter().fold(1.0 / 720.0, |sum, term| sum * rest + term);
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

#[inline(always)]
pub(crate) fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x))
}

#[inline(always)]
pub(crate) fn tanh(x: f32) -> f32 {
    let grown = exp(2.0 * x);
    (grown - 1.0) / (grown + 1.0)
}

/// The logarithm of each action's chance, and the chance.
pub(crate) fn log_softmax(logits: &[f32]) -> impl Iterator<Item = (f32, f32)> + Clone {
    let top = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let total = top + logits.iter().map(|logit| (logit - top).exp()).sum::<f32>().ln();
    logits.iter().map(move |logit| (logit - total, (logit - total).exp()))
}

/// `weight` times the surprise at the `chosen` column among the `legal` ones. Its slopes are added to `slopes`.
pub(crate) fn choice_loss(
    logits: &[f32],
    legal: &[usize],
    chosen: usize,
    weight: f32,
    slopes: &mut [f32],
) -> f32 {
    let own = Vec::from_iter(legal.iter().map(|&column| logits[column]));
    let mut loss = 0.0;
    for (&column, (log, chance)) in legal.iter().zip(log_softmax(&own)) {
        slopes[column] += weight * (chance - f32::from(column == chosen));
        loss -= if column == chosen { weight * log } else { 0.0 };
    }
    loss
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn activations_are_within_a_few_roundings_of_the_true_values() {
        for x in (-40_000..40_000).map(|at| at as f32 / 1000.0).chain([f32::MIN, f32::MAX]) {
            assert!((f64::from(tanh(x)) - f64::from(x).tanh()).abs() < 3e-7, "tanh {x}");
            assert!((f64::from(sigmoid(x)) - 1.0 / (1.0 + f64::from(-x).exp())).abs() < 3e-7, "sigmoid {x}");
        }
        assert!(tanh(f32::NAN).is_nan(), "divergence must stay visible");
    }
}
