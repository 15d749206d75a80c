//! From an observation to one input's row: arrange, divide, normalise, stack.

use std::fmt;

use retort_envs::{DType, Field, Observation};

use super::arrangement::{Form, Part, fitting, frame_shape};
use crate::onnx::description::{InputSpec, NormaliseSpec, Padding, StackAxis, StackSpec};
use crate::onnx::graph::{Graph, Port};
use crate::onnx::tensor::{Slice, typed};

/// Stable-Baselines3's and Gymnasium's default.
const EPSILON: f64 = 1e-8;

#[derive(Clone, Debug)]
pub struct Encoding {
    parts: Vec<Part>,
    frame_len: usize,
    divide_by: Option<f64>,
    normaliser: Option<Normaliser>,
    stack: Option<Stack>,
}

impl Encoding {
    /// The one way in which these fields fill the port.
    pub fn new(fields: &[&Field], spec: &InputSpec, port: &Port, batch: usize) -> Result<Self, String> {
        let mut ways = fitting(fields, spec, port, batch)?;
        let listed = || fields.iter().map(ToString::to_string).collect::<Vec<_>>().join(" and ");
        let parts = ways.pop().ok_or_else(|| format!("it does not fit the observation's {}", listed()))?;
        if !ways.is_empty() {
            return Err(format!("it fits {} with channels first or last: give its `layout`", listed()));
        }
        if !port.is_float() && (spec.divide_by.is_some() || spec.normalise.is_some()) {
            return Err("it holds integers, so it cannot be divided or normalised".into());
        }
        let shape = frame_shape(&parts);
        let frame_len = shape.iter().product();
        let normaliser =
            spec.normalise.as_ref().map(|spec| Normaliser::new(spec, frame_len, port.width(batch)));
        let stack = spec.stack.map(|spec| Stack {
            spec,
            run: if spec.axis == StackAxis::First { frame_len } else { shape[shape.len() - 1] },
        });
        let divide_by = spec.divide_by.map(|divisor| divisor.0);
        Ok(Self { parts, frame_len, divide_by, normaliser: normaliser.transpose()?, stack })
    }

    /// Refuses to repeat a step that the graph takes itself.
    pub fn check_not_repeated(&self, graph: &Graph, port: &Port) -> Result<(), String> {
        let applies = |operator, declared: &[f64]| {
            let is_close =
                |(&own, declared): (&f32, &f64)| (f64::from(own) - declared).abs() <= 1e-5 * declared.abs();
            let is_same = |own: &Vec<f32>| !own.is_empty() && own.iter().cycle().zip(declared).all(is_close);
            graph.constants_applied(port, operator).iter().any(is_same)
        };
        if self
            .divide_by
            .is_some_and(|by| by != 1.0 && (applies("Div", &[by]) || applies("Mul", &[1.0 / by])))
        {
            return Err(
                "the graph already divides it by that number, so `divide_by` would do it twice".into()
            );
        }
        let mean = self.normaliser.as_ref().map(|normaliser| &normaliser.mean[..]);
        if mean.is_some_and(|mean| mean.iter().any(|&mean| mean != 0.0) && applies("Sub", mean)) {
            return Err("the graph already subtracts that mean, so `normalise` would do it twice".into());
        }
        Ok(())
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.parts.iter().map(|part| &part.field)
    }

    /// The field, if it can be copied as it is stored.
    pub fn verbatim(&self) -> Option<&Field> {
        let [Part { field, form: Form::AsStored, .. }] = &self.parts[..] else { return None };
        let is_plain = self.divide_by.is_none() && self.normaliser.is_none() && self.stack.is_none();
        (is_plain && matches!(field.space().dtype(), DType::U8 | DType::I64)).then_some(field)
    }

    /// How many numbers each episode must keep between steps.
    pub fn history_len(&self) -> usize {
        self.stack.as_ref().map_or(0, |stack| stack.spec.depth * self.frame_len)
    }

