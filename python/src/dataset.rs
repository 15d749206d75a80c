//! Datasets and their episodes.

use std::path::PathBuf;

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::Unpacker;
use crate::error::Result;
use crate::figures::{Figures, figures};
use crate::job::Job;
use crate::spaces::Spaces;

#[pyclass(frozen, module = "retort_rl._native")]
pub struct Dataset(pub retort_rl::Dataset);

#[pymethods]
impl Dataset {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> Result<Self> {
        Ok(Self(py.detach(|| retort_rl::Dataset::open(path))?))
    }

    #[staticmethod]
    fn merge(py: Python<'_>, job: &Job, parts: Vec<PathBuf>, out: PathBuf) -> Result<Self> {
        job.run(py, |runner| {
            let parts =
                parts.iter().map(retort_rl::Dataset::open).collect::<std::result::Result<Vec<_>, _>>()?;
            retort_rl::Dataset::merge(&parts, out, runner).map(Self)
        })
    }

    fn summary(&self) -> Figures {
        figures(&self.0.summary())
    }

    fn spaces(&self) -> Spaces {
        Spaces(self.0.header().spaces.clone())
    }

    fn env(&self) -> (&str, Vec<(String, String)>) {
        (&self.0.header().env, self.0.header().env_args.clone())
    }

    fn seeds(&self) -> Vec<Option<u64>> {
        self.0.seeds().collect()
    }

    /// The fields of `count` episodes from `first` on. Neighbours share a block, so reading several is cheaper.
    fn episodes<'py>(&self, py: Python<'py>, first: usize, count: usize) -> Result<Vec<Bound<'py, PyDict>>> {
        let episodes = py.detach(|| self.0.episodes().skip(first).take(count).collect::<Vec<_>>());
        let unpacker = Unpacker::new(py, &self.0.header().spaces.observation);
        let numbers =
            |actions: &[usize]| Vec::from_iter(actions.iter().map(|&action| action as i64)).into_pyarray(py);
        let fields = |episode: retort_rl::Episode| {
            let fields = PyDict::new(py);
            fields.set_item(
                "observations",
                unpacker.many(py, &episode.observations, episode.observations.len())?,
            )?;
            fields.set_item("actions", numbers(&episode.actions))?;
            fields.set_item("rewards", episode.rewards.into_pyarray(py))?;
            fields.set_item("terminated", episode.terminated)?;
            fields.set_item("truncated", episode.truncated)?;
            fields.set_item("solved", episode.solved)?;
            fields.set_item("scores", episode.driver.scores.into_pyarray(py))?;
            Ok(fields)
        };
        episodes.into_iter().map(|episode| fields(episode?)).collect()
    }
}
