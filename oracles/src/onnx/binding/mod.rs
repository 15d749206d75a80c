//! What each of a model's tensors means in one environment.

mod arrangement;
mod binder;
mod encoding;
mod guesses;
mod names;
mod needs;
mod readout;
mod role;
mod template;

use std::path::{Path, PathBuf};

use binder::Binder;
pub(super) use encoding::Encoding;
pub(super) use readout::Readout;
use retort_envs::{Field, Spaces};
pub(super) use role::{Input, Role};

use super::description::Description;
use super::graph::{Dim, Graph, Port, check_size};
use super::{Runtime, tensor::Tensor};
use crate::OracleError;
use names::input_index;

/// The inputs that the agent's choice depends on, now or through its state, and the output that holds it.
#[derive(Clone, Debug)]
pub(super) struct Binding {
    /// The model's file, for errors.
    pub path: PathBuf,
    /// The batch size fixed at export, or 1 if it is free.
    pub batch: usize,
    pub inputs: Vec<Input>,
    pub readout: Readout,
}

impl Binding {
    /// Binds the model at `path`. Errors name `source`, which is its description if it has one.
    pub fn new(
        runtime: &Runtime,
        graph: &mut Graph,
        description: &Description,
        spaces: &Spaces,
        (source, path): (&Path, &Path),
    ) -> Result<Self, OracleError> {
        let declared = declare_shapes(graph, description);
        graph.measure_outputs(runtime);
        let attempt = |batch| {
            let mut binder = Binder::new(graph, description, spaces, batch);
            match declared.clone().and_then(|()| binder.bind()) {
                Ok((inputs, readout)) => Ok(Self { path: path.into(), batch, inputs, readout }),
                Err(fault) => Err(OracleError::Unbound {
                    path: source.into(),
                    fault,
                    listing: template::listing(graph, spaces),
                    template: template::template(&binder, path),
                }),
            }
        };
        let mut outcome = attempt(1);
        for batch in fixed_batches(graph) {
            if outcome.is_err() {
                let next = attempt(batch);
                // In `[1, 3, 5, 5] -> [1, 3]` the batch is not 3, and the first fault is the one to report.
                let leads = graph.inputs.iter().any(|port| port.dims().first() == Some(&Dim::Fixed(batch)));
                outcome = if next.is_ok() || leads { next } else { outcome };
            }
        }
        outcome
    }

    /// The outputs to compute: the choice, then each state in the order of the inputs.
    pub fn outputs(&self) -> Vec<&Port> {
        std::iter::once(&self.readout.port)
            .chain(self.inputs.iter().filter_map(|input| input.role.output()))
            .collect()
    }

    /// Inputs for `rows` episodes, with the batch on these axes and the constants in place.
    pub fn tensors(&self, axes: &[Option<usize>], rows: usize) -> Vec<Tensor> {
        let tensor = |(input, &axis): (&Input, &Option<usize>)| {
            let mut tensor = Tensor::zeros(input.dtype, input.port.shape_with(axis, rows), axis);
            if let Role::Constant(values) = &input.role {
                (0..tensor.rows.count()).for_each(|row| tensor.write_row(row, values[..].into()));
            }
            tensor
        };
        self.inputs.iter().zip(axes).map(tensor).collect()
    }

    /// Whether `other` has the same actions as `own`, and the fields in use in the same places.
    ///
    /// Environments of one family may differ in the rest, such as their missions.
    pub fn reads_alike(&self, own: &Spaces, other: &Spaces) -> bool {
        let is_there = |field| other.observation.fields().contains(field);
        own.action.labels() == other.action.labels() && self.fields().all(is_there)
    }

    /// The fields of the observation that it reads.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.inputs.iter().flat_map(|input| input.role.fields())
    }

    pub fn model_error(&self, fault: String) -> OracleError {
        OracleError::Model { path: self.path.clone(), fault }
    }

    pub fn output_error(&self, fault: String) -> OracleError {
        OracleError::InvalidOutput { oracle: self.path.display().to_string(), fault }
    }

    /// One line for each input and output of the graph.
    pub fn lines(&self, graph: &Graph) -> Vec<String> {
        let inputs =
            graph.inputs.iter().map(|port| match self.inputs.iter().find(|it| it.port.name == port.name) {
                Some(input) => input.to_string(),
                None => format!("input {port} is not needed"),
            });
        let outputs = graph.outputs.iter().map(|port| {
            let is_fed = |input: &&Input| input.role.output().is_some_and(|output| output.name == port.name);
            match self.inputs.iter().find(is_fed) {
                _ if port.name == self.readout.port.name => self.readout.to_string(),
                Some(input) => format!("output {port} -> the next step's `{}`", input.port.name),
                None => format!("output {port} is not needed"),
            }
        });
        inputs.chain(outputs).collect()
    }
}

/// Fills in the axes that a description gives and the file leaves open.
fn declare_shapes(graph: &mut Graph, description: &Description) -> Result<(), String> {
    for (name, lens) in
        description.inputs.iter().filter_map(|(name, spec)| Some((name, spec.shape.as_ref()?)))
    {
        let index = input_index(graph, name)?;
        let mut port = graph.inputs[index].clone();
        let own = port.shape.clone().unwrap_or_else(|| vec![Dim::Free("?".into()); lens.len()]);
        let merge = |(own, &len): (&Dim, &i64)| match (own, usize::try_from(len)) {
            _ if len == -1 => Some(own.clone()),
            (Dim::Free(_), Ok(len @ 1..)) => Some(Dim::Fixed(len)),
            (Dim::Fixed(fixed), Ok(len)) if *fixed == len => Some(own.clone()),
            _ => None,
        };
        let merged =
            own.iter().zip(lens).map(merge).collect::<Option<_>>().filter(|_| own.len() == lens.len());
        port.shape = Some(merged.ok_or_else(|| format!("input {port} cannot have the `shape` {lens:?}"))?);
        check_size(&port)?;
        graph.inputs[index] = port;
    }
    Ok(())
}

/// The lengths that lead both an input and an output, and so could be a batch size fixed at export.
fn fixed_batches(graph: &Graph) -> Vec<usize> {
    let mut batches: Vec<usize> = graph.inputs.iter().filter_map(Port::leading_len).collect();
    batches.retain(|&len| len > 1 && graph.outputs.iter().any(|port| port.leading_len() == Some(len)));
    batches.sort_unstable();
    batches.dedup();
    batches
}
