use retort_envs::{Observation, ObservationSpace};

use crate::TrainError;
use crate::error::require;
use crate::network::{Network, Pass, State};

/// A network with its weights at some point of training.
#[derive(Clone, Debug)]
pub struct Agent {
    pub(crate) network: Network,
    pub(crate) space: ObservationSpace,
}

/// What an [`Agent`] remembers of one episode. The default is an episode's start.
#[derive(Clone, Debug, Default)]
pub struct Memory(Option<State>);

/// An [`Agent`]'s outputs for one step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decision {
    /// One for each action that it was trained with.
    pub logits: Vec<f32>,
    /// The critic's estimate.
    pub value: f32,
}

impl Agent {
    /// The agent as an ONNX model that needs no description.
    ///
    /// It takes the observation's fields by name, with `h_in` and `c_in`, and gives `logits`, `value`, `h_out`
    /// and `c_out`.
    pub fn to_onnx(&self) -> Vec<u8> {
        self.network.to_onnx()
    }

    /// Takes one step with training's own arithmetic, against which an export can be checked.
    pub fn decide(&self, observation: Observation<'_>, memory: &mut Memory) -> Result<Decision, TrainError> {
        let (network, shown) = (&self.network, observation.space());
        require(*shown == self.space, format_args!("the agent reads {}, not {shown}", self.space))?;
        let blank = network.blank_state(1);
        let state = memory.0.get_or_insert_with(|| blank.clone());
        require(state.cell.len() == blank.cell.len(), "the memory is another network's")?;
        let (mut features, mut pass) = (vec![0.0; network.features.width], Pass::default());
        network.features.encode(observation, &mut features);
        network.forward(&features, &[false], state, &mut pass);
        Ok(Decision { logits: pass.logits().into(), value: pass.values()[0] })
    }
}
