use std::path::PathBuf;

use retort_oracles::OracleError;

/// Why a network could not be loaded or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NeuralError {
    /// A model's file is missing, damaged or of another version.
    #[error("{}: {fault}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        fault: String,
    },
    /// A prompt, a shape or a setting is out of range.
    #[error("{0}")]
    Input(String),
    /// The runtime could not load or run a graph.
    #[error("the network: {0}")]
    Network(String),
    /// The runtime or the device is not available.
    #[error(transparent)]
    Runtime(#[from] OracleError),
    /// The caller asked for a stop.
    #[error("stopped")]
    Stopped,
}

/// Fails with the rule if it does not hold.
pub(crate) fn require(holds: bool, rule: impl std::fmt::Display) -> Result<(), NeuralError> {
    if holds { Ok(()) } else { Err(NeuralError::Input(rule.to_string())) }
}
