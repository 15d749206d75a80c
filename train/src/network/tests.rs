use rand::RngExt;
use rand::SeedableRng;

use super::*;
use crate::Accel;

const LANES: usize = 2;
const ROWS: usize = 6 * LANES;
/// Lane 0 begins an episode between the two passes, and lane 1 inside the second.
const STARTS: [usize; 2] = [6, 9];

struct Case {
    network: Network,
    features: Vec<f32>,
    starts: Vec<bool>,
    state: State,
    /// The loss is the outputs' sum under these weights: three logits for each row, and then the values.
    mix: Vec<f32>,
}

impl Case {
    fn new(architecture: Architecture) -> Self {
        let rng = &mut Generator::seed_from_u64(1);
        let features = Features::new(&Accel::env().unwrap().spaces().observation, Sight::WallsAndGoals);
        let mut network = Network::new(architecture, features, 3, rng).unwrap();
        let mut noise = |len: usize| Vec::from_iter((0..len).map(|_| rng.random_range(-1.0f32..1.0)));
        let shifts = noise(network.weights().len());
        network
            .change_weights(|weights| weights.iter_mut().zip(shifts).for_each(|(to, by)| *to += by / 10.0));
        let [hidden, cell] = [0; 2].map(|_| Floats::from(&noise(LANES * architecture.units())[..]));
        let starts = (0..ROWS).map(|row| STARTS.contains(&row)).collect();
        let (features, mix) = (noise(ROWS * network.features.width), noise(4 * ROWS));
        Self { network, features, starts, state: State { hidden, cell }, mix }
    }

    fn passes(&self, rows: usize) -> Vec<Pass> {
        let (mut state, width) = (self.state.clone(), self.network.features.width);
        let run = |(features, starts)| {
            let mut pass = Pass::default();
            self.network.forward(features, starts, &mut state, &mut pass);
            pass
        };
        self.features.chunks(rows * width).zip(self.starts.chunks(rows)).map(run).collect()
    }

    fn outputs(&self, rows: usize) -> Vec<f32> {
        let passes = self.passes(rows);
        passes.iter().flat_map(Pass::logits).chain(passes.iter().flat_map(Pass::values)).copied().collect()
    }

    fn gradient(&self) -> Vec<f32> {
        let (mut gradient, half) = (vec![0.0; self.network.weights().len()], ROWS / 2);
        let mut slopes = Slopes { state: self.network.blank_state(LANES), ..Slopes::default() };
        for (at, pass) in self.passes(half).iter_mut().enumerate().rev() {
            slopes.logits = self.mix[3 * half * at..][..3 * half].into();
            slopes.values = self.mix[3 * ROWS + half * at..][..half].into();
            self.network.backward(&self.starts[half * at..][..half], pass, &mut slopes, &mut gradient);
        }
        gradient
    }

    /// The loss's slope along a direction of one tensor, by central differences.
    fn measured_slope(&mut self, place: &Range<usize>, direction: &[f32]) -> f32 {
        const NUDGE: f32 = 2e-3;
        let original = self.network.clone();
        let [up, down] = [NUDGE, -NUDGE].map(|nudge| {
            self.network.change_weights(|weights| {
                weights[place.clone()].iter_mut().zip(direction).for_each(|(to, by)| *to += by * nudge);
            });
            let loss = dot(&self.outputs(ROWS), &self.mix);
            self.network = original.clone();
            loss
        });
        (up - down) / (2.0 * NUDGE)
    }
}

fn dot(one: &[f32], other: &[f32]) -> f32 {
    one.iter().zip(other).map(|(one, other)| f64::from(one * other)).sum::<f64>() as f32
}

#[test]
fn every_tensors_gradient_equals_finite_differences() {
    for mut case in [Architecture::Small, Architecture::Published].map(Case::new) {
        let (gradient, network, rng) =
            (case.gradient(), case.network.clone(), &mut Generator::seed_from_u64(2));
        let layers = network.branches.iter().map(|branch| &branch.layer).chain(network.heads.as_flattened());
        let biases = layers.map(|layer| &layer.bias).chain([&network.gate_bias]);
        for place in biases.chain(network.layout.matrices.iter().map(|(linear, _)| &linear.place)) {
            let gradient = &gradient[place.clone()];
            let norm = dot(gradient, gradient).sqrt();
            let along = Vec::from_iter(gradient.iter().map(|slope| slope / norm));
            let spread = (3.0 / place.len() as f32).sqrt();
            let across = Vec::from_iter(place.clone().map(|_| rng.random_range(-spread..spread)));
            for direction in [along, across] {
                let (measured, derived) = (case.measured_slope(place, &direction), dot(gradient, &direction));
                assert!((measured - derived).abs() < 5e-3 * norm, "{place:?}: {measured}, not {derived}");
            }
        }
    }
}

#[test]
fn stepping_gives_the_outputs_of_one_long_pass() {
    for case in [Architecture::Small, Architecture::Published].map(Case::new) {
        let (stepped, whole) = (case.outputs(LANES), case.outputs(ROWS));
        assert!(stepped.iter().zip(whole).all(|(stepped, whole)| (stepped - whole).abs() < 1e-5));
    }
}

#[test]
fn memory_lasts_until_an_episode_starts() {
    let mut case = Case::new(Architecture::Small);
    let before = case.outputs(ROWS);
    case.state = case.network.blank_state(LANES);
    let after = case.outputs(ROWS);
    for row in 0..ROWS {
        let is_unchanged = before[3 * row..][..3] == after[3 * row..][..3];
        assert_eq!(is_unchanged, row >= STARTS[row % LANES], "row {row}");
    }
}
