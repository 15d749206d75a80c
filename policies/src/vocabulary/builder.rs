use retort_envs::{Field, Space, Spaces};

use super::{Feature, View, Vocabulary};
use crate::{PolicyError, limits};

/// Chooses and names what programs may test. The first fault is reported by [`build`](Self::build).
///
/// ```
/// use retort_envs::{ActionSpace, BoxSpace, DType, ObservationSpace, Spaces};
/// use retort_policies::{Notation, Program, Vocabulary};
///
/// let observation = ObservationSpace::single(BoxSpace::new(DType::F32, &[4]))?;
/// let spaces = Spaces { observation, action: ActionSpace::new(2) };
/// let vocabulary = Vocabulary::builder(&spaces)
///     .number("angle", "obs", 2)
///     .number("spin", "obs", 3)
///     .action_names(["push_left", "push_right"])
///     .build()?;
/// let rules = "if angle + 0.5 * spin > 0 -> push_right \n otherwise -> push_left";
/// assert_eq!(Program::parse(rules, Notation::Rules, &vocabulary)?.size(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct VocabularyBuilder<'a> {
    spaces: &'a Spaces,
    vocabulary: Result<Vocabulary, String>,
}

impl Vocabulary {
    /// Everything that the spaces describe, under their own names.
    pub fn of(spaces: &Spaces) -> Result<Self, PolicyError> {
        spaces
            .observation
            .fields()
            .iter()
            .fold(Self::builder(spaces), |builder, field| builder.field(field.name()))
            .build()
    }

    /// Starts a vocabulary with the actions of these spaces and no tests.
    pub fn builder(spaces: &Spaces) -> VocabularyBuilder<'_> {
        VocabularyBuilder::new(spaces)
    }
}

impl<'a> VocabularyBuilder<'a> {
    fn new(spaces: &'a Spaces) -> Self {
        let (actions, dictionary) = (spaces.action.labels().to_vec(), spaces.observation.is_dict());
        Self { spaces, vocabulary: Ok(Vocabulary { actions, dictionary, features: Vec::new(), view: None }) }
    }

    /// Names the actions of an environment that only numbers them.
    pub fn action_names(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let (actions, space): (Vec<String>, _) =
            (names.into_iter().map(Into::into).collect(), &self.spaces.action);
        self.vocabulary = self.vocabulary.and_then(|vocabulary| match actions.len() {
            _ if space.is_named() => Err("the environment names its own actions".into()),
            given if given != space.count() => Err(format!("{given} names for {} actions", space.count())),
            _ => Ok(Vocabulary { actions, ..vocabulary }),
        });
        self
    }

    /// Adds all of a field, under the environment's own names. Text after a view is its mission.
    pub fn field(self, field: &str) -> Self {
        self.with_field(field, |vocabulary, field| {
            let name = field.name();
            match (field.space(), &mut vocabulary.view) {
                (Space::View(_), Some(_)) => return Err("a program can look at only one view".into()),
                (Space::View(cells), view) => {
                    *view = Some(View { field: name.into(), mission: None, cells: cells.clone() });
                }
                (Space::Text(_), Some(View { mission: mission @ None, .. })) => *mission = Some(name.into()),
                (Space::Discrete(values) | Space::Text(values), _) => {
                    vocabulary.features.push(feature(name, field, 0, values.labels().to_vec()));
                }
                (Space::Box(space), _) => {
                    for index in 0..field.elements().min(limits::FEATURES + 1) {
                        let fallback =
                            if field.elements() == 1 { name.into() } else { format!("{name}[{index}]") };
                        let name = space.names.get(index).unwrap_or(&fallback);
                        vocabulary.features.push(feature(name, field, index, Vec::new()));
                    }
                }
            }
            Ok(())
        })
    }

    /// Adds element `index` of a field as a number, to be compared with thresholds.
    pub fn number(self, name: &str, field: &str, index: usize) -> Self {
        self.category(name, field, index, Vec::<String>::new())
    }

    /// Adds element `index` of a field as a category, with a label for each value from 0.
    pub fn category(
        self,
        name: &str,
        field: &str,
        index: usize,
        labels: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.with_field(field, |vocabulary, field| {
            let labels: Vec<String> = labels.into_iter().map(Into::into).collect();
            match field.space() {
                Space::Discrete(own) | Space::Text(own) if own.is_named() && own.labels() != labels => {
                    Err(format!("field `{}` has labels of its own", field.name()))
                }
                _ => {
                    vocabulary.features.push(feature(name, field, index, labels));
                    Ok(())
                }
            }
        })
    }

    /// The vocabulary, if it is sound.
    pub fn build(self) -> Result<Vocabulary, PolicyError> {
        let vocabulary = self.vocabulary.map_err(PolicyError::Vocabulary)?;
        vocabulary.check().map(|()| vocabulary)
    }

    fn with_field(
        mut self,
        name: &str,
        add: impl FnOnce(&mut Vocabulary, &Field) -> Result<(), String>,
    ) -> Self {
        let space = &self.spaces.observation;
        self.vocabulary = self.vocabulary.and_then(|mut vocabulary| {
            let field = space.field(name).ok_or_else(|| format!("no field `{name}` among {space}"))?;
            add(&mut vocabulary, field).map(|()| vocabulary)
        });
        self
    }
}

fn feature(name: &str, field: &Field, index: usize, labels: Vec<String>) -> Feature {
    let component =
        if let Space::Box(space) = field.space() { space.names.get(index).cloned() } else { None };
    let text = matches!(field.space(), Space::Text(_));
    Feature {
        name: name.into(),
        field: field.name().into(),
        shape: field.space().shape(),
        index,
        component,
        labels,
        text,
    }
}
