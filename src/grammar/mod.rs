//! A typed, weighted grammar over the paper's language and a library's functions.

mod columns;
mod cursor;
mod dsl;
mod steps;

use std::sync::Arc;

use retort_policies::{Expr, Function, Head, Type};

pub(crate) use columns::Columns;
pub(crate) use cursor::Cursor;
pub use dsl::Dsl;
pub use steps::{Step, Steps};

use crate::Error;

/// An index into [`Grammar::productions`].
pub type ProductionId = u16;

/// The most parameters of a library's function.
pub(crate) const MAX_ARITY: usize = 3;

/// The types of the paper's language.
const TYPES: [Type; 6] = [Type::Action, Type::Bool, Type::Direction, Type::Map, Type::Number, Type::Object];

/// One way to fill a hole of one type. `if` has one for each type.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Production {
    /// The symbol.
    pub head: Head,
    /// The type of the hole that it fills.
    pub result: Type,
    /// The types of the holes that it opens.
    pub parameters: Vec<Type>,
    /// The natural logarithm of its probability among the productions of its type.
    pub log_probability: f64,
    /// The fewest levels in a whole term that begins with it.
    pub least_depth: usize,
}

/// The programs of a [`Dsl`] and a library, each with a probability.
///
/// A program is also the sequence of its productions in reading order, which is what a network predicts.
///
/// ```
/// use retort_rl::policies::Expr;
/// use retort_rl::{Dsl, Grammar, envs};
///
/// let maze = envs::make("MultiGrid-PerfectMazeSmall-v0", &[])?;
/// let grammar = Grammar::new(Dsl::new(maze.spaces(), [])?);
/// let lisp = "(lambda (lambda (if (eq-obj? (get $1 2 1) wall-obj) left-action forward-action)))";
/// let program = Expr::read(lisp, grammar.dsl().vocabulary())?;
/// let sequence = grammar.sequence(&program).unwrap();
/// assert_eq!(sequence.len(), 9);
/// assert_eq!(grammar.program(&sequence), Some(program));
/// # Ok::<(), retort_rl::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Grammar {
    dsl: Arc<Dsl>,
    productions: Vec<Production>,
    by_type: [Vec<ProductionId>; Type::ALL.len()],
}

impl Grammar {
    /// The language alone, with the productions of each type equally likely.
    pub fn new(dsl: Dsl) -> Self {
        Self::of(Arc::new(dsl), &[])
    }

    /// The language and those of these functions that stay within it and have up to three parameters, equally likely.
    ///
    /// The language's own productions keep their ids whatever the functions are.
    #[must_use]
    pub fn with_functions(&self, functions: &[Arc<Function>]) -> Self {
        Self::of(self.dsl.clone(), functions)
    }

    fn of(dsl: Arc<Dsl>, functions: &[Arc<Function>]) -> Self {
        let symbols = dsl.symbols();
        let is_within = |function: &&Arc<Function>| {
            let mut is_within = function.arity <= MAX_ARITY;
            let is_known = |head: &Head| matches!(head, Head::Parameter(_)) || symbols.contains(head);
            function.body.inlined().walk(&mut |term| is_within &= is_known(&term.head));
            is_within
        };
        let heads =
            symbols.iter().cloned().chain(functions.iter().filter(is_within).cloned().map(Head::Function));
        let typed = heads.flat_map(|head| {
            TYPES.into_iter().filter_map(move |result| {
                let parameters = head.parameters(result)?;
                Some(Production {
                    head: head.clone(),
                    result,
                    parameters,
                    log_probability: 0.0,
                    least_depth: 0,
                })
            })
        });
        let mut productions: Vec<Production> = typed.take(ProductionId::MAX.into()).collect();
        let (mut by_type, mut least) =
            ([const { Vec::new() }; Type::ALL.len()], [usize::MAX / 2; Type::ALL.len()]);
        for _ in TYPES {
            for production in &mut productions {
                let below = production.parameters.iter().map(|&hole| least[hole as usize]).max();
                production.least_depth = 1 + below.unwrap_or(0);
                least[production.result as usize] =
                    least[production.result as usize].min(production.least_depth);
            }
        }
        (0..).zip(&productions).for_each(|(id, production)| by_type[production.result as usize].push(id));
        Self { dsl, productions, by_type }.normalised(|_| 0.0)
    }

    /// The same productions, with a score each that becomes its log-probability once normalised within its type.
    pub fn weighted(&self, scores: &[f64]) -> Result<Self, Error> {
        match scores.len() == self.productions.len() && scores.iter().all(|score| score.is_finite()) {
            true => Ok(self.clone().normalised(|id| scores[id])),
            false => {
                Err(Error::Setting(format!("the grammar needs {} finite scores", self.productions.len())))
            }
        }
    }

    fn normalised(mut self, score: impl Fn(usize) -> f64) -> Self {
        for rivals in &self.by_type {
            let ids = || rivals.iter().map(|&id| usize::from(id));
            let highest = ids().map(&score).fold(f64::NEG_INFINITY, f64::max);
            let total = highest + ids().map(|id| (score(id) - highest).exp()).sum::<f64>().ln();
            ids().for_each(|id| self.productions[id].log_probability = score(id) - total);
        }
        self
    }

    /// The language under it.
    pub fn dsl(&self) -> &Dsl {
        &self.dsl
    }

    /// Every production, in the order of their ids.
    pub fn productions(&self) -> &[Production] {
        &self.productions
    }

    /// The productions that can fill a hole of this type.
    pub fn legal(&self, hole: Type) -> &[ProductionId] {
        &self.by_type[hole as usize]
    }

    /// The program that has these productions. `None` unless they are one whole, well-typed program.
    pub fn program(&self, sequence: &[ProductionId]) -> Option<Expr> {
        let mut rest = sequence.iter();
        self.term(Type::Action, &mut rest, retort_policies::limits::LISP_NESTING).filter(|_| rest.len() == 0)
    }

    fn term(&self, hole: Type, rest: &mut std::slice::Iter<'_, ProductionId>, depth: usize) -> Option<Expr> {
        let production =
            self.productions.get(usize::from(*rest.next()?)).filter(|found| found.result == hole)?;
        let arguments =
            production.parameters.iter().map(|&hole| self.term(hole, rest, depth.checked_sub(1)?));
        Some(Expr { head: production.head.clone(), arguments: arguments.collect::<Option<_>>()? })
    }
}

impl std::ops::Index<ProductionId> for Grammar {
    type Output = Production;

    fn index(&self, id: ProductionId) -> &Production {
        &self.productions[usize::from(id)]
    }
}
