use retort_envs::Observation;
use retort_policies::{Answer, Atom, Basis, Call, Region};
use serde::Serialize;

use super::tracer::Tracer;

/// How one decision was reached. Cells are distances ahead and to the right.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(super) struct Reasoning {
    /// The line that acted.
    pub line: usize,
    /// Each phrase that was asked: its line, its index there, and whether it was true.
    pub marks: Vec<(usize, usize, bool)>,
    /// The same phrases in words, for rule text. A page has them in its listing.
    #[serde(skip)]
    tests: Vec<Call>,
    /// The calls made, for Lisp.
    calls: Vec<Call>,
    /// The cells read from this step's view.
    pub cells: Vec<(i8, i8)>,
    /// Those read from the view before.
    pub previous_cells: Vec<(i8, i8)>,
    /// Those that it asked whether it had visited.
    pub recalled_cells: Vec<(i8, i8)>,
    /// The series read from this step's observation.
    pub series: Vec<usize>,
}

impl Reasoning {
    /// What was asked or called, in order.
    pub fn calls(&self) -> &[Call] {
        if self.calls.is_empty() { &self.tests } else { &self.calls }
    }
}

impl Tracer<'_> {
    pub(super) fn reasoning(&self, trace: &[Answer], observation: Observation<'_>) -> Reasoning {
        let (line, asked) = self.listing.follow(trace);
        let resting_on =
            |basis| trace.iter().filter(move |answer| answer.basis == basis).map(|answer| answer.atom);
        let cells = |basis| {
            let atoms = resting_on(basis).map(|atom| self.atoms[atom]);
            let regions = atoms.filter(|atom| basis != Basis::Memory || matches!(atom, Atom::Visited(_)));
            let mut cells: Vec<_> =
                regions.flat_map(Atom::regions).flat_map(|region| region.cells()).collect();
            cells.sort_unstable();
            cells.dedup();
            cells
        };
        let tests = asked.iter().map(|asked| {
            let text = self.listing.lines()[asked.line].phrases[asked.phrase].clone();
            Call { depth: asked.depth, text, result: asked.holds.to_string() }
        });
        let is_read =
            |&index: &usize| resting_on(Basis::Current).any(|atom| self.gauges[index].atoms.contains(&atom));
        let calls =
            self.graph.as_ref().map(|graph| graph.calls(trace, |cell| self.kind_in(cell, observation)));
        Reasoning {
            line,
            marks: asked.iter().map(|asked| (asked.line, asked.phrase, asked.holds)).collect(),
            tests: if calls.is_none() { tests.collect() } else { Vec::new() },
            calls: calls.unwrap_or_default(),
            cells: cells(Basis::Current),
            previous_cells: cells(Basis::Previous),
            recalled_cells: cells(Basis::Memory),
            series: (0..self.gauges.len()).filter(is_read).collect(),
        }
    }

    fn kind_in(&self, cell: Region, observation: Observation<'_>) -> String {
        let word = self.view.and_then(|(field, view)| {
            let kind = observation.bytes(field)[cell.offsets(view).next()?];
            view.channels[0].words.get(usize::from(kind)).cloned()
        });
        word.unwrap_or_else(|| "?".into())
    }
}
