//! Oracles for jobs: files, programs, and Python's own behind callbacks.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use retort_rl::envs::{self, Observations};
use retort_rl::oracles::{self, Actor, Choices, Cue, OracleError, Runtime, ScoreKind, Turn, Wiring};

use crate::arrays::{Unpacker, pack};
use crate::error::{Result, carried, refusal};
use crate::program::Program;
use crate::spaces::Spaces;

/// The most episodes that Python is asked about in one call.
const BATCH: usize = 64;

#[pyclass(frozen, module = "retort_rl._native")]
pub struct Oracle(pub Arc<dyn oracles::Oracle>);

/// What runs ONNX models.
#[pyfunction]
pub fn runtime() -> Result<String> {
    Ok(Runtime::get()?.to_string())
}

#[pymethods]
impl Oracle {
    #[classattr]
    const BATCH: usize = BATCH;

    #[new]
    fn new(py: Python<'_>, name: PathBuf, spaces: &Spaces, device: &str) -> Result<Self> {
        let device = device.parse().map_err(refusal)?;
        Ok(Self(py.detach(|| retort_rl::load_oracle(&name, &spaces.0, device))?.into()))
    }

    #[staticmethod]
    fn of_program(program: &Program) -> Self {
        Self(Arc::new(program.get().clone()))
    }

    /// `start()` gives a function of a batch, its slots and the last actions (-1 at an episode's start).
    /// That answers with actions, or with a row of scores for each if `scores` says of what kind.
    #[staticmethod]
    fn callback(name: String, start: Py<PyAny>, scores: Option<&str>, is_sure: bool) -> Self {
        let kind =
            scores.map(|kind| if kind == "q_values" { ScoreKind::Values } else { ScoreKind::Probabilities });
        let wiring = (!is_sure).then(|| Wiring { lines: Vec::new(), confirmed: false });
        Self(Arc::new(Callback { name, start, role: Role::Answers(kind), wiring }))
    }

    /// The same oracle, shown what such a function makes of each batch: the bytes of each field of `spaces`.
    fn behind(&self, start: Py<PyAny>, spaces: &Spaces) -> Self {
        let role = Role::Prepares(self.0.clone(), spaces.0.clone());
        Self(Arc::new(Callback { name: self.0.name(), start, role, wiring: self.0.wiring() }))
    }

    fn wiring(&self) -> Vec<String> {
        let placement = self.0.placement().map(|placement| format!("device: {placement}"));
        self.0.wiring().into_iter().flat_map(|wiring| wiring.lines).chain(placement).collect()
    }

    fn name(&self) -> String {
        self.0.name()
    }
}

struct Callback {
    name: String,
    start: Py<PyAny>,
    role: Role,
    wiring: Option<Wiring>,
}

enum Role {
    Answers(Option<ScoreKind>),
    Prepares(Arc<dyn oracles::Oracle>, envs::Spaces),
}

impl oracles::Oracle for Callback {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn actor(
        &self,
        spaces: &envs::Spaces,
        slots: usize,
    ) -> std::result::Result<Box<dyn Actor + '_>, OracleError> {
        let (function, unpacker) = Python::attach(|py| {
            Ok((self.start.call1(py, (slots,))?, Unpacker::new(py, &spaces.observation)))
        })
        .map_err(carried)?;
        let inner = match &self.role {
            Role::Answers(_) => None,
            Role::Prepares(oracle, own) => {
                Some((oracle.actor(own, slots)?, Observations::new(&own.observation)))
            }
        };
        Ok(Box::new(CallbackActor {
            oracle: self,
            function,
            unpacker,
            actions: spaces.action.count(),
            inner,
        }))
    }

    fn batch_size(&self) -> usize {
        BATCH
    }

    fn score_kind(&self) -> Option<ScoreKind> {
        match &self.role {
            Role::Answers(kind) => *kind,
            Role::Prepares(oracle, _) => oracle.score_kind(),
        }
    }

    fn wiring(&self) -> Option<Wiring> {
        self.wiring.clone()
    }
}

struct CallbackActor<'a> {
    oracle: &'a Callback,
    function: Py<PyAny>,
    unpacker: Unpacker,
    actions: usize,
    /// The actor that the function prepares observations for, and a place for them.
    inner: Option<(Box<dyn Actor + 'a>, Observations)>,
}

impl CallbackActor<'_> {
    fn ask<'py>(&self, py: Python<'py>, turns: &[Turn], seen: &Observations) -> PyResult<Bound<'py, PyAny>> {
        let column = |value: fn(&Turn) -> i64| Vec::from_iter(turns.iter().map(value)).into_pyarray(py);
        let last = column(|turn| if let Cue::After { action } = turn.cue { action as i64 } else { -1 });
        self.function.bind(py).call1((
            self.unpacker.many(py, seen, turns.len())?,
            column(|turn| turn.slot as i64),
            last,
        ))
    }

    fn note(&self, answer: &Bound<'_, PyAny>, choices: &mut Choices) -> PyResult<()> {
        let invalid = |fault| refusal(OracleError::InvalidOutput { oracle: self.oracle.name.clone(), fault });
        if let Role::Answers(Some(kind)) = self.oracle.role {
            let scores: PyReadonlyArray2<'_, f32> = answer.extract()?;
            let mut rows = scores.as_slice()?.chunks(scores.as_array().ncols().max(1));
            return rows.try_for_each(|row| choices.push_scores(row, kind, self.actions)).map_err(invalid);
        }
        for &given in answer.extract::<PyReadonlyArray1<'_, i64>>()?.as_slice()? {
            let action = usize::try_from(given).ok().filter(|&action| action < self.actions);
            let outside =
                || invalid(format!("action {given}, but there are only {}, counted from 0", self.actions));
            choices.actions.push(action.ok_or_else(outside)?);
        }
        Ok(())
    }
}

impl Actor for CallbackActor<'_> {
    fn act(
        &mut self,
        turns: &[Turn],
        seen: &Observations,
        choices: &mut Choices,
    ) -> std::result::Result<(), OracleError> {
        let asked = Python::attach(|py| {
            let answer = self.ask(py, turns, seen)?;
            let Some((_, prepared)) = &mut self.inner else { return self.note(&answer, choices) };
            prepared.resize(turns.len());
            pack(&answer.extract::<Vec<Bound<'_, PyBytes>>>()?, prepared)
        });
        asked.map_err(carried)?;
        self.inner.as_mut().map_or(Ok(()), |(actor, prepared)| actor.act(turns, prepared, choices))
    }
}
