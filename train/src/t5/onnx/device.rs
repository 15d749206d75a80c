//! Training through the update's graph. The weights and Adam's moments stay on the device between updates.

use retort_neural::{NeuralError, Shape, Token};
use retort_oracles::{Engine, Feed, Held, Runtime};

use super::descent::{STATE, declare_state};
use super::update;
use super::writer::Writer;
use crate::adam::Adam;
use crate::course::Timetable;
use crate::t5::T5;
use crate::t5::examples::{Batch, columns};
use crate::t5::network::{HIDDEN, Network};
use crate::{Optimiser, TrainError};

pub(in crate::t5) struct OnDevice {
    pub runtime: &'static Runtime,
    update: Engine,
    /// It copies the state to the host.
    copy: Engine,
    /// Each parameter's [`STATE`]. It is empty while the host has the newest.
    state: Vec<Held>,
}

/// A batch as the graph's inputs.
#[derive(Default)]
struct Padded {
    /// The length to which each side is padded.
    lens: [usize; 2],
    tokens: [Vec<i32>; 2],
    padding: Vec<f32>,
    used: Vec<i32>,
    column_of: Vec<i32>,
    targets: Vec<i32>,
    illegal: Vec<f32>,
    weights: Vec<f32>,
}

impl OnDevice {
    pub fn new(
        network: &Network,
        optimiser: Optimiser,
        runtime: &'static Runtime,
        threads: usize,
    ) -> Result<Self, TrainError> {
        let mut copy = Writer::new("copy", network, None);
        for name in declare_state(&mut copy) {
            copy.apply("Identity", [&name]);
            copy.output_last(&format!("copy.{name}"));
        }
        let open = |graph: Vec<u8>| Engine::open(runtime, &graph, threads).map_err(NeuralError::Network);
        Ok(Self {
            runtime,
            update: open(update::write(network, optimiser))?,
            copy: open(copy.finish())?,
            state: Vec::new(),
        })
    }

    /// Makes an update, and returns its loss.
    pub fn update(
        &mut self,
        t5: &T5,
        batch: &Batch<'_>,
        timetable: &mut Timetable,
    ) -> Result<f32, TrainError> {
        let (shape, padded) = (t5.shape(), Padded::new(t5.shape(), batch));
        let ([prompt, answer], count, used) = (padded.lens, batch.examples.len(), padded.used.len());
        let sizes =
            padded.lens.map(|len| [count, len, shape.heads, shape.head_width].map(|size| size as i64));
        let distances = (0..answer * answer).map(|place| (place / answer).checked_sub(place % answer));
        let future = Vec::from_iter(distances.clone().map(|distance| distance.map_or(HIDDEN, |_| 0.0)));
        let buckets = [
            shape.encoder_buckets(prompt),
            distances.map(|distance| shape.decoder_bucket(distance.unwrap_or(0)) as i32).collect(),
        ];
        let columns = Vec::from_iter((0..used).map(|column| column as f32));
        let (rate, scales) = ([timetable.rate()], timetable.adam.next_scales());

        let (rows, squares) =
            (padded.tokens.each_ref().map(|tokens| [tokens.len()]), padded.lens.map(|len| [len, len]));
        let (by_key, by_used, by_token) = ([count, 1, 1, prompt], [used], [shape.tokens]);
        let (by_choice, by_row) = ([count * answer, used], [count * answer, 1]);
        let mut inputs = Vec::from_iter((0..2).flat_map(|side| {
            let tokens = Feed::Indices(&rows[side], &padded.tokens[side]);
            [tokens, Feed::Sizes(&sizes[side]), Feed::Indices(&squares[side], &buckets[side])]
        }));
        inputs.extend([
            Feed::Floats(&by_key, &padded.padding),
            Feed::Floats(&squares[1], &future),
            Feed::Indices(&by_used, &padded.used),
            Feed::Floats(&by_used, &columns),
            Feed::Indices(&by_token, &padded.column_of),
            Feed::Indices(&rows[1], &padded.targets),
            Feed::Floats(&by_choice, &padded.illegal),
            Feed::Floats(&by_row, &padded.weights),
            Feed::Floats(&[1], &rate),
            Feed::Floats(&[1], &scales[..1]),
            Feed::Floats(&[1], &scales[1..]),
        ]);
        let moments: [Vec<f32>; 2];
        if self.state.is_empty() {
            moments = [0, 1].map(|part| timetable.adam.moments.iter().map(|pair| pair[part]).collect());
            for parameter in &t5.network.parameters {
                let parts = [&moments[0][..], &moments[1], &t5.weights];
                inputs
                    .extend(parts.map(|part| Feed::Floats(&parameter.dims, &part[parameter.place.clone()])));
            }
        }
        inputs.extend(self.state.iter().map(Feed::Held));

        let mut outputs = self.update.run(&inputs, 2).map_err(NeuralError::Network)?;
        let figure =
            |index: usize| outputs[index].floats().map(|floats| floats[0]).map_err(NeuralError::Network);
        let loss = figure(0)?;
        timetable.check_norm(figure(1)?)?;
        timetable.adam.count_step();
        self.state = outputs.split_off(2);
        Ok(loss)
    }

