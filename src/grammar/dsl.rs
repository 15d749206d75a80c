//! The paper's language for one environment.

use std::fmt::Write;

use retort_envs::{Field, Observation, Spaces};
use retort_policies::{Expr, Head, Literal, Primitive, Type, Vocabulary};

use super::{Step, Steps};
use crate::{Episode, Error};

/// The paper's language (its Table 2), fitted to an environment's view and actions.
#[derive(Clone, Debug)]
pub struct Dsl {
    spaces: Spaces,
    vocabulary: Vocabulary,
    view: Field,
    direction: Field,
    /// The index of the direction among the vocabulary's features.
    pub(crate) direction_feature: usize,
    kind_words: Vec<String>,
    kinds: Vec<u8>,
    actions: Vec<u8>,
    side: usize,
    channels: usize,
}

impl Dsl {
    /// The longest side of a view: comparing every two cells takes its fourth power.
    pub const MAX_SIDE: usize = 11;

    /// The language for these spaces. It has the paper's three objects and actions, and any other in the episodes.
    pub fn new<'a>(spaces: &Spaces, episodes: impl IntoIterator<Item = &'a Episode>) -> Result<Self, Error> {
        Self::with_vocabulary(spaces, Vocabulary::of(spaces)?, episodes)
    }

    pub(crate) fn with_vocabulary<'a>(
        spaces: &Spaces,
        vocabulary: Vocabulary,
        episodes: impl IntoIterator<Item = &'a Episode>,
    ) -> Result<Self, Error> {
        Self::in_words(spaces, vocabulary)?.widened_by(episodes)
    }

    fn in_words(spaces: &Spaces, vocabulary: Vocabulary) -> Result<Self, Error> {
        let unfit = || {
            Error::Setting(format!(
                "the paper's language needs a grid view of side {} or less and a `direction` of four values, but \
                 the observation is {}",
                Self::MAX_SIDE,
                spaces.observation
            ))
        };
        let view = vocabulary.view().filter(|view| view.cells.size <= Self::MAX_SIDE).ok_or_else(unfit)?;
        let features = vocabulary.features();
        let direction_feature = features
            .iter()
            .position(|feature| feature.name == "direction" && feature.labels.len() == 4)
            .ok_or_else(unfit)?;
        let (side, channels) = (view.cells.size, view.cells.channels.len());
        let field = |name: &str| spaces.observation.field(name).cloned().ok_or_else(unfit);
        let kind_words = view.cells.channels[0].words.clone();
        let among = |words: &[String], wanted: [&str; 3]| {
            (0..=u8::MAX)
                .zip(words)
                .filter(|(_, word)| wanted.contains(&word.as_str()))
                .map(|found| found.0)
                .collect()
        };
        Ok(Self {
            view: Some(field(&view.field)?)
                .filter(|own| own.elements() == side * side * channels)
                .ok_or_else(unfit)?,
            direction: field(&features[direction_feature].field)?,
            kinds: among(&kind_words, ["empty", "wall", "goal"]),
            actions: among(vocabulary.actions(), ["left", "right", "forward"]),
            spaces: spaces.clone(),
            direction_feature,
            kind_words,
            side,
            channels,
            vocabulary,
        })
    }

    fn widened_by<'a>(mut self, episodes: impl IntoIterator<Item = &'a Episode>) -> Result<Self, Error> {
        let mut is_seen = [false; 256];
        self.kinds.iter().for_each(|&kind| is_seen[usize::from(kind)] = true);
        for episode in episodes {
            if episode.observations.space() != &self.spaces.observation {
                return Err(Error::Setting("the episodes are of other spaces than the language".into()));
            }
            for &action in episode.actions.iter().chain(&episode.driver.best) {
                if action >= self.vocabulary.actions().len() {
                    return Err(Error::Setting(format!(
                        "the episodes take action {action}, which has no name"
                    )));
                } else if let Err(place) = self.actions.binary_search(&(action as u8)) {
                    self.actions.insert(place, action as u8);
                }
            }
            for observation in episode.observations.iter() {
                let kinds = observation.bytes(&self.view).iter().step_by(self.channels);
                kinds.for_each(|&kind| is_seen[usize::from(kind)] = true);
            }
        }
        self.kinds =
            (0..=u8::MAX).take(self.kind_words.len()).filter(|&kind| is_seen[usize::from(kind)]).collect();
        Ok(self)
    }

    /// The environment's spaces.
    pub fn spaces(&self) -> &Spaces {
        &self.spaces
    }

    /// The vocabulary of its programs.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The side of the view.
    pub fn side(&self) -> usize {
        self.side
    }

    /// The kinds of object that have a constant, as the view numbers them.
    pub fn kinds(&self) -> &[u8] {
        &self.kinds
    }

    /// The actions that have a constant, as the vocabulary numbers them.
    pub fn actions(&self) -> &[u8] {
        &self.actions
    }

    /// Every symbol of Table 2.
    pub(super) fn symbols(&self) -> Vec<Head> {
        use Primitive::{And, EqDirection, EqObj, Get, If, Not, Or};
        let literal = |of, index: u8, word: String| {
            Head::Literal(Literal { of, index: Some(index), word: word.into() })
        };
        let actions =
            self.actions.iter().map(|&action| (action, &self.vocabulary.actions()[usize::from(action)]));
        let kind_word = |kind: u8| format!("{}-obj", self.kind_words[usize::from(kind)]);
        (actions.map(|(action, name)| literal(Type::Action, action, format!("{name}-action"))))
            .chain((0..self.side as u8).map(|number| literal(Type::Number, number, number.to_string())))
            .chain((0..4).map(|way| literal(Type::Direction, way, format!("direction-{way}"))))
            .chain(self.kinds.iter().map(|&kind| literal(Type::Object, kind, kind_word(kind))))
            .chain([Head::Map, Head::Direction])
            .chain([If, EqDirection, EqObj, Get, Not, And, Or].map(Head::Primitive))
            .collect()
    }

    /// The steps of an episode of these spaces, each with its driver's most likely action.
    pub fn steps(&self, episode: &Episode) -> Steps {
        let mut steps = Steps::new(self.side, episode.steps());
        for (observation, &action) in episode.observations.iter().zip(&episode.driver.best) {
            self.record(observation, &mut steps, |_| action as u8);
        }
        steps
    }

    /// Adds a step, with the action that `act` takes on it.
    pub(crate) fn record(
        &self,
        observation: Observation<'_>,
        steps: &mut Steps,
        act: impl FnOnce(Step<'_>) -> u8,
    ) -> u8 {
        let (start, direction) = (steps.bytes.len(), observation.element(&self.direction, 0) as u8);
        for column in observation.bytes(&self.view).chunks_exact(self.side * self.channels) {
            steps.bytes.extend(column.chunks_exact(self.channels).rev().map(|cell| cell[0]));
        }
        let action = act(Step { cells: &steps.bytes[start..], direction, action: 0 });
        steps.bytes.extend([direction, action]);
        action
    }

    /// The action of a program's body on a step. `None` if it is outside the paper's language.
    pub fn act(&self, program: &Expr, step: Step<'_>) -> Option<u8> {
        self.value(program, step, &[])
    }

    /// Whether a program takes the action of every step.
    pub fn imitates(&self, program: &Expr, steps: &Steps) -> bool {
        steps.iter().all(|step| self.act(program, step) == Some(step.action))
    }

    fn value(&self, term: &Expr, step: Step<'_>, parameters: &[u8]) -> Option<u8> {
        let part = |index: usize| self.value(term.arguments.get(index)?, step, parameters);
        match &term.head {
            Head::Literal(literal) => literal.index,
            Head::Parameter(index) => parameters.get(*index).copied(),
            Head::Direction => Some(step.direction),
            Head::Map => Some(0),
            Head::Function(function) => {
                let values: Option<Vec<u8>> = (0..function.arity).map(part).collect();
                self.value(&function.body, step, &values?)
            }
            Head::Primitive(Primitive::If) => part(if part(0)? == 1 { 1 } else { 2 }),
            Head::Primitive(Primitive::Not) => Some(part(0)? ^ 1),
            Head::Primitive(Primitive::And) => Some(part(0)? & part(1)?),
            Head::Primitive(Primitive::Or) => Some(part(0)? | part(1)?),
            Head::Primitive(Primitive::EqObj | Primitive::EqDirection) => Some((part(0)? == part(1)?).into()),
            Head::Primitive(Primitive::Get) => {
                step.cells.chunks_exact(self.side).nth(part(1)?.into())?.get(usize::from(part(2)?)).copied()
            }
            Head::Primitive(_) => None,
        }
    }

    /// The steps as the text of the paper's Appendix C: a digit for each cell and the direction, then the action.
    pub fn prompt(&self, steps: &Steps) -> String {
        let mut text = String::with_capacity(steps.bytes.len() + 8 * steps.len());
        for step in steps.iter() {
            text.extend((!text.is_empty()).then_some(' '));
            let digits = step.cells.iter().chain([&step.direction]);
            text.extend(digits.map(|&value| char::from_digit(value.into(), 36).unwrap_or('?')));
            let _ = write!(text, " {}", self.vocabulary.actions()[usize::from(step.action)]);
        }
        text
    }
}
