//! Exported Python takes the interpreter's actions, step for step.

use std::process::Command;

use retort_envs::{Observation, Observations, Space};
use retort_policies::Program;
use serde_json::{Value, json};

use crate::support::*;

fn as_json(observation: Observation<'_>) -> Value {
    let fields = observation.space().fields().iter().map(|field| {
        let values: Vec<f64> = (0..field.elements()).map(|index| observation.element(field, index)).collect();
        let value = match field.space() {
            Space::Text(_) => json!(observation.label(field.name()).unwrap()),
            space => json!({"dtype": space.dtype().to_string(), "shape": space.shape(), "values": values}),
        };
        (field.name().to_owned(), value)
    });
    Value::Object(fields.collect())
}

fn case(program: &Program, episodes: [(Observations, Vec<usize>); 2]) -> Value {
    let episodes = episodes.map(|(seen, actions)| json!({"observations": seen.iter().take(60).map(as_json).collect::<Vec<_>>(), "actions": actions}));
    json!({"source": program.to_python(), "episodes": episodes})
}

#[test]
#[ignore = "needs python3 with NumPy"]
fn exported_programs_act_as_the_interpreter_does() {
    let mut cases = Vec::new();
    for env in
        ["MultiGrid-PerfectMazeSmall-v0", "MiniGrid-Fetch-8x8-N3-v0", "MiniGrid-PutNear-6x6-N2-v1"].map(env)
    {
        for seed in 0..60 {
            let program = random_program(env.spaces(), seed);
            cases.push(case(
                &program,
                [seed, seed + 1]
                    .map(|seed| play(&program, &env, seed))
                    .map(|run| (run.observations, run.actions)),
            ));
        }
    }
    for seed in 0..100 {
        let (spaces, episodes) =
            (awkward_spaces(), [seed, seed + 1].map(|seed| awkward_observations(40, seed)));
        let program = random_program(&spaces, seed).with_source(Some("\"\"\"\nraise SystemExit(3)".into()));
        cases.push(case(&program, episodes.map(|seen| (seen.clone(), actions_on(&program, &spaces, &seen)))));
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json!(cases).to_string()).unwrap();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/language/replay_exports.py");
    let output = Command::new("python3").arg(script).arg(file.path()).output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout).trim(),
        "280 programs agree",
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}
