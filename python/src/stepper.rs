//! Native environments, stepped from Python: what the Gymnasium plugin stands on.

use std::sync::{Mutex, PoisonError};

use numpy::ndarray::Array3;
use numpy::{IntoPyArray, PyArray1, PyArray3, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use retort_rl::envs::{self, Autoreset, Buffers, EnvError, Observations, VectorEnv};

use crate::arrays::Unpacker;
use crate::env::Env;
use crate::error::{Result, refusal};

/// Gymnasium's observation, reward, terminated, truncated and info.
type Answer<'py> = (Bound<'py, PyAny>, f64, bool, bool, Bound<'py, PyDict>);
/// The first four of those, for each environment.
type Answers<'py> = (Bound<'py, PyAny>, Column<'py, f64>, Column<'py, bool>, Column<'py, bool>);
type Column<'py, T> = Bound<'py, PyArray1<T>>;
type Picture<'py> = Option<Bound<'py, PyArray3<u8>>>;

/// Environments are not `Sync`, which Python's objects must be. A `&mut` opens the lock for nothing.
fn open<T>(lock: &mut Mutex<T>) -> &mut T {
    lock.get_mut().unwrap_or_else(PoisonError::into_inner)
}

fn rows(env: &Env, count: usize) -> Observations {
    let mut rows = Observations::new(&env.0.spaces().observation);
    rows.resize(count);
    rows
}

fn index(action: i64) -> Result<usize> {
    Ok(usize::try_from(action)
        .map_err(|_| refusal(format!("action {action} is outside the action space")))?)
}

fn picture<'py>(py: Python<'py>, env: &dyn envs::Env) -> Picture<'py> {
    let image = env.render()?;
    let shape = (image.height() as usize, image.width() as usize, 3);
    Some(Array3::from_shape_vec(shape, image.into_raw()).ok()?.into_pyarray(py))
}

#[pyclass(module = "retort_rl._native")]
pub struct Stepper {
    env: Mutex<Box<dyn envs::Env>>,
    seen: Observations,
    unpacker: Unpacker,
    /// The episode's seed and its actions so far, from which a copy can reach the same state.
    #[pyo3(get)]
    history: Option<(u64, Vec<usize>)>,
}

impl Stepper {
    fn observe<'py>(&mut self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        open(&mut self.env).observe(&mut self.seen.at_mut(0))?;
        Ok(self.unpacker.one(py, self.seen.at(0))?)
    }
}

#[pymethods]
impl Stepper {
    #[new]
    fn new(py: Python<'_>, env: &Env) -> Result<Self> {
        let unpacker = Unpacker::new(py, &env.0.spaces().observation);
        Ok(Self { env: Mutex::new(env.0.make()?), seen: rows(env, 1), unpacker, history: None })
    }

    fn reset<'py>(&mut self, py: Python<'py>, seed: u64) -> Result<Bound<'py, PyAny>> {
        self.history = None;
        open(&mut self.env).reset(seed)?;
        self.history = Some((seed, Vec::new()));
        self.observe(py)
    }

    fn step<'py>(&mut self, py: Python<'py>, action: i64) -> Result<Answer<'py>> {
        let (action, (_, actions)) =
            (index(action)?, self.history.as_mut().ok_or(EnvError::ResetNeeded { index: 0 })?);
        let step = open(&mut self.env).step(action)?;
        actions.push(action);
        Ok((self.observe(py)?, step.reward, step.terminated, step.truncated, PyDict::new(py)))
    }

    fn render<'py>(&mut self, py: Python<'py>) -> Picture<'py> {
        self.history.as_ref().and_then(|_| picture(py, &**open(&mut self.env)))
    }
}

#[pyclass(module = "retort_rl._native")]
pub struct VectorStepper {
    envs: Mutex<VectorEnv>,
    seen: Observations,
    finals: Observations,
    unpacker: Unpacker,
}

#[pymethods]
impl VectorStepper {
    #[new]
    fn new(py: Python<'_>, env: &Env, count: usize, autoreset: &str) -> Result<Self> {
        let (autoreset, finals) = match autoreset {
            "SameStep" => (Autoreset::SameStep, count),
            "Disabled" => (Autoreset::Disabled, 0),
            _ => (Autoreset::NextStep, 0),
        };
        let (envs, unpacker) =
            (VectorEnv::new(&env.0, count, autoreset)?, Unpacker::new(py, &env.0.spaces().observation));
        Ok(Self { envs: Mutex::new(envs), seen: rows(env, count), finals: rows(env, finals), unpacker })
    }

    /// Resets each environment that has a seed.
    fn reset<'py>(&mut self, py: Python<'py>, seeds: Vec<Option<u64>>) -> Result<Bound<'py, PyAny>> {
        open(&mut self.envs).reset_with(self.seen.as_words_mut(), |index, _| *seeds.get(index)?)?;
        Ok(self.unpacker.many(py, &self.seen, self.seen.len())?)
    }

    fn step<'py>(&mut self, py: Python<'py>, actions: PyReadonlyArray1<'py, i64>) -> Result<Answers<'py>> {
        let given = actions.as_array();
        index(given.fold(0, |least, &action| action.min(least)))?;
        let (actions, count) = (Vec::from_iter(given.iter().map(|&action| action as usize)), self.seen.len());
        let (mut rewards, mut terminated, mut truncated) =
            (vec![0.0; count], vec![false; count], vec![false; count]);
        let mut out = Buffers {
            observations: self.seen.as_words_mut(),
            rewards: &mut rewards,
            terminated: &mut terminated,
            truncated: &mut truncated,
            final_observations: self.finals.as_words_mut(),
        };
        let envs = open(&mut self.envs);
        py.detach(|| envs.step(&actions, &mut out))?;
        let seen = self.unpacker.many(py, &self.seen, count)?;
        Ok((seen, rewards.into_pyarray(py), terminated.into_pyarray(py), truncated.into_pyarray(py)))
    }

    /// Under same-step autoreset, the last observation of an episode that has just ended.
    fn final_observation<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.finals.iter().nth(index).map(|seen| self.unpacker.one(py, seen)).transpose()
    }

    fn seeds(&mut self) -> Vec<u64> {
        open(&mut self.envs).seeds().collect()
    }

    fn render<'py>(&mut self, py: Python<'py>) -> Vec<Picture<'py>> {
        open(&mut self.envs).envs().map(|env| picture(py, env)).collect()
    }
}
