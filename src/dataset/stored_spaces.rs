//! Spaces as a header stores them. They are rebuilt through their constructors, which check them.

use retort_envs::{ActionSpace, BoxSpace, DType, Discrete, ObservationSpace, Space, Spaces, ViewSpace};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub const MAX_FIELDS: usize = 1024;

#[derive(Serialize, Deserialize)]
struct StoredSpaces {
    is_dict: bool,
    fields: Vec<StoredField>,
    actions: Vec<String>,
    basic_actions: usize,
}

#[derive(Serialize, Deserialize)]
struct StoredField {
    name: String,
    space: StoredSpace,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredSpace {
    /// Bounds are strings, since JSON has no infinity.
    Box {
        dtype: String,
        shape: Vec<usize>,
        bounds: Vec<[String; 2]>,
        names: Vec<String>,
    },
    Discrete(Vec<String>),
    Text(Vec<String>),
    View(ViewSpace),
}

pub fn serialize<S: Serializer>(spaces: &Spaces, serializer: S) -> Result<S::Ok, S::Error> {
    let fields = spaces.observation.fields().iter();
    let stored = StoredSpaces {
        is_dict: spaces.observation.is_dict(),
        fields: fields
            .map(|field| StoredField { name: field.name().into(), space: field.space().into() })
            .collect(),
        actions: spaces.action.labels().to_vec(),
        basic_actions: spaces.action.basic(),
    };
    stored.serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Spaces, D::Error> {
    StoredSpaces::deserialize(deserializer)?.build().map_err(de::Error::custom)
}

/// The type that NumPy calls by this name.
fn dtype_named(name: &str) -> Option<DType> {
    [DType::U8, DType::I64, DType::F32, DType::F64].into_iter().find(|dtype| dtype.to_string() == name)
}

/// A dictionary of these fields, or else the only one of them.
pub fn observation_space(is_dict: bool, fields: Vec<(String, Space)>) -> Result<ObservationSpace, String> {
    let space = match &fields[..] {
        _ if fields.len() > MAX_FIELDS => return Err(format!("an observation has over {MAX_FIELDS} fields")),
        _ if is_dict => ObservationSpace::dict(fields),
        [(_, only)] => ObservationSpace::single(only.clone()),
        _ => return Err("an observation that is not a dictionary must have one field".into()),
    };
    space.map_err(|error| error.to_string())
}

impl StoredSpaces {
    fn build(self) -> Result<Spaces, String> {
        if self.actions.is_empty() {
            return Err("there are no actions".into());
        }
        let fields = self.fields.into_iter().map(|field| Ok((field.name, field.space.build()?)));
        Ok(Spaces {
            observation: observation_space(self.is_dict, fields.collect::<Result<_, String>>()?)?,
            action: ActionSpace::named(self.actions).with_basic(self.basic_actions),
        })
    }
}

impl From<&Space> for StoredSpace {
    fn from(space: &Space) -> Self {
        match space {
            Space::Box(space) => Self::Box {
                dtype: space.dtype.to_string(),
                shape: space.shape.clone(),
                bounds: space
                    .bounds
                    .iter()
                    .map(|(low, high)| [low, high].map(|end| format!("{end:?}")))
                    .collect(),
                names: space.names.clone(),
            },
            Space::Discrete(values) => Self::Discrete(values.labels().to_vec()),
            Space::Text(values) => Self::Text(values.labels().to_vec()),
            Space::View(view) => Self::View(view.clone()),
        }
    }
}

impl StoredSpace {
    fn build(self) -> Result<Space, String> {
        let number = |text: &str| text.parse().map_err(|_| format!("the bound `{text}` is not a number"));
        Ok(match self {
            Self::Box { dtype, shape, bounds, names } => Space::Box(BoxSpace {
                dtype: dtype_named(&dtype).ok_or_else(|| format!("unknown dtype `{dtype}`"))?,
                shape,
                bounds: (bounds.iter().map(|[low, high]| Ok((number(low)?, number(high)?))))
                    .collect::<Result<_, String>>()?,
                names,
            }),
            Self::Discrete(labels) => Space::Discrete(Discrete::named(labels)),
            Self::Text(labels) => Space::Text(Discrete::named(labels)),
            Self::View(view) => Space::View(view),
        })
    }
}