    /// Replaces `row` with the input for this observation, and moves the episode's `history` on.
    #[inline]
    pub fn encode(&self, seen: Observation<'_>, is_first: bool, history: &mut [f64], row: &mut Vec<f64>) {
        row.clear();
        for part in &self.parts {
            let stored = Slice::from_bytes(part.field.space().dtype(), seen.bytes(&part.field));
            #[allow(clippy::unnecessary_cast)]
            {
                typed!(Slice, stored, values => match &part.form {
                    Form::AsStored => row.extend(values.iter().map(|&value| value as f64)),
                    Form::Picked(picks) => row.extend(picks.iter().map(|&index| values[index] as f64)),
                    Form::OneHot => row.extend((0..part.len()).map(|at| f64::from(at == values[0] as usize))),
                    Form::Words(sentences) => {
                        let words = sentences.get(values[0] as usize).map_or(&[][..], Vec::as_slice);
                        row.extend((0..part.len()).map(|at| words.get(at).map_or(0.0, |&word| f64::from(word))));
                    }
                });
            }
        }
        if let Some(divisor) = self.divide_by {
            row.iter_mut().for_each(|value| *value /= divisor);
        }
        // Statistics for one frame apply before stacking, and those for a whole stack after it.
        let normalise =
            |row: &mut [f64]| self.normaliser.iter().for_each(|normaliser| normaliser.apply_if_fits(row));
        normalise(row);
        if let Some(stack) = self.stack.as_ref().filter(|stack| stack.spec.depth > 1) {
            stack.push(row, is_first, history);
            history.clone_into(row);
            normalise(row);
        }
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.parts.iter().map(|part| part.label.as_str()).collect::<Vec<_>>().join(", then "))?;
        match (self.divide_by, &self.normaliser) {
            (Some(divisor), None) => write!(f, ", divided by {divisor}")?,
            (Some(divisor), Some(_)) => write!(f, ", divided by {divisor}, normalised")?,
            (None, Some(_)) => f.write_str(", normalised")?,
            (None, None) if self.fields().any(|field| field.elements() > 1) => f.write_str(", unscaled")?,
            (None, None) => {}
        }
        self.stack.as_ref().map_or(Ok(()), |Stack { spec, .. }| {
            let axis = if spec.axis == StackAxis::First { "first" } else { "last" };
            let padding = if spec.padding == Padding::Zeros { "zeros" } else { "the first frame" };
            write!(f, ", {} frames on the {axis} axis padded with {padding}", spec.depth)
        })
    }
}

#[derive(Clone, Debug)]
struct Normaliser {
    mean: Vec<f64>,
    std: Vec<f64>,
    clip: f64,
}

impl Normaliser {
    fn new(spec: &NormaliseSpec, frame_len: usize, stack_len: usize) -> Result<Self, String> {
        let len = if spec.mean.0.len() == stack_len { stack_len } else { frame_len };
        let std = match (&spec.std, &spec.variance, spec.epsilon) {
            (Some(std), None, None) => std.spread("std", len)?,
            (None, Some(variance), epsilon) => {
                let epsilon = epsilon.map_or(EPSILON, |epsilon| epsilon.0);
                variance.spread("variance", len)?.iter().map(|variance| (variance + epsilon).sqrt()).collect()
            }
            _ => {
                return Err("`normalise` needs either `std`, or `variance` with an optional `epsilon`".into());
            }
        };
        let clip = spec.clip.map_or(f64::INFINITY, |clip| clip.0);
        if !std.iter().chain([&clip]).all(|&value| value > 0.0) {
            return Err("`normalise` needs a spread and a `clip` above 0".into());
        }
        Ok(Self { mean: spec.mean.spread("mean", len)?, std, clip })
    }

    fn apply_if_fits(&self, row: &mut [f64]) {
        if row.len() == self.mean.len() {
            for ((value, mean), std) in row.iter_mut().zip(&self.mean).zip(&self.std) {
                *value = ((*value - mean) / std).clamp(-self.clip, self.clip);
            }
        }
    }
}

/// Frames are interleaved in runs of `run` elements, oldest first.
#[derive(Clone, Debug)]
struct Stack {
    spec: StackSpec,
    run: usize,
}

impl Stack {
    fn push(&self, frame: &[f64], is_first: bool, history: &mut [f64]) {
        for (group, newest) in history.chunks_mut(self.run * self.spec.depth).zip(frame.chunks(self.run)) {
            match self.spec.padding {
                _ if !is_first => group.copy_within(self.run.., 0),
                Padding::Zeros => group.fill(0.0),
                Padding::Repeat => group.chunks_mut(self.run).for_each(|older| older.copy_from_slice(newest)),
            }
            group[self.run * (self.spec.depth - 1)..].copy_from_slice(newest);
        }
    }
}
