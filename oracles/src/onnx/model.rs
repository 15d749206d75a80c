//! A graph of fixed shapes that threads share, on either backend.

use std::sync::OnceLock;

use super::Runtime;
use super::call::Output;
use super::session::Session;
use super::tensor::Tensor;
use super::tract::Plan;

pub(super) struct Model<'a> {
    runtime: &'a Runtime,
    graph: Vec<u8>,
    /// On the embedded backend, from the first run on.
    plan: OnceLock<Result<Plan, String>>,
}

impl<'a> Model<'a> {
    pub fn new(runtime: &'a Runtime, graph: Vec<u8>) -> Self {
        Self { runtime, graph, plan: OnceLock::new() }
    }

    /// Runs the graph and lends the outputs to `read`, which may prepare the next inputs.
    ///
    /// ONNX Runtime gives each caller a `session` of its own, which is opened if need be.
    pub fn run<T>(
        &self,
        session: &mut Option<Session>,
        inputs: &mut [Tensor],
        read: impl FnOnce(&[Output<'_>], &mut [Tensor]) -> T,
    ) -> Result<T, String> {
        let runtime = self.runtime;
        if runtime.is_embedded() {
            let plan = self.plan.get_or_init(|| Plan::load(&self.graph)).as_ref().map_err(String::clone);
            return plan.and_then(|plan| plan.run(inputs, read)).map_err(|fault| {
                format!(
                    "{runtime} cannot run it: {fault}. ONNX Runtime may: set ORT_DYLIB_PATH to its library"
                )
            });
        }
        match session {
            Some(session) => session,
            // Episodes are spread over threads already.
            None => session.insert(Session::open(runtime, &self.graph, 1)?),
        }
        .run(inputs, read)
    }
}