    /// Moves the state to the host.
    pub fn fetch(&mut self, t5: &mut T5, adam: &mut Adam) -> Result<(), NeuralError> {
        if self.state.is_empty() {
            return Ok(());
        }
        let inputs = Vec::from_iter(self.state.iter().map(Feed::Held));
        let copies = self.copy.run(&inputs, inputs.len()).map_err(NeuralError::Network)?;
        for (parameter, parts) in t5.network.parameters.iter().zip(copies.chunks(STATE.len())) {
            let part = |index: usize| parts[index].floats().map_err(NeuralError::Network);
            let pairs = part(0)?.iter().zip(part(1)?).map(|(&mean, &square)| [mean, square]);
            adam.moments[parameter.place.clone()].iter_mut().zip(pairs).for_each(|(own, pair)| *own = pair);
            t5.weights[parameter.place.clone()].copy_from_slice(part(2)?);
        }
        self.state.clear();
        Ok(())
    }
}

impl Padded {
    fn new(shape: &Shape, batch: &Batch<'_>) -> Self {
        let examples = batch.examples.iter();
        let used = batch
            .candidates(examples.clone().flat_map(|example| &example.prompt).copied().chain([shape.start]));
        let (columns, width, weight) = (columns(&used, shape.tokens), used.len() + 1, batch.choice_weight());
        let column = |token: Token| columns[token as usize] as i32;
        let lens = examples.clone().fold([0, 0], |[prompt, answer], example| {
            [(example.prompt.len() / shape.parts).max(prompt), example.answer.len().max(answer)]
        });
        let mut padded = Self {
            lens,
            used: used.iter().chain([&0]).map(|&token| token as i32).collect(),
            column_of: (0..shape.tokens as Token).map(column).collect(),
            illegal: vec![HIDDEN; examples.len() * lens[1] * width],
            ..Self::default()
        };
        for (index, example) in examples.enumerate() {
            padded.tokens[0].extend(example.prompt.iter().copied().map(column));
            padded.tokens[1].extend(example.decoder_input(shape.start).map(column));
            padded.padding.extend(example.prompt.iter().step_by(shape.parts).map(|_| 0.0));
            for (token, legal) in batch.choices(example) {
                let row = &mut padded.illegal[padded.targets.len() * width..][..width];
                legal.iter().for_each(|&token| row[columns[token as usize]] = 0.0);
                padded.targets.push(column(token));
                padded.weights.push(weight);
            }
            let ends = lens.map(|len| (index + 1) * len);
            padded
                .tokens
                .iter_mut()
                .zip([ends[0] * shape.parts, ends[1]])
                .for_each(|(tokens, end)| tokens.resize(end, 0));
            padded.padding.resize(ends[0], HIDDEN);
            padded.targets.resize(ends[1], 0);
            padded.weights.resize(ends[1], 0.0);
        }
        padded
    }
}
