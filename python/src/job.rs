//! Running long work without the GIL, where Ctrl-C can reach it.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use pyo3::prelude::*;
use retort_rl::{Error, Runner};

use crate::error::Result;

const POLL: Duration = Duration::from_millis(50);

#[pyclass(frozen, module = "retort_rl._native")]
pub struct Job {
    pub runner: Runner,
    /// What a signal handler or the listener raised.
    interruption: Arc<OnceLock<PyErr>>,
}

#[pymethods]
impl Job {
    #[new]
    fn new(threads: Option<usize>, listener: Option<Py<PyAny>>) -> Self {
        let (mut runner, interruption) =
            (threads.into_iter().fold(Runner::new(), Runner::threads), Arc::new(OnceLock::new()));
        if let Some(listener) = listener {
            let (stop, interruption) = (runner.stop().clone(), interruption.clone());
            runner = runner.on_progress(move |progress| {
                if let Err(exception) = Python::attach(|py| listener.call1(py, (progress.to_string(),))) {
                    let _ = interruption.set(exception);
                    stop.request();
                }
            });
        }
        Self { runner, interruption }
    }

    /// Raises what stopped the job, if anything did.
    pub fn go_on(&self, py: Python<'_>) -> PyResult<()> {
        self.interruption.get().map_or(Ok(()), |exception| Err(exception.clone_ref(py)))
    }
}

impl Job {
    /// Does the work on another thread, because only this one may be able to hear of signals.
    ///
    /// Work that is stopped may still have a result. The caller then learns of the stop from `go_on`.
    pub fn run_or_stop<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Runner) -> std::result::Result<T, Error> + Send,
    ) -> Result<T> {
        let outcome = py.detach(|| {
            std::thread::scope(|scope| {
                let (alive, ended) = mpsc::channel::<()>();
                let worker = scope.spawn(move || {
                    let _alive = alive;
                    // The thread keeps one Python state, which each callback would otherwise make anew.
                    Python::attach(|py| py.detach(|| work(&self.runner)))
                });
                while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                    if let Err(exception) = Python::attach(|py| py.check_signals()) {
                        let _ = self.interruption.set(exception);
                        self.runner.stop().request();
                    }
                }
                worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        });
        if outcome.is_err() {
            self.go_on(py)?;
        }
        Ok(outcome?)
    }

    /// The same, for work that has nothing to show once it is stopped.
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Runner) -> std::result::Result<T, Error> + Send,
    ) -> Result<T> {
        let result = self.run_or_stop(py, work)?;
        self.go_on(py)?;
        Ok(result)
    }
}
