//! Distilling, checking, recording and imitating.

use std::fmt::Display;
use std::path::PathBuf;
use std::time::Duration;

use pyo3::prelude::*;
use retort_rl::envs::{self, EnvSpec};
use retort_rl::policies::Vocabulary;
use retort_rl::{ActionMode, Actions, Check, CheckRuns, Distill, Distilled, Error, Record, Seeds, oracles};
use serde::Serialize;

use crate::dataset::Dataset;
use crate::env::Env;
use crate::error::{Result, refusal};
use crate::figures::{Figures, figures};
use crate::job::Job;
use crate::oracle::Oracle;
use crate::program::Program;

/// Which episodes are played, and how.
#[derive(FromPyObject)]
pub struct Play {
    pub episodes: usize,
    pub seed: u64,
    #[pyo3(from_py_with = actions)]
    pub actions: Actions,
    pub expect_return: Option<f64>,
}

fn actions(word: &Bound<'_, PyAny>) -> PyResult<Actions> {
    match word.extract::<String>()?.to_lowercase().as_str() {
        "auto" => Ok(Actions::Auto),
        "greedy" => Ok(Actions::Fixed(ActionMode::Greedy)),
        "sampled" => Ok(Actions::Fixed(ActionMode::Sampled)),
        other => Err(refusal(format!("actions must be auto, greedy or sampled, not `{other}`"))),
    }
}

impl Play {
    pub fn check<'a>(&self, env: &'a EnvSpec, oracle: &'a dyn oracles::Oracle) -> Check<'a> {
        Check::new(env, oracle)
            .seed(self.seed)
            .episodes(self.episodes)
            .actions(self.actions)
            .expect_return(self.expect_return)
    }
}

#[derive(FromPyObject)]
pub struct Search {
    max_tests: usize,
    effort: f64,
    time_limit: Option<f64>,
    start: Option<Py<Program>>,
    /// The fields that programs may read, each with names for its elements or none.
    fields: Vec<(String, Vec<String>)>,
    action_names: Option<Vec<String>>,
    verify: bool,
}

impl Search {
    fn configure<'a, S>(
        &'a self,
        job: Distill<'a, S>,
        spaces: &envs::Spaces,
        seed: u64,
    ) -> std::result::Result<Distill<'a, S>, Error> {
        let time_limit = self.time_limit.map(Duration::try_from_secs_f64).transpose();
        let time_limit =
            time_limit.map_err(|_| Error::Setting("time_limit must be 0 or more seconds".into()))?;
        let job = job.seed(seed).max_tests(self.max_tests).effort(self.effort).time_limit(time_limit);
        if let Some(start) = &self.start {
            return Ok(job.start_from(Some(start.get().get())));
        }
        let vocabulary =
            self.fields.iter().fold(
                Vocabulary::builder(spaces),
                |builder, (field, names)| match &names[..] {
                    [] => builder.field(field),
                    _ => names
                        .iter()
                        .enumerate()
                        .fold(builder, |builder, (index, name)| builder.number(name, field, index)),
                },
            );
        let renamed = self.action_names.iter().filter(|names| *names != spaces.action.labels());
        Ok(job.vocabulary(renamed.fold(vocabulary, |builder, names| builder.action_names(names)).build()?))
    }
}

/// The program, its report unless the job was stopped, what was spent, the best of each size, and any proofs.
type Outcome = (Program, Option<Figures>, Figures, Vec<Program>, Vec<Figures>);

fn outcome<R: Display + Serialize>(distilled: Distilled<R>) -> Outcome {
    let frontier = distilled.finalists.into_iter().map(|finalist| Program(finalist.program.into())).collect();
    (
        Program(distilled.program.into()),
        distilled.report.as_ref().map(figures),
        figures(&distilled.spent),
        frontier,
        distilled.verifications.iter().map(figures).collect(),
    )
}

#[pyfunction]
pub fn distill(
    py: Python<'_>,
    job: &Job,
    env: Option<&Env>,
    oracle: Option<&Oracle>,
    data: Option<&Dataset>,
    play: Play,
    search: Search,
) -> Result<Outcome> {
    // A `Distill` is made where it runs, as it may not cross threads.
    job.run_or_stop(py, |runner| match (env, oracle, data) {
        (Some(Env(env)), Some(oracle), _) => {
            let live = Distill::checked_by(play.check(env, &*oracle.0)).verify(search.verify);
            let live = data.iter().fold(live, |live, data| live.examples(&data.0));
            search.configure(live, env.spaces(), play.seed)?.run(runner).map(outcome)
        }
        (_, None, Some(Dataset(data))) if !search.verify => {
            let offline = Distill::offline(data, env.map(|env| &env.0)).episodes(play.episodes);
            search.configure(offline, &data.header().spaces, play.seed)?.run(runner).map(outcome)
        }
        _ => Err(Error::Setting(
            "distilling needs an oracle and an environment or, without `verify`, a dataset".into(),
        )),
    })
}

/// A report, and the runs from which it can be merged with others.
type Checked = (Figures, String);

fn checked(runs: &CheckRuns) -> Checked {
    (figures(&runs.report()), serde_json::json!(runs).to_string())
}

#[pyfunction]
pub fn check(
    py: Python<'_>,
    job: &Job,
    program: &Program,
    env: &Env,
    oracle: &Oracle,
    play: Play,
) -> Result<Checked> {
    job.run(py, |runner| Ok(checked(&play.check(&env.0, &*oracle.0).play(program.get(), runner)?)))
}

#[pyfunction]
pub fn merge_checks(shards: Vec<String>) -> Result<Checked> {
    let shards = shards.iter().map(|shard| serde_json::from_str(shard).map_err(refusal));
    Ok(checked(&CheckRuns::merge(shards.collect::<PyResult<Vec<_>>>()?)?))
}

/// `append` is `None` for a new file, and otherwise says whether the seeds are given or follow the file's.
#[pyfunction]
pub fn record(
    py: Python<'_>,
    job: &Job,
    env: &Env,
    oracle: &Oracle,
    play: Play,
    target: (PathBuf, bool, Option<bool>),
) -> Result<Dataset> {
    let (out, scores, append) = target;
    job.run(py, |runner| {
        let seeds = Seeds::new(play.seed, play.episodes)?;
        let record = Record::new(&env.0, play.check(&env.0, &*oracle.0).player(runner)?).scores(scores);
        match append {
            None => record.create(out, seeds, runner),
            Some(true) => record.resume(out, seeds, runner),
            Some(false) => record.extend(out, play.episodes, runner),
        }
        .map(Dataset)
    })
}

#[pyfunction]
pub fn imitate(py: Python<'_>, job: &Job, options: Vec<String>) -> Result<Figures> {
    job.run(py, |runner| Ok(figures(&retort_rl::cli::imitate(&options, runner)?)))
}
