//! A Retort environment behind the gymnasium-rs trait. That trait has no errors, so they panic here.

use gymnasium_rs::core::{Env as TheirEnv, Info, Options, Reward, Space};
use ndarray::{Array1, Array3};
use retort_rl::envs::{Env, Observations};

/// Their only space of observations is a vector, so every field is flattened into one.
pub struct Ours {
    env: Box<dyn Env>,
    next_seed: u64,
}

impl Ours {
    pub fn new(env: Box<dyn Env>) -> Self {
        Self { env, next_seed: 0 }
    }

    fn observation(&self) -> Array1<f32> {
        let mut seen = Observations::new(self.env.observation_space());
        self.env.observe(&mut seen.push_blank()).expect("the buffer is of its own space");
        let (fields, seen) = (seen.space().fields().iter(), seen.at(0));
        fields.flat_map(|field| (0..field.elements()).map(move |at| seen.element(field, at) as f32)).collect()
    }
}

impl TheirEnv<Array1<f32>, i32> for Ours {
    fn observation_space(&self) -> Space {
        let length: usize = self.env.observation_space().fields().iter().map(|field| field.elements()).sum();
        Space::Box { low: Array1::from_elem(length, f32::MIN), high: Array1::from_elem(length, f32::MAX) }
    }

    fn action_space(&self) -> Space {
        Space::Discrete(self.env.action_space().count() as i32)
    }

    fn reset(&mut self, seed: Option<i32>, _: Options) -> (Array1<f32>, Info) {
        let seed = seed.map_or(self.next_seed, |seed| seed.cast_unsigned().into());
        self.env.reset(seed).expect("the environment has a level for the seed");
        self.next_seed = seed + 1;
        (self.observation(), Info::new())
    }

    fn step(&mut self, action: i32) -> (Array1<f32>, Reward, bool, bool, Info) {
        let step = self.env.step(action as usize).expect("the action is in the action space");
        (self.observation(), step.reward as Reward, step.terminated, step.truncated, Info::new())
    }

    fn render(&self) -> Option<Array3<u8>> {
        let image = self.env.render()?;
        Array3::from_shape_vec((image.height() as usize, image.width() as usize, 3), image.into_raw()).ok()
    }

    fn close(&mut self) {
        self.env.close();
    }
}
