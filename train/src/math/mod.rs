//! The arithmetic under the networks.

mod activation;
mod floats;
mod matrix;

pub(crate) use activation::{choice_loss, exp, log_softmax, sigmoid, tanh};
pub(crate) use floats::Floats;
pub(crate) use matrix::{Matrix, add_product, add_product_spaced, dot};

/// Compiles a function once for each width of vector, to be chosen among at run time.
macro_rules! vectorised {
    ($function:item) => {
        #[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
        $function
    };
}
pub(crate) use vectorised;
