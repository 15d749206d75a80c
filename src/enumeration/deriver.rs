//! Derives every term of a type and a cost, from the top down.
//!
//! What fills a hole is remembered, and of fillings that are equal on all the steps only the likeliest is kept.

use std::cell::Cell;
use std::cmp::Reverse;
use std::ops::ControlFlow::{self, Break, Continue};

use foldhash::HashSet;
use retort_policies::{Head, Primitive, Type};

use crate::grammar::Columns;
use crate::seeds::fingerprint;
use crate::{Grammar, ProductionId, Stop};

/// A cost is minus a log-probability, rounded to this many parts of a nat.
const PARTS_OF_A_NAT: f64 = 4.0;
const HIGHEST_COST: f64 = 200.0;
/// The bytes of fillings kept for one type. Costlier fillings are derived again each time.
const SHELF_BYTES: usize = 64 << 20;
/// What a term costs beyond its words, in bytes and in work.
const OVERHEAD: usize = 96;

/// A term, as its productions and its value on the steps.
pub(super) struct Term {
    pub sequence: Vec<ProductionId>,
    pub value: Vec<u64>,
}

/// `Break` once the work is spent, or the caller has had enough.
pub(super) type Flow = ControlFlow<()>;

#[derive(Default)]
struct Shelf {
    by_cost: Vec<Vec<Term>>,
    values: HashSet<u64>,
    bytes: usize,
}

pub(super) struct Deriver<'a> {
    grammar: &'a Grammar,
    columns: &'a Columns,
    costs: Vec<usize>,
    /// The work of applying each production, in passes over a column.
    passes: Vec<usize>,
    /// For each type, the least cost of a term, and the least that the rest of a program around such a hole costs.
    cheapest: [usize; Type::ALL.len()],
    around: [usize; Type::ALL.len()],
    shelves: [Shelf; Type::ALL.len()],
    work: Cell<u64>,
    stop: &'a Stop,
}

impl<'a> Deriver<'a> {
    pub fn new(grammar: &'a Grammar, columns: &'a Columns, work: u64, stop: &'a Stop) -> Self {
        let productions = grammar.productions();
        // A call costs at least 1, so that a cost has finitely many terms.
        let costs: Vec<usize> = (productions.iter())
            .map(|one| (-one.log_probability * PARTS_OF_A_NAT, one.parameters.len().min(1)))
            .map(|(cost, least)| (cost.round().min(HIGHEST_COST) as usize).max(least))
            .collect();
        let [mut cheapest, mut around] = [[u32::MAX as usize; Type::ALL.len()]; 2];
        for _ in 0..2 * Type::ALL.len() {
            for (production, cost) in productions.iter().zip(&costs) {
                let (result, holes) =
                    (production.result as usize, production.parameters.iter().map(|&of| of as usize));
                let whole = cost + holes.clone().map(|hole| cheapest[hole]).sum::<usize>();
                let outside = if production.result == Type::Action { 0 } else { around[result] };
                holes.for_each(|hole| around[hole] = around[hole].min(outside + whole - cheapest[hole]));
                cheapest[result] = cheapest[result].min(whole);
            }
        }
        let passes = productions.iter().map(|production| passes(&production.head)).collect();
        Self {
            grammar,
            columns,
            costs,
            passes,
            cheapest,
            around,
            shelves: Default::default(),
            work: work.into(),
            stop,
        }
    }

    /// Visits programs from the likeliest on, until the visitor or the work ends it.
    pub fn programs(&mut self, visit: &mut dyn FnMut(Term) -> Flow) -> Flow {
        let mut types = Type::ALL;
        types.sort_by_key(|&of| Reverse(self.around[of as usize]));
        (0..).try_for_each(|cost: usize| {
            for of in types {
                if let Some(reached) = cost.checked_sub(self.around[of as usize]) {
                    self.shelve(of, reached)?;
                }
            }
            self.derive(Type::Action, cost, visit)
        })
    }

    fn spend(&self, work: usize) -> Flow {
        match self.work.get().checked_sub(work as u64) {
            Some(left) if !self.stop.is_requested() => {
                self.work.set(left);
                Continue(())
            }
            _ => Break(()),
        }
    }

