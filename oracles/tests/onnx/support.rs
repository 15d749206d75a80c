use std::fmt::Debug;
use std::fs;
use std::path::{Path, PathBuf};

use retort_envs::{
    ActionSpace, BoxSpace, DType, Discrete, ObservationSpace, Observations, Space, Spaces, ViewSpace,
};
use retort_oracles::{Choices, Cue, OnnxOracle, Oracle, OracleError, Turn};

pub const MAZE: &str = "MultiGrid-PerfectMazeSmall-v0";

pub fn maze() -> Spaces {
    retort_envs::make(MAZE, &[]).unwrap().spaces().clone()
}

/// A view and a direction, with any number of actions.
pub fn grid(size: usize, actions: usize) -> Spaces {
    let fields = [("image", Space::View(ViewSpace::minigrid(size))), ("direction", Discrete::new(4).into())];
    Spaces { observation: ObservationSpace::dict(fields).unwrap(), action: ActionSpace::new(actions) }
}

/// One `float32` array.
pub fn array(shape: &[usize], actions: usize) -> Spaces {
    let observation = ObservationSpace::single(BoxSpace::new(DType::F32, shape)).unwrap();
    Spaces { observation, action: ActionSpace::new(actions) }
}

pub fn arrays(spaces: &Spaces, rows: &[&[f32]]) -> Observations {
    let mut observations = Observations::new(&spaces.observation);
    rows.iter().for_each(|row| observations.push_blank().values("obs").unwrap().copy_from_slice(row));
    observations
}

/// Plays one episode in which step `i` takes action `i`, and gathers the choices.
pub fn play(oracle: &dyn Oracle, spaces: &Spaces, episode: &Observations) -> Result<Choices, OracleError> {
    let mut actor = oracle.actor(spaces, 1)?;
    let mut all = Choices::default();
    // Twice, to show that nothing of one episode reaches the next.
    for _ in 0..2 {
        all = Choices::default();
        for (step, seen) in episode.iter().enumerate() {
            let cue = step.checked_sub(1).map_or(Cue::Start { seed: 0 }, |action| Cue::After { action });
            let (mut batch, mut choices) = (Observations::new(&spaces.observation), Choices::default());
            batch.push(seen);
            actor.act(&[Turn { slot: 0, cue }], &batch, &mut choices)?;
            all.actions.extend(choices.actions);
            all.scores.extend(choices.scores);
        }
    }
    Ok(all)
}

/// `RETORT_FIXTURES` names a folder of fixtures made at another size.
pub fn fixture(name: &str) -> PathBuf {
    let committed = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    std::env::var_os("RETORT_FIXTURES").map_or(committed, PathBuf::from).join(name)
}

pub fn quoted(path: &Path) -> String {
    toml::Value::from(path.to_str().unwrap()).to_string()
}

/// Loads a model through `agent.toml`, which names it and goes on with `rest`.
pub fn describe(model: &Path, rest: &str, spaces: &Spaces) -> Result<OnnxOracle, OracleError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("agent.toml");
    fs::write(&path, format!("model = {}\n{rest}", quoted(model))).unwrap();
    OnnxOracle::load(&path, spaces)
}

/// Asserts an error whose message has all these parts.
#[track_caller]
pub fn assert_refused<T: Debug>(outcome: Result<T, OracleError>, parts: &[&str]) {
    let message = outcome.unwrap_err().to_string();
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}

#[track_caller]
pub fn assert_close(given: &[f32], expected: &[f32]) {
    let is_close =
        given.len() == expected.len() && given.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5);
    assert!(is_close, "{given:?} is not {expected:?}");
}
