//! The Lisp of the LibT5 paper, with named primitives for what the paper lacks.
//!
//! A term is read, type-checked, and then reduced to rules, which give it its meaning.

mod call_graph;
mod call_log;
mod calls;
mod convert;
mod definitions;
mod expr;
mod logging;
mod normal;
mod primitives;
mod printer;
mod reader;
mod reduce;
mod term;
mod types;
mod value;
mod value_type;

pub use call_graph::{Call, CallGraph};
pub(crate) use convert::parse;
pub use expr::{Expr, Function, Head, Literal};
pub use primitives::Primitive;
use term::{Constant, DIRECTION, Node, Term};
pub use value_type::Type;
