//! The TOML file that says what a model's tensors mean. `docs/agents.md` is its reference.

use std::collections::BTreeMap;
use std::path::PathBuf;

use retort_envs::input::lookalike;
use serde::de::{DeserializeOwned, IgnoredAny, IntoDeserializer};
use serde::{Deserialize, Deserializer};

const FORMAT: i64 = 1;
pub(super) const MAX_BYTES: u64 = 4 << 20;

/// People write these files, so one that states no version has the first.
#[derive(Deserialize)]
struct Versioned {
    format: Option<i64>,
}

/// Whatever it leaves out is bound automatically.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Description {
    #[serde(default, rename = "format")]
    _format: IgnoredAny,
    pub model: Location,
    pub trace: Option<Location>,
    pub trace_tolerance: Option<Finite>,
    /// The model has a recurrent layer that is not meant to remember anything between steps.
    #[serde(default)]
    pub stateless: bool,
    #[serde(default)]
    pub inputs: BTreeMap<String, InputSpec>,
    #[serde(default)]
    pub output: OutputSpec,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct InputSpec {
    pub shape: Option<Vec<i64>>,
    pub from: Option<List<String>>,
    pub state: Option<String>,
    pub constant: Option<List<Finite>>,
    pub initial: Option<List<Finite>>,
    pub words: Option<Vec<String>>,
    #[serde(default, deserialize_with = "any_case")]
    pub layout: Option<Layout>,
    #[serde(default)]
    pub transpose: bool,
    pub channels: Option<Vec<usize>>,
    pub divide_by: Option<Finite>,
    #[serde(alias = "normalize")]
    pub normalise: Option<NormaliseSpec>,
    pub stack: Option<StackSpec>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Layout {
    ChannelsLast,
    ChannelsFirst,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NormaliseSpec {
    pub mean: List<Finite>,
    pub std: Option<List<Finite>>,
    pub variance: Option<List<Finite>>,
    pub epsilon: Option<Finite>,
    pub clip: Option<Finite>,
}

/// Libraries differ on the axis and the padding, so neither has a default.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StackSpec {
    pub depth: usize,
    #[serde(deserialize_with = "any_case")]
    pub axis: StackAxis,
    #[serde(deserialize_with = "any_case")]
    pub padding: Padding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum StackAxis {
    First,
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Padding {
    Zeros,
    Repeat,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct OutputSpec {
    pub name: Option<String>,
    #[serde(default, deserialize_with = "any_case")]
    pub kind: Option<OutputKind>,
    pub actions: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum OutputKind {
    Logits,
    Probabilities,
    QValues,
    Action,
}

/// A path, in which Windows' separator is one on every system.
#[derive(Debug, Default, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Location(pub PathBuf);

impl TryFrom<String> for Location {
    type Error = &'static str;

    fn try_from(path: String) -> Result<Self, Self::Error> {
        match path.contains(char::is_control) {
            true => Err("a backslash in double quotes starts an escape: write the path in single quotes"),
            false => Ok(Self(path.replace('\\', "/").into())),
        }
    }
}

/// A number that is neither NaN nor infinite.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Finite(pub f64);

impl TryFrom<f64> for Finite {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        if number.is_finite() { Ok(Self(number)) } else { Err(format!("{number} is not a finite number")) }
    }
}

/// A list, which may be written as its only item.
#[derive(Debug)]
pub(super) struct List<T>(pub Vec<T>);

impl<'de, T: DeserializeOwned> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let items = match toml::Value::deserialize(deserializer)? {
            toml::Value::Array(items) => items,
            item => vec![item],
        };
        let items = items.into_iter().map(toml::Value::try_into).collect::<Result<_, _>>();
        items.map(Self).map_err(|error| serde::de::Error::custom(error.message()))
    }
}

impl List<Finite> {
    /// Its numbers, with a single one repeated to make `len`.
    pub fn spread(&self, key: &str, len: usize) -> Result<Vec<f64>, String> {
        match &self.0[..] {
            [only] => Ok(vec![only.0; len]),
            all if all.len() == len => Ok(all.iter().map(|number| number.0).collect()),
            all => Err(format!("`{key}` has {} numbers and needs 1 or {len}", all.len())),
        }
    }
}

fn any_case<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<T, D::Error> {
    let word =
        toml::Value::String(String::deserialize(deserializer)?.to_lowercase().replace(['-', ' '], "_"));
    T::deserialize(word.into_deserializer()).map_err(|error| serde::de::Error::custom(error.message()))
}

impl Description {
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.len() as u64 > MAX_BYTES {
            return Err("a description is at most 4 MiB".into());
        }
        let malformed = |error: toml::de::Error| {
            let hint = error.span().map(|span| lookalike(text, span.start)).unwrap_or_default();
            format!("{}{hint}", error.to_string().trim_end())
        };
        let Versioned { format } = toml::from_str(text).map_err(malformed)?;
        if let Some(format) = format.filter(|&format| format != FORMAT) {
            return Err(format!(
                "the description has format version {format}, but this release reads version {FORMAT}"
            ));
        }
        let description: Self = toml::from_str(text).map_err(malformed)?;
        for (name, spec) in &description.inputs {
            spec.check().map_err(|fault| format!("input `{name}` {fault}"))?;
        }
        if description.trace_tolerance.is_some_and(|tolerance| !(0.0..=0.1).contains(&tolerance.0)) {
            return Err("`trace_tolerance` must be from 0 to 0.1".into());
        }
        Ok(description)
    }

    /// Takes the inputs that it leaves out from the description that a model carries.
    pub fn fill_in(&mut self, carried: &str) -> Result<(), String> {
        let mut inputs = Self::parse(&format!("model = ''\n{carried}"))?.inputs;
        inputs.retain(|name, _| !self.inputs.keys().any(|own| own.eq_ignore_ascii_case(name)));
        self.inputs.append(&mut inputs);
        Ok(())
    }
}

impl InputSpec {
    /// That of an input which the description does not mention.
    pub const NONE: Self = Self {
        shape: None,
        from: None,
        state: None,
        constant: None,
        initial: None,
        words: None,
        layout: None,
        transpose: false,
        channels: None,
        divide_by: None,
        normalise: None,
        stack: None,
    };

    /// Whether it has a key that only an observation can use.
    pub fn is_transformed(&self) -> bool {
        self.words.is_some()
            || self.is_rearranged()
            || self.divide_by.is_some()
            || self.normalise.is_some()
            || self.stack.is_some()
    }

    /// Whether it has a key that only an image can use.
    pub fn is_rearranged(&self) -> bool {
        self.layout.is_some() || self.transpose || self.channels.is_some()
    }

    fn check(&self) -> Result<(), &'static str> {
        let sources = [self.from.is_some(), self.state.is_some(), self.constant.is_some()];
        if sources.into_iter().filter(|&given| given).count() > 1 {
            Err("may have only one of `from`, `state` and `constant`")
        } else if self.from.as_ref().is_some_and(|fields| fields.0.is_empty()) {
            Err("has an empty `from`")
        } else if self.divide_by.is_some_and(|divisor| divisor.0 <= 0.0) {
            Err("needs a `divide_by` above 0")
        } else if self.stack.is_some_and(|stack| !(1..=1024).contains(&stack.depth)) {
            Err("needs a stack `depth` from 1 to 1024")
        } else if self.channels.as_ref().is_some_and(|channels| !(1..=64).contains(&channels.len())) {
            Err("needs from 1 to 64 `channels`")
        } else {
            Ok(())
        }
    }
}
