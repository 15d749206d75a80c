//! Decides whether a program of so many tests fits up to 64 examples.
//!
//! A program is a condition and two branches. Whichever of the condition and the larger branch has fewer tests is
//! drawn from a table, and the other is solved for. So no table goes past half the size in question.

use foldhash::HashMap;
use retort_policies::Decision;

use super::tables::{HASHING, Id, Set, Spent, Tables, shapes};

type Found = Result<Option<Id>, Spent>;

pub(super) struct Prover<'a, 'w> {
    tables: Tables<'a, 'w>,
    /// For a set of examples, the fewest tests not yet ruled out, and a program of that size if one is known.
    least: HashMap<Set, (usize, Option<Id>)>,
    /// For two sets, the most tests known to be too few for a condition that tells them apart.
    too_few: HashMap<(Set, Set), usize>,
}

impl<'a, 'w> Prover<'a, 'w> {
    /// `at_least` tests are known to be needed.
    pub fn new(tables: Tables<'a, 'w>, at_least: usize) -> Self {
        let least = HashMap::from_iter([(tables.all, (at_least, None))]);
        Self { tables, least, too_few: HashMap::default() }
    }

    /// Rules of at most this many tests that fit every example, if there are any.
    pub fn rules(&mut self, tests: usize) -> Result<Option<Decision<usize>>, Spent> {
        Ok(self.program(self.tables.all, tests)?.map(|id| self.tables.rules(id)))
    }

    /// The smallest program that is right on `set`, if it has at most this many tests.
    fn program(&mut self, set: Set, tests: usize) -> Found {
        let (mut wanted, mut count) = ([(0, 0); 2], 0);
        for &(wants, id) in self.tables.actions.iter().filter(|(wants, _)| wants & set != 0) {
            wanted[count.min(1)] = (wants & set, id);
            count += 1;
        }
        match (count, tests) {
            (0 | 1, _) => return Ok(Some(wanted[0].1)),
            _ if count > tests + 1 => return Ok(None),
            (_, 1) => {
                let [(first, then), (second, otherwise)] = wanted;
                return Ok(self
                    .condition(first, second, 1)?
                    .map(|id| self.tables.branch(id, then, otherwise)));
            }
            _ => self.tables.spend_on(self.least.len() + self.too_few.len(), 1)?,
        }
        let (mut least, mut found) = self.least.get(&set).copied().unwrap_or((count - 1, None));
        while found.is_none() && least <= tests {
            found = self.of_size(set, least)?;
            least += usize::from(found.is_none());
            self.least.insert(set, (least, found));
        }
        Ok(found.filter(|_| least <= tests))
    }

    /// A program of this size, given that there is no smaller one.
    fn of_size(&mut self, set: Set, tests: usize) -> Found {
        for (asked, fewer, more) in shapes(tests) {
            let found = match fewer {
                _ if asked > more => self.branches_first(set, asked, fewer, more)?,
                0 => self.rule_first(set, asked, more)?,
                _ => self.condition_first(set, asked, fewer, more)?,
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// A rule that acts at once. The more examples it takes, the easier the rest.
    fn rule_first(&mut self, set: Set, asked: usize, rest: usize) -> Found {
        for &(wants, action) in self.tables.actions.clone().iter().filter(|(wants, _)| wants & set != 0) {
            for (taken, condition) in self.covers(set & wants, set & !wants, asked)? {
                if let Some(otherwise) = self.program(set & !taken, rest)? {
                    return Ok(Some(self.tables.branch(condition, action, otherwise)));
                }
            }
        }
        Ok(None)
    }

    fn condition_first(&mut self, set: Set, asked: usize, fewer: usize, more: usize) -> Found {
        let conditions = self.tables.conditions(asked)?;
        self.tables.work.spend(8 * conditions.len())?;
        // With branches of one size, a condition's opposite gives nothing new.
        for &(holds, condition) in conditions.iter().step_by(if fewer == more { 2 } else { 1 }) {
            if set & holds != 0
                && set & !holds != 0
                && let Some(then) = self.program(set & holds, fewer)?
                && let Some(otherwise) = self.program(set & !holds, more)?
            {
                return Ok(Some(self.tables.branch(condition, then, otherwise)));
            }
        }
        Ok(None)
    }

    /// The condition must send each example to a branch that is right on it.
    fn branches_first(&mut self, set: Set, asked: usize, fewer: usize, more: usize) -> Found {
        let (thens, otherwises) = (self.tables.programs(fewer)?, self.tables.programs(more)?);
        for (place, &(then_right, then)) in thens.iter().enumerate() {
            let barred = set & !then_right;
            let otherwises = if fewer == more { &otherwises[..place] } else { &otherwises[..] };
            self.tables.work.spend(otherwises.len())?;
            for &(else_right, otherwise) in otherwises.iter().filter(|(right, _)| barred & !right == 0) {
                if let Some(condition) = self.condition(set & !else_right, barred, asked)? {
                    return Ok(Some(self.tables.branch(condition, then, otherwise)));
                }
            }
        }
        Ok(None)
    }

    /// A condition of at most this many tests that holds on all of `yes` and on none of `no`.
    fn condition(&mut self, yes: Set, no: Set, tests: usize) -> Found {
        for atoms in self.tables.atoms.iter().take(tests) {
            self.tables.work.spend(8 + atoms.len())?;
            if let Some(&(_, id)) = atoms.iter().find(|(holds, _)| holds & (yes | no) == yes) {
                return Ok(Some(id));
            }
        }
        if tests > 2 && self.too_few.get(&(yes, no)).is_some_and(|&known| known >= tests) {
            return Ok(None);
        }
        // It is an `or`, or the opposite of one, whose smaller side takes all that it can.
        for smaller in 1..=tests / 2 {
            for (yes, no, negation) in [(yes, no, 0), (no, yes, 1)] {
                for (taken, first) in self.covers(yes, no, smaller)? {
                    if taken == yes {
                        return Ok(Some(first ^ negation));
                    } else if let Some(second) = self.condition(yes & !taken, no, tests - smaller)? {
                        return Ok(Some(self.tables.either(first, second) ^ negation));
                    }
                }
            }
        }
        if tests > 2 {
            self.too_few.insert((yes, no), tests);
        }
        Ok(None)
    }

    /// The widest parts of `yes` on which a condition of this size holds, without holding on any of `no`.
    fn covers(&mut self, yes: Set, no: Set, size: usize) -> Result<Vec<(Set, Id)>, Spent> {
        let conditions = self.tables.conditions(size)?;
        self.tables.work.spend(HASHING + conditions.len())?;
        let pure = conditions.iter().filter(|(holds, _)| holds & no == 0 && holds & yes != 0);
        self.tables.widest(pure.map(|&(holds, id)| (holds & yes, id)).collect())
    }
}
