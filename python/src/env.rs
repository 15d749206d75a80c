//! Environments for jobs: the native ones, and Python's own behind callbacks.

use std::sync::Arc;

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use retort_rl::envs::{
    self, ActionSpace, EnvError, EnvSpec, ObservationMut, ObservationSpace, Observations, Step,
};

use crate::arrays::pack;
use crate::error::{Result, carried};
use crate::spaces::Spaces;

#[pyclass(frozen, module = "retort_rl._native")]
pub struct Env(pub EnvSpec);

#[pyfunction]
pub fn env_ids() -> Vec<&'static str> {
    envs::registered().map(|entry| entry.id).collect()
}

#[pymethods]
impl Env {
    #[new]
    fn new(id: &str, keywords: Vec<(String, String)>) -> Result<Self> {
        Ok(Self(envs::make(id, &keywords)?))
    }

    /// `borrow` gives an `Instance` of `gym_source.py`.
    #[staticmethod]
    fn callback(name: String, spaces: &Spaces, borrow: Py<PyAny>, step_budget: usize) -> Result<Self> {
        let spaces = Arc::new(spaces.0.clone());
        let spec = EnvSpec::new(name, move || {
            let instance = Python::attach(|py| borrow.call0(py)).map_err(carried)?;
            let mut seen = Observations::new(&spaces.observation);
            seen.resize(1);
            Ok(Callback { instance, spaces: spaces.clone(), seen, success: None })
        })?;
        Ok(Self(spec.with_step_budget(step_budget)))
    }

    #[staticmethod]
    fn mixture(parts: Vec<PyRef<'_, Self>>) -> Result<Self> {
        Ok(Self(EnvSpec::mixture(parts.iter().map(|part| part.0.clone()).collect())?))
    }

    fn with_action_names(&self, names: Vec<String>) -> Result<Self> {
        Ok(Self(self.0.clone().with_action_names(&names)?))
    }

    fn spaces(&self) -> Spaces {
        Spaces(self.0.spaces().clone())
    }
}

struct Callback {
    instance: Py<PyAny>,
    spaces: Arc<envs::Spaces>,
    seen: Observations,
    success: Option<bool>,
}

type Fields<'py> = Vec<Bound<'py, PyBytes>>;

impl envs::Env for Callback {
    fn observation_space(&self) -> &ObservationSpace {
        &self.spaces.observation
    }

    fn action_space(&self) -> &ActionSpace {
        &self.spaces.action
    }

    fn reset(&mut self, seed: u64) -> std::result::Result<(), EnvError> {
        let reset = Python::attach(|py| {
            let fields: Fields<'_> =
                self.instance.bind(py).call_method1(intern!(py, "reset"), (seed,))?.extract()?;
            pack(&fields, &mut self.seen)
        });
        Ok(reset.map_err(carried)?)
    }

    fn step(&mut self, action: usize) -> std::result::Result<Step, EnvError> {
        let step = Python::attach(|py| {
            let answer = self.instance.bind(py).call_method1(intern!(py, "step"), (action,))?;
            let (fields, reward, terminated, truncated, success): (Fields<'_>, _, _, _, _) =
                answer.extract()?;
            self.success = success;
            pack(&fields, &mut self.seen).map(|()| Step { reward, terminated, truncated })
        });
        Ok(step.map_err(carried)?)
    }

    fn observe(&self, out: &mut ObservationMut<'_>) -> std::result::Result<(), EnvError> {
        out.words().copy_from_slice(self.seen.at(0).words());
        Ok(())
    }

    fn is_success(&self, _last: &Step) -> Option<bool> {
        self.success
    }

    fn close(&mut self) {
        Python::attach(|py| {
            if let Err(exception) = self.instance.call_method0(py, intern!(py, "give_back")) {
                exception.write_unraisable(py, None);
            }
        });
    }
}
