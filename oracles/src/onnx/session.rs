//! One loaded graph, behind ort's interface.

use ort::AsPointer;
use ort::logging::LogLevel;
use ort::session::SessionInputValue;
use ort::session::builder::GraphOptimizationLevel;
use ort::value::TensorRef;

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
