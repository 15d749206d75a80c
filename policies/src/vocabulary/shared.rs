//! One vocabulary for two programs.

use retort_envs::Discrete;

use super::{Feature, Vocabulary};
use crate::{Atom, Decision, Outcome, PolicyError, Program, Test};

impl Program {
    /// This program and another, both in a vocabulary that has the names of both.
    pub(crate) fn beside(&self, other: &Self) -> Result<[Self; 2], PolicyError> {
        let (mut both, theirs) = (self.vocabulary().clone(), other.vocabulary());
        let actions = both.add_actions(&theirs.actions);
        let features =
            theirs.features.iter().map(|feature| both.add_feature(feature)).collect::<Result<Vec<_>, _>>()?;
        both.add_view(theirs)?;
        both.check()?;
        let rules = other.rules().map(|atom| {
            let mut atom = atom.clone();
            match &mut atom {
                Atom::Acted { action, .. } => *action = actions[usize::from(*action)],
                Atom::Now(test) | Atom::Previously(test) | Atom::Ever(test) => match test {
                    Test::Is { feature, .. } => *feature = features[*feature],
                    Test::Above { terms, .. } => {
                        terms.iter_mut().for_each(|term| term.feature = features[term.feature])
                    }
                    Test::Sees(..) | Test::SameKind(..) => {}
                },
                _ => {}
            }
            atom
        });
        let rules: Decision = rules
            .map_outcomes(&|outcome| Outcome { action: actions[usize::from(outcome.action)], ..outcome });
        Ok([
            Self::new(both.clone(), self.rules().clone(), &self.modes()[1..])?,
            Self::new(both, rules, &other.modes()[1..])?,
        ])
    }
}

impl Vocabulary {
    /// The index here of each of these actions: by name, or by number if either side only numbers them.
    fn add_actions(&mut self, names: &[String]) -> Vec<u8> {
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
    fn add_feature(&mut self, feature: &Feature) -> Result<usize, PolicyError> {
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

    fn add_view(&mut self, other: &Self) -> Result<(), PolicyError> {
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
