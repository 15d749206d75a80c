//! The public API, as one test binary so that it links once.

mod conformance;
mod graphs;
mod levels;
mod mazes;
mod registry;
mod vector;

use retort_envs::{Env, EnvError, EnvSpec, Observations};

/// Makes `ID NAME=VALUE ...`.
fn try_spec(text: &str) -> Result<EnvSpec, EnvError> {
    let mut words = text.split(' ');
    let id = words.next().unwrap();
    let pairs = words.map(|pair| pair.split_once('=').unwrap());
    retort_envs::make(id, &Vec::from_iter(pairs.map(|(name, value)| (name.into(), value.into()))))
}

fn started(text: &str, seed: u64) -> Box<dyn Env> {
    let mut env = try_spec(text).unwrap().make().unwrap();
    env.reset(seed).unwrap();
    env
}

/// A list of the current observation alone.
fn observe(env: &dyn Env) -> Observations {
    let mut seen = Observations::new(env.observation_space());
    env.observe(&mut seen.push_blank()).unwrap();
    seen
}

#[track_caller]
fn assert_fails<T>(result: Result<T, EnvError>, expected: &str) {
    let message = result.err().expect("it should fail").to_string();
    assert!(message.contains(expected), "`{message}` lacks `{expected}`");
}
