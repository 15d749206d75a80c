use retort_envs::{Observation, Space, Spaces};

use super::Binding;
use super::probe::{Summand, add_up};
use crate::text::Printer;
use crate::{Program, Test, Weighted};

/// A feature of the observation, or a sum that a program tests, to be read as the program reads it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gauge {
    /// Its name, or its formula.
    pub name: String,
    /// The label of each value, if it is a category.
    pub labels: Vec<String>,
    /// The numbers that the program compares it with, in ascending order.
    pub thresholds: Vec<f64>,
    /// The atoms that test it, as indices among [`Decision::atoms`](crate::Decision::atoms).
    pub atoms: Vec<usize>,
    terms: Vec<Summand>,
}

impl Gauge {
    /// Its value in an observation of the spaces that it was made for.
    pub fn read(&self, observation: Observation<'_>) -> f64 {
        add_up(&self.terms, observation)
    }
}

impl Program {
    /// A gauge for each feature and sum that it tests, then one for each other feature that the spaces offer.
    #[doc(hidden)]
    pub fn gauges(&self, spaces: &Spaces) -> Vec<Gauge> {
        let alone = |feature| vec![Weighted { weight: 1.0, feature }];
        let tested =
            self.rules().atoms().into_iter().enumerate().filter_map(|(index, atom)| match atom.test()? {
                Test::Above { terms, threshold, .. } => Some((terms.clone(), Some(index), Some(*threshold))),
                Test::Is { feature, .. } => Some((alone(*feature), Some(index), None)),
                _ => None,
            });
        let others = (0..self.vocabulary().features().len()).map(|feature| (alone(feature), None, None));
        let mut gauges: Vec<(Vec<Weighted>, Gauge)> = Vec::new();
        for (terms, atom, threshold) in tested.chain(others) {
            if gauges.iter().all(|(known, _)| *known != terms) {
                gauges.extend(self.gauge(&terms, spaces).map(|gauge| (terms.clone(), gauge)));
            }
            if let Some((_, gauge)) = gauges.iter_mut().find(|(known, _)| *known == terms) {
                gauge.atoms.extend(atom);
                gauge.thresholds.extend(threshold.filter(|new| !gauge.thresholds.contains(new)));
                gauge.thresholds.sort_by(f64::total_cmp);
            }
        }
        gauges.into_iter().map(|(_, gauge)| gauge).collect()
    }

    fn gauge(&self, terms: &[Weighted], spaces: &Spaces) -> Option<Gauge> {
        let bound = Binding { vocabulary: self.vocabulary(), spaces }.sum(terms).ok()?;
        let (name, labels) = match (terms, &bound[..]) {
            ([Weighted { weight: 1.0, feature }], [(_, field, _)]) => {
                let feature = &self.vocabulary().features()[*feature];
                let labels = match field.space() {
                    Space::Discrete(own) | Space::Text(own) if own.is_named() => own.labels(),
                    _ => &feature.labels,
                };
                (feature.name.clone(), labels.to_vec())
            }
            _ => (Printer(self).sum(terms), Vec::new()),
        };
        Some(Gauge { name, labels, thresholds: Vec::new(), atoms: Vec::new(), terms: bound })
    }
}
