//! Showing why a program acts, and where it parts from its oracle.
//!
//! A [`Tracer`](tracer::Tracer) takes the interpreter through an episode and gives a [`Run`](run::Run). One run
//! makes a [`Walkthrough`]; a survey of many episodes and the runs of a few make an [`Overview`].

mod captions;
mod column;
mod draw;
mod figures;
mod overview;
mod page;
mod reasoning;
mod recollection;
mod run;
mod scenery;
mod source;
mod survey;
mod terminal;
mod tile;
mod tracer;
mod walkthrough;

use std::path::Path;

use retort_envs::EnvSpec;
use retort_policies::PolicyFile;
use serde::Serialize;

pub use overview::{Overview, RuleUse};
use source::Source;
pub use walkthrough::{ExplainedStep, Walkthrough};

use crate::{Check, Dataset, Error, OutputFile, Runner, Side};

/// Traces a program's decisions: on its own, beside a live oracle, or on recorded episodes.
///
/// ```
/// use retort_rl::policies::{Notation, PolicyFile, Vocabulary};
/// use retort_rl::{Explain, Runner, envs};
///
/// let maze = envs::make("MultiGrid-PerfectMazeSmall-v0", &[])?;
/// let rules = "if not wall ahead -> forward \n if wall left -> right \n otherwise -> left";
/// let policy = PolicyFile::parse(rules, Notation::Rules, &Vocabulary::of(maze.spaces())?)?;
/// let explain = Explain::new(&policy, &maze).episodes(10);
///
/// let walkthrough = explain.walkthrough(&Runner::new())?;
/// let forward = walkthrough.steps().find(|step| step.program == "forward").unwrap();
/// assert_eq!(forward.cells_read, [(1, 0)]);
///
/// let overview = explain.overview(&Runner::new())?;
/// assert_eq!(overview.rules.len(), 3);
/// assert!(overview.to_html().starts_with("<!doctype html>"));
/// # Ok::<(), retort_rl::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Explain<'a> {
    policy: &'a PolicyFile,
    source: Source<'a>,
    name: &'a str,
    seed: u64,
    episodes: usize,
    first_recorded: usize,
    driver: Option<Side>,
    first_step: usize,
    steps: Option<usize>,
}

/// What [`Explain::save`] wrote. In JSON it is the one or the other.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Explained {
    /// A page.
    Overview(Box<Overview>),
    /// A strip, an animation or text.
    Walkthrough(Box<Walkthrough>),
}

impl<'a> Explain<'a> {
    /// Explains the program's own episodes. A [`Program`](retort_policies::Program) converts into a policy.
    pub fn new(policy: &'a PolicyFile, env: &'a EnvSpec) -> Self {
        Self::of(policy, Source::Alone(env))
    }

    /// Sets it beside the oracle of a check, whose environment, seed and episodes it takes.
    pub fn checked_by(policy: &'a PolicyFile, check: Check<'a>) -> Self {
        Self::of(policy, Source::Oracle(check)).seed(check.seed).episodes(check.episodes)
    }

    /// Sets it beside recorded episodes. Given their environment, levels are drawn and the program plays them too.
    pub fn recorded(policy: &'a PolicyFile, data: &'a Dataset, env: Option<&'a EnvSpec>) -> Self {
        Self::of(policy, Source::Data(data, env))
    }

    fn of(policy: &'a PolicyFile, source: Source<'a>) -> Self {
        let (name, episodes) = ("A program", Check::EPISODES);
        Self {
            policy,
            source,
            name,
            seed: 0,
            episodes,
            first_recorded: 0,
            driver: None,
            first_step: 0,
            steps: None,
        }
    }

    /// What to call the program in titles.
    pub fn name(self, name: &'a str) -> Self {
        Self { name, ..self }
    }

    /// The seed of the first episode, which is the one that a walkthrough shows.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The index of the first episode in a dataset, where the seed does not apply.
    pub fn recorded_episode(self, index: usize) -> Self {
        Self { first_recorded: index, ..self }
    }

    /// How many episodes an overview measures.
    pub fn episodes(self, episodes: usize) -> Self {
        Self { episodes, ..self }
    }

    /// Whose run to show first. By default it is the program's, or for a dataset the recorded one.
    pub fn follow(self, driver: Option<Side>) -> Self {
        Self { driver, ..self }
    }

    /// Which steps a walkthrough shows. Without a count, each of its forms shows as many as suit it.
    pub fn steps(self, first: usize, count: Option<usize>) -> Self {
        Self { first_step: first, steps: count, ..self }
    }

    /// Writes an `.html` page, a `.png` strip, a `.gif` animation or a `.txt` file, as the extension says.
    pub fn save(&self, path: &Path, runner: &Runner) -> Result<Explained, Error> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let file = OutputFile::replacing(path)?;
        let draw: fn(&Walkthrough, &Runner) -> Result<Vec<u8>, Error> = match extension.as_str() {
            "png" => Walkthrough::to_png,
            "gif" => Walkthrough::to_gif,
            "txt" => |walkthrough, _| Ok(walkthrough.to_text().into_bytes()),
            "html" | "htm" => {
                let overview = self.overview(runner)?;
                file.write(overview.to_html().as_bytes())?;
                return Ok(Explained::Overview(overview.into()));
            }
            _ => {
                let fault =
                    format!("cannot explain to {}: expected .html, .png, .gif or .txt", path.display());
                return Err(Error::Setting(fault));
            }
        };
        let walkthrough = self.walkthrough(runner)?;
        file.write(&draw(&walkthrough, runner)?)?;
        Ok(Explained::Walkthrough(walkthrough.into()))
    }
}
