//! Matrix products, by the `gemm` crate.

use std::ops::Range;

use super::Floats;

/// A borrowed matrix. Every element that its shape and strides name lies within `values`.
#[derive(Clone, Copy)]
pub(crate) struct Matrix<'a> {
    values: &'a [f32],
    shape: [usize; 2],
    strides: [isize; 2],
}

impl<'a> Matrix<'a> {
    /// Rows of `columns` numbers, end to end.
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        Self { values, shape: [values.len() / columns, columns], strides: [columns as isize, 1] }
    }

    /// A block of rows and columns, which must not be empty.
    pub fn block(self, rows: Range<usize>, columns: Range<usize>) -> Self {
        assert!(rows.end <= self.shape[0] && columns.end <= self.shape[1], "the block is out of range");
        let first = rows.start * self.strides[0] as usize + columns.start * self.strides[1] as usize;
        Self { values: &self.values[first..], shape: [rows.len(), columns.len()], strides: self.strides }
    }

    pub fn transposed(mut self) -> Self {
        self.shape.reverse();
        self.strides.reverse();
        self
    }
}

/// `sum += left x right`, with `sum` in rows.
pub(crate) fn add_product(sum: &mut [f32], left: Matrix<'_>, right: Matrix<'_>) {
    assert!(left.shape[0].checked_mul(right.shape[1]) == Some(sum.len()), "shapes do not match");
    add_product_spaced(sum, right.shape[1], left, right);
}

/// As [`add_product`], with each row of `sum` starting `stride` numbers after the last.
#[allow(unsafe_code)]
pub(crate) fn add_product_spaced(sum: &mut [f32], stride: usize, left: Matrix<'_>, right: Matrix<'_>) {
    let ([rows, depth], [right_depth, columns]) = (left.shape, right.shape);
    let end = rows.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(columns));
    assert!(depth == right_depth && columns <= stride && end <= sum.len(), "shapes do not match");
    // SAFETY: each operand's shape and strides stay within its slice, and `sum` is borrowed exclusively.
    unsafe {
        gemm::gemm(
            rows,
            columns,
            depth,
            sum.as_mut_ptr(),
            1,
            stride as isize,
            true,
            left.values.as_ptr(),
            left.strides[1],
            left.strides[0],
            right.values.as_ptr(),
            right.strides[1],
            right.strides[0],
            1.0,
            1.0,
            false,
            false,
            false,
            gemm::Parallelism::None,
        );
    }
}

/// The sum of products, taken in lanes so that it becomes vector code.
#[inline(always)]
pub(crate) fn dot(left: &[f32], right: &[f32]) -> f32 {
    let [(left, left_rest), (right, right_rest)] = [left, right].map(<[f32]>::as_chunks::<{ Floats::LINE }>);
    let mut lanes = [0.0; Floats::LINE];
    for (left, right) in left.iter().zip(right) {
        for lane in 0..Floats::LINE {
            lanes[lane] += left[lane] * right[lane];
        }
    }
    lanes.iter().sum::<f32>()
        + left_rest.iter().zip(right_rest).map(|(left, right)| left * right).sum::<f32>()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(matrix: Matrix<'_>, row: usize, column: usize) -> f32 {
        matrix.values[row * matrix.strides[0] as usize + column * matrix.strides[1] as usize]
    }

    #[test]
    fn products_equal_three_plain_loops() {
        // Small integers, whose sums are exact in any order.
        let numbers = |len: usize| Vec::from_iter((0..len).map(|at| (at * at % 11) as f32 - 5.0));
        for (rows, depth, columns) in [(1, 1, 1), (8, 64, 256), (128, 32, 1), (128, 3, 32), (7, 931, 65)] {
            let (left, right) = (numbers(rows * depth), numbers(depth * columns));
            let right = Matrix::new(&right, columns);
            for left in [Matrix::new(&left, depth), Matrix::new(&left, rows).transposed()] {
                let (mut sum, mut plain) = (numbers(rows * columns), numbers(rows * columns));
                add_product(&mut sum, left, right);
                for (place, sum) in plain.iter_mut().enumerate() {
                    (0..depth)
                        .for_each(|k| *sum += at(left, place / columns, k) * at(right, k, place % columns));
                }
                assert_eq!(sum, plain, "{rows} x {depth} x {columns}");
            }
        }
    }
}
