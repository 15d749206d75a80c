//! Explaining a program.

use std::path::PathBuf;

use pyo3::prelude::*;
use retort_rl::{Error, Explain, Explained, Side};

use crate::dataset::Dataset;
use crate::env::Env;
use crate::error::Result;
use crate::job::Job;
use crate::jobs::Play;
use crate::oracle::Oracle;
use crate::program::Program;

/// Which run is shown, and where.
#[derive(FromPyObject)]
pub struct Focus {
    name: String,
    out: Option<PathBuf>,
    episode: usize,
    follows_oracle: Option<bool>,
    first: usize,
    steps: Option<usize>,
}

/// The page if one was made, the first steps as text, and the figures as JSON.
type Shown = (Option<String>, String, String);

type Sources = (Option<Py<Env>>, Option<Py<Oracle>>, Option<Py<Dataset>>);

#[pyfunction]
pub fn explain(
    py: Python<'_>,
    job: &Job,
    program: &Program,
    sources: Sources,
    play: Play,
    focus: Focus,
) -> Result<Shown> {
    let (env, oracle, data) = sources;
    job.run(py, |runner| {
        let explain = match (env.as_ref().map(|env| &env.get().0), &oracle, &data) {
            (Some(env), Some(oracle), None) => {
                Explain::checked_by(&program.0, play.check(env, &*oracle.get().0))
            }
            (Some(env), None, None) => Explain::new(&program.0, env),
            (env, None, Some(data)) => Explain::recorded(&program.0, &data.get().0, env),
            _ => {
                return Err(Error::Setting(
                    "explaining takes an environment, perhaps with an oracle, or a dataset".into(),
                ));
            }
        };
        let driver = focus.follows_oracle.map(|follows| if follows { Side::Oracle } else { Side::Program });
        let explain = explain.name(&focus.name).seed(play.seed).episodes(play.episodes);
        let explain = explain.recorded_episode(focus.episode).follow(driver).steps(focus.first, focus.steps);
        let explained = match &focus.out {
            Some(path) => explain.save(path, runner)?,
            None => Explained::Overview(explain.overview(runner)?.into()),
        };
        let figures = serde_json::json!(explained).to_string();
        Ok(match explained {
            Explained::Overview(overview) => {
                (Some(overview.to_html()), explain.walkthrough(runner)?.to_text(), figures)
            }
            Explained::Walkthrough(walkthrough) => (None, walkthrough.to_text(), figures),
        })
    })
}
