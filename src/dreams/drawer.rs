use crate::grammar::Columns;
use crate::seeds::{Generator, fingerprint};
use crate::{Grammar, ProductionId};
use rand::RngExt;
use retort_policies::{Expr, Head, Type};

/// A program that takes more draws of a production is given up.
const MOST_DRAWS: usize = 1024;

/// Draws programs from a grammar. With probes, any part that is pointless on them is drawn again.
pub(super) struct Drawer<'a> {
    grammar: &'a Grammar,
    chances: &'a [f64],
    probes: Option<&'a Columns>,
    rng: Generator,
    sequence: Vec<ProductionId>,
    draws_left: usize,
}

impl<'a> Drawer<'a> {
    /// `chances` has one for each production.
    pub fn new(
        grammar: &'a Grammar,
        chances: &'a [f64],
        probes: Option<&'a Columns>,
        rng: Generator,
    ) -> Self {
        Self { grammar, chances, probes, rng, sequence: Vec::new(), draws_left: 0 }
    }

    /// A program, and a number for its meaning if there are probes.
    pub fn program(&mut self, depth: usize) -> Option<(Vec<ProductionId>, u64)> {
        (self.sequence, self.draws_left) = (Vec::new(), MOST_DRAWS);
        let value = self.term(Type::Action, depth)?;
        Some((std::mem::take(&mut self.sequence), fingerprint(value)))
    }

    /// Appends a term's productions, and gives its value on the probes.
    fn term(&mut self, hole: Type, depth: usize) -> Option<Vec<u64>> {
        let (grammar, chances, start) = (self.grammar, self.chances, self.sequence.len());
        // There is only one map, so any choice between maps is pointless.
        let depth = if self.probes.is_some() && hole == Type::Map { 1 } else { depth };
        let legal = || grammar.legal(hole).iter().copied().filter(|&id| grammar[id].least_depth <= depth);
        loop {
            self.draws_left = self.draws_left.checked_sub(1)?;
            let mut left = self.rng.random::<f64>() * legal().map(|id| chances[usize::from(id)]).sum::<f64>();
            let id = legal().find(|&id| {
                left -= chances[usize::from(id)];
                left <= 0.0
            })?;
            self.sequence.truncate(start);
            self.sequence.push(id);
            let values: Vec<Vec<u64>> = grammar[id]
                .parameters
                .iter()
                .map(|&hole| self.term(hole, depth - 1))
                .collect::<Option<_>>()?;
            let Some(probes) = self.probes else { return Some(Vec::new()) };
            if let Some(value) = pointed(&grammar[id].head, &values, probes) {
                return Some(value);
            }
        }
    }
}

/// A call's value, unless it or a call inside it is always the same, or always equal to one of its arguments.
fn pointed(head: &Head, arguments: &[Vec<u64>], probes: &Columns) -> Option<Vec<u64>> {
    if let Head::Function(function) = head {
        return pointed_body(&function.body, arguments, probes);
    }
    let value = probes.apply(head, &arguments.iter().map(Vec::as_slice).collect::<Vec<_>>());
    (arguments.is_empty() || probes.fixed(&value).is_none() && !arguments.contains(&value)).then_some(value)
}

fn pointed_body(body: &Expr, parameters: &[Vec<u64>], probes: &Columns) -> Option<Vec<u64>> {
    if let Head::Parameter(index) = body.head {
        return parameters.get(index).cloned();
    }
    let values = body.arguments.iter().map(|part| pointed_body(part, parameters, probes));
    pointed(&body.head, &values.collect::<Option<Vec<_>>>()?, probes)
}
