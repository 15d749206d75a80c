//! The acrobot of Sutton and Barto's book (1998, section 11.3), under one Runge-Kutta step for each action.
//!
//! Both links have a length, a mass and a moment of inertia of 1, which the equations here leave out.

use std::array;
use std::f64::consts::{FRAC_PI_2, PI, TAU};

use super::system::System;
use crate::keywords::Keywords;
use crate::random::Random;

const GRAVITY: f64 = 9.8;
/// From a link's joint to its centre of mass.
const REACH: f64 = 0.5;
const TICK: f64 = 0.2;
const MAX_SPINS: [f64; 2] = [4.0 * PI, 9.0 * PI];

/// The angles of the two joints, and then their angular velocities.
type State = [f64; 4];

#[derive(Clone)]
pub(super) struct Acrobot(State);

impl System for Acrobot {
    const ID: &str = "Acrobot-v1";
    const SUMMARY: &str = "swing a double pendulum above the bar, with a motor in its middle joint";
    const STEP_LIMIT: i32 = 500;
    const COMPONENTS: &[(&str, f64, f64)] = &[
        ("cos_theta1", -1.0, 1.0),
        ("sin_theta1", -1.0, 1.0),
        ("cos_theta2", -1.0, 1.0),
        ("sin_theta2", -1.0, 1.0),
        ("theta1_velocity", -MAX_SPINS[0], MAX_SPINS[0]),
        ("theta2_velocity", -MAX_SPINS[1], MAX_SPINS[1]),
    ];
    const ACTIONS: &[&str] = &["negative_torque", "no_torque", "positive_torque"];
    const AIMS_TO_END: bool = true;

    fn new(_: &mut Keywords) -> Self {
        Self([0.0; 4])
    }

    /// Gymnasium's start has single precision.
    fn reset(&mut self, random: &mut Random) {
        self.0.fill_with(|| f64::from(random.uniform(-0.1, 0.1) as f32));
    }

    #[inline]
    fn step(&mut self, action: usize) -> (f64, bool) {
        let torque = action as f64 - 1.0;
        let [upper, lower, upper_spin, lower_spin] = runge_kutta(self.0, |state| rates(state, torque));
        let (upper, lower) = (wrapped(upper), wrapped(lower));
        let [upper_max, lower_max] = MAX_SPINS;
        self.0 =
            [upper, lower, upper_spin.clamp(-upper_max, upper_max), lower_spin.clamp(-lower_max, lower_max)];
        let is_above_bar = -upper.cos() - (upper + lower).cos() > 1.0;
        (f64::from(is_above_bar) - 1.0, is_above_bar)
    }

    fn observe(&self) -> impl IntoIterator<Item = f64> {
        let [upper, lower, upper_spin, lower_spin] = self.0;
        [upper.cos(), upper.sin(), lower.cos(), lower.sin(), upper_spin, lower_spin]
    }

    fn state(&self) -> &[f64] {
        &self.0
    }
}

/// The equations of motion. `d1`, `d2`, `phi1` and `phi2` are the book's.
fn rates([upper, lower, upper_spin, lower_spin]: State, torque: f64) -> State {
    let (sin, cos) = lower.sin_cos();
    let d1 = REACH.powi(2) + (1.0 + REACH.powi(2) + 2.0 * REACH * cos) + 1.0 + 1.0;
    let d2 = REACH.powi(2) + REACH * cos + 1.0;
    let phi2 = REACH * GRAVITY * (upper + lower - FRAC_PI_2).cos();
    let phi1 = -REACH * lower_spin.powi(2) * sin - 2.0 * REACH * lower_spin * upper_spin * sin
        + (REACH + 1.0) * GRAVITY * (upper - FRAC_PI_2).cos()
        + phi2;
    let lower_rate = (torque + d2 / d1 * phi1 - REACH * upper_spin.powi(2) * sin - phi2)
        / (REACH.powi(2) + 1.0 - d2.powi(2) / d1);
    [upper_spin, lower_spin, -(d2 * lower_rate + phi1) / d1, lower_rate]
}

/// One tick of the classic fourth-order method.
fn runge_kutta(state: State, rates: impl Fn(State) -> State) -> State {
    let after = |time: f64, rates: State| array::from_fn(|at| state[at] + time * rates[at]);
    let k1 = rates(state);
    let k2 = rates(after(TICK / 2.0, k1));
    let k3 = rates(after(TICK / 2.0, k2));
    let k4 = rates(after(TICK, k3));
    after(TICK / 6.0, array::from_fn(|at| k1[at] + 2.0 * k2[at] + 2.0 * k3[at] + k4[at]))
}

/// The same angle, from -pi to pi.
fn wrapped(angle: f64) -> f64 {
    if angle.abs() > PI { angle - TAU * (angle / TAU).round() } else { angle }
}
