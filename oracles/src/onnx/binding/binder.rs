//! Gives each input a role: as described, then by name, then by a shape that fits in only one way.

use retort_envs::{Field, Space, Spaces};

use super::arrangement::fitting;
use super::names::{Name, only, position};
use super::{Encoding, Input, Readout, Role, input_index};
use crate::onnx::description::{Description, InputSpec};
use crate::onnx::graph::{Graph, Port};

/// Sources of `from` that are not fields of the observation.
pub const PREVIOUS_ACTION: &str = "previous_action";
pub const EPISODE_START: &str = "episode_start";
pub const EPISODE_MASK: &str = "episode_mask";

const RECURRENT: [&str; 3] = ["LSTM", "GRU", "RNN"];
const RANDOM: [&str; 6] =
    ["Multinomial", "Bernoulli", "RandomUniform", "RandomUniformLike", "RandomNormal", "RandomNormalLike"];

static UNDESCRIBED: InputSpec = InputSpec::NONE;

pub struct Binder<'a> {
    pub graph: &'a Graph,
    pub spaces: &'a Spaces,
    pub batch: usize,
    /// For each of the graph's inputs: its role, why it cannot have the one it should, or nothing yet.
    pub roles: Vec<Option<Result<Role, String>>>,
    pub readout: Option<Readout>,
    description: &'a Description,
    specs: Vec<&'a InputSpec>,
    names: Vec<Name>,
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
        self.bind_fields_by_name();
        self.bind_flags();
        self.pair_by_name(Name::stem);
        self.pair_by_name(Name::loose_stem);
        let readout =
            Readout::choose(&self.spare_outputs(), &self.description.output, &self.spaces.action, self.batch);
        self.readout = readout.clone().ok();
        self.bind_fields_by_shape();
        self.pair_by_flow();
        self.pair_by_order();
        let readout = readout?;
        Ok((self.needed_inputs(&readout)?, readout))
    }

    fn open(&self) -> Vec<usize> {
        (0..self.roles.len()).filter(|&index| self.roles[index].is_none()).collect()
    }

    fn bound(&self) -> impl Iterator<Item = &Role> {
        self.roles.iter().flatten().flatten()
    }

    fn spare_outputs(&self) -> Vec<&'a Port> {
        let taken =
            self.bound().filter_map(Role::output).chain(self.readout.as_ref().map(|readout| &readout.port));
        let taken: Vec<&str> = taken.map(|port| port.name.as_str()).collect();
        self.graph.outputs.iter().filter(|port| !taken.contains(&port.name.as_str())).collect()
    }

    /// The fields that no input reads yet, other than sentences, whose tokens only the user knows.
    fn spare_fields(&self) -> Vec<&'a Field> {
        let is_read = |field: &Field| self.bound().flat_map(Role::fields).any(|own| own == field);
        let fields = self.spaces.observation.fields().iter();
        fields.filter(|field| !matches!(field.space(), Space::Text(_)) && !is_read(field)).collect()
    }

    fn described_role(&self, index: usize) -> Result<Option<Role>, String> {
        let (spec, width) = (self.specs[index], self.graph.inputs[index].width(self.batch));
        if let Some(values) = &spec.constant {
            return Ok(Some(Role::Constant(values.spread("constant", width)?)));
        }
        if let Some(name) = &spec.state {
            let output = position(self.graph.outputs.iter().map(|port| port.name.as_str()), name);
            let output = output.ok_or_else(|| format!("the model has no output `{name}`"))?;
            return self.state(index, &self.graph.outputs[output]).map(Some);
        }
        let Some(sources) = &spec.from else { return Ok(None) };
        let fields = self.spaces.observation.fields();
        // A field has no `initial`, which tells the previous action from a field of the same name.
        let field = |name: &String| {
            let index = position(fields.iter().map(Field::name), name);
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

    fn observation(&self, index: usize, fields: &[&Field]) -> Result<Role, String> {
        let port = &self.graph.inputs[index];
        let encoding = Encoding::new(fields, self.specs[index], port, self.batch)?;
        encoding.check_not_repeated(self.graph, port)?;
        Ok(Role::Observation(encoding))
    }

    fn state(&self, index: usize, output: &Port) -> Result<Role, String> {
        let width = self.graph.inputs[index].width(self.batch);
        if output.shape.is_some() && output.width(self.batch) != width {
            return Err(format!("it cannot be fed from output {output}, which has another size"));
        }
        let initial = self.specs[index].initial.as_ref().map(|initial| initial.spread("initial", width));
        Ok(Role::State { output: output.clone(), initial: initial.unwrap_or_else(|| Ok(vec![0.0; width]))? })
    }

    fn bind_fields_by_name(&mut self) {
        let fields = self.spare_fields();
        for &field in &fields {
            let open = self.open();
            let exact = open.iter().filter(|&&index| self.names[index] == Name::new(field.name()));
            let mentioned = open.iter().filter(|&&index| {
                let name = &self.names[index];
                !name.is_memory() && only(fields.iter().filter(|field| name.mentions(field))) == Some(&field)
            });
            if let Some(&index) = only(exact).or_else(|| only(mentioned)) {
                self.roles[index] = Some(self.observation(index, &[field]));
            }
        }
    }

    fn bind_flags(&mut self) {
        for index in self.open() {
            let at_start =
                self.names[index].flag_at_start().filter(|_| self.graph.inputs[index].width(self.batch) == 1);
            self.roles[index] = at_start.map(|at_start| Ok(Role::EpisodeFlag { at_start, is_guess: true }));
        }
    }

    fn pair_by_name(&mut self, stem: for<'n> fn(&'n Name) -> Option<Vec<&'n str>>) {
        let open = self.open();
        for &index in &open {
            let Some(own) = stem(&self.names[index]) else { continue };
            let is_alike = |name: &Name| stem(name).as_ref() == Some(&own);
            let output =
                only(self.spare_outputs().into_iter().filter(|port| is_alike(&Name::new(&port.name))));
            let is_alone = open.iter().filter(|&&other| is_alike(&self.names[other])).count() == 1;
            let output = output.filter(|port| is_alone && self.is_same_size(index, port));
            self.roles[index] = output.map(|port| self.state(index, port));
        }
    }

    fn is_same_size(&self, index: usize, output: &Port) -> bool {
        output.row_shape(self.batch) == self.graph.inputs[index].row_shape(self.batch)
    }

    /// The spare outputs that could be this input's next state. A lone number is more often a value.
    fn twins(&self, index: usize) -> Vec<&'a Port> {
        let input = &self.graph.inputs[index];
        let mut outputs = self.spare_outputs();
        outputs.retain(|port| {
            let is_alike = self.is_same_size(index, port) && port.is_float() == input.is_float();
            is_alike && input.width(self.batch) > 1 && !Name::new(&port.name).is_answer()
        });
        outputs
    }

    fn bind_fields_by_shape(&mut self) {
        let used = self.graph.needs(&self.graph.outputs).values;
        let mut fields = self.spare_fields();
        fields.sort_by_key(|field| field.elements() == 1);
        let has_array = self.spaces.observation.fields().iter().any(|field| field.elements() > 1);
        for field in fields {
            // A model that has not taken the image is for another task, even if its input has four numbers.
            if field.elements() == 1 && has_array && self.bound().flat_map(Role::fields).next().is_none() {
                break;
            }
            let fits = |index: usize, field| {
                let ways = fitting(&[field], self.specs[index], &self.graph.inputs[index], self.batch);
                ways.is_ok_and(|ways| !ways.is_empty())
            };
            let mut open = self.open();
            open.retain(|&index| {
                let is_used = used.contains(self.graph.inputs[index].name.as_str());
                is_used && !self.names[index].is_reserved() && fits(index, field)
            });
            // Four numbers that come back out are a state before they are a one-hot direction.
            if open.len() > 1 || field.elements() == 1 {
                open.retain(|&index| self.twins(index).is_empty());
            }
            let is_unambiguous =
                |&index: &usize| self.spare_fields().into_iter().filter(|it| fits(index, it)).count() == 1;
            if let Some(index) = only(open).filter(is_unambiguous) {
                self.roles[index] = Some(self.observation(index, &[field]));
            }
        }
    }

    /// Order alone would cross an LSTM that takes `(h, c)` and returns `(c, h)` under meaningless names.
    fn pair_by_flow(&mut self) {
        let continuation = |index: usize| {
            let values = self.graph.continuations(&self.graph.inputs[index]);
            let output = only(self.twins(index).into_iter().filter(|port| values.contains(&port.name)))?;
            (!self.names[index].is_previous_action()).then_some((index, output))
        };
        let pairs: Vec<(usize, &Port)> = self.open().into_iter().filter_map(continuation).collect();
        for &(index, output) in &pairs {
            if pairs.iter().filter(|(_, other)| other.name == output.name).count() == 1 {
                self.roles[index] = Some(self.state(index, output));
            }
        }
    }

    fn pair_by_order(&mut self) {
        for index in self.open() {
            let outputs = self.twins(index);
            let Some(first) = outputs.first() else { continue };
            let may_be_state =
                |&other: &usize| self.is_same_size(other, first) && !self.names[other].is_previous_action();
            let inputs: Vec<usize> = self.open().into_iter().filter(may_be_state).collect();
            if inputs.len() == outputs.len() && inputs[0] == index {
                self.roles[index] = Some(self.state(index, first));
            }
        }
    }

    /// The inputs that reach the choice, now or through a state. Each must have a role.
    fn needed_inputs(&self, readout: &Readout) -> Result<Vec<Input>, String> {
        let is_needed = |outputs: &[&Port]| -> Vec<usize> {
            let values = self.graph.needs(outputs.iter().copied()).values;
            (0..self.roles.len())
                .filter(|&index| values.contains(self.graph.inputs[index].name.as_str()))
                .collect()
        };
        let mut outputs = vec![&readout.port];
        let needed = loop {
            let needed = is_needed(&outputs);
            let states =
                needed.iter().filter_map(|&index| self.roles[index].as_ref()?.as_ref().ok()?.output());
            let grown: Vec<&Port> = std::iter::once(&readout.port).chain(states).collect();
            if grown.len() == outputs.len() {
                break needed;
            }
            outputs = grown;
        };
        let input = |index: usize| {
            self.input(index, readout).map_err(|fault| format!("input {}: {fault}", self.graph.inputs[index]))
        };
        let inputs = needed.into_iter().map(input).collect::<Result<Vec<_>, _>>()?;
        let needs = self.graph.needs(outputs.iter().copied());
        if self.bound().flat_map(Role::fields).next().is_none() {
            return Err("no input takes the observation".into());
        }
        if let Some(operator) = needs.operator_among(&RANDOM) {
            return Err(format!(
                "output {} is drawn at random ({operator}), which no seed repeats: export the logits",
                readout.port
            ));
        }
        match needs.operator_among(&RECURRENT) {
            Some(operator) if outputs.len() == 1 && !self.description.stateless => Err(format!(
                "its {operator} has no state among the inputs and outputs, so it would forget at every step: \
                 export the state, or declare `stateless = true` if that is meant"
            )),
            _ => Ok(inputs),
        }
    }

    fn input(&self, index: usize, readout: &Readout) -> Result<Input, String> {
        let (port, spec) = (&self.graph.inputs[index], self.specs[index]);
        let dtype = port.dtype().ok_or("its type is not a number")?;
        if port.shape.is_none() {
            return Err("give its `shape`".into());
        }
        let role = self.roles[index].clone().unwrap_or_else(|| {
            Err(match &self.names[index] {
                name if name.is_previous_action() => "declare what it holds on an episode's first step",
                name if name.is_memory() => "no single output of its shape gives its next value",
                _ => "nothing says what it is: no field or output has its name, or alone has its shape",
            }
            .into())
        })?;
        let width = port.width(self.batch);
        match role {
            Role::PreviousAction { .. }
                if width > 1 && width < readout.actions.len().min(self.spaces.action.basic()) =>
            {
                Err("it is too narrow for a one-hot action".into())
            }
            Role::Observation(_) | Role::EpisodeFlag { .. } | Role::Constant(_) if spec.initial.is_some() => {
                Err("`initial` is for a state or the previous action".into())
            }
            _ if spec.is_transformed() && !matches!(role, Role::Observation(_)) => {
                Err("only an observation can be rearranged, divided, normalised or stacked".into())
            }
            role => Ok(Input { port: port.clone(), dtype, width, role }),
        }
    }
}
