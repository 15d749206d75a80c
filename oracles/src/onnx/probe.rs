//! Made-up episodes, played while a model loads to see how it behaves.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use retort_envs::{DType, Field, ObservationMut, ObservationSpace, Observations, Space};

use super::actor::OnnxActor;
use super::binding::Binding;
use super::rung::Rung;
use crate::{Cue, OracleError, Turn};

/// Enough for a difference in the state to reach the output.
const STEPS: usize = 3;

/// The seeds of an episode's first observation and of its later ones.
#[derive(Clone, Copy)]
pub(super) struct Episode {
    pub opening: u64,
    pub rest: u64,
}

impl Episode {
    pub fn numbered(number: usize) -> Self {
        Self { opening: number as u64, rest: number as u64 }
    }
}

/// Plays these episodes together. Gives the model's output at each step of each, end to end.
pub(super) fn play(
    binding: &Binding,
    rung: &Rung,
    space: &ObservationSpace,
    episodes: &[Episode],
) -> Result<Vec<Vec<f32>>, OracleError> {
    let mut actor = OnnxActor::new(binding, std::slice::from_ref(rung), episodes.len());
    let mut outputs = vec![Vec::new(); episodes.len()];
    let actions = &binding.readout.actions;
    for step in 0..STEPS {
        let mut observations = Observations::new(space);
        let mut turns = Vec::new();
        // Episodes change rows at each step, which tears their states apart if the batch axis is wrong.
        for (slot, episode) in episodes.iter().enumerate().cycle().skip(step).take(episodes.len()) {
            let seed = if step == 0 { episode.opening } else { episode.rest } * STEPS as u64 + step as u64;
            let mut generator = Xoshiro256PlusPlus::seed_from_u64(seed);
            let mut blank = observations.push_blank();
            for field in space.fields() {
                write_field(
                    &mut blank,
                    field,
                    (0..field.elements()).map(|index| draw(field, index, &mut generator)),
                );
            }
            let action = actions[generator.random_range(0..actions.len().min(3))];
            turns.push(Turn {
                slot,
                cue: if step == 0 { Cue::Start { seed } } else { Cue::After { action } },
            });
        }
        let rows = actor.step(&turns, &observations)?.chunks(binding.readout.width());
        turns.iter().zip(rows).for_each(|(turn, row)| outputs[turn.slot].extend_from_slice(row));
    }
    Ok(outputs)
}

/// A small value, which any model made for this field can take.
fn draw(field: &Field, index: usize, generator: &mut Xoshiro256PlusPlus) -> f64 {
    match field.space() {
        Space::Discrete(values) | Space::Text(values) => generator.random_range(0..values.count()) as f64,
        Space::View(view) => generator
            .random_range(0..view.channels[index % view.channels.len()].words.len().clamp(1, 3))
            as f64,
        Space::Box(space) => {
            let value = match space.dtype {
                DType::U8 | DType::I64 => f64::from(generator.random_range(0..3)),
                DType::F32 | DType::F64 => generator.random_range(-1.0..1.0),
            };
            space.bounds.get(index).map_or(value, |&(low, high)| value.max(low).min(high))
        }
    }
}

/// Writes a field's elements, converting them to its type.
pub(super) fn write_field(out: &mut ObservationMut<'_>, field: &Field, values: impl Iterator<Item = f64>) {
    (0..field.elements()).zip(values).for_each(|(index, value)| out.set_element(field, index, value));
}
