use retort_envs::{
    ActionSpace, BoxSpace, Env, EnvError, EnvSpec, ObservationMut, ObservationSpace, Spaces, Step,
};
use retort_train::{Accel, Settings, Task, Trainer};

pub const ROOM: &str = "MiniGrid-Empty-Random-6x6-v0";

pub fn env(id: &str) -> EnvSpec {
    retort_envs::make(id, &[("agent_view_size".into(), "5".into())]).unwrap()
}

pub fn accel() -> Task {
    Task::Accel(Accel { capacity: 100, ..Accel::default() })
}

/// Short rollouts that do not divide into the learner's blocks, with two teams to a minibatch.
pub fn brief(updates: u64) -> Settings {
    Settings {
        steps: updates * 32 * 20,
        lanes: 32,
        horizon: 20,
        minibatches: 2,
        reports: 1,
        ..Settings::default()
    }
}

pub fn finish(mut trainer: Trainer) -> Trainer {
    while !trainer.is_finished() {
        trainer.advance().unwrap();
    }
    trainer
}

pub fn train(task: Task, settings: Settings) -> Trainer {
    finish(Trainer::new(task, settings, 2).unwrap())
}

/// Shows a cue at the first step, and pays `prize` if the sixth action repeats it.
pub fn recall(prize: f64) -> EnvSpec {
    let observation = ObservationSpace::single(BoxSpace::named(["cue"])).unwrap();
    let spaces = Spaces { observation, action: ActionSpace::new(2) };
    EnvSpec::new("recall", move || Ok(Recall { spaces: spaces.clone(), prize, cue: 0, steps: 0 })).unwrap()
}

struct Recall {
    spaces: Spaces,
    prize: f64,
    cue: usize,
    steps: usize,
}

impl Env for Recall {
    fn observation_space(&self) -> &ObservationSpace {
        &self.spaces.observation
    }

    fn action_space(&self) -> &ActionSpace {
        &self.spaces.action
    }

    fn reset(&mut self, seed: u64) -> Result<(), EnvError> {
        (self.cue, self.steps) = (seed as usize % 2, 0);
        Ok(())
    }

    fn step(&mut self, action: usize) -> Result<Step, EnvError> {
        self.steps += 1;
        let terminated = self.steps == 6;
        Ok(Step {
            reward: if terminated && action == self.cue { self.prize } else { 0.0 },
            terminated,
            truncated: false,
        })
    }

    fn observe(&self, out: &mut ObservationMut<'_>) -> Result<(), EnvError> {
        out.set("cue", if self.steps == 0 { [-1.0, 1.0][self.cue] } else { 0.0 })
    }
}
