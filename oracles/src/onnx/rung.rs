//! The model at one batch size, with a pool of sessions that threads borrow.

use std::sync::{Mutex, PoisonError};

use super::Runtime;
use super::binding::Binding;
use super::call::Output;
use super::graph::{Graph, Lookup, Specialised, Tuning};
use super::model::Model;
use super::session::Session;
use super::tensor::{Slice, Tensor};

/// How to turn a graph into rungs.
pub(super) struct Recipe {
    pub tuning: Tuning,
    /// For each input, the axis that holds the batch.
    pub axes: Vec<Option<usize>>,
}

pub(super) struct Rung {
    /// The rows in each call.
    pub size: usize,
    /// How many of them may hold episodes. The rest are padding.
    pub capacity: usize,
    model: Model<'static>,
    lookups: Vec<Lookup>,
    blank: Vec<Tensor>,
    /// The elements that each output must have.
    output_lens: Vec<(String, usize)>,
    idle: Mutex<Vec<Station>>,
}

/// What one thread needs to run a rung without touching any other thread's.
pub(super) struct Station {
    pub inputs: Vec<Tensor>,
    session: Option<Session>,
}

impl Rung {
    /// The model for `size` rows.
    pub fn new(
        runtime: &'static Runtime,
        graph: &Graph,
        binding: &Binding,
        Recipe { tuning, axes }: &Recipe,
        size: usize,
    ) -> Result<Self, String> {
        let blank = binding.tensors(axes, size);
        let outputs = binding.outputs();
        let states = binding.inputs.iter().filter(|input| input.role.output().is_some());
        let widths = std::iter::once(binding.readout.width()).chain(states.map(|input| input.width));
        let inputs = binding.inputs.iter().map(|input| &input.port).zip(&blank);
        let Specialised { bytes, lookups } = graph.specialise(*tuning, inputs, &outputs)?;
        Ok(Self {
            size,
            capacity: size,
            model: Model::new(runtime, bytes),
            lookups,
            blank,
            output_lens: outputs
                .iter()
                .zip(widths)
                .map(|(port, width)| (port.name.clone(), width * size))
                .collect(),
            idle: Mutex::default(),
        })
    }

    pub fn borrow(&self) -> Station {
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        idle.unwrap_or_else(|| Station { inputs: self.blank.clone(), session: None })
    }

    pub fn give_back(&self, station: Station) {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(station);
    }

    /// Runs the station's inputs, and lends the outputs to `read` once they are known to have their sizes.
    pub fn run<T>(
        &self,
        station: &mut Station,
        read: impl FnOnce(&[Output<'_>], &mut [Tensor]) -> T,
    ) -> Result<T, String> {
        self.model.run(&mut station.session, &mut station.inputs, |outputs, inputs| {
            for ((name, len), output) in self.output_lens.iter().zip(outputs) {
                if output.values.len() != *len {
                    return Err(format!(
                        "output `{name}` has the shape {:?}, not {len} elements",
                        output.shape
                    ));
                }
            }
            self.lookups.iter().zip(&outputs[self.output_lens.len()..]).try_for_each(check_lookup)?;
            Ok(read(outputs, inputs))
        })?
    }
}

fn check_lookup((lookup, indices): (&Lookup, &Output<'_>)) -> Result<(), String> {
    let Slice::F32(indices) = indices.values else { return Ok(()) };
    let table = -lookup.len as f32..lookup.len as f32;
    indices.iter().find(|index| !table.contains(index)).map_or(Ok(()), |index| {
        Err(format!(
            "it failed to run: index {index} is out of bounds for `{}`, of {} entries",
            lookup.table, lookup.len
        ))
    })
}
