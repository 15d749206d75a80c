//! Every small condition and every small program, as what it does on up to 64 examples.

use std::rc::Rc;

use foldhash::HashSet;
use retort_policies::{Atom, Condition, Decision};

use crate::Stop;
use crate::imitation::Example;

/// Some of the examples, a bit each.
pub(super) type Set = u64;
/// A place in the list of parts. For a condition it is doubled, and the lowest bit negates.
pub(super) type Id = u32;
/// Conditions with where they hold, or programs with where they are right.
pub(super) type Table = Rc<[(Set, Id)]>;

#[derive(Clone, Copy)]
enum Part {
    Atom(u32),
    Both(Id, Id),
    Act(u8),
    If(Id, Id, Id),
}

/// The work left, in looks at one table entry.
pub(super) struct Work<'a> {
    pub left: u64,
    pub stop: &'a Stop,
}

/// The work has run out.
pub(super) struct Spent;

impl Work<'_> {
    pub fn spend(&mut self, work: usize) -> Result<(), Spent> {
        self.left = self.left.checked_sub(work as u64).filter(|_| !self.stop.is_requested()).ok_or(Spent)?;
        Ok(())
    }
}

/// What hashing or sorting an entry costs, in looks.
pub(super) const HASHING: usize = 24;
/// The most entries gathered for one table or remembered by one proof, which bounds the memory.
const MOST_ENTRIES: usize = 1 << 23;

pub(super) struct Tables<'a, 'w> {
    pub work: &'a mut Work<'w>,
    pub all: Set,
    /// For each action, the examples that want it and the program that always takes it.
    pub actions: Table,
    /// By size from 1, the atoms and their opposites.
    pub atoms: Vec<Table>,
    /// By size from 1, the conditions that no smaller one equals.
    conditions: Vec<Table>,
    seen: HashSet<Set>,
    /// By most tests from 0, the programs that no other is right more widely than.
    programs: Vec<Table>,
    parts: Vec<Part>,
}

impl<'a, 'w> Tables<'a, 'w> {
    pub fn new(atoms: &[Atom], examples: &[&Example], work: &'a mut Work<'w>) -> Result<Self, Spent> {
        work.spend(atoms.len() * (examples.len() + HASHING))?;
        let set = |holds: &dyn Fn(&Example) -> bool| {
            examples.iter().rfold(0, |set, one| set << 1 | Set::from(holds(one)))
        };
        let (all, mut parts) = (set(&|_| true), Vec::new());
        let mut wanted: Vec<u8> = examples.iter().map(|example| example.action).collect();
        wanted.sort_unstable();
        wanted.dedup();
        parts.extend(wanted.iter().map(|&action| Part::Act(action)));
        let actions: Table =
            wanted.iter().zip(0..).map(|(&action, id)| (set(&|one| one.action == action), id)).collect();
        let mut by_size = vec![Vec::new(); atoms.last().map_or(0, Atom::size)];
        let mut seen = HashSet::from_iter([0, all]);
        for (index, atom) in atoms.iter().enumerate() {
            let holds = examples.iter().rfold(0, |set, one| set << 1 | Set::from(one.holds(index)));
            if seen.insert(holds) && seen.insert(all ^ holds) {
                let id = 2 * parts.len() as Id;
                parts.push(Part::Atom(index as u32));
                by_size[atom.size() - 1].extend([(holds, id), (all ^ holds, id ^ 1)]);
            }
        }
        let atoms = by_size.into_iter().map(Table::from).collect();
        let (seen, programs) = (HashSet::default(), vec![actions.clone()]);
        Ok(Self { work, all, actions, atoms, conditions: Vec::new(), seen, programs, parts })
    }

    fn add(&mut self, part: Part) -> Id {
        self.parts.push(part);
        self.parts.len() as Id - 1
    }

    pub fn either(&mut self, first: Id, second: Id) -> Id {
        (2 * self.add(Part::Both(first ^ 1, second ^ 1))) ^ 1
    }

    pub fn branch(&mut self, condition: Id, then: Id, otherwise: Id) -> Id {
        self.add(Part::If(condition, then, otherwise))
    }

    /// The conditions of exactly this size, each with its opposite.
    pub fn conditions(&mut self, size: usize) -> Result<Table, Spent> {
        while self.conditions.len() < size {
            let (next, all) = (self.conditions.len() + 1, self.all);
            let mut table: Vec<_> = self.atoms.get(next - 1).map_or(Vec::new(), |atoms| atoms.to_vec());
            table.retain(|&(holds, _)| self.seen.insert(holds));
            self.seen.extend([0, all]);
            for smaller in 1..=next / 2 {
                let (firsts, seconds) =
                    (self.conditions[smaller - 1].clone(), self.conditions[next - smaller - 1].clone());
                for (place, &(first, first_id)) in firsts.iter().enumerate() {
                    let seconds = if 2 * smaller == next { &seconds[..place] } else { &seconds[..] };
                    self.spend_on(table.len(), seconds.len())?;
                    for &(second, second_id) in seconds {
                        let both = first & second;
                        if self.seen.insert(both) && self.seen.insert(all ^ both) {
                            let id = 2 * self.add(Part::Both(first_id, second_id));
                            table.extend([(both, id), (all ^ both, id ^ 1)]);
                        }
                    }
                }
            }
            self.conditions.push(table.into());
        }
        Ok(self.conditions[size - 1].clone())
    }

