//! The inputs that a choice depends on, each checked against its role.

use super::binder::Binder;
use super::{Input, Readout, Role};
use crate::onnx::graph::Port;

const RECURRENT: [&str; 3] = ["LSTM", "GRU", "RNN"];

const RANDOM: [&str; 6] =
    ["Multinomial", "Bernoulli", "RandomUniform", "RandomUniformLike", "RandomNormal", "RandomNormalLike"];

impl Binder<'_> {
    /// The inputs that reach the choice, now or through a state. Each must have a role.
    pub(super) fn needed_inputs(&self, readout: &Readout) -> Result<Vec<Input>, String> {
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