    fn shelve(&mut self, of: Type, cost: usize) -> Flow {
        let shelf = &self.shelves[of as usize];
        if shelf.bytes > SHELF_BYTES {
            return Continue(());
        }
        let (mut terms, mut values, mut bytes) = (Vec::new(), HashSet::default(), shelf.bytes);
        let flow = self.derive(of, cost, &mut |term| {
            let value = fingerprint(&term.value);
            if !shelf.values.contains(&value) && values.insert(value) {
                bytes += OVERHEAD + 8 * term.value.len();
                terms.push(term);
            }
            if bytes > SHELF_BYTES { Break(()) } else { Continue(()) }
        });
        let shelf = &mut self.shelves[of as usize];
        shelf.bytes = bytes;
        if flow.is_continue() {
            shelf.by_cost.push(terms);
            shelf.values.extend(values);
        }
        if bytes > SHELF_BYTES { Continue(()) } else { flow }
    }

    fn derive(&self, of: Type, cost: usize, visit: &mut dyn FnMut(Term) -> Flow) -> Flow {
        self.spend(OVERHEAD)?;
        self.grammar.legal(of).iter().try_for_each(|&id| {
            match cost.checked_sub(self.costs[usize::from(id)]) {
                Some(rest) => self.share(id, rest, &mut Vec::new(), visit),
                None => Continue(()),
            }
        })
    }

    /// Shares the rest of the cost among a production's holes in every way. A share is a hole's place and cost.
    fn share(
        &self,
        id: ProductionId,
        rest: usize,
        shares: &mut Vec<(usize, usize)>,
        visit: &mut dyn FnMut(Term) -> Flow,
    ) -> Flow {
        let (holes, place) = (&self.grammar[id].parameters, shares.len());
        let Some(&hole) = holes.get(place) else {
            let mut shares = shares.clone();
            // The costliest hole is filled outermost, as it is the one that may have to be derived again.
            shares.sort_by_key(|&(_, cost)| Reverse(cost));
            return if rest == 0 { self.fill(id, &shares, [None; 3], visit) } else { Continue(()) };
        };
        let least = self.cheapest[hole as usize].max(if place + 1 == holes.len() { rest } else { 0 });
        self.spend(8 + 2 * rest.saturating_sub(least))?;
        for cost in least..=rest {
            if !self.shelves[hole as usize].by_cost.get(cost).is_some_and(Vec::is_empty) {
                shares.push((place, cost));
                self.share(id, rest - cost, shares, visit)?;
                shares.pop();
            }
        }
        Continue(())
    }

    fn fill(
        &self,
        id: ProductionId,
        shares: &[(usize, usize)],
        filled: [Option<&Term>; 3],
        visit: &mut dyn FnMut(Term) -> Flow,
    ) -> Flow {
        let production = &self.grammar[id];
        let Some((&(place, cost), later)) = shares.split_first() else {
            self.spend(OVERHEAD + self.passes[usize::from(id)] * (8 + self.columns.words))?;
            let [first, second, third] = filled.map(|term| term.map_or(&[][..], |term| &term.sequence));
            let values = filled.map(|term| term.map_or(&[][..], |term| &term.value));
            let value = self.columns.apply(&production.head, &values[..production.parameters.len()]);
            return visit(Term { sequence: [&[id], first, second, third].concat(), value });
        };
        let mut with = |term: &Term| {
            let mut filled = filled;
            filled[place] = Some(term);
            self.fill(id, later, filled, visit)
        };
        let hole = production.parameters[place];
        let shelf = &self.shelves[hole as usize];
        match shelf.by_cost.get(cost) {
            Some(terms) => terms.iter().try_for_each(with),
            None => self.derive(hole, cost, &mut |term| {
                if shelf.values.contains(&fingerprint(&term.value)) { Continue(()) } else { with(&term) }
            }),
        }
    }
}

fn passes(head: &Head) -> usize {
    match head {
        Head::Function(function) => {
            let mut total = 0;
            function.body.walk(&mut |term| {
                let is_fixed =
                    term.arguments.iter().skip(1).all(|part| matches!(part.head, Head::Literal(_)));
                total += 2 + if is_fixed { 0 } else { passes(&term.head) };
            });
            total
        }
        Head::Primitive(Primitive::Get) => 60,
        _ => 3,
    }
}
