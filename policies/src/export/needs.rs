//! What an exported program must be given, and what it must remember.

use crate::{Atom, Program, Test, Thing, Vocabulary};

pub(super) struct Needs<'a> {
    /// Whether it looks at the view.
    pub view: bool,
    /// Whether it looks for an object that the mission names.
    pub target: bool,
    /// Whether it tracks visited cells.
    pub trail: bool,
    /// The distinct tests under `ever`.
    pub latched: Vec<&'a Test>,
    /// The distinct tests under `previously`.
    pub delayed: Vec<&'a Test>,
    /// The fields that it reads as features.
    pub feature_fields: Vec<&'a str>,
}

impl<'a> Needs<'a> {
    pub fn of(program: &'a Program) -> Self {
        let (latched, delayed, feature_fields) = (Vec::new(), Vec::new(), Vec::new());
        let mut needs = Self { view: false, target: false, trail: false, latched, delayed, feature_fields };
        let field = |feature: usize| program.vocabulary().features()[feature].field.as_str();
        for atom in program.rules().atoms() {
            match atom {
                Atom::Ever(test) if !needs.latched.contains(&test) => needs.latched.push(test),
                Atom::Previously(test) if !needs.delayed.contains(&test) => needs.delayed.push(test),
                Atom::Visited(_) => (needs.view, needs.trail) = (true, true),
                _ => {}
            }
            match atom.test() {
                Some(Test::Sees(Thing::Target(_), _)) => (needs.view, needs.target) = (true, true),
                Some(Test::Sees(..) | Test::SameKind(..)) => needs.view = true,
                Some(Test::Is { feature, .. }) => needs.feature_fields.push(field(*feature)),
                Some(Test::Above { terms, .. }) => {
                    needs.feature_fields.extend(terms.iter().map(|term| field(term.feature)))
                }
                None => {}
            }
        }
        needs
    }
}

/// The place of a test among the latched or the delayed ones.
pub(super) fn place_among(tests: &[&Test], test: &Test) -> usize {
    tests.iter().position(|&own| own == test).unwrap_or_default()
}

/// One field of the observation, as far as the vocabulary describes it.
pub(super) struct Field<'a> {
    pub name: &'a str,
    pub shape: Vec<usize>,
    pub content: Content,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    View,
    Text,
    /// The index of one label.
    Category,
    Numbers,
}

impl<'a> Field<'a> {
    /// Each field that the vocabulary speaks of, once. There is at least one.
    pub fn all(vocabulary: &'a Vocabulary) -> Vec<Self> {
        let mut fields = Vec::new();
        if let Some(view) = vocabulary.view() {
            let shape = vec![view.cells.size, view.cells.size, view.cells.channels.len()];
            fields.push(Self { name: &view.field, shape, content: Content::View });
            fields.extend(view.mission.as_deref().map(|name| Self {
                name,
                shape: Vec::new(),
                content: Content::Text,
            }));
        }
        for feature in vocabulary.features() {
            let content = match feature {
                _ if feature.text => Content::Text,
                _ if feature.shape.is_empty() && !feature.labels.is_empty() => Content::Category,
                _ => Content::Numbers,
            };
            if fields.iter().all(|field| field.name != feature.field) {
                fields.push(Self { name: &feature.field, shape: feature.shape.clone(), content });
            }
        }
        fields
    }

    pub fn elements(&self) -> usize {
        self.shape.iter().copied().fold(1, usize::saturating_mul)
    }
}

/// `wanted`, numbered if it is taken.
pub(super) fn distinct_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{wanted}_{number}"));
    std::iter::once(wanted.to_owned()).chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}
