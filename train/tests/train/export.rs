//! An exported model gives the trained network's outputs, over whole episodes.

use std::path::Path;
use std::process::Command;

use retort_envs::{EnvSpec, Observation, Observations};
use retort_oracles::{Choices, Cue, OnnxOracle, Oracle, Turn};
use retort_train::{Agent, Architecture, Decision, Memory, Settings, Task};
use serde_json::{Value, json};

use crate::support::*;

const TOLERANCE: f32 = 1e-5;

/// Trained agents of each network and each kind of input, with somewhere to play.
fn agents() -> Vec<(Agent, EnvSpec)> {
    let (maze, keys) = (env("MultiGrid-PerfectMazeSmall-v0"), env("MiniGrid-DoorKey-5x5-v0"));
    [
        (accel(), Architecture::Small, maze.clone()),
        (accel(), Architecture::Published, maze),
        (Task::Env(keys.clone()), Architecture::Published, keys),
        (Task::Env(recall(1.0)), Architecture::Small, recall(1.0)),
    ]
    .map(|(task, architecture, env)| (train(task, Settings { architecture, ..brief(8) }).best().clone(), env))
    .into()
}

/// The observations of an episode of fixed moves, and what the agent makes of each.
fn episode(agent: &Agent, spec: &EnvSpec) -> (Observations, Vec<Decision>) {
    let (mut env, mut seen) = (spec.make().unwrap(), Observations::new(&spec.spaces().observation));
    env.reset(3).unwrap();
    for action in [2, 2, 1, 2, 0, 2, 2, 1].into_iter().cycle().take(200) {
        env.observe(&mut seen.push_blank()).unwrap();
        if env.step(action % spec.spaces().action.count()).unwrap().is_last() {
            break;
        }
    }
    let mut memory = Memory::default();
    let decisions = seen.iter().map(|seen| agent.decide(seen, &mut memory).unwrap()).collect();
    (seen, decisions)
}

fn saved(agent: &Agent, folder: &Path) -> std::path::PathBuf {
    let path = folder.join("agent.onnx");
    std::fs::write(&path, agent.to_onnx()).unwrap();
    path
}

#[test]
fn retort_loads_an_export_without_a_description() {
    let folder = tempfile::tempdir().unwrap();
    for (agent, env) in agents() {
        let oracle = OnnxOracle::load(&saved(&agent, folder.path()), env.spaces()).unwrap();
        let (mut actor, (seen, decisions)) = (oracle.actor(env.spaces(), 1).unwrap(), episode(&agent, &env));
        for (step, (observation, Decision { logits, .. })) in seen.iter().zip(decisions).enumerate() {
            let cue = if step == 0 { Cue::Start { seed: 0 } } else { Cue::After { action: 0 } };
            let (mut batch, mut choices) = (Observations::new(seen.space()), Choices::default());
            batch.push(observation);
            actor.act(&[Turn { slot: 0, cue }], &batch, &mut choices).unwrap();
            // An oracle gives chances, from which logits can be had back but for a constant.
            for (logit, chance) in logits.iter().zip(&choices.scores) {
                let gap = (logit - logits[0]) - (chance / choices.scores[0]).ln();
                assert!(gap.abs() < TOLERANCE, "{env}, step {step}: {gap}");
            }
        }
    }
}

fn as_json(observation: Observation<'_>, decision: Decision) -> Value {
    let fields = observation.space().fields().iter().map(|field| {
        (field.name().into(), (0..field.elements()).map(|at| observation.element(field, at)).collect())
    });
    json!({ "observation": Value::Object(fields.collect()), "logits": decision.logits, "value": decision.value })
}

#[test]
#[ignore = "needs python3 with onnxruntime"]
fn pythons_onnxruntime_gives_the_same_logits_and_values() {
    let folder = tempfile::tempdir().unwrap();
    for (agent, env) in agents() {
        let ((seen, decisions), steps) = (episode(&agent, &env), folder.path().join("steps.json"));
        let lines: Value =
            seen.iter().zip(decisions).map(|(seen, decision)| as_json(seen, decision)).collect();
        std::fs::write(&steps, lines.to_string()).unwrap();
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/train/replay.py");
        let output =
            Command::new("python3").arg(script).arg(saved(&agent, folder.path())).arg(steps).output();
        let [out, err] = output.map(|output| [output.stdout, output.stderr]).unwrap().map(String::from_utf8);
        let gap: f32 = out.unwrap().trim().parse().unwrap_or_else(|_| panic!("{}", err.unwrap()));
        println!("{env}: {gap:e}");
        assert!(gap < TOLERANCE, "{env}: {gap}");
    }
}
