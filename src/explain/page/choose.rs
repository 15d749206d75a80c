//! Which disagreements and episodes a page shows.

use crate::Side;
use crate::explain::survey::{Case, Survey, Tally, Verdict};

const DISAGREEMENTS: usize = 6;
const EPISODES: usize = 14;
/// After the first episode, others are added while all of them together stay under so many steps.
const STEPS: usize = 120_000;

/// The commonest ways to differ, over all runs in which the oracle's choices are known, with their shares of steps.
pub(super) fn disagreements(survey: &Survey) -> Vec<(Verdict, f64)> {
    let drivers: &[Side] =
        if survey.report.is_some() { &[Side::Program, Side::Oracle] } else { &[Side::Oracle] };
    let mut all: Vec<_> =
        survey.shares(drivers).into_iter().filter(|(verdict, _)| verdict.differs()).collect();
    all.sort_by(|first, second| second.1.total_cmp(&first.1));
    all.truncate(DISAGREEMENTS);
    all
}

/// The indices of the cases to show, each with the reason.
pub(super) fn cases(survey: &Survey, disagreements: &[(Verdict, f64)]) -> Vec<(usize, &'static str)> {
    let all = || survey.cases.iter().enumerate();
    let those = |test: fn(&Case) -> bool, most| {
        all().filter(move |(_, case)| test(case)).map(|(index, _)| index).take(most)
    };
    let lowest = |figure: fn(&Case) -> Option<f64>| {
        let figures = all().filter_map(|(index, case)| Some((index, figure(case)?)));
        figures.min_by(|first, second| first.1.total_cmp(&second.1)).map(|(index, _)| index)
    };
    let mut shelf = Shelf { survey, chosen: Vec::new(), steps: 0 };
    shelf.add(those(|_| true, 1), "");
    shelf.add(those(|case| case.is_failed_by(Side::Program), 5), "the program fails");
    shelf.add(lowest(|case| Some(case.program.as_ref()?.outcome.reward)), "lowest return");
    shelf.add(
        lowest(|case| case.tallies().map(Tally::agreement).find(|&share| share < 1.0)),
        "lowest agreement",
    );
    shelf.add(those(|case| case.is_failed_by(Side::Oracle), 3), "the oracle fails");
    for (verdict, _) in disagreements {
        let has_it =
            |&index: &usize| survey.cases[index].tallies().any(|run| run.counts.contains_key(verdict));
        if !shelf.chosen.iter().any(|(index, _)| has_it(index)) {
            shelf.add((0..survey.cases.len()).find(has_it), "a common disagreement");
        }
    }
    shelf.add(those(|_| true, 4), "");
    shelf.chosen
}

struct Shelf<'a> {
    survey: &'a Survey,
    chosen: Vec<(usize, &'static str)>,
    steps: usize,
}

impl Shelf<'_> {
    fn add(&mut self, cases: impl IntoIterator<Item = usize>, why: &'static str) {
        for case in cases {
            let steps: usize = self.survey.cases[case].tallies().map(|run| run.outcome.steps).sum();
            let fits = self.chosen.is_empty() || self.chosen.len() < EPISODES && self.steps + steps <= STEPS;
            let cases = &self.survey.cases;
            match self.chosen.iter_mut().find(|(own, _)| are_alike(&cases[*own], &cases[case])) {
                Some((_, reason @ "")) => *reason = why,
                None if fits => {
                    self.chosen.push((case, why));
                    self.steps += steps;
                }
                _ => (),
            }
        }
    }
}

/// Whether two seeds gave the same level and the same play, as they do for a level file.
fn are_alike(first: &Case, second: &Case) -> bool {
    let same = |(own, other): (&Tally, &Tally)| {
        own.outcome.start == other.outcome.start && own.counts == other.counts
    };
    first.tallies().zip(second.tallies()).all(same)
}
