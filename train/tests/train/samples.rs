//! Checkpoints of format 1, from which every later release must go on.
//!
//! Each was saved after two updates of three. So that the files compress, their latest weights were then all set
//! to 0.01, their best ones to 0.02, and Adam's moments to 0.

use retort_train::{Accel, Agent, Architecture, Settings, Task, Trainer};

use crate::support::*;

fn has_weights_of(agent: &Agent, weight: f32) -> bool {
    agent.to_onnx().windows(64).any(|window| window == weight.to_le_bytes().repeat(16))
}

#[test]
fn the_stored_checkpoints_open_whole_and_resume() {
    let settings = Settings {
        architecture: Architecture::Small,
        seed: 3,
        steps: 3 * 8 * 20,
        lanes: 8,
        horizon: 20,
        epochs: 1,
        minibatches: 1,
        learning_rate: 2e-3,
        discount: 0.995,
        lambda: 0.95,
        clip: 0.2,
        value_weight: 0.5,
        entropy_weight: 0.003,
        max_gradient_norm: 0.5,
        reports: 2,
    };
    let accel = Accel { capacity: 8, replay_chance: 0.8, staleness: 0.3, edits: 10, edit_every: 2 };
    for (name, task) in [("accel", Task::Accel(accel)), ("ppo", Task::Env(recall(1.0)))] {
        let path = format!("{}/tests/train/samples/{name}.checkpoint", env!("CARGO_MANIFEST_DIR"));
        let sample = retort_train::read_checkpoint(path.as_ref()).unwrap();
        let trainer = Trainer::new(task, settings.clone(), 1).unwrap().resume(&sample).unwrap();
        assert!(trainer.checkpoint().unwrap() == sample, "{name}");
        assert!(has_weights_of(trainer.latest(), 0.01) && has_weights_of(trainer.best(), 0.02), "{name}");
        let [report] = trainer.curve() else { panic!("{:?}", trainer.curve()) };
        assert_eq!((trainer.steps(), report.steps, report.blocks.is_some()), (320, 320, name == "accel"));
        assert_eq!(finish(trainer).steps(), 480);
    }
}
