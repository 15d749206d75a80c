//! Running a graph whose sizes change from call to call, and whose outputs may stay on a device.

use ort::AsPointer;
use ort::session::SessionInputValue;
use ort::value::TensorRef;

use super::Runtime;
use super::call::{self, Held};
use super::session::Session;

/// One input of a run. Numbers come with their shape.
#[derive(Clone, Copy)]
pub enum Feed<'a> {
    /// `float32`
    Floats(&'a [usize], &'a [f32]),
    /// `int32`, which every device can index with.
    Indices(&'a [usize], &'a [i32]),
    /// A list of `int64`, such as a shape.
    Sizes(&'a [i64]),
    /// An earlier output, from wherever it is.
    Held(&'a Held),
}

/// A loaded graph that Retort wrote itself. Unlike a user's model, it is not checked first.
pub struct Engine {
    session: Session,
    runtime: &'static Runtime,
}

impl Engine {
    /// Loads a graph. The embedded backend uses one thread whatever is asked.
    pub fn open(runtime: &'static Runtime, graph: &[u8], threads: usize) -> Result<Self, String> {
        Ok(Self { session: Session::open(runtime, graph, threads)?, runtime })
    }

    /// Runs the graph on inputs in its own order. The first `fetched` outputs can be read, and the rest stay
    /// on the device.
    pub fn run(&mut self, inputs: &[Feed<'_>], fetched: usize) -> Result<Vec<Held>, String> {
        let mut run = || {
            let lent = inputs.iter().map(lend).collect::<ort::Result<Vec<_>>>()?;
            let pointers = inputs.iter().zip(&lent).filter_map(|(feed, lent)| match feed {
                Feed::Held(held) => Some(held.pointer()),
                _ => lent.as_ref().map(|value| value.ptr()),
            });
            let (pointers, Session(session, names)) = (Vec::from_iter(pointers), &mut self.session);
            let returned =
                self.runtime.device().with_memory(self.runtime.environment(), |memory| match memory {
                    Some(memory) => call::run_on_device(session, names, &pointers, fetched, memory),
                    None => call::run(session, names, &pointers),
                })?;
            Ok(returned.into_held(session, fetched))
        };
        run().map_err(|error: ort::Error| format!("it failed to run: {error}"))
    }
}

fn lend<'a>(feed: &Feed<'a>) -> ort::Result<Option<SessionInputValue<'a>>> {
    Ok(match *feed {
        Feed::Floats(shape, values) => Some(TensorRef::from_array_view((shape, values))?.into()),
        Feed::Indices(shape, values) => Some(TensorRef::from_array_view((shape, values))?.into()),
        Feed::Sizes(values) => Some(TensorRef::from_array_view(([values.len()], values))?.into()),
        Feed::Held(_) => None,
    })
}
