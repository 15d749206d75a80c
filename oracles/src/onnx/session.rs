//! One loaded graph, on either backend.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ort::AsPointer;
use ort::logging::LogLevel;
use ort::session::SessionInputValue;
use ort::session::builder::GraphOptimizationLevel;
use ort::value::TensorRef;
use tract_onnx::prelude::{self as tract, Framework, InferenceModelExt, IntoRunnable, TractResult};

use super::Runtime;
use super::call::{self, Names, Output};
use super::tensor::{Buffer, Tensor, typed};

/// A graph that is ready to run, for one caller at a time.
pub(super) struct Session(pub ort::session::Session, pub Names);

impl Session {
    pub fn open(runtime: &Runtime, graph: &[u8], threads: usize) -> Result<Self, String> {
        let open = || -> ort::Result<_> {
            let mut builder = ort::session::Session::builder(runtime.environment())?
                .with_optimization_level(GraphOptimizationLevel::All)?;
            if !runtime.is_embedded() {
                // Faults are returned, not logged.
                builder = builder.with_intra_threads(threads.max(1))?.with_log_level(LogLevel::Fatal)?;
                builder = runtime.device().attach(builder, runtime.environment())?;
            }
            let session = builder.commit_from_memory(graph)?;
            Names::of(&session).map(|names| Self(session, names))
        };
        open().map_err(|error| format!("{runtime} cannot load it: {error}"))
    }

    /// Runs the graph and lends the outputs to `read`, which may prepare the next inputs.
    pub fn run<T>(
        &mut self,
        inputs: &mut [Tensor],
        read: impl FnOnce(&[Output<'_>], &mut [Tensor]) -> T,
    ) -> Result<T, String> {
        let run = || -> ort::Result<T> {
            let returned = {
                let lent = inputs.iter().map(lend).collect::<ort::Result<Vec<_>>>()?;
                call::run(&mut self.0, &self.1, &Vec::from_iter(lent.iter().map(|value| value.ptr())))?
            };
            Ok(read(&returned.views()?, inputs))
        };
        run().map_err(|error| format!("it failed to run: {error}"))
    }
}

fn lend(tensor: &Tensor) -> ort::Result<SessionInputValue<'_>> {
    typed!(Buffer, &tensor.values, values => {
        Ok(TensorRef::from_array_view((&tensor.shape[..], &values[..]))?.into())
    })
}

/// Loads and runs a graph once in tract itself, if that is the backend.
///
/// Behind ort's C interface, a panic in tract aborts the process and an error loses its causes.
pub(super) fn rehearse(runtime: &Runtime, mut graph: &[u8], inputs: &[Tensor]) -> Result<(), String> {
    if !runtime.is_embedded() {
        return Ok(());
    }
    let run = move || -> TractResult<()> {
        let plan = tract_onnx::onnx().model_for_read(&mut graph)?.into_optimized()?.into_runnable()?;
        let inputs = inputs.iter().map(|tensor| {
            typed!(Buffer, &tensor.values, values => tract::Tensor::from_shape(&tensor.shape, values))
                .map(Into::into)
        });
        plan.run(inputs.collect::<TractResult<_>>()?).map(drop)
    };
    let fault = match catch_unwind(AssertUnwindSafe(run)) {
        Ok(Ok(())) => return Ok(()),
        // The causes can quote whole tensors.
        Ok(Err(error)) => format!("{error:#}").chars().take(600).collect(),
        Err(_) => "it crashed".to_string(),
    };
    Err(format!("{runtime} cannot run it: {fault}. ONNX Runtime may: set ORT_DYLIB_PATH to its library"))
}
