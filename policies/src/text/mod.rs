//! Rule text: the notation of `.policy` files.

mod atoms;
mod lexer;
mod listing;
mod modes;
mod parser;
mod places;
mod printer;

pub(crate) use lexer::{quote, read_quoted};
pub use listing::{Asked, Line, Listing};
pub(crate) use modes::Modes;
pub(crate) use parser::parse;
pub(crate) use printer::Printer;
