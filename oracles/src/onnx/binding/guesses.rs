//! The roles that no description gives: by name, then by a shape that fits in only one way.

use super::Role;
use super::arrangement::fitting;
use super::binder::Binder;
use super::names::{Name, only};
use crate::onnx::graph::Port;
use retort_envs::{Field, Space};

impl<'a> Binder<'a> {
    /// Gives a role to each input whose name tells it.
    pub(super) fn guess_by_name(&mut self) {
        self.bind_fields_by_name();
        self.bind_flags();
        self.pair_by_name(Name::stem);
        self.pair_by_name(Name::loose_stem);
    }

    /// Gives a role to each other input that can have only one. The readout must have been chosen.
    pub(super) fn guess_by_shape(&mut self) {
        self.bind_fields_by_shape();
        self.pair_by_flow();
        self.pair_by_order();
    }

    fn open(&self) -> Vec<usize> {
        (0..self.roles.len()).filter(|&index| self.roles[index].is_none()).collect()
    }

    /// The fields that no input reads yet, other than sentences, whose tokens only the user knows.
    fn spare_fields(&self) -> Vec<&'a Field> {
        let is_read = |field: &Field| self.bound().flat_map(Role::fields).any(|own| own == field);
        let fields = self.spaces.observation.fields().iter();
        fields.filter(|field| !matches!(field.space(), Space::Text(_)) && !is_read(field)).collect()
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
}
