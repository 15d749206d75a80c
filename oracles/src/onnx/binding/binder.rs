//! Gives each input a role: as described, or else as guessed.

use retort_envs::{Field, Spaces};

use super::names::{Name, input_index};
use super::{Encoding, Input, Readout, Role};
use crate::find_name;
use crate::onnx::description::{Description, InputSpec};
use crate::onnx::graph::{Graph, Port};

/// Sources of `from` that are not fields of the observation.
pub const PREVIOUS_ACTION: &str = "previous_action";
pub const EPISODE_START: &str = "episode_start";
pub const EPISODE_MASK: &str = "episode_mask";

static UNDESCRIBED: InputSpec = InputSpec::NONE;

pub struct Binder<'a> {
    pub graph: &'a Graph,
    pub spaces: &'a Spaces,
    pub batch: usize,
    /// For each of the graph's inputs: its role, why it cannot have the one it should, or nothing yet.
    pub roles: Vec<Option<Result<Role, String>>>,
    pub readout: Option<Readout>,
    pub(super) description: &'a Description,
    pub(super) specs: Vec<&'a InputSpec>,
    pub(super) names: Vec<Name>,
}

impl<'a> Binder<'a> {
    pub fn new(graph: &'a Graph, description: &'a Description, spaces: &'a Spaces, batch: usize) -> Self {
        let count = graph.inputs.len();
        let names = graph.inputs.iter().map(|port| Name::new(&port.name)).collect();
        let (roles, specs) = (vec![None; count], vec![&UNDESCRIBED; count]);
        Self { graph, spaces, batch, roles, readout: None, description, specs, names }
    }

    pub fn bind(&mut self) -> Result<(Vec<Input>, Readout), String> {
        for (name, spec) in &self.description.inputs {
            let index = input_index(self.graph, name)?;
            self.specs[index] = spec;
            self.roles[index] = self.described_role(index).transpose();
        }
        self.guess_by_name();
        let readout =
            Readout::choose(&self.spare_outputs(), &self.description.output, &self.spaces.action, self.batch);
        self.readout = readout.clone().ok();
        self.guess_by_shape();
        let readout = readout?;
        Ok((self.needed_inputs(&readout)?, readout))
    }

    pub(super) fn bound(&self) -> impl Iterator<Item = &Role> {
        self.roles.iter().flatten().flatten()
    }

    pub(super) fn spare_outputs(&self) -> Vec<&'a Port> {
        let taken =
            self.bound().filter_map(Role::output).chain(self.readout.as_ref().map(|readout| &readout.port));
        let taken: Vec<&str> = taken.map(|port| port.name.as_str()).collect();
        self.graph.outputs.iter().filter(|port| !taken.contains(&port.name.as_str())).collect()
    }

    fn described_role(&self, index: usize) -> Result<Option<Role>, String> {
        let (spec, width) = (self.specs[index], self.graph.inputs[index].width(self.batch));
        if let Some(values) = &spec.constant {
            return Ok(Some(Role::Constant(values.spread("constant", width)?)));
        }
        if let Some(name) = &spec.state {
            let output = find_name(self.graph.outputs.iter().map(|port| port.name.as_str()), name);
            let output = output.ok_or_else(|| format!("the model has no output `{name}`"))?;
            return self.state(index, &self.graph.outputs[output]).map(Some);
        }
        let Some(sources) = &spec.from else { return Ok(None) };
        let fields = self.spaces.observation.fields();
        // A field has no `initial`, which tells the previous action from a field of the same name.
        let field = |name: &String| {
            let index = find_name(fields.iter().map(Field::name), name);
            index.filter(|_| name != PREVIOUS_ACTION || spec.initial.is_none()).map(|index| &fields[index])
        };
        let Some(unknown) = sources.0.iter().find(|name| field(name).is_none()) else {
            return self
                .observation(index, &sources.0.iter().filter_map(field).collect::<Vec<_>>())
                .map(Some);
        };
        match (sources.0.len(), unknown.to_lowercase().as_str()) {
            (1, PREVIOUS_ACTION) => {
                let initial =
                    spec.initial.as_ref().map(|initial| initial.spread("initial", 1)).transpose()?;
                let initial = initial.map(|initial| initial[0]).or((width == 1).then_some(0.0));
                if initial
                    .is_some_and(|at| at.fract() != 0.0 || (width > 1 && !(0.0..width as f64).contains(&at)))
                {
                    return Err("`initial` must be the index of an action".into());
                }
                Ok(Some(Role::PreviousAction { initial }))
            }
            (1, EPISODE_START | EPISODE_MASK) if width != 1 => {
                Err("a flag needs one element for each episode".into())
            }
            (1, EPISODE_START) => Ok(Some(Role::EpisodeFlag { at_start: true, is_guess: false })),
            (1, EPISODE_MASK) => Ok(Some(Role::EpisodeFlag { at_start: false, is_guess: false })),
            _ => Err(format!("`from` names `{unknown}`, which is not a field of the observation")),
        }
    }

    pub(super) fn observation(&self, index: usize, fields: &[&Field]) -> Result<Role, String> {
        let port = &self.graph.inputs[index];
        let encoding = Encoding::new(fields, self.specs[index], port, self.batch)?;
        encoding.check_not_repeated(self.graph, port)?;
        Ok(Role::Observation(encoding))
    }

    pub(super) fn state(&self, index: usize, output: &Port) -> Result<Role, String> {
        let width = self.graph.inputs[index].width(self.batch);
        if output.shape.is_some() && output.width(self.batch) != width {
            return Err(format!("it cannot be fed from output {output}, which has another size"));
        }
        let initial = self.specs[index].initial.as_ref().map(|initial| initial.spread("initial", width));
        Ok(Role::State { output: output.clone(), initial: initial.unwrap_or_else(|| Ok(vec![0.0; width]))? })
    }
}
