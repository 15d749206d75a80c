//! Agents on the embedded backend. tract is called directly: behind ort's C interface each tensor is copied
//! twice more, a panic aborts the process, and an error loses its causes.

mod product;
mod rowwise;
mod substitute;

use std::panic::{AssertUnwindSafe, catch_unwind};

use tract_onnx::prelude::{self as tract, Framework, InferenceModelExt, IntoRunnable};
use tract_onnx::prelude::{Arc, TValue, TVec, TractResult, TypedSimplePlan};

use super::call::Output;
use super::tensor::{Buffer, Slice, Tensor, typed};

/// An optimised graph, which any number of threads can run at once.
pub(super) struct Plan(Arc<TypedSimplePlan>);

impl Plan {
    pub fn load(mut graph: &[u8]) -> Result<Self, String> {
        guarded(move || {
            let mut model = tract_onnx::onnx().model_for_read(&mut graph)?.into_typed()?;
            substitute::substitute(&mut model)?;
            Ok(Self(model.into_optimized()?.into_runnable()?))
        })
    }

    /// Runs the graph and lends the outputs to `read`, which may prepare the next inputs.
    pub fn run<T>(
        &self,
        inputs: &mut [Tensor],
        read: impl FnOnce(&[Output<'_>], &mut [Tensor]) -> T,
    ) -> Result<T, String> {
        let returned = guarded(|| self.0.run(inputs.iter().map(copy).collect::<TractResult<_>>()?))?;
        let shapes: TVec<TVec<i64>> =
            returned.iter().map(|value| value.shape().iter().map(|&len| len as i64).collect()).collect();
        let outputs = returned.iter().zip(&shapes).map(|(value, shape)| {
            // Specialised graphs cast every output to `f32` or `f64`.
            let plain = value.try_as_plain_ram()?;
            let values = match value.datum_type() {
                tract::DatumType::F32 => Slice::F32(plain.as_slice()?),
                _ => Slice::F64(plain.as_slice()?),
            };
            Ok(Output { shape, values })
        });
        Ok(read(&guarded(|| outputs.collect::<TractResult<Vec<_>>>())?, inputs))
    }
}

fn copy(tensor: &Tensor) -> TractResult<TValue> {
    typed!(Buffer, &tensor.values, values => tract::Tensor::from_shape(&tensor.shape, values)).map(Into::into)
}

fn guarded<T>(work: impl FnOnce() -> TractResult<T>) -> Result<T, String> {
    match catch_unwind(AssertUnwindSafe(work)) {
        // The causes can quote whole tensors.
        Ok(outcome) => outcome.map_err(|error| format!("{error:#}").chars().take(600).collect()),
        Err(_) => Err("it crashed".into()),
    }
}
