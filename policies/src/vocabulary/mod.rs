//! The names by which a program speaks of observations and actions.

mod builder;
mod check;
mod shared;
mod things;

use retort_envs::{ActionSpace, BoxSpace, DType, Discrete, ObservationSpace, Space, Spaces, ViewSpace};
pub(crate) use retort_oracles::find_name;
use serde::{Deserialize, Serialize};

pub use builder::VocabularyBuilder;
pub(crate) use things::{mentioned_things, thing_named, thing_words};

use crate::{PolicyError, Thing};

/// Which tests a program may make of an observation, and which actions it may take.
///
/// It is stored with every program, and it is all that a synthesizer knows of an environment.
///
/// ```
/// use retort_policies::Vocabulary;
///
/// let vocabulary = Vocabulary::of(retort_envs::make("MountainCar-v0", &[])?.spaces())?;
/// assert!(vocabulary.features().iter().map(|feature| &feature.name).eq(["position", "velocity"]));
/// assert_eq!(vocabulary.actions()[2], "push_right");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vocabulary {
    actions: Vec<String>,
    dictionary: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    features: Vec<Feature>,
    view: Option<View>,
}

/// One named value of an observation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Feature {
    /// What programs call it.
    pub name: String,
    /// The field of the observation that holds it.
    pub field: String,
    /// The shape of that field.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shape: Vec<usize>,
    /// Its place in the field, in row-major order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub index: usize,
    /// The environment's own name for that place, if it has one.
    pub component: Option<String>,
    /// The label of each value of a categorical feature. A numeric feature has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    /// Whether Gymnasium gives the label itself, and not its index.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The grid that a program looks at.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct View {
    /// The field of the observation that holds it.
    pub field: String,
    /// The text field that names the targets, if there is one.
    pub mission: Option<String>,
    /// Its size and its words.
    pub cells: ViewSpace,
}

/// How the agent moves, in a vocabulary's own numbers.
pub(crate) struct Movement {
    /// The actions that turn left, turn right and go forward.
    pub actions: [u8; 3],
    /// What it can walk onto.
    pub passable: Vec<Thing>,
}

impl Vocabulary {
    /// The name of each action.
    pub fn actions(&self) -> &[String] {
        &self.actions
    }

    /// The numeric and categorical features.
    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// The grid, if there is one.
    pub fn view(&self) -> Option<&View> {
        self.view.as_ref()
    }

    /// Spaces in which its programs run without their environment. Numbers are `f64`, and a mission is one of
    /// `missions`.
    ///
    /// ```
    /// use retort_policies::Vocabulary;
    ///
    /// let vocabulary = Vocabulary::of(retort_envs::make("CartPole-v1", &[])?.spaces())?;
    /// assert_eq!(vocabulary.spaces(&[])?.observation.to_string(), "obs float64 [4]");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn spaces(&self, missions: &[String]) -> Result<Spaces, PolicyError> {
        let mut fields: Vec<(&String, Space)> = Vec::new();
        if let Some(View { field, mission, cells }) = &self.view {
            fields.push((field, Space::View(cells.clone())));
            fields.extend(mission.iter().map(|field| (field, Space::Text(Discrete::named(missions)))));
        }
        for Feature { field, shape, labels, text, .. } in &self.features {
            if fields.iter().all(|(known, _)| *known != field) {
                let space = match (text, labels.is_empty() || !shape.is_empty()) {
                    (true, _) => Space::Text(Discrete::named(labels)),
                    (_, false) => Discrete::named(labels).into(),
                    _ => BoxSpace::new(DType::F64, shape).into(),
                };
                fields.push((field, space));
            }
        }
        let observation = match &fields[..] {
            [(_, only)] if !self.dictionary => ObservationSpace::single(only.clone()),
            _ => ObservationSpace::dict(fields),
        };
        let observation = observation.map_err(|error| PolicyError::Vocabulary(error.to_string()))?;
        Ok(Spaces { observation, action: ActionSpace::named(&self.actions) })
    }

    pub(crate) fn movement(&self) -> Option<Movement> {
        let cells = &self.view.as_ref()?.cells;
        let motion = cells.motion.as_ref()?;
        let [left, right, forward] =
            [&motion.left, &motion.right, &motion.forward].map(|name| self.action_named(name));
        let passable =
            motion.passable.iter().filter_map(|words| thing_named(cells, words.split(' '))).collect();
        Some(Movement { actions: [left?, right?, forward?], passable })
    }

    /// The words for a thing of its view.
    pub(crate) fn thing_words(&self, thing: Thing) -> Vec<&str> {
        self.view.as_ref().map(|view| thing_words(&view.cells, thing)).unwrap_or_default()
    }

    pub(crate) fn is_dictionary(&self) -> bool {
        self.dictionary
    }

    pub(crate) fn action_named(&self, name: &str) -> Option<u8> {
        find_name(&self.actions, name).map(|action| action as u8)
    }

    pub(crate) fn feature_named(&self, name: &str) -> Option<usize> {
        find_name(self.features.iter().map(|feature| &feature.name), name)
    }
}
