//! Moore's mountain car (1990), as Sutton and Barto's book states it.

use super::system::System;
use crate::keywords::Keywords;
use crate::random::Random;

const ENGINE: f64 = 0.001;
const GRAVITY: f64 = 0.0025;
const LEFT_END: f64 = -1.2;
const RIGHT_END: f64 = 0.6;
const FLAG: f64 = 0.5;
const MAX_SPEED: f64 = 0.07;

#[derive(Clone)]
pub(super) struct MountainCar {
    /// In the order of the observation.
    state: [f64; 2],
    /// The least velocity with which to pass the flag.
    goal_velocity: f64,
}

impl System for MountainCar {
    const ID: &str = "MountainCar-v0";
    const SUMMARY: &str = "rock a weak car out of a valley";
    const STEP_LIMIT: i32 = 200;
    const COMPONENTS: &[(&str, f64, f64)] =
        &[("position", LEFT_END, RIGHT_END), ("velocity", -MAX_SPEED, MAX_SPEED)];
    const ACTIONS: &[&str] = &["push_left", "coast", "push_right"];
    const AIMS_TO_END: bool = true;

    fn new(keywords: &mut Keywords) -> Self {
        let finite = |text: &str| text.parse().ok().filter(|value: &f64| value.is_finite());
        Self { state: [0.0; 2], goal_velocity: keywords.read("goal_velocity", 0.0, "a number", finite) }
    }

    fn reset(&mut self, random: &mut Random) {
        self.state = [random.uniform(-0.6, -0.4), 0.0];
    }

    #[inline]
    fn step(&mut self, action: usize) -> (f64, bool) {
        let [position, velocity] = self.state;
        let acceleration = [-ENGINE, 0.0, ENGINE][action] - GRAVITY * (3.0 * position).cos();
        let velocity = (velocity + acceleration).clamp(-MAX_SPEED, MAX_SPEED);
        let position = (position + velocity).clamp(LEFT_END, RIGHT_END);
        self.state = [position, if position == LEFT_END { velocity.max(0.0) } else { velocity }];
        (-1.0, position >= FLAG && velocity >= self.goal_velocity)
    }

    fn observe(&self) -> impl IntoIterator<Item = f64> {
        self.state
    }

    fn state(&self) -> &[f64] {
        &self.state
    }
}
