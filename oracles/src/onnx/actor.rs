//! One step of a batch: gather the inputs, run, keep the state.

use retort_envs::{DType, Observation, Observations};

use super::binding::{Binding, Input, Role};
use super::call::Output;
use super::rung::{Rung, Station};
use super::tensor::{Buffer, Slice, Tensor};
use crate::slots::check_turns;
use crate::{Actor, Choices, Cue, OracleError, Turn};

pub(super) struct OnnxActor<'a> {
    binding: &'a Binding,
    /// Largest first.
    rungs: &'a [Rung],
    /// For each rung, the station borrowed from it, if one has been needed.
    stations: Vec<Option<Station>>,
    slots: usize,
    /// For each input.
    memories: Vec<Memory>,
    /// The slots of the last call, by row. Their states stay in that call's inputs, since a rollout mostly
    /// brings the same slots in the same order again.
    seated: Vec<usize>,
    seated_rung: usize,
    /// The chosen output as the model gave it, a row for each turn of the last step.
    outputs: Buffer,
    scratch: Vec<f64>,
    gives_scores: bool,
}

/// What one input remembers, a row for each slot.
struct Memory {
    state: Buffer,
    frames: Vec<f64>,
}

impl<'a> OnnxActor<'a> {
    pub fn new(binding: &'a Binding, rungs: &'a [Rung], slots: usize) -> Self {
        let memory = |input: &Input| {
            let (state, frames) = match &input.role {
                Role::State { .. } => (input.width, 0),
                Role::Observation(encoding) => (0, encoding.history_len()),
                _ => (0, 0),
            };
            Memory { state: Buffer::zeros(input.dtype, slots * state), frames: vec![0.0; slots * frames] }
        };
        Self {
            binding,
            rungs,
            stations: rungs.iter().map(|_| None).collect(),
            slots,
            memories: binding.inputs.iter().map(memory).collect(),
            seated: Vec::new(),
            seated_rung: 0,
            outputs: Buffer::zeros(DType::F32, slots * binding.readout.width()),
            scratch: Vec::new(),
            gives_scores: true,
        }
    }

    /// Moves these episodes on by a step, and gives the chosen output as it is, a row for each.
    pub fn step(&mut self, turns: &[Turn], observations: &Observations) -> Result<&[f32], OracleError> {
        check_turns(turns, observations, self.slots)?;
        let mut done = 0;
        while done < turns.len() {
            let rung = self.rung_for(turns.len() - done);
            let count = self.rungs[rung].capacity.min(turns.len() - done);
            if let Err(error) = self.run(rung, &turns[done..][..count], observations, done) {
                // Whatever caused it must not come back as another call's padding.
                self.unseat();
                self.stations[rung] = None;
                return Err(error);
            }
            done += count;
        }
        let Buffer::F32(outputs) = &self.outputs else { unreachable!("made as float32") };
        Ok(&outputs[..turns.len() * self.binding.readout.width()])
    }

    /// The largest rung that these episodes would nearly fill, or else the smallest.
    fn rung_for(&self, episodes: usize) -> usize {
        let nearly_full = self.rungs.iter().position(|rung| episodes * 4 >= rung.capacity * 3);
        nearly_full.unwrap_or(self.rungs.len() - 1)
    }

    /// Runs one call for `turns`, which start at index `first` of the step.
    fn run(
        &mut self,
        rung: usize,
        turns: &[Turn],
        observations: &Observations,
        first: usize,
    ) -> Result<(), OracleError> {
        let slots = turns.iter().map(|turn| turn.slot);
        let is_seated = self.seated_rung == rung && slots.clone().eq(self.seated.iter().copied());
        if !is_seated {
            self.unseat();
            self.seated_rung = rung;
            self.seated.extend(slots);
        }
        let Self { binding, memories, outputs, scratch, .. } = self;
        let station = self.stations[rung].get_or_insert_with(|| self.rungs[rung].borrow());
        for ((input, memory), tensor) in binding.inputs.iter().zip(memories).zip(&mut station.inputs) {
            if !is_seated && input.role.output().is_some() {
                for (row, turn) in turns.iter().enumerate() {
                    tensor.write_row(row, memory.state.as_slice().part(turn.slot * input.width, input.width));
                }
            }
            let turns = turns.iter().zip(observations.iter().skip(first));
            gather(binding, input, &mut memory.frames, turns, scratch, tensor);
            if matches!(input.role, Role::Observation(_)) && tensor.values.as_slice().has_nan() {
                return Err(OracleError::Mismatch(format!(
                    "the observation for input `{}` holds NaN",
                    input.port.name
                )));
            }
        }
        let keep = |given: &[Output<'_>], tensors: &mut [Tensor]| {
            let width = binding.readout.width();
            outputs.write(first * width, given[0].values.part(0, turns.len() * width));
            let states =
                binding.inputs.iter().zip(tensors).filter(|(input, _)| input.role.output().is_some());
            for ((input, tensor), next) in states.zip(&given[1..]) {
                for (start, len) in tensor.rows.leading(turns.len()) {
                    let rows = next.values.part(start, len);
                    if rows.has_nan() {
                        return Err(binding.output_error(format!("NaN as the next `{}`", input.port.name)));
                    }
                    tensor.values.write(start, rows);
                }
            }
            Ok(())
        };
        self.rungs[rung].run(station, keep).map_err(|fault| binding.model_error(fault))?
    }

