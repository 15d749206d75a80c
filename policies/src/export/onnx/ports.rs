//! The names of the model's inputs and outputs, and the description that tells a loader what they mean.

use toml::{Table, Value};

use crate::export::needs::distinct_name;

pub(super) const PREVIOUS_ACTION: &str = "previous_action";
pub(super) const MEMORY_IN: &str = "memory_in";
pub(super) const ACTION: &str = "action";
pub(super) const MEMORY_OUT: &str = "memory_out";

/// The `[inputs]` of a description.
pub(super) struct Ports(Table);

impl Ports {
    pub fn new() -> Self {
        let mut ports = Self(Table::new());
        ports.add(PREVIOUS_ACTION, [("from", "previous_action".into()), ("initial", (-1).into())]);
        ports.add(MEMORY_IN, [("state", MEMORY_OUT.into())]);
        ports
    }

    /// The name of an input that takes this field as it is.
    pub fn field(&mut self, field: &str) -> String {
        self.add(field, [("from", field.into())])
    }

    /// The name of an input that takes a text field as numbers of these words.
    pub fn words<'a>(&mut self, field: &str, words: impl Iterator<Item = &'a String>) -> String {
        let words: Vec<String> = words.cloned().collect();
        self.add(&format!("{field}_words"), [("from", field.into()), ("words", words.into())])
    }

    fn add<const N: usize>(&mut self, wanted: &str, keys: [(&str, Value); N]) -> String {
        // ONNX reads an empty name as no value, and the graph's own values have a colon in theirs.
        let is_taken = |name: &str| ["", ACTION, MEMORY_OUT].contains(&name) || self.0.contains_key(name);
        let name = distinct_name(&wanted.replace(':', "_"), is_taken);
        self.0.insert(
            name.clone(),
            Value::Table(keys.into_iter().map(|(key, value)| (key.into(), value)).collect()),
        );
        name
    }

    pub fn description(self) -> String {
        Table::from_iter([("inputs".to_owned(), Value::Table(self.0))]).to_string()
    }
}
