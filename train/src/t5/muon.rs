//! Muon (Jordan and others, 2024): a matrix moves along its momentum with the singular values evened out.

use super::network::{Network, Op, Slot};
use crate::Optimiser;
use crate::adam::DECAYS;
use crate::math::{Matrix, add_product, dot};

/// Each round maps a singular value `s` to `a s + b s^3 + c s^5`. Five bring most of them near 1.
pub(super) const POLYNOMIAL: [f32; 3] = [3.4445, -4.775, 2.0315];
pub(super) const ROUNDS: usize = 5;
/// Added to a length before dividing by it.
pub(super) const TINY: f32 = 1e-12;

/// The parameters that it moves: the layers' matrices, if it is the optimiser. Adam moves the rest.
pub(super) fn matrices(network: &Network, optimiser: Optimiser) -> Vec<Slot> {
    let matrix = |op: &Op| match *op {
        Op::Linear(_, slot) if optimiser == Optimiser::Muon => Some(slot),
        _ => None,
    };
    network.ops.iter().filter_map(matrix).collect()
}

/// What makes a step about as large as Adam's, so that both take one rate (Liu and others, 2025).
pub(super) fn step_size(dims: &[usize]) -> f32 {
    0.2 * (dims[0].max(dims[1]) as f32).sqrt()
}

/// The direction of a matrix's step, from Adam's moments once they hold this gradient.
pub(super) fn direction(moments: &[[f32; 2]], gradient: &[f32], dims: &[usize]) -> Vec<f32> {
    let ahead = |([mean, _], slope): (&[f32; 2], &f32)| DECAYS[0] * mean + (1.0 - DECAYS[0]) * slope;
    let momentum = Vec::from_iter(moments.iter().zip(gradient).map(ahead));
    let scaled = |values: &[f32], factor: f32| Vec::from_iter(values.iter().map(|value| value * factor));
    let ([a, b, c], is_wide, side) = (POLYNOMIAL, dims[0] <= dims[1], dims[0].min(dims[1]));
    let unit = scaled(&momentum, (dot(&momentum, &momentum).sqrt() + TINY).recip());
    (0..ROUNDS).fold(unit, |values, _| {
        // Of a matrix's two squares, the smaller is cheaper.
        let (matrix, mut square) = (Matrix::new(&values, dims[1]), vec![0.0; side * side]);
        let ordered = |left, right| if is_wide { [left, right] } else { [right, left] };
        let [left, right] = ordered(matrix, matrix.transposed());
        add_product(&mut square, left, right);
        let (mut factor, mut next) = (scaled(&square, b), scaled(&values, a));
        add_product(&mut factor, Matrix::new(&square, side), Matrix::new(&scaled(&square, c), side));
        let [left, right] = ordered(Matrix::new(&factor, side), matrix);
        add_product(&mut next, left, right);
        next
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unequal_singular_values_come_out_alike() {
        for (dims, places) in [([2, 3], [1, 5]), ([3, 2], [1, 4])] {
            let mut gradient = [0.0; 6];
            (gradient[places[0]], gradient[places[1]]) = (50.0, -1.0);
            let direction = direction(&[[0.0; 2]; 6], &gradient, &dims);
            for (own, slope) in direction.iter().zip(gradient) {
                assert!(if slope == 0.0 {
                    *own == 0.0
                } else {
                    (0.6..1.3).contains(&(own * slope.signum()))
                });
            }
        }
    }
}