    /// Moves the states of the last call's episodes from their rows to their slots.
    fn unseat(&mut self) {
        let tensors = self.stations[self.seated_rung].iter().flat_map(|station| &station.inputs);
        let inputs = self.binding.inputs.iter().zip(&mut self.memories).zip(tensors);
        for ((input, memory), tensor) in inputs.filter(|((input, _), _)| input.role.output().is_some()) {
            for (row, slot) in self.seated.iter().enumerate() {
                for (in_tensor, in_row, len) in tensor.rows.pieces(row) {
                    memory
                        .state
                        .write(slot * input.width + in_row, tensor.values.as_slice().part(in_tensor, len));
                }
            }
        }
        self.seated.clear();
    }
}

/// Writes one input's row for each turn. A state that goes on is in its row already.
fn gather<'a>(
    binding: &Binding,
    input: &Input,
    frames: &mut [f64],
    turns: impl Iterator<Item = (&'a Turn, Observation<'a>)>,
    scratch: &mut Vec<f64>,
    tensor: &mut Tensor,
) {
    let is_first = |turn: &Turn| matches!(turn.cue, Cue::Start { .. });
    let turns = turns.enumerate();
    match &input.role {
        Role::Observation(encoding) if let Some(field) = encoding.verbatim() => {
            let dtype = field.space().dtype();
            turns.for_each(|(row, (_, seen))| {
                tensor.write_row(row, Slice::from_bytes(dtype, seen.bytes(field)))
            });
        }
        Role::Observation(encoding) => turns.for_each(|(row, (turn, seen))| {
            let history = &mut frames[turn.slot * encoding.history_len()..][..encoding.history_len()];
            encoding.encode(seen, is_first(turn), history, scratch);
            tensor.write_row(row, Slice::F64(scratch));
        }),
        Role::State { initial, .. } => {
            turns
                .filter(|(_, (turn, _))| is_first(turn))
                .for_each(|(row, _)| tensor.write_row(row, Slice::F64(initial)));
        }
        Role::PreviousAction { initial } => turns.for_each(|(row, (turn, _))| {
            // An action that the model lacks, taken by someone whom it shadows, reads as no action.
            let own = binding.readout.actions.iter().position(|&action| turn.cue == Cue::After { action });
            let own = own.map(|index| index as f64).or(*initial);
            scratch.clear();
            match input.width {
                1 => scratch.push(own.unwrap_or_default()),
                width => scratch.extend((0..width).map(|index| f64::from(own == Some(index as f64)))),
            }
            tensor.write_row(row, Slice::F64(scratch));
        }),
        Role::EpisodeFlag { at_start, .. } => {
            turns.for_each(|(row, (turn, _))| {
                tensor.write_row(row, Slice::U8(&[u8::from(is_first(turn) == *at_start)]))
            });
        }
        Role::Constant(_) => {}
    }
}

impl Actor for OnnxActor<'_> {
    fn act(
        &mut self,
        turns: &[Turn],
        observations: &Observations,
        choices: &mut Choices,
    ) -> Result<(), OracleError> {
        let Self { binding, gives_scores, .. } = *self;
        binding
            .readout
            .read(self.step(turns, observations)?, gives_scores, choices)
            .map_err(|fault| binding.output_error(fault))
    }

    fn spare_scores(&mut self) {
        self.gives_scores = false;
    }
}

impl Drop for OnnxActor<'_> {
    fn drop(&mut self) {
        for (rung, station) in self.rungs.iter().zip(self.stations.drain(..)) {
            station.into_iter().for_each(|station| rung.give_back(station));
        }
    }
}
