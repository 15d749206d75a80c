//! What one input of a model is fed.

use std::fmt;

use retort_envs::{DType, Field};

use super::Encoding;
use crate::onnx::graph::Port;

#[derive(Clone, Debug)]
pub struct Input {
    pub port: Port,
    pub dtype: DType,
    /// The elements in one episode's row.
    pub width: usize,
    pub role: Role,
}

#[derive(Clone, Debug)]
pub enum Role {
    Observation(Encoding),
    /// The last step's `output`.
    State {
        output: Port,
        initial: Vec<f64>,
    },
    /// The model's index of the action really taken, one-hot if the input is wider than 1.
    PreviousAction {
        initial: Option<f64>,
    },
    /// `at_start` on an episode's first step, and the opposite afterwards.
    EpisodeFlag {
        at_start: bool,
        is_guess: bool,
    },
    Constant(Vec<f64>),
}

impl Role {
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        let encoding = if let Self::Observation(encoding) = self { Some(encoding) } else { None };
        encoding.into_iter().flat_map(Encoding::fields)
    }

    /// The output that it is fed from, if it is a state.
    pub fn output(&self) -> Option<&Port> {
        match self {
            Self::State { output, .. } => Some(output),
            _ => None,
        }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "input {} <- ", self.port)?;
        let numbers = |values: &[f64]| match values {
            [first, rest @ ..] if rest.iter().all(|value| value == first) => first.to_string(),
            _ => "as declared".into(),
        };
        match &self.role {
            Role::Observation(encoding) => write!(f, "{encoding}"),
            Role::State { output, initial } => {
                write!(f, "the last `{}`, at first {}", output.name, numbers(initial))
            }
            Role::PreviousAction { initial } => {
                let form = if self.width > 1 { "one-hot" } else { "as an index" };
                let initial = initial.map_or("all zeros".into(), |action| action.to_string());
                write!(f, "the previous action, {form}, at first {initial}")
            }
            Role::EpisodeFlag { at_start, .. } => {
                write!(f, "{} on an episode's first step, then {}", u8::from(*at_start), u8::from(!at_start))
            }
            Role::Constant(values) => write!(f, "constant, {}", numbers(values)),
        }
    }
}
