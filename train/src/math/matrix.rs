//! Matrix products, by the `gemm` crate.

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

    pub fn transposed(mut self) -> Self {
        self.shape.reverse();
        self.strides.reverse();
        self
    }
}

/// `sum += left x right`, with `sum` in rows.
#[allow(unsafe_code)]
pub(crate) fn add_product(sum: &mut [f32], left: Matrix<'_>, right: Matrix<'_>) {
    let ([rows, depth], [right_depth, columns]) = (left.shape, right.shape);
    assert!(depth == right_depth && rows.checked_mul(columns) == Some(sum.len()), "shapes do not match");
    // SAFETY: each operand's shape and strides stay within its slice, and `sum` is borrowed exclusively.
    unsafe {
        gemm::gemm(
            rows,
            columns,
            depth,
            sum.as_mut_ptr(),
            1,
            columns as isize,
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
