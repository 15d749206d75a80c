use rand::RngExt;
use retort_neural::{FeedForward, Shape, Token};

use super::cpu::Shards;
use super::{Examples, T5};
use crate::seeds::{Stream, stream};

#[test]
fn the_gradient_of_every_parameter_equals_the_loss_s_finite_difference() {
    let tiny = Shape {
        width: 20,
        heads: 2,
        head_width: 6,
        units: 18,
        buckets: 8,
        max_distance: 12,
        ..Shape::compact(9)
    };
    let gated = Shape {
        feed_forward: FeedForward::GatedGelu,
        is_tied: false,
        scales_logits: false,
        parts: 3,
        ..tiny.clone()
    };
    let (rng, mut examples) = (&mut stream(0, Stream::Order, 0), Examples::default());
    for lens in [[3, 1], [21, 4], [6, 18]].repeat(3) {
        let [prompt, answer] = lens.map(|len| Vec::from_iter((0..len).map(|_| rng.random_range(0..9))));
        let legal =
            |&token: &Token| Vec::from_iter((0..9).filter(|&other| other == token || rng.random_bool(0.3)));
        examples.push_masked(&prompt, &answer, answer.iter().map(legal).collect()).unwrap();
    }
    // A long step would cross the kinks of ReLU, and a short one magnifies rounding.
    for (shape, step) in [(gated, 5e-3), (tiny, 1e-3)] {
        let (t5, mut shards) = (T5::new(&shape, 1).unwrap(), Shards::new(1).unwrap());
        let loss = shards.learn(&t5, &examples.batch(0..examples.len()), &|| false).unwrap();
        let gradient = shards.gradient();
        assert!((loss - t5.loss(&examples).unwrap()).abs() < 1e-5);
        for parameter in &t5.network.parameters {
            // Along the gradient, which must then be both the direction and the size of the steepest rise.
            let own = &gradient[parameter.place.clone()];
            let norm = own.iter().map(|slope| slope * slope).sum::<f32>().sqrt();
            let [above, below] = [step, -step].map(|step| {
                let mut moved = t5.clone();
                let weights = moved.weights[parameter.place.clone()].iter_mut();
                weights.zip(own).for_each(|(weight, slope)| *weight += step * slope / norm);
                moved.loss(&examples).unwrap()
            });
            let measured = (above - below) / (2.0 * step);
            assert!(
                (measured - norm).abs() < 0.02 * norm + 5e-7 / step,
                "{}: {measured} for {norm}",
                parameter.name
            );
        }
    }
}
