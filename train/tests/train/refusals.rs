use retort_train::{Accel, Architecture, Memory, Settings, Task, TrainError, Trainer};

use crate::support::*;

#[track_caller]
fn assert_refused<T>(result: Result<T, TrainError>, cause: &str) {
    let message = result.err().map(|error| error.to_string());
    assert!(message.as_ref().is_some_and(|message| message.contains(cause)), "{message:?} lacks `{cause}`");
}

#[test]
fn settings_out_of_range_are_named() {
    let usual = Settings::default;
    for (settings, cause) in [
        (Settings { steps: 0, ..usual() }, "steps must be"),
        (Settings { lanes: 0, ..usual() }, "0 x 256"),
        (Settings { horizon: usize::MAX, ..usual() }, "lanes times horizon"),
        (Settings { lanes: 40, ..usual() }, "40 lanes"),
        (Settings { minibatches: 0, ..usual() }, "0 minibatches"),
        (Settings { reports: 0, ..usual() }, "reports"),
        (Settings { learning_rate: f32::NAN, ..usual() }, "the learning rate must be 0 to 1, not NaN"),
        (Settings { max_gradient_norm: 0.0, ..usual() }, "the gradient norm"),
    ] {
        assert_refused(Trainer::new(accel(), settings, 1), cause);
    }
    assert_refused(
        Trainer::new(Task::Accel(Accel { capacity: 0, ..Accel::default() }), usual(), 1),
        "buffer",
    );
    let published = Settings { architecture: Architecture::Published, ..usual() };
    assert_refused(Trainer::new(Task::Env(recall(1.0)), published, 1), "needs a view");
}

#[test]
fn a_checkpoint_must_be_whole_and_of_this_run() {
    let start = |task, seed| Trainer::new(task, Settings { seed, ..brief(2) }, 1).unwrap();
    let good = start(accel(), 0).checkpoint().unwrap();
    let flipped = |at: usize| [&good[..at], &[good[at] ^ 2], &good[at + 1..]].concat();
    for (bytes, cause) in [
        (Vec::new(), "other kind of file"),
        (flipped(18), "has format 3"),
        (good[..20].into(), "damaged"),
        (good[..good.len() / 2].into(), "damaged"),
        (flipped(5000), "damaged"),
    ] {
        assert_refused(start(accel(), 0).resume(&bytes), cause);
    }
    assert_refused(start(accel(), 7).resume(&good), "`seed: 0`, not `seed: 7`");
    assert_refused(start(Task::Env(env(ROOM)), 0).resume(&good), ROOM);
}

#[test]
fn a_reward_that_is_not_a_number_stops_the_run_and_spares_the_weights() {
    let mut trainer = Trainer::new(Task::Env(recall(f64::NAN)), brief(2), 1).unwrap();
    assert_refused(trainer.advance(), "diverged after 0 steps");
    assert!(trainer.latest().to_onnx() == trainer.best().to_onnx());
}

#[test]
fn an_agent_refuses_another_environments_observation() {
    let mut seen = retort_envs::Observations::new(&recall(1.0).spaces().observation);
    seen.resize(1);
    let trainer = Trainer::new(accel(), brief(1), 1).unwrap();
    assert_refused(trainer.latest().decide(seen.at(0), &mut Memory::default()), "not obs float32 [1]");
}
