//! Observations on which two programs part.

use std::fmt;

use bytemuck::{cast_slice, cast_slice_mut};
use retort_envs::{Cell, Observation, Observations, Spaces, ViewSpace};

use crate::{Atom, Interpreter, Program, Region, Test, Thing, limits};

/// The steps, counted from the last, whose views are tidied. Each try replays the whole history.
const TIDIED_STEPS: usize = 128;
/// What the cells of MiniGrid's view are tidied to, if the programs still part.
const PLAIN: [Cell; 4] = [Cell::EMPTY, Cell::WALL, Cell::GOAL, Cell::LAVA];

/// A sequence of observations, on the last of which two programs first take different actions.
///
/// It keeps to the vocabulary, but no environment need ever give it. It displays as text for people.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct History {
    /// Spaces in which both programs run, made from their vocabularies.
    pub spaces: Spaces,
    /// The observation at each step.
    pub observations: Observations,
    /// The two programs' actions at each step, as indices into the spaces.
    pub actions: Vec<[usize; 2]>,
    /// The first program, in the vocabulary of both.
    program: Program,
}

impl History {
    /// The history of these observations, if the interpreter finds that the programs part on them.
    pub(super) fn confirmed(
        programs: &[Program; 2],
        (spaces, mut seen): (Spaces, Observations),
    ) -> Option<Self> {
        let interpreters =
            [Interpreter::new(&programs[0], &spaces).ok()?, Interpreter::new(&programs[1], &spaces).ok()?];
        until_parting(&interpreters, &seen)?;
        let view = programs[0].vocabulary().view().filter(|view| is_minigrid(&view.cells));
        if let Some(image) = view.and_then(|view| spaces.observation.field(&view.field)) {
            for (step, start) in
                (0..seen.len()).rev().flat_map(|step| image.bytes().step_by(3).map(move |at| (step, at)))
            {
                let own: [u8; 3] =
                    cast_slice::<u64, u8>(seen.at(step).words())[start..][..3].try_into().ok()?;
                let is_late = step + TIDIED_STEPS >= seen.len();
                let tries = PLAIN.map(Cell::encode).into_iter().filter(|_| is_late).chain([own]);
                tries.into_iter().any(|cell| {
                    cast_slice_mut::<u64, u8>(seen.at_mut(step).words())[start..][..3].copy_from_slice(&cell);
                    cell == own || until_parting(&interpreters, &seen).is_some()
                });
            }
        }
        let actions = until_parting(&interpreters, &seen)?;
        seen.resize(actions.len());
        Some(Self { spaces, observations: seen, actions, program: programs[0].clone() })
    }

    /// What an observation holds, as the programs would say it. Only the features that are not 0 are named.
    fn describe(&self, observation: Observation<'_>) -> Vec<String> {
        let (vocabulary, mut parts) = (self.program.vocabulary(), Vec::new());
        let element = |field: &str, index| {
            observation.space().field(field).map_or(0.0, |field| observation.element(field, index))
        };
        let words_for = |test| self.program.words_for(&Atom::Now(test));
        for (index, feature) in vocabulary.features().iter().enumerate() {
            let value = element(&feature.field, feature.index);
            if (value as usize) < feature.labels.len() {
                parts.push(words_for(Test::Is { feature: index, value: value as usize }));
            } else if value != 0.0 {
                parts.push(format!("{} = {value}", feature.name));
            }
        }
        let Some(view) = vocabulary.view() else { return parts };
        let mission = view.mission.iter().filter_map(|field| observation.label(field).ok());
        parts.extend(
            mission.filter(|sentence| !sentence.is_empty()).map(|sentence| format!("mission {sentence:?}")),
        );
        let whole = Region::view(view.cells.size);
        for ((ahead, right), offset) in whole.cells().zip(whole.offsets(&view.cells)) {
            let cell = Vec::from_iter(
                (0..view.cells.channels.len()).map(|at| element(&view.field, offset + at) as u8),
            );
            let plain = PLAIN.into_iter().find(|plain| is_minigrid(&view.cells) && cell == plain.encode());
            let named = if plain.is_some() { 1 } else { limits::CHANNELS };
            let thing =
                Thing::Described(std::array::from_fn(|at| cell.get(at).copied().filter(|_| at < named)));
            if plain != Some(Cell::EMPTY) {
                parts.push(words_for(Test::Sees(thing, Region::cell(ahead, right))));
            }
        }
        parts
    }
}

fn is_minigrid(cells: &ViewSpace) -> bool {
    cells.channels == ViewSpace::minigrid(cells.size).channels
}

/// Both programs' actions up to the first step on which they differ, if there is one.
fn until_parting(interpreters: &[Interpreter; 2], seen: &Observations) -> Option<Vec<[usize; 2]>> {
    let (mut memories, mut actions) = (interpreters.each_ref().map(Interpreter::memory), Vec::new());
    for observation in seen.iter() {
        let pair = [0, 1].map(|own| {
            let action = interpreters[own].decide(observation, &mut memories[own]);
            interpreters[own].record(action, &mut memories[own]);
            action
        });
        actions.push(pair);
        if pair[0] != pair[1] {
            return Some(actions);
        }
    }
    None
}

impl fmt::Display for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.spaces.action.labels();
        let lines = self.observations.iter().zip(&self.actions).map(|(observation, &[first, second])| {
            let actions = match first == second {
                true => names[first].clone(),
                false => format!("{} by the first, {} by the second", names[first], names[second]),
            };
            format!("{} -> {actions}", self.describe(observation).join(", "))
        });
        let mut step = 0;
        for run in Vec::from_iter(lines).chunk_by(PartialEq::eq) {
            match run.len() {
                1 => writeln!(f, "step {step}: {}", run[0])?,
                count => writeln!(f, "steps {step}-{}: {}", step + count - 1, run[0])?,
            }
            step += run.len();
        }
        f.write_str("Any other cell is empty, and any other number is 0.")
    }
}
