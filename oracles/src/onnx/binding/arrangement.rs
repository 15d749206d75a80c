//! The ways in which a field's elements can be laid out in an input.

use retort_envs::{DType, Field, Space};

use crate::onnx::description::{InputSpec, Layout, StackAxis};
use crate::onnx::graph::Port;
use crate::words_of;

/// One field's share of a frame.
#[derive(Clone, Debug)]
pub struct Part {
    pub field: Field,
    pub form: Form,
    pub shape: Vec<usize>,
    /// The field and its form, in words.
    pub label: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    AsStored,
    /// The field's elements at these indices.
    Picked(Vec<usize>),
    OneHot,
    /// For each sentence of a text field, the numbers of its words.
    Words(Vec<Vec<u32>>),
}

impl Part {
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }
}

/// Every way of joining `fields` that gives `port` its shape and that `spec` allows.
pub fn fitting(
    fields: &[&Field],
    spec: &InputSpec,
    port: &Port,
    batch: usize,
) -> Result<Vec<Vec<Part>>, String> {
    if spec.is_rearranged() && !fields.iter().any(|field| field.space().shape().len() == 3) {
        return Err("`layout`, `transpose` and `channels` need a field with three axes".into());
    }
    let forms = |field: &&Field| match &spec.words {
        Some(words) => Ok(vec![numbered_words(field, words, port.width(batch))?]),
        None => forms(field, spec),
    };
    let forms = fields.iter().map(forms).collect::<Result<Vec<_>, _>>()?;
    let row = port.row_shape(batch);
    // Joined fields all take their usual form, or else the discrete ones are all one-hot.
    let usual: Vec<Part> = forms.iter().map(|forms| forms[0].clone()).collect();
    let is_flat = fields.len() > 1 || row.len() <= 1;
    let is_other = |part: &&Part| part.form == Form::OneHot || !is_flat;
    let other: Vec<Part> =
        forms.iter().map(|forms| forms[1..].iter().find(is_other).unwrap_or(&forms[0]).clone()).collect();
    let differs = usual.iter().zip(&other).any(|(usual, other)| usual.form != other.form);
    let ways = std::iter::once(usual).chain(differs.then_some(other));
    Ok(ways
        .filter(|parts| parts.iter().all(|part| holds(port, part)) && merges_into(&shape(parts, spec), &row))
        .collect())
}

/// The shape of one frame.
pub fn frame_shape(parts: &[Part]) -> Vec<usize> {
    match parts {
        [part] => part.shape.clone(),
        parts => vec![parts.iter().map(Part::len).sum()],
    }
}

fn shape(parts: &[Part], spec: &InputSpec) -> Vec<usize> {
    let mut shape = frame_shape(parts);
    if let Some(stack) = spec.stack {
        shape.insert(if stack.axis == StackAxis::First { 0 } else { shape.len() - 1 }, stack.depth);
    }
    shape
}

/// Whether `row` is `shape` with some neighbouring axes merged, which leaves the elements in their order.
fn merges_into(shape: &[usize], row: &[usize]) -> bool {
    let mut lens = shape.iter();
    let is_next = |&wanted: &usize| {
        let mut merged = 1;
        while merged < wanted {
            let Some(len) = lens.next() else { break };
            merged = len.saturating_mul(merged);
        }
        merged == wanted
    };
    row.iter().all(is_next) && lens.all(|&len| len == 1)
}

/// Whether the port's type can hold the part's values.
fn holds(port: &Port, part: &Part) -> bool {
    use tract_onnx::pb::tensor_proto::DataType::{Bool, Int8, Uint8};
    let largest = match (&part.form, part.field.space()) {
        (Form::OneHot, _) => 1,
        (Form::Words(sentences), _) => sentences.iter().flatten().max().map_or(0, |&word| word as usize),
        (_, Space::Discrete(values) | Space::Text(values)) => values.count() - 1,
        (_, Space::View(view)) => view.channels.iter().map(|channel| channel.words.len()).max().unwrap_or(0),
        (_, Space::Box(space)) if space.dtype == DType::U8 => 255,
        (_, Space::Box(space)) if space.dtype == DType::I64 => usize::MAX,
        (_, Space::Box(_)) => return port.is_float(),
    };
    match port.element {
        Bool => largest <= 1,
        Int8 => largest <= 127,
        Uint8 => largest <= 255,
        _ => port.dtype().is_some(),
    }
}

