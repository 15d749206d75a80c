//! Gives a program's conditions the names that a library has for them.

use std::cmp::Reverse;
use std::sync::Arc;

use retort_policies::Primitive::{And, Or};
use retort_policies::{Condition, Decision, Expr, Function, Head, Program, Type};

use super::canonical::{canonical, joined};
use super::corpus::{Corpus, NodeId};
use super::names::{describe, unused};

/// Of a longer list of `and` or `or`, only so many parts are tried together.
const MOST_PARTS: usize = 8;

struct Namer<'a> {
    program: &'a Program,
    corpus: Corpus,
    /// Each `and` and `or` in the library whose tests are not parameters, with its name if it is a whole function.
    pieces: Vec<(NodeId, Option<&'a str>)>,
    taken: Vec<String>,
    named: Vec<(NodeId, Condition)>,
}

pub(super) fn named(program: &Program, functions: &[Arc<Function>]) -> Program {
    let (mut corpus, mut pieces) = (Corpus::of([]), Vec::new());
    for function in functions {
        let types = Type::ALL.into_iter().find_map(|result| function.parameters(result)).unwrap_or_default();
        function.body.walk(&mut |term| {
            let mut is_piece = matches!(term.head, Head::Primitive(And | Or));
            term.walk(&mut |part| {
                is_piece &= !matches!(part.head, Head::Parameter(at) if types[at] == Some(Type::Bool))
            });
            let name = (function.arity == 0 && *term == function.body).then_some(function.name.as_str());
            pieces.extend(is_piece.then(|| (corpus.add(&canonical(term.clone())), name)));
        });
    }
    pieces.sort_by_key(|(_, name)| name.is_none());
    let mut taken: Vec<String> =
        program.vocabulary().features().iter().map(|feature| feature.name.clone()).collect();
    program.rules().walk(&mut |rules| {
        if let Decision::If(rule) = rules {
            note_names(&rule.condition, &mut taken);
        }
    });
    let rules = Namer { program, corpus, pieces, taken, named: Vec::new() }.rules(program.rules());
    // A name is a level of nesting, which a program at the limit has no room for.
    Program::new(program.vocabulary().clone(), rules, &program.modes()[1..])
        .map_or_else(|_| program.clone(), |named| named.with_source(program.source().map(String::from)))
}

fn note_names(condition: &Condition, names: &mut Vec<String>) {
    if let Condition::Named(name, _) = condition {
        names.push(name.clone());
    }
    condition.parts().iter().for_each(|part| note_names(part, names));
}

impl Namer<'_> {
    fn rules(&mut self, rules: &Decision) -> Decision {
        let Decision::If(rule) = rules else { return rules.clone() };
        Decision::branch(self.condition(&rule.condition), self.rules(&rule.then), self.rules(&rule.otherwise))
    }

    fn condition(&mut self, condition: &Condition) -> Condition {
        match condition {
            Condition::Atom(_) | Condition::Named(..) => condition.clone(),
            Condition::Not(inner) => Condition::Not(Box::new(self.condition(inner))),
            Condition::All(parts) => self.list(parts, &Head::Primitive(And), Condition::All),
            Condition::Any(parts) => self.list(parts, &Head::Primitive(Or), Condition::Any),
        }
    }

    /// Names the largest groups of parts first.
    fn list(&mut self, parts: &[Condition], head: &Head, join: fn(Vec<Condition>) -> Condition) -> Condition {
        let terms: Vec<Expr> = parts.iter().take(MOST_PARTS).map_while(|part| self.term(part)).collect();
        let mut left: Vec<Option<Condition>> = parts.iter().map(|part| Some(self.condition(part))).collect();
        let (mut groups, mut used): (Vec<usize>, _) = ((0..1 << terms.len()).collect(), 0);
        groups.sort_by_key(|group| Reverse(group.count_ones()));
        for group in groups.into_iter().filter(|group| group.count_ones() > 1) {
            let members = || (0..terms.len()).filter(|place| group >> place & 1 == 1);
            if group & used == 0 {
                let term = canonical(joined(head, members().map(|place| terms[place].clone()).collect()));
                let body = || join(members().filter_map(|place| left[place].take()).collect());
                if let Some(named) = self.name(&term, body) {
                    (left[group.trailing_zeros() as usize], used) = (Some(named), used | group);
                    members().skip(1).for_each(|place| left[place] = None);
                }
            }
        }
        let mut parts: Vec<Condition> = left.into_iter().flatten().collect();
        if parts.len() == 1 { parts.remove(0) } else { join(parts) }
    }

    fn name(&mut self, term: &Expr, body: impl FnOnce() -> Condition) -> Option<Condition> {
        let node = self.corpus.add(term);
        if let Some((_, named)) = self.named.iter().find(|(own, _)| *own == node) {
            return Some(named.clone());
        }
        let (_, name) = self.pieces.iter().find(|(piece, _)| self.corpus.matching(*piece, node).is_some())?;
        let name = name.map_or_else(|| describe(term, self.program.vocabulary()), String::from);
        let name =
            unused(name, |name| self.taken.iter().any(|taken| taken.to_lowercase() == name.to_lowercase()));
        let named = Condition::Named(name.clone(), Box::new(body()));
        self.taken.push(name);
        self.named.push((node, named.clone()));
        Some(named)
    }

    fn term(&self, condition: &Condition) -> Option<Expr> {
        let rules = Decision::branch(condition.clone(), Decision::act(0), Decision::act(0));
        let program =
            Program::new(self.program.vocabulary().clone(), rules, &self.program.modes()[1..]).ok()?;
        Expr::of(&program).ok()?.arguments.into_iter().next()
    }
}
