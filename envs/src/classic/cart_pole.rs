//! The cart and pole of Barto, Sutton and Anderson (1983), without friction, under Euler's method.

use std::f64::consts::PI;

use super::system::System;
use crate::keywords::Keywords;
use crate::random::Random;

const GRAVITY: f64 = 9.8;
const POLE_MASS: f64 = 0.1;
const TOTAL_MASS: f64 = 1.0 + POLE_MASS;
/// From the pivot to the pole's centre of mass.
const REACH: f64 = 0.5;
const PUSH: f64 = 10.0;
const TICK: f64 = 0.02;
const MAX_POSITION: f64 = 2.4;
const MAX_ANGLE: f64 = 12.0 * PI / 180.0;

#[derive(Clone)]
pub(super) struct CartPole {
    /// In the order of the observation.
    state: [f64; 4],
    /// Whether a fall costs 1, instead of each step paying 1.
    punishes_falls: bool,
}

impl System for CartPole {
    const ID: &str = "CartPole-v1";
    const SUMMARY: &str = "keep a pole upright on a cart for 500 steps";
    const STEP_LIMIT: i32 = 500;
    const COMPONENTS: &[(&str, f64, f64)] = &[
        ("cart_position", -2.0 * MAX_POSITION, 2.0 * MAX_POSITION),
        ("cart_velocity", f64::NEG_INFINITY, f64::INFINITY),
        ("pole_angle", -2.0 * MAX_ANGLE, 2.0 * MAX_ANGLE),
        ("pole_angular_velocity", f64::NEG_INFINITY, f64::INFINITY),
    ];
    const ACTIONS: &[&str] = &["push_left", "push_right"];
    const AIMS_TO_END: bool = false;

    fn new(keywords: &mut Keywords) -> Self {
        Self { state: [0.0; 4], punishes_falls: keywords.flag("sutton_barto_reward", false) }
    }

    fn reset(&mut self, random: &mut Random) {
        self.state.fill_with(|| random.uniform(-0.05, 0.05));
    }

    #[inline]
    fn step(&mut self, action: usize) -> (f64, bool) {
        let [_, velocity, angle, spin] = self.state;
        let (sin, cos) = angle.sin_cos();
        let thrust = ([-PUSH, PUSH][action] + POLE_MASS * REACH * spin.powi(2) * sin) / TOTAL_MASS;
        let spin_rate =
            (GRAVITY * sin - cos * thrust) / (REACH * (4.0 / 3.0 - POLE_MASS * cos.powi(2) / TOTAL_MASS));
        let acceleration = thrust - POLE_MASS * REACH * spin_rate * cos / TOTAL_MASS;
        for (value, rate) in self.state.iter_mut().zip([velocity, acceleration, spin, spin_rate]) {
            *value += TICK * rate;
        }
        let has_fallen = self.state[0].abs() > MAX_POSITION || self.state[2].abs() > MAX_ANGLE;
        (if self.punishes_falls { 0.0 - f64::from(has_fallen) } else { 1.0 }, has_fallen)
    }

    fn observe(&self) -> impl IntoIterator<Item = f64> {
        self.state
    }

    fn state(&self) -> &[f64] {
        &self.state
    }
}
