//! A term as it is read.

use super::{Primitive, Type};
use crate::text::quote;
use crate::{Position, Thing, Vocabulary};

/// The feature that the paper's `$0` stands for.
pub(super) const DIRECTION: &str = "direction";

#[derive(Debug)]
pub(super) struct Term {
    pub node: Node,
    pub at: Position,
}

#[derive(Debug)]
pub(super) enum Node {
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
pub(super) enum Constant {
    Action(u8),
    Thing(Thing),
    Direction(usize),
    Number(f64),
    Name(String),
}

impl Constant {
    pub fn value_type(&self) -> Type {
        match self {
            Self::Action(_) => Type::Action,
            Self::Thing(_) => Type::Object,
            Self::Direction(_) => Type::Direction,
            Self::Number(_) => Type::Number,
            Self::Name(_) => Type::Name,
        }
    }

    /// How it is written.
    pub fn word(&self, vocabulary: &Vocabulary) -> String {
        match self {
            Self::Action(action) => format!("{}-action", vocabulary.actions()[usize::from(*action)]),
            Self::Thing(thing) => vocabulary.thing_words(*thing).join("-") + "-obj",
            Self::Direction(index) => format!("direction-{index}"),
            Self::Number(number) => number.to_string(),
            Self::Name(name) => quote(name),
        }
    }
}
