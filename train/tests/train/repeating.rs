//! A seed decides a run, however it is carried out.

use retort_train::{Settings, Task, Trainer};

use crate::support::*;

fn tasks() -> [Task; 2] {
    [accel(), Task::Env(env("MiniGrid-Dynamic-Obstacles-5x5-v0"))]
}

fn start(task: &Task, seed: u64, threads: usize) -> Trainer {
    Trainer::new(task.clone(), Settings { seed, reports: 2, ..brief(6) }, threads).unwrap()
}

#[test]
fn the_seed_matters_and_the_threads_do_not() {
    for task in tasks() {
        let [one, three, other] =
            [(0, 1), (0, 3), (1, 3)].map(|(seed, threads)| finish(start(&task, seed, threads)));
        assert!(one.checkpoint().unwrap() == three.checkpoint().unwrap(), "{task:?}");
        assert!(one.latest().to_onnx() != other.latest().to_onnx(), "{task:?}");
    }
}

#[test]
fn a_run_resumed_before_every_update_ends_as_an_unbroken_one() {
    for task in tasks() {
        let (unbroken, mut broken) = (finish(start(&task, 0, 2)), start(&task, 0, 2));
        while !broken.is_finished() {
            broken = start(&task, 0, 2).resume(&broken.checkpoint().unwrap()).unwrap();
            broken.advance().unwrap();
        }
        assert_eq!(broken.curve(), unbroken.curve());
        assert!(broken.checkpoint().unwrap() == unbroken.checkpoint().unwrap(), "{task:?}");
    }
}
