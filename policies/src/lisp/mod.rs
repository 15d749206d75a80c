//! The Lisp of the LibT5 paper, with named primitives for what the paper lacks.
//!
//! A term is read, type-checked, and then reduced to rules, which give it its meaning.

mod call_graph;
mod call_log;
mod calls;
mod definitions;
mod expr;
mod normal;
mod primitives;
mod printer;
mod reader;
mod reduce;
mod types;

pub use call_graph::{Call, CallGraph};
pub use expr::{Expr, Function, Head, Literal};
pub use primitives::Primitive;
pub use types::Base as Type;

use crate::{Decision, PolicyError, Position, Thing, Vocabulary};

/// The feature that the paper's `$0` stands for.
const DIRECTION: &str = "direction";

#[derive(Debug)]
struct Term {
    node: Node,
    at: Position,
}

#[derive(Debug)]
enum Node {
    /// A de Bruijn index: `$0` is the innermost argument.
    Variable(usize),
    Lambda(Box<Term>),
    /// `#(...)`: a closed term.
    Function(Box<Term>),
    Apply(Box<Term>, Vec<Term>),
    Primitive(Primitive),
    Constant(Constant),
}

#[derive(Clone, Debug, PartialEq)]
enum Constant {
    Action(u8),
    Thing(Thing),
    Direction(usize),
    Number(f64),
    Name(String),
}

/// The rules that a term reduces to, and the names of its modes from 1 on.
pub(crate) fn parse(text: &str, vocabulary: &Vocabulary) -> Result<(Decision, Vec<String>), PolicyError> {
    let term = reader::read(text, vocabulary)?;
    types::check_program(&term)?;
    reduce::reduce(&term, vocabulary)
}
