//! A short program for a dream's steps, to be learned in place of the one that was dreamt.
//!
//! The rules are greedy and not the fewest. That takes microseconds, and each rule then follows from the steps
//! that earlier rules leave, which a small network can learn.

use super::questionnaire::Questionnaire;
use crate::{ProductionId, Steps};

/// A bit for each step.
type Set = u64;

pub(super) struct Relabeller<'a> {
    questions: &'a Questionnaire<'a>,
    /// Every test, those nearest to the cell ahead first and the directions last.
    plainest: Vec<usize>,
}

/// The steps on which each test holds, and those that take each action.
struct Table {
    holds: Vec<Set>,
    takes: Vec<Set>,
}

impl<'a> Relabeller<'a> {
    pub fn new(questions: &'a Questionnaire<'a>) -> Self {
        let (side, kinds) = (questions.grammar.dsl().side(), questions.grammar.dsl().kinds().len());
        let mut plainest = Vec::from_iter(0..questions.tests.len());
        plainest.sort_by_key(|test| match (test / kinds / side, test / kinds % side) {
            (x, y) if x < side => {
                2 * x.abs_diff(side / 2) + (2 * y).abs_diff(1) + usize::from(y == 0 && x == side / 2)
            }
            _ => usize::MAX,
        });
        Self { questions, plainest }
    }

    /// `None` for more than 64 steps, or if the tests cannot tell two of them apart.
    pub fn program(&self, steps: &Steps) -> Option<Vec<ProductionId>> {
        let all = Set::MAX.checked_shr(Set::BITS.checked_sub(steps.len() as u32)?)?;
        let actions = self.questions.grammar.dsl().actions().len();
        let mut table = Table { holds: vec![0; self.plainest.len()], takes: vec![0; actions] };
        for (place, step) in steps.iter().enumerate() {
            self.questions.answers(step).for_each(|test| table.holds[test] |= 1 << place);
            table.takes[self.questions.action(step)] |= 1 << place;
        }
        let mut program = Vec::new();
        self.write(&table, all, &mut program).map(|()| program)
    }

    /// Takes the test whose steps agree best on an action, and of those the one with the most steps.
    fn write(&self, table: &Table, steps: Set, program: &mut Vec<ProductionId>) -> Option<()> {
        if let Some(action) = table.takes.iter().position(|takes| steps & !takes == 0) {
            program.push(action as ProductionId);
            return Some(());
        }
        let parts = self.plainest.iter().rev().map(|&test| (test, table.holds[test] & steps));
        let (test, part) =
            parts.filter(|&(_, part)| part != 0 && part != steps).max_by_key(|&(_, part)| {
                let agreeing = table.takes.iter().map(|takes| (takes & part).count_ones()).max().unwrap_or(0);
                (agreeing * 1024 / part.count_ones(), agreeing)
            })?;
        program.push(self.questions.branch);
        program.extend(&self.questions.tests[test]);
        self.write(table, part, program)?;
        self.write(table, steps & !part, program)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Dreams, Dsl, Grammar, Runner};

    #[test]
    fn the_program_imitates_its_dream() {
        let mazes = Dreams::mazes().unwrap();
        let grammar = Grammar::new(Dsl::new(mazes.spaces(), []).unwrap());
        let questions = Questionnaire::new(&grammar);
        let dreams = Dreams { count: 300, restless: true, ..Dreams::default() };
        let mut longest = 0;
        for dream in dreams.generate(&grammar, &mazes, &Runner::new()).unwrap() {
            let sequence = Relabeller::new(&questions).program(&dream.steps).unwrap();
            assert!(grammar.dsl().imitates(&grammar.program(&sequence).unwrap(), &dream.steps));
            let rules = sequence.iter().filter(|&&id| id == questions.branch).count();
            assert!(rules < dream.steps.len());
            longest = longest.max(rules);
        }
        assert!(longest >= 6);
    }
}
