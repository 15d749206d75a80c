//! What the fuzz targets share. `docs/limits.md` says how to run them.

pub mod forgery;
pub mod programs;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use retort_rl::envs::{self, EnvSpec, Observations};
use retort_rl::oracles::{Choices, Cue, Oracle, OracleError, Turn};
use tempfile::TempDir;

pub static MAZE: LazyLock<EnvSpec> = LazyLock::new(|| env("MultiGrid-PerfectMazeSmall-v0"));
static SCRATCH: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

pub fn env(id: &str) -> EnvSpec {
    envs::make(id, &[]).unwrap()
}

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The contents of the files in one of the repository's folders that have this extension.
pub fn samples(folder: &str, extension: &str) -> Vec<Vec<u8>> {
    let paths = repository(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let wanted = paths.filter(|path| path.extension().is_some_and(|own| own == extension));
    wanted.map(|path| std::fs::read(path).unwrap()).collect()
}

/// Adds an input to the folder that `CORPUS` names.
pub fn seed(input: impl AsRef<[u8]>) {
    if let Some(corpus) = std::env::var_os("CORPUS") {
        let name = format!("seed-{:08x}", crc32fast::hash(input.as_ref()));
        std::fs::write(Path::new(&corpus).join(name), input).unwrap();
    }
}

/// A path in this process's own folder.
pub fn scratch(name: &str) -> PathBuf {
    SCRATCH.path().join(name)
}

/// Writes a file in this process's own folder.
pub fn file(name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    let path = scratch(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    // Writing over a file makes ext4 wait for the disk.
    let _ = std::fs::remove_file(&path);
    std::fs::write(&path, contents).unwrap();
    path
}

/// What an oracle sees and chooses in the first steps of an episode.
pub fn play(
    oracle: &dyn Oracle,
    env: &EnvSpec,
    steps: usize,
) -> Result<Vec<(Observations, Choices)>, OracleError> {
    let (mut actor, mut world) = (oracle.actor(env.spaces(), 1)?, env.make().unwrap());
    let (mut cue, mut played) = (Cue::Start { seed: 1 }, Vec::new());
    world.reset(1).unwrap();
    for _ in 0..steps {
        let (mut seen, mut choices) = (Observations::new(&env.spaces().observation), Choices::default());
        world.observe(&mut seen.push_blank()).unwrap();
        actor.act(&[Turn { slot: 0, cue }], &seen, &mut choices)?;
        let action = choices.actions[0];
        played.push((seen, choices));
        if world.step(action).unwrap().is_last() {
            break;
        }
        cue = Cue::After { action };
    }
    Ok(played)
}
