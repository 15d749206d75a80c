//! Gymnasium's spaces, as `minari.serialization` writes them.

use std::collections::BTreeSet;

use retort_envs::{ActionSpace, BoxSpace, DType, Discrete, ObservationSpace, Space};
use serde_json::{Value, json};

use super::{arrays, python_json, refusal};
use crate::dataset::DatasetError;
use crate::dataset::stored_spaces::MAX_FIELDS;

/// The most values that a discrete or text space may have, since each has a label.
const MAX_VALUES: usize = 1 << 16;
/// The same, for all the discrete spaces of an observation together.
const MAX_LABELS: usize = 1 << 20;
const MAX_PATH_BYTES: usize = 1000;

pub fn write_actions(actions: &Discrete) -> String {
    json!({"type": "Discrete", "dtype": "int64", "start": 0, "n": actions.count()}).to_string()
}

pub fn write_observations(space: &ObservationSpace) -> String {
    if !space.is_dict() {
        return write(space.fields()[0].space());
    }
    let entries =
        space.fields().iter().map(|field| format!("{}: {}", json!(field.name()), write(field.space())));
    format!(r#"{{"type": "Dict", "subspaces": {{{}}}}}"#, Vec::from_iter(entries).join(", "))
}

fn write(space: &Space) -> String {
    let bounds: &[(f64, f64)] = match space {
        Space::Discrete(values) => return write_actions(values),
        Space::Text(sentences) => {
            let longest = sentences.labels().iter().map(|label| label.chars().count()).max();
            let charset: BTreeSet<char> = sentences.labels().iter().flat_map(|label| label.chars()).collect();
            let charset = String::from_iter(charset);
            return json!({"type": "Text", "min_length": 0, "max_length": longest, "charset": charset})
                .to_string();
        }
        Space::Box(space) => &space.bounds,
        Space::View(_) => &[],
    };
    let (dtype, shape) = (space.dtype(), space.shape());
    // Casts saturate, so an unbounded integer gets the ends of its type.
    let spell = |bound: f64| match dtype {
        DType::U8 => (bound as u8).to_string(),
        DType::I64 => (bound as i64).to_string(),
        DType::F32 | DType::F64 => python_json::float(bound),
    };
    let pairs = bounds.iter().copied().chain(std::iter::repeat((f64::NEG_INFINITY, f64::INFINITY)));
    let (low, high): (Vec<_>, Vec<_>) =
        pairs.take(shape.iter().product()).map(|(low, high)| (spell(low), spell(high))).unzip();
    let [low, high] = [low, high].map(|ends| python_json::nested(&ends, &shape));
    format!(r#"{{"type": "Box", "dtype": "{dtype}", "shape": {shape:?}, "low": {low}, "high": {high}}}"#)
}

/// The size of a discrete space that starts at 0.
fn plain_count(space: &Value) -> Option<usize> {
    let count = space["n"].as_u64().filter(|count| (1..=MAX_VALUES as u64).contains(count))?;
    (space["type"] == "Discrete" && space["start"].as_i64().unwrap_or(0) == 0).then_some(count as usize)
}

pub fn read_actions(space: &Value) -> Result<ActionSpace, DatasetError> {
    plain_count(space).map(ActionSpace::new).ok_or_else(|| {
        let kind = space["type"].as_str().unwrap_or("unknown");
        refusal(format!("its action space is a {kind} that Retort cannot use: it needs Discrete(n) from 0, with n at most {MAX_VALUES}"))
    })
}

/// One array of an observation.
pub struct Leaf<'a> {
    /// Where it lies in an episode's group.
    pub path: String,
    space: &'a Value,
}

/// The arrays of a space. Nested dictionaries and tuples are flattened.
pub fn leaves(space: &Value) -> Result<Vec<Leaf<'_>>, DatasetError> {
    let mut found = Vec::new();
    gather(space, "observations".into(), &mut found)?;
    match found.iter().filter_map(|leaf| plain_count(leaf.space)).sum() {
        ..=MAX_LABELS => Ok(found),
        _ => Err(refusal(format!("its discrete spaces have over {MAX_LABELS} values in all"))),
    }
}

fn gather<'a>(space: &'a Value, path: String, found: &mut Vec<Leaf<'a>>) -> Result<(), DatasetError> {
    if found.len() == MAX_FIELDS || path.len() > MAX_PATH_BYTES {
        return Err(refusal(format!(
            "an observation has at most {MAX_FIELDS} fields, each with a path of at most {MAX_PATH_BYTES} bytes"
        )));
    }
    let mut inner = |key: &str, space| gather(space, format!("{path}/{key}"), found);
    match &space["subspaces"] {
        Value::Object(entries) => entries.iter().try_for_each(|(key, space)| inner(key, space)),
        Value::Array(items) => {
            items.iter().enumerate().try_for_each(|(index, space)| inner(&format!("_index_{index}"), space))
        }
        _ => {
            found.push(Leaf { path, space });
            Ok(())
        }
    }
}

impl Leaf<'_> {
    /// The name of its field.
    pub fn name(&self) -> String {
        self.path.split_once('/').map_or(ObservationSpace::SINGLE.into(), |(_, keys)| keys.replace('/', "."))
    }

    /// Its space. Sentences are known only from the episodes, and so is the type that numbers really have.
    pub fn space(&self, episodes: &[hdf5_pure::Group]) -> Result<Space, DatasetError> {
        if let Some(count) = plain_count(self.space) {
            return Ok(Discrete::new(count).into());
        }
        if self.space["type"] == "Text" {
            let mut sentences = BTreeSet::new();
            for episode in episodes {
                sentences.extend(arrays::open(episode, &self.path)?.sentences()?);
                if sentences.len() > MAX_VALUES {
                    return Err(refusal(format!(
                        "`{}` has over {MAX_VALUES} different sentences",
                        self.path
                    )));
                }
            }
            return Ok(Space::Text(Discrete::named(sentences)));
        }
        let first = arrays::open(episodes.first().ok_or_else(|| refusal("it has no episodes"))?, &self.path)?;
        let shape = first.row_shape();
        let declared = self.space["shape"]
            .as_array()
            .map(|axes| axes.iter().map(|axis| axis.as_u64().unwrap_or(0) as usize));
        if declared.is_some_and(|declared| !declared.eq(shape.iter().copied())) {
            let hint = "If these are images that Minari stored as JPEG, which changes their bytes, collect them with jpeg_encoding=False";
            return Err(refusal(format!(
                "`{}` has rows of shape {shape:?}, not {}. {hint}",
                self.path, self.space["shape"]
            )));
        }
        let [low, high] = ["low", "high"].map(|end| python_json::numbers(&self.space[end]));
        let bounds = low.into_iter().zip(high).collect();
        Ok(BoxSpace { bounds, ..BoxSpace::new(first.dtype()?, &shape) }.into())
    }
}
