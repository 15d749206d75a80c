//! DreamCoder's recognition network.

use retort_oracles::graph_writer::{GraphWriter, stored_metadata};
use retort_oracles::{Engine, Feed, Runtime};

use crate::NeuralError;
use crate::error::require;

const KEY: &str = "retort.recognizer";
const FORMAT: usize = 1;

/// A feed-forward network from a task's features to a log-weight for each production. It runs on the CPU.
///
/// What the features and the productions are is the caller's affair: a production may be one in one context.
pub struct Recognizer {
    engine: Engine,
    features: usize,
    productions: usize,
}

impl Recognizer {
    /// For `retort-train`: the ONNX file of a graph from `[N, features]` to `[N, productions]`.
    #[doc(hidden)]
    pub fn write(graph: GraphWriter, features: usize, productions: usize) -> Vec<u8> {
        graph.into_model(17, &[(KEY, &format!("{FORMAT} {features} {productions}"))])
    }

    /// Loads the ONNX file of a trained network.
    pub fn new(onnx: &[u8]) -> Result<Self, NeuralError> {
        let header = stored_metadata(onnx, KEY).unwrap_or_default();
        let fault = match Vec::from_iter(header.split(' ').map_while(|word| word.parse().ok()))[..] {
            [FORMAT, features, productions] => {
                let engine = Engine::open(Runtime::get()?, onnx, 1).map_err(NeuralError::Network)?;
                return Ok(Self { engine, features, productions });
            }
            [format, ..] if format != FORMAT => {
                format!("it has format {format}, and this version of Retort reads {FORMAT}")
            }
            _ => "it is damaged, or not a recognition network".into(),
        };
        Err(NeuralError::Network(fault))
    }

    /// How many numbers describe a task.
    pub fn features(&self) -> usize {
        self.features
    }

    /// How many log-weights it gives for a task.
    pub fn productions(&self) -> usize {
        self.productions
    }

    /// A row of log-weights for each row of features. They are to be normalised over the productions that are
    /// legal at a place.
    pub fn log_weights(&mut self, features: &[f32]) -> Result<Vec<f32>, NeuralError> {
        let (given, width) = (features.len(), self.features);
        let rule =
            format_args!("the recognition network takes rows of {width} features, and was given {given}");
        require(given > 0 && given.is_multiple_of(width), rule)?;
        require(features.iter().all(|feature| feature.is_finite()), "a task's features must be finite")?;
        let outputs = self.engine.run(&[Feed::Floats(&[given / width, width], features)], 1);
        outputs.and_then(|outputs| outputs[0].floats().map(Vec::from)).map_err(NeuralError::Network)
    }
}
