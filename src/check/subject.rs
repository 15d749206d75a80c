//! What a check is of.

use retort_envs::EnvSpec;
use retort_oracles::Oracle;
use retort_policies::Program;
use serde::{Deserialize, Serialize};

use crate::{ActionMode, Player};

/// Who was compared, and where.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Subject {
    pub env: String,
    pub actions: Vec<String>,
    pub oracle: String,
    pub mode: ActionMode,
    pub confirmed: Option<bool>,
    pub program: String,
    pub tests: usize,
    rules: String,
}

impl Subject {
    pub fn new(env: &EnvSpec, program: &Program, oracle: Player<'_>, confirmed: Option<bool>) -> Self {
        Self {
            env: env.to_string(),
            actions: env.spaces().action.labels().to_vec(),
            oracle: oracle.oracle.name(),
            mode: oracle.mode,
            confirmed,
            program: program.name(),
            tests: program.size(),
            rules: program.to_string(),
        }
    }
}
