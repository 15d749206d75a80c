//! What a user needs when a model does not bind: both sides listed, and a description to fill in.

use std::path::Path;

use retort_envs::{Field, Spaces};

use super::Role;
use super::binder::{Binder, EPISODE_MASK, EPISODE_START, PREVIOUS_ACTION};
use super::names::Name;
use crate::onnx::graph::{Graph, Port};

const TRANSFORMS: &str = r#"# layout = "channels_first"    # or "channels_last"
# transpose = true             # swaps x and y
# channels = [0]               # keeps these alone
# divide_by = 10
# normalise = { mean = [0.0], variance = [1.0], clip = 10 }
# stack = { depth = 4, axis = "last", padding = "zeros" }"#;

pub fn listing(graph: &Graph, spaces: &Spaces) -> String {
    let ports = |ports: &[Port]| ports.iter().map(Port::to_string).collect::<Vec<_>>().join(", ");
    format!(
        "  model inputs:  {}\n  model outputs: {}\n  observation:   {}\n  actions:       {}",
        ports(&graph.inputs),
        ports(&graph.outputs),
        spaces.observation,
        spaces.action.labels().join(", ")
    )
}

/// A description with what did bind written out, and `"?"` for the rest.
pub fn template(binder: &Binder<'_>, model: &Path) -> String {
    let file = model.file_name().unwrap_or_default().to_string_lossy();
    let mut lines = vec![format!("model = {}", quote(&file)), "# trace = \"trace.jsonl\"".into()];
    for (port, role) in binder.graph.inputs.iter().zip(&binder.roles) {
        let is_bare = port.name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        lines.push(format!("\n[inputs.{}]", if is_bare { port.name.clone() } else { quote(&port.name) }));
        lines.push(match role {
            Some(Ok(role)) => entry(role),
            _ if Name::new(&port.name).is_previous_action() => entry(&Role::PreviousAction { initial: None }),
            _ => {
                let fields = binder.spaces.observation.fields().iter().map(Field::name);
                let sources: Vec<&str> =
                    fields.chain([PREVIOUS_ACTION, EPISODE_START, EPISODE_MASK]).collect();
                format!(
                    "from = \"?\"    # {}, or a list of fields to join\n\
                     # state = \"?\"  # instead of `from`: the output that gives its next value\n\
                     # constant = 0 # instead of `from`: one number, or a list\n{TRANSFORMS}",
                    sources.join(", ")
                )
            }
        });
    }
    lines.push(format!(
        "\n[output]\nname = {}",
        quote(binder.readout.as_ref().map_or("?", |it| &it.port.name))
    ));
    lines.push("# kind = \"logits\"    # or \"probabilities\", \"q_values\", \"action\"".into());
    let basic = binder.spaces.action.labels().iter().take(binder.spaces.action.basic());
    lines.push(format!("# actions = [{}]", basic.map(|label| quote(label)).collect::<Vec<_>>().join(", ")));
    lines.join("\n")
}

fn entry(role: &Role) -> String {
    match role {
        Role::Observation(encoding) => {
            match &encoding.fields().map(|field| quote(field.name())).collect::<Vec<_>>()[..] {
                [field] => format!("from = {field}"),
                fields => format!("from = [{}]", fields.join(", ")),
            }
        }
        Role::State { output, .. } => format!("state = {}", quote(&output.name)),
        Role::PreviousAction { .. } => {
            format!("from = \"{PREVIOUS_ACTION}\"\n# initial = 0    # the action before the first step")
        }
        Role::EpisodeFlag { at_start, .. } => {
            format!("from = {}", quote(if *at_start { EPISODE_START } else { EPISODE_MASK }))
        }
        Role::Constant(values) => format!("constant = {values:?}"),
    }
}

fn quote(text: &str) -> String {
    toml::Value::from(text).to_string()
}