    /// The best programs of at most this many tests.
    pub fn programs(&mut self, tests: usize) -> Result<Table, Spent> {
        while self.programs.len() <= tests {
            let next = self.programs.len();
            let mut found: Vec<_> =
                self.programs[next - 1].iter().map(|&(right, id)| (right, self.parts[id as usize])).collect();
            let mut seen = HashSet::default();
            for (asked, fewer, more) in shapes(next) {
                let (thens, otherwises) = (self.programs[fewer].clone(), self.programs[more].clone());
                for &(holds, condition) in self.conditions(asked)?.iter() {
                    self.spend_on(found.len(), thens.len() * otherwises.len())?;
                    for (&(then_right, then), &(else_right, otherwise)) in pairs(&thens, &otherwises) {
                        let right = holds & then_right | !holds & else_right;
                        found.extend(
                            seen.insert(right).then_some((right, Part::If(condition, then, otherwise))),
                        );
                    }
                }
            }
            let table =
                self.widest(found)?.into_iter().map(|(right, part)| (right, self.add(part))).collect();
            self.programs.push(table);
        }
        Ok(self.programs[tests].clone())
    }

    /// Pays for adding more entries to those gathered.
    pub fn spend_on(&mut self, gathered: usize, more: usize) -> Result<(), Spent> {
        let is_full = gathered.max(self.parts.len() / 4) > MOST_ENTRIES;
        if is_full { Err(Spent) } else { self.work.spend(HASHING * more) }
    }

    /// The entries whose set is inside no other's, the largest first.
    pub fn widest<T: Copy>(&mut self, mut entries: Vec<(Set, T)>) -> Result<Vec<(Set, T)>, Spent> {
        self.work.spend(HASHING * entries.len())?;
        entries.sort_by_key(|(set, _)| set.count_zeros());
        let mut kept = 0;
        for place in 0..entries.len() {
            let entry = entries[place];
            let wider = entries[..kept].iter().position(|(other, _)| entry.0 & !other == 0);
            self.work.spend(wider.unwrap_or(kept))?;
            if wider.is_none() {
                entries[kept] = entry;
                kept += 1;
            }
        }
        entries.truncate(kept);
        Ok(entries)
    }

    /// The rules of a program, over the indices of atoms.
    pub fn rules(&self, id: Id) -> Decision<usize> {
        match self.parts[id as usize] {
            Part::If(condition, then, otherwise) => {
                branch(self.condition(condition), self.rules(then), self.rules(otherwise))
            }
            Part::Act(action) => Decision::act(action),
            Part::Atom(_) | Part::Both(..) => unreachable!("a condition is never used as a program"),
        }
    }

    fn condition(&self, id: Id) -> Condition<usize> {
        match (self.parts[id as usize / 2], id & 1 == 1) {
            (Part::Atom(atom), false) => Condition::Atom(atom as usize),
            (Part::Atom(atom), true) => !Condition::Atom(atom as usize),
            (Part::Both(first, second), false) => self.condition(first).and(self.condition(second)),
            (Part::Both(first, second), true) => self.condition(first ^ 1).or(self.condition(second ^ 1)),
            (Part::Act(_) | Part::If(..), _) => unreachable!("a program is never used as a condition"),
        }
    }
}

/// Each way to share tests among a condition, the smaller branch and the larger one.
pub(super) fn shapes(tests: usize) -> impl Iterator<Item = (usize, usize, usize)> {
    (1..=tests).flat_map(move |asked| {
        (0..=(tests - asked) / 2).map(move |fewer| (asked, fewer, tests - asked - fewer))
    })
}

pub(super) fn pairs<'t, T>(firsts: &'t [T], seconds: &'t [T]) -> impl Iterator<Item = (&'t T, &'t T)> {
    firsts.iter().flat_map(move |first| seconds.iter().map(move |second| (first, second)))
}

/// A rule with the shorter branch first, which nests least.
pub(super) fn branch(
    condition: Condition<usize>,
    then: Decision<usize>,
    otherwise: Decision<usize>,
) -> Decision<usize> {
    let order = |rules: &Decision<usize>, is_negated: bool| (rules.atoms().len(), is_negated);
    let is_negated = matches!(condition, Condition::Not(_));
    match order(&then, is_negated) > order(&otherwise, !is_negated) {
        true => Decision::branch(!condition, otherwise, then),
        false => Decision::branch(condition, then, otherwise),
    }
}
