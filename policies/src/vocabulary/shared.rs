//! Adding the names of one vocabulary to another.

use retort_envs::Discrete;

use super::{Feature, Vocabulary};
use crate::PolicyError;

impl Vocabulary {
    /// The index here of each of these actions: by name, or by number if either side only numbers them.
    pub(crate) fn add_actions(&mut self, names: &[String]) -> Vec<u8> {
        let is_numbered = |names: &[String]| !Discrete::named(names).is_named();
        let by_number =
            names.len() == self.actions.len() && (is_numbered(names) || is_numbered(&self.actions));
        let index = |(number, name): (usize, &String)| match self.actions.iter().position(|own| own == name) {
            _ if by_number => number as u8,
            Some(known) => known as u8,
            None => {
                self.actions.push(name.clone());
                (self.actions.len() - 1) as u8
            }
        };
        names.iter().enumerate().map(index).collect()
    }

    /// The index here of a feature, which is matched as an environment would match it.
    pub(crate) fn add_feature(&mut self, feature: &Feature) -> Result<usize, PolicyError> {
        let in_field = || self.features.iter().enumerate().filter(|(_, own)| own.field == feature.field);
        let is_same = |own: &Feature| match (&own.component, &feature.component) {
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => (&own.shape, own.index) == (&feature.shape, feature.index),
        };
        let clashes = |own: &Feature| own.shape != feature.shape || own.index == feature.index;
        match in_field().find(|(_, own)| is_same(own) && own.labels == feature.labels) {
            Some((index, _)) => Ok(index),
            None if in_field().any(|(_, own)| clashes(own) || is_same(own)) => {
                Err(PolicyError::Mismatch(format!("the two programs read `{}` differently", feature.field)))
            }
            None => {
                self.features.push(feature.clone());
                Ok(self.features.len() - 1)
            }
        }
    }

    pub(crate) fn add_view(&mut self, other: &Self) -> Result<(), PolicyError> {
        let Some(theirs) = &other.view else { return Ok(()) };
        let ours = self.view.get_or_insert_with(|| theirs.clone());
        ours.cells.size = ours.cells.size.max(theirs.cells.size);
        let mission = adopt(&mut ours.mission, &theirs.mission);
        let motion = adopt(&mut ours.cells.motion, &theirs.cells.motion);
        match mission && motion && ours.field == theirs.field && ours.cells.channels == theirs.cells.channels
        {
            true => Ok(()),
            false => Err(PolicyError::Mismatch("the two programs' views have different words".into())),
        }
    }
}

/// Takes the other's value if there is none yet, and says whether the two agree.
fn adopt<T: Clone + PartialEq>(own: &mut Option<T>, other: &Option<T>) -> bool {
    other.as_ref().is_none_or(|other| own.get_or_insert_with(|| other.clone()) == other)
}
