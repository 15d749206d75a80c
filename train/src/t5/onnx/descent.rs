//! The end of an update's graph: from gradients to the next weights and moments.

use retort_oracles::graph_writer::Axis::Fixed;

use super::writer::Writer;
use crate::Optimiser;
use crate::adam::DECAYS;
use crate::course::EPSILON;
use crate::t5::muon;
use crate::t5::network::Parameter;

/// The parts of the state that each parameter has, as the endings of their inputs' names.
pub(super) const STATE: [&str; 3] = [".mean", ".square", ""];

/// Declares the state as inputs, in the order of the update's outputs, and returns their names.
pub(super) fn declare_state(writer: &mut Writer<'_>) -> Vec<String> {
    let parts = writer.network.parameters.iter().flat_map(|parameter| STATE.map(|part| (parameter, part)));
    let declare = |(parameter, part): (&Parameter, _)| {
        writer.floats(
            &format!("{}{part}", parameter.name),
            &Vec::from_iter(parameter.dims.iter().copied().map(Fixed)),
        )
    };
    parts.map(declare).collect()
}

/// Shortens the gradient to a length of 1, and takes a step. It declares the rate, Adam's scales and the state.
pub(super) fn descend(writer: &mut Writer<'_>, gradients: &[String], optimiser: Optimiser) {
    let [rate, mean_scale, square_scale] =
        ["rate", "mean_scale", "square_scale"].map(|name| writer.floats(name, &[Fixed(1)]));
    let (network, state, mut total) = (writer.network, declare_state(writer), None);
    for gradient in gradients {
        let squares = sum_of_squares(writer, gradient);
        writer.add_to(&mut total, squares);
    }
    writer.apply("Sqrt", [&total.unwrap_or_default()]);
    let norm = writer.output_last("norm");
    let (divisor, evened) = (writer.with_number("Max", &norm, 1.0), muon::matrices(network, optimiser));

    for (slot, [mean, square, weight]) in state.as_chunks().0.iter().enumerate() {
        let Parameter { dims, pace, .. } = &network.parameters[slot];
        let mut slope = writer.apply("Div", [&gradients[slot], &divisor]);
        if [network.embedding, network.head].contains(&slot) {
            slope = writer.gather(&slope, "column_of", 0);
        }
        let squares = writer.apply("Mul", [&slope, &slope]);
        let [mean, square] =
            [(mean, &slope, DECAYS[0]), (square, &squares, DECAYS[1])].map(|(old, new, decay)| {
                writer.blend([(old, decay), (new, 1.0 - decay)]);
                writer.output_last(&format!("next.{old}"))
            });
        let (direction, size) = if evened.contains(&slot) {
            let momentum = writer.blend([(&mean, DECAYS[0]), (&slope, 1.0 - DECAYS[0])]);
            (even_out(writer, &momentum, dims[0] <= dims[1]), muon::step_size(dims))
        } else {
            let [mean, square] = [[&mean, &mean_scale], [&square, &square_scale]]
                .map(|[moment, scale]| writer.apply("Mul", [moment, scale]));
            (over_root(writer, &mean, &square, EPSILON), 1.0)
        };
        let rate = writer.with_number("Mul", &rate, pace * size);
        let step = writer.apply("Mul", [&direction, &rate]);
        writer.apply("Sub", [weight, &step]);
        writer.output_last(&format!("next.{weight}"));
    }
}

/// [`muon::direction`], from the momentum.
fn even_out(writer: &mut Writer<'_>, momentum: &str, is_wide: bool) -> String {
    let ([a, b, c], squares) = (muon::POLYNOMIAL, sum_of_squares(writer, momentum));
    (0..muon::ROUNDS).fold(over_root(writer, momentum, &squares, muon::TINY), |matrix, _| {
        let square = writer.product([&matrix, &matrix], [!is_wide, is_wide]);
        let fourth = writer.product([&square, &square], [false; 2]);
        let factor = writer.blend([(&square, b), (&fourth, c)]);
        let change =
            writer.product(if is_wide { [&factor, &matrix] } else { [&matrix, &factor] }, [false; 2]);
        writer.blend([(&matrix, a), (&change, 1.0)])
    })
}

fn sum_of_squares(writer: &mut Writer<'_>, value: &str) -> String {
    writer.graph.node("ReduceSumSquare", &[value], &[("keepdims", 0)])
}

fn over_root(writer: &mut Writer<'_>, value: &str, square: &str, epsilon: f32) -> String {
    let root = writer.apply("Sqrt", [square]);
    let root = writer.with_number("Add", &root, epsilon);
    writer.apply("Div", [value, &root])
}
