//! Environments by id.

mod catalogue;

use std::path::Path;

use catalogue::{Family, Source};

use crate::keywords::Keywords;
use crate::level::Level;
use crate::minigrid::{Blueprint, MiniGrid};
use crate::{EnvError, EnvSpec, classic};

/// A built-in environment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Registered {
    /// The id that [`make`] takes.
    pub id: &'static str,
    /// What the task is, in one line.
    pub summary: &'static str,
}

/// Every built-in environment, family by family.
pub fn registered() -> impl Iterator<Item = Registered> {
    let grids = catalogue::entries().map(|(family, id, _)| Registered { id, summary: family.summary });
    grids.chain(classic::TASKS.map(|task| Registered { id: task.id, summary: task.summary }))
}

/// The environment of this id or level file, with keywords given as names and values.
///
/// ```
/// let args = [("size".to_string(), "9".to_string())];
/// let mut env = retort_envs::make("MultiGrid-PerfectMazeSmall-v0", &args)?.make()?;
/// env.reset(0)?;
/// assert!(!env.step(0)?.is_last());
/// # Ok::<(), retort_envs::EnvError>(())
/// ```
pub fn make(id: &str, args: &[(String, String)]) -> Result<EnvSpec, EnvError> {
    if let Some(task) = classic::TASKS.iter().find(|task| task.id == id) {
        return (task.make)(id, args);
    }
    let env = MiniGrid::new(id, args)?;
    Ok(EnvSpec::new(id, move || Ok(env.clone()))?.with_args(args))
}

impl MiniGrid {
    /// The environment that [`make`] describes, as its own type.
    pub fn new(id: &str, args: &[(String, String)]) -> Result<Self, EnvError> {
        Self::from_blueprint(blueprint(id, args)?)
    }
}

fn blueprint(id: &str, args: &[(String, String)]) -> Result<Blueprint, EnvError> {
    let entry = catalogue::entries().find(|&(_, own, _)| own == id);
    let mut keywords = Keywords::new(id, entry.map_or("", |(_, _, presets)| presets), args);
    let mut blueprint = match entry {
        Some((Family { source: Source::Generator(generator), .. }, ..)) => generator(&mut keywords),
        Some((Family { source: Source::LevelFile(text), .. }, ..)) => text.parse::<Level>()?.blueprint(),
        None if registered().any(|entry| entry.id == id) => {
            return Err(EnvError::InvalidLevel(format!("{id} is not a grid world")));
        }
        None if is_path(id) => Level::load(id)?.blueprint(),
        None => return Err(EnvError::UnknownId { id: id.into(), nearest: nearest_id(id).into() }),
    };
    blueprint.settings = blueprint.settings.with_keywords(&mut keywords);
    keywords.finish().map(|()| blueprint)
}

/// No id has a dot or a separator, so a missing `maze.txt` is reported as a missing file.
fn is_path(id: &str) -> bool {
    id.contains(['.', '/', '\\']) || Path::new(id).is_file()
}

/// An id that contains the text wins, since people leave out the prefix and the version.
fn nearest_id(text: &str) -> &'static str {
    let text: String = text.to_lowercase().chars().take(100).collect();
    let distance = |id: &&str| {
        let id = id.to_lowercase();
        (!id.contains(&text), strsim::damerau_levenshtein(&id, &text))
    };
    registered().map(|entry| entry.id).min_by_key(distance).unwrap_or_default()
}