/// Each word as its place in `words`, from 1. Other words, punctuation and the padding are 0.
fn numbered_words(field: &Field, words: &[String], width: usize) -> Result<Part, String> {
    let Space::Text(sentences) = field.space() else {
        return Err(format!("`words` needs a text field, not {field}"));
    };
    let number = |word: &str| {
        words.iter().position(|own| own.eq_ignore_ascii_case(word)).map_or(0, |at| at as u32 + 1)
    };
    let numbered = |sentence: &String| match words_of(sentence).map(number).collect::<Vec<_>>() {
        numbers if numbers.len() > width => Err(format!("it holds {width} words, too few for {sentence:?}")),
        numbers => Ok(numbers),
    };
    let form = Form::Words(sentences.labels().iter().map(numbered).collect::<Result<_, _>>()?);
    Ok(Part {
        field: field.clone(),
        form,
        shape: vec![width],
        label: format!("{}, as numbered words", field.name()),
    })
}

/// The forms that a field may take, the usual one first.
fn forms(field: &Field, spec: &InputSpec) -> Result<Vec<Part>, String> {
    let part = |form, shape, note: &str| Part {
        field: field.clone(),
        form,
        shape,
        label: format!("{}{note}", field.name()),
    };
    Ok(match (field.space(), &field.space().shape()[..]) {
        (Space::Discrete(values) | Space::Text(values), _) => {
            let one_hot = (values.count() > 1).then(|| part(Form::OneHot, vec![values.count()], ", one-hot"));
            std::iter::once(part(Form::AsStored, vec![1], ", as an index")).chain(one_hot).collect()
        }
        (_, &[width, height, depth]) => {
            let layouts =
                spec.layout.map_or(vec![Layout::ChannelsLast, Layout::ChannelsFirst], |layout| vec![layout]);
            let channels = spec.channels.clone().unwrap_or_else(|| (0..depth).collect());
            if let Some(channel) = channels.iter().find(|&&channel| channel >= depth) {
                return Err(format!("`{}` has no channel {channel}, only 0 to {}", field.name(), depth - 1));
            }
            // Each axis, as its name and the offset in the field of each place along it.
            let x = ("x", (0..width).map(|x| x * height * depth).collect::<Vec<_>>());
            let y = ("y", (0..height).map(|y| y * depth).collect());
            let channel = ("channel", channels);
            let (outer, inner) = if spec.transpose { (&y, &x) } else { (&x, &y) };
            let arrange = |layout| {
                let axes = if layout == Layout::ChannelsFirst {
                    [&channel, outer, inner]
                } else {
                    [outer, inner, &channel]
                };
                let picks = axes.iter().fold(vec![0], |starts: Vec<usize>, (_, offsets)| {
                    starts.iter().flat_map(|start| offsets.iter().map(move |offset| start + offset)).collect()
                });
                let is_stored = picks.iter().copied().eq(0..field.elements());
                let mut note = format!(" as [{}]", axes.map(|(name, _)| *name).join(", "));
                note.extend(spec.channels.as_ref().map(|channels| format!(", channels {channels:?}")));
                let shape = axes.map(|(_, offsets)| offsets.len()).to_vec();
                part(if is_stored { Form::AsStored } else { Form::Picked(picks) }, shape, &note)
            };
            layouts.into_iter().map(arrange).collect()
        }
        (_, []) => vec![part(Form::AsStored, vec![1], "")],
        (_, shape) => vec![part(Form::AsStored, shape.to_vec(), "")],
    })
}
