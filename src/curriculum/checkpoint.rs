//! All that a run of the curriculum has done, in one file that is replaced whole.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use retort_envs::input;
use retort_policies::Expr;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::Value;

use crate::output::{make_folder, replace};
use crate::{Episode, Error, Functions, Grammar, Method, Round, Score, Task};

const FORMAT: u64 = 1;
const MAX_BYTES: u64 = 256 << 20;
const FILE: &str = "checkpoint.json";

/// What one run of the [`Curriculum`](crate::Curriculum) gave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Learned {
    format: u64,
    /// The method's name and what was left out, as in `search-no-library`. Its folder has this name.
    pub name: String,
    /// Whether its programs may use memory.
    pub memory: bool,
    /// Whether tasks started short.
    pub curriculum: bool,
    /// The rounds of learning.
    pub rounds: Vec<Round>,
    /// The score on fresh tasks of each length, and last on whole episodes.
    pub scores: Vec<(Option<usize>, Score)>,
    /// The library.
    #[serde(serialize_with = "write_library", deserialize_with = "read_library")]
    pub library: Functions,
    settings: String,
    /// What runs must share to be compared.
    pub(super) protocol: Value,
    /// How many times the method has been trained.
    pub(super) lessons: usize,
    pub(super) solved: Vec<Solved>,
}

/// A training task and its program.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Solved {
    episode: usize,
    start: usize,
    end: usize,
    lisp: String,
}

impl Solved {
    pub fn new(task: &Task, body: &Expr) -> Self {
        let end = task.start + task.steps.steps();
        Self { episode: task.episode, start: task.start, end, lisp: body.inlined().to_lisp() }
    }

    pub fn is_for_task_of(&self, other: &Self) -> bool {
        (self.episode, self.start, self.end) == (other.episode, other.start, other.end)
    }

    pub fn task(&self, episodes: &[Episode]) -> Option<Task> {
        let episode =
            episodes.get(self.episode).filter(|own| self.start < self.end && self.end <= own.steps())?;
        Some(Task::new(self.episode, episode, self.start..self.end))
    }
}

impl Learned {
    pub(super) fn new(
        name: String,
        method: &dyn Method,
        curriculum: bool,
        settings: String,
        protocol: Value,
        library: Functions,
    ) -> Self {
        let memory = method.uses_memory();
        let (rounds, scores, solved) = Default::default();
        Self {
            format: FORMAT,
            name,
            memory,
            curriculum,
            rounds,
            scores,
            library,
            settings,
            protocol,
            lessons: 0,
            solved,
        }
    }

    /// The run in a folder, if there is one.
    pub fn load(folder: &Path) -> Result<Option<Self>, Error> {
        let path = folder.join(FILE);
        let fault = |fault: String| Error::Unreadable { path: path.clone(), fault };
        let text = match input::read_text(&path, MAX_BYTES) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            read => read.map_err(|error| fault(error.to_string()))?,
        };
        let not_one = |error: serde_json::Error| fault(format!("not a checkpoint: {error}"));
        let value: Value = serde_json::from_str(&text).map_err(not_one)?;
        match &value["format"] {
            format if *format == FORMAT => serde_json::from_value(value).map_err(not_one),
            other => Err(fault(format!(
                "the checkpoint has format version {other}, but this release reads version {FORMAT}"
            ))),
        }
    }

    /// Where the method's latest model is, given the run's own folder.
    pub fn model_folder(&self, folder: &Path) -> PathBuf {
        folder.join(format!("model-{}", self.lessons))
    }

    /// The score on whole episodes, which a finished run has.
    pub fn whole(&self) -> Option<&Score> {
        self.scores.last().filter(|(length, _)| length.is_none()).map(|(_, score)| score)
    }
}

fn write_library<S: Serializer>(library: &Functions, serializer: S) -> Result<S::Ok, S::Error> {
    library.to_file_text().map_err(ser::Error::custom)?.serialize(serializer)
}

fn read_library<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Functions, D::Error> {
    Functions::parse(&String::deserialize(deserializer)?).map_err(de::Error::custom)
}

pub(super) struct Checkpoint {
    folder: PathBuf,
    pub learned: Learned,
}

impl Checkpoint {
    /// What is saved under the name of `fresh`, if it was begun in the same way, or else `fresh`.
    pub fn open(parent: &Path, fresh: Learned) -> Result<Self, Error> {
        let folder = parent.join(&fresh.name);
        make_folder(&folder)?;
        let Some(learned) = Learned::load(&folder)? else { return Ok(Self { folder, learned: fresh }) };
        let mut parts = fresh.protocol.as_object().into_iter().flatten();
        let differing =
            parts.find(|(key, value)| learned.protocol[key] != **value).map(|(key, _)| key.clone());
        let differing = differing
            .or((learned.settings != fresh.settings).then(|| format!("settings ({})", learned.settings)));
        let saved = Self { folder, learned };
        match differing {
            Some(what) => {
                Err(saved
                    .fault(&format!("this run differs in its {what}: use its options, or another folder")))
            }
            None => Ok(saved),
        }
    }

    pub fn fault(&self, fault: &str) -> Error {
        Error::unreadable(&self.folder.join(FILE), fault)
    }

    /// The program of every task solved so far.
    pub fn programs(&self, grammar: &Grammar) -> Result<Vec<Expr>, Error> {
        let read = |solved: &Solved| Expr::read(&solved.lisp, grammar.dsl().vocabulary());
        self.learned
            .solved
            .iter()
            .map(read)
            .collect::<Result<_, _>>()
            .map_err(|error| self.fault(&error.to_string()))
    }

    pub fn save(&self) -> Result<(), Error> {
        let bytes = serde_json::to_vec(&self.learned).map_err(|error| self.fault(&error.to_string()))?;
        replace(self.folder.join(FILE), bytes)
    }

    pub fn model_folder(&self) -> PathBuf {
        self.learned.model_folder(&self.folder)
    }

    /// Each lesson has a folder of its own, so that a kill at any moment leaves one that the checkpoint names.
    pub fn save_model(&mut self, method: &dyn Method) -> Result<(), Error> {
        let earlier = self.model_folder();
        self.learned.lessons += 1;
        method.save(&self.model_folder())?;
        self.save()?;
        // Most methods make none, and one that is left behind does no harm.
        let _ = std::fs::remove_dir_all(earlier);
        Ok(())
    }
}
