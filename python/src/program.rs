//! Programs, and running them on Python's observations.

use std::path::PathBuf;

use clap::ValueEnum;
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use retort_rl::Language;
use retort_rl::envs::{self, Observation, Observations};
use retort_rl::policies::{self, Interpreter, Memory, Notation, PolicyError, PolicyFile, Vocabulary};

use crate::arrays::{pack, pack_exact};
use crate::error::{Result, refusal};
use crate::spaces::Spaces;

#[pyclass(frozen, module = "retort_rl._native")]
pub struct Program(pub PolicyFile);

impl Program {
    pub fn get(&self) -> &policies::Program {
        self.0.program()
    }
}

fn fallback(spaces: Option<&Spaces>) -> Result<Option<Vocabulary>> {
    Ok(spaces.map(|spaces| Vocabulary::of(&spaces.0)).transpose()?)
}

#[pymethods]
impl Program {
    #[new]
    fn new(text: &str, is_lisp: bool, spaces: Option<&Spaces>) -> Result<Self> {
        let notation = if is_lisp { Notation::Lisp } else { Notation::Rules };
        Ok(Self(PolicyFile::parse(text, notation, &fallback(spaces)?)?))
    }

    #[staticmethod]
    fn load(path: PathBuf, spaces: Option<&Spaces>) -> Result<Self> {
        Ok(Self(PolicyFile::load(path, &fallback(spaces)?)?))
    }

    /// Writes it in a language or, without one, in the notation that the extension names.
    fn save(&self, path: PathBuf, language: Option<&str>) -> Result<()> {
        let language = match (language, Notation::of(&path)) {
            (Some(name), _) => Language::from_str(name, true).map_err(|_| {
                refusal(format!("cannot export to `{name}`: choose python, rust, onnx, lisp or rules"))
            })?,
            (None, Some(Notation::Rules)) => Language::Rules,
            (None, Some(Notation::Lisp)) => Language::Lisp,
            (None, None) => {
                return Err(PolicyError::File { path, cause: Box::new(PolicyError::Extension) }.into());
            }
        };
        Ok(language.save(self.get(), &path).map(drop)?)
    }

    fn file_text(&self) -> Result<String> {
        Ok(self.get().to_file_text(Notation::Rules)?)
    }

    fn rules(&self) -> String {
        self.get().to_string()
    }

    fn size(&self) -> usize {
        self.get().size()
    }

    fn source(&self) -> Option<&str> {
        self.get().source()
    }

    /// The field whose sentence names its targets.
    fn mission(&self) -> Option<&str> {
        self.get().vocabulary().view()?.mission.as_deref()
    }

    /// The least spaces in which its vocabulary is at home, where the mission is one of `missions`.
    fn spaces(&self, missions: Vec<String>) -> Result<Spaces> {
        Ok(Spaces(self.get().vocabulary().spaces(&missions)?))
    }
}

/// What a program remembers of each episode of a batch. It never changes, so an old one can be gone back to.
#[pyclass(frozen, module = "retort_rl._native")]
pub struct Memories(Vec<Memory>);

#[pymethods]
impl Memories {
    fn __len__(&self) -> usize {
        self.0.len()
    }
}

/// A program tied to some of the fields of its own spaces.
#[pyclass(frozen, module = "retort_rl._native")]
pub struct Predictor {
    interpreter: Interpreter,
    space: envs::ObservationSpace,
}

#[pymethods]
impl Predictor {
    #[new]
    fn new(program: &Program, missions: Vec<String>, fields: Vec<String>) -> Result<Self> {
        let mut spaces = program.get().vocabulary().spaces(&missions)?;
        let kept =
            spaces.observation.fields().iter().filter(|field| fields.iter().any(|name| name == field.name()));
        spaces.observation =
            envs::ObservationSpace::dict(kept.map(|field| (field.name(), field.space().clone())))?;
        Ok(Self { interpreter: Interpreter::new(program.get(), &spaces)?, space: spaces.observation })
    }

    fn act<'py>(
        &self,
        py: Python<'py>,
        fields: Vec<Bound<'py, PyBytes>>,
        starts: Vec<bool>,
        before: Option<&Memories>,
    ) -> PyResult<(Bound<'py, PyArray1<i64>>, Memories)> {
        let mut batch = Observations::new(&self.space);
        batch.resize(starts.len());
        pack(&fields, &mut batch)?;
        let turn = |(row, &starts): (usize, &bool)| {
            let kept = before.and_then(|before| before.0.get(row)).filter(|_| !starts);
            self.step(batch.at(row), kept)
        };
        let (actions, memories): (Vec<_>, _) = starts.iter().enumerate().map(turn).unzip();
        Ok((actions.into_pyarray(py), Memories(memories)))
    }

    /// The same for one observation, unless it would have to be converted.
    fn act_exact(
        &self,
        observation: &Bound<'_, PyAny>,
        before: Option<&Memories>,
    ) -> Option<(i64, Memories)> {
        let words = pack_exact(&self.space, observation)?;
        let kept = before.filter(|before| before.0.len() == 1).map(|before| &before.0[0]);
        let (action, memory) = self.step(Observation::new(&self.space, &words)?, kept);
        Some((action, Memories(vec![memory])))
    }
}

impl Predictor {
    fn step(&self, observation: Observation<'_>, before: Option<&Memory>) -> (i64, Memory) {
        let mut memory = before.cloned().unwrap_or_else(|| self.interpreter.memory());
        let action = self.interpreter.decide(observation, &mut memory);
        self.interpreter.record(action, &mut memory);
        (action as i64, memory)
    }
}
