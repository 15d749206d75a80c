//! Finding a vocabulary's names in an environment's spaces. Only what a program uses has to be there.

use retort_envs::{Field, Space, Spaces, ViewSpace};

use super::probe::{Look, Pattern, Probe, Summand};
use super::trail::Moves;
use crate::vocabulary::{mentioned_things, thing_named, thing_words};
use crate::{Feature, PolicyError, Region, Test, Thing, View, Vocabulary, Weighted};

#[derive(Clone, Copy)]
pub(crate) struct Binding<'a> {
    pub vocabulary: &'a Vocabulary,
    pub spaces: &'a Spaces,
}

fn mismatch(fault: String) -> PolicyError {
    PolicyError::Mismatch(fault)
}

impl<'a> Binding<'a> {
    /// The environment's index for an action: by name, or by number if either side only numbers them.
    pub fn action(self, action: u8) -> Result<usize, PolicyError> {
        let (own, space) = (self.vocabulary.actions(), &self.spaces.action);
        let name = &own[usize::from(action)];
        let numbered =
            !space.is_named() || own.iter().enumerate().all(|(index, name)| name.parse() == Ok(index));
        let found = match numbered {
            true => (own.len() == space.count()).then_some(usize::from(action)),
            false => space.labels().iter().position(|label| label == name),
        };
        found.ok_or_else(|| {
            let (count, offered) = (own.len(), space.labels().join(", "));
            mismatch(format!(
                "it uses `{name}`, one of its {count} actions, but the environment's are {offered}"
            ))
        })
    }

    /// Ties a well-typed test to the observation's bytes.
    pub fn probe(self, test: &Test) -> Result<Probe, PolicyError> {
        Ok(match test {
            Test::Sees(thing, region) => {
                Probe::Sees { cells: self.cells(*region)?, look: self.look(*thing)? }
            }
            Test::SameKind(first, second) => Probe::SameByte(self.cells(*first)?[0], self.cells(*second)?[0]),
            Test::Is { feature, value } => {
                let feature = &self.vocabulary.features()[*feature];
                let (field, index) = self.element(feature)?;
                Probe::Equals { value: category(feature, *value, &field)? as f64, field, index }
            }
            Test::Above { terms, threshold, inclusive } => {
                Probe::Above { terms: self.sum(terms)?, threshold: *threshold, inclusive: *inclusive }
            }
        })
    }

    pub fn sum(self, terms: &[Weighted]) -> Result<Vec<Summand>, PolicyError> {
        let summand = |term: &Weighted| {
            let (field, index) = self.element(&self.vocabulary.features()[term.feature])?;
            Ok((term.weight, field, index))
        };
        terms.iter().map(summand).collect()
    }

    /// The actions that move the agent, and tests of which one holds when the cell ahead can be walked onto.
    pub fn motion(self) -> Result<(Moves, Vec<Probe>), PolicyError> {
        let (_, _, cells) = self.view()?;
        let unknown =
            || mismatch("it tracks visited cells, but the environment does not say how it moves".into());
        let motion = cells.motion.as_ref().ok_or_else(unknown)?;
        let action = |name: &String| {
            self.spaces.action.labels().iter().position(|own| own == name).ok_or_else(unknown)
        };
        let moves = Moves {
            left: action(&motion.left)?,
            right: action(&motion.right)?,
            forward: action(&motion.forward)?,
        };
        let clear = motion.passable.iter().map(|words| {
            let thing = thing_named(cells, words.split(' ')).and_then(pattern).ok_or_else(unknown)?;
            Ok(Probe::Sees { look: Look::Always(thing), cells: self.cells(Region::AHEAD)? })
        });
        Ok((moves, clear.collect::<Result<_, PolicyError>>()?))
    }

    fn field(self, name: &str) -> Result<&'a Field, PolicyError> {
        let space = &self.spaces.observation;
        space
            .field(name)
            .ok_or_else(|| mismatch(format!("it reads `{name}`, but the observation has {space}")))
    }

    fn view(self) -> Result<(&'a View, &'a Field, &'a ViewSpace), PolicyError> {
        let view = self.vocabulary.view().ok_or_else(|| mismatch("it has no view".into()))?;
        let field = self.field(&view.field)?;
        match field.space() {
            Space::View(cells) => Ok((view, field, cells)),
            _ => Err(mismatch(format!("it looks at a grid, but the observation has {field}"))),
        }
    }

    fn cells(self, region: Region) -> Result<Vec<usize>, PolicyError> {
        let (view, field, cells) = self.view()?;
        let (size, own) = (cells.size, view.cells.size);
        if !region.fits(size) {
            return Err(mismatch(format!(
                "it needs a {own}x{own} view, but the environment's is {size}x{size}"
            )));
        }
        Ok(region.offsets(cells).map(|offset| field.bytes().start + offset).collect())
    }

    fn look(self, thing: Thing) -> Result<Look, PolicyError> {
        let (view, _, cells) = self.view()?;
        if let Thing::Target(target) = thing {
            let field = self.field(view.mission.as_deref().unwrap_or_default())?;
            let Space::Text(sentences) = field.space() else {
                return Err(mismatch(format!("it reads a mission, but the observation has {field}")));
            };
            let named =
                |sentence: &String| pattern(*mentioned_things(cells, sentence).get(usize::from(target))?);
            return Ok(Look::BySentence(field.clone(), sentences.labels().iter().map(named).collect()));
        }
        let words = thing_words(&view.cells, thing);
        let found = thing_named(cells, words.iter().copied()).and_then(pattern).map(Look::Always);
        found.ok_or_else(|| {
            mismatch(format!("it looks for `{}`, which the view cannot show", words.join(" ")))
        })
    }

    /// A feature's place: by the component's name if both sides have one, otherwise by position.
    fn element(self, feature: &Feature) -> Result<(Field, usize), PolicyError> {
        let field = self.field(&feature.field)?;
        let index = match (field.space(), &feature.component) {
            (Space::Box(space), Some(name)) if !space.names.is_empty() => {
                space.names.iter().position(|own| own == name)
            }
            (space, _) => (space.shape() == feature.shape).then_some(feature.index),
        };
        let (name, shape) = (&feature.name, &feature.shape);
        let missing = || {
            mismatch(format!(
                "it reads `{name}` from a field of shape {shape:?}, but the observation has {field}"
            ))
        };
        Ok((field.clone(), index.ok_or_else(missing)?))
    }
}

fn pattern(thing: Thing) -> Option<Pattern> {
    let Thing::Described(values) = thing else { return None };
    Some(values.iter().enumerate().filter_map(|(channel, value)| Some((channel, (*value)?))).collect())
}

/// The environment's number for a label: by name, unless it only numbers its values.
fn category(feature: &Feature, value: usize, field: &Field) -> Result<usize, PolicyError> {
    let label = &feature.labels[value];
    let found = match field.space() {
        Space::Discrete(own) | Space::Text(own) if own.is_named() => {
            own.labels().iter().position(|own| own == label)
        }
        _ => Some(value),
    };
    found.ok_or_else(|| mismatch(format!("it asks if `{}` is `{label}`, which it never is", feature.name)))
}
