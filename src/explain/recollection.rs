use retort_policies::{Atom, Memory, Region, Test, Thing};
use serde::Serialize;

use super::tracer::Tracer;
use crate::Episode;

/// What the program remembers at a step, as far as it ever asks.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(super) struct Recollection {
    /// Names and values.
    pub items: Vec<(String, String)>,
    /// The cells of the view on which the agent has stood, as distances ahead and to the right.
    pub visited: Vec<(i8, i8)>,
}

impl Tracer<'_> {
    pub(super) fn recollection(
        &self,
        episode: &Episode,
        step: usize,
        mode: u8,
        memory: &Memory,
    ) -> Recollection {
        let (program, mut items) = (self.policy.program(), Vec::new());
        let mission = program.vocabulary().view().and_then(|view| view.mission.as_ref());
        let has_target =
            self.atoms.iter().any(|atom| matches!(atom.test(), Some(Test::Sees(Thing::Target(_), _))));
        let sentence =
            mission.filter(|_| has_target).and_then(|field| episode.observations.at(step).label(field).ok());
        items.extend(sentence.map(|sentence| ("mission".into(), sentence.into())));
        if program.modes().len() > 1 {
            items.push(("mode".into(), program.modes()[usize::from(mode)].clone()));
        }
        let reach = self
            .atoms
            .iter()
            .filter_map(|atom| if let Atom::Acted { ago, .. } = atom { Some(*ago) } else { None });
        for ago in 1..=usize::from(reach.max().unwrap_or(0)) {
            let action =
                step.checked_sub(ago).map(|then| &*self.spaces.action.labels()[episode.actions[then]]);
            let name = if ago == 1 { "last action".into() } else { format!("{ago} steps ago") };
            items.push((name, action.unwrap_or("none").into()));
        }
        let latches = self.atoms.iter().filter(|atom| matches!(atom, Atom::Ever(_))).zip(memory.latches());
        for item in latches.map(|(atom, has_held)| (program.words_for(atom), has_held.to_string())) {
            items.extend((!items.contains(&item)).then_some(item));
        }
        let tracked = self.view.filter(|_| self.atoms.iter().any(|atom| matches!(atom, Atom::Visited(_))));
        let cells = tracked.into_iter().flat_map(|(_, view)| Region::view(view.size).cells());
        let visited =
            cells.filter(|&cell| cell != (0, 0) && memory.has_visited(Region::cell(cell.0, cell.1)));
        Recollection { items, visited: visited.collect() }
    }
}
