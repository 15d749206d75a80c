//! A term with its library functions taken out and named, as the paper prints its libraries.

use std::collections::HashMap;

use super::{Node, Term};
use crate::{Position, Vocabulary};

#[derive(Clone, Debug, Default)]
pub(super) struct Definitions {
    /// Each distinct function, after those that it uses, and then the program.
    pub lines: Vec<String>,
    by_text: HashMap<String, usize>,
    by_place: HashMap<(usize, usize), usize>,
}

/// The name of the variable that has so many others bound outside it, after those that are `given`.
fn variable(level: usize, given: &[&str]) -> String {
    let name = given.iter().chain(&["x", "y", "z", "u", "v", "w"]).nth(level);
    name.map_or_else(|| format!("x{level}"), |name| (*name).into())
}

impl Definitions {
    pub fn of(program: &Term, vocabulary: &Vocabulary) -> Self {
        let mut definitions = Self::default();
        let text = definitions.write(program, 0, &["map", "direction"], vocabulary);
        definitions.lines.push(format!("program = {text}"));
        definitions
    }

    /// The name of the function that is written at a place.
    pub fn name(&self, at: Position) -> String {
        self.by_place.get(&(at.line, at.column)).map_or("function".into(), |number| format!("f{number}"))
    }

    fn write(&mut self, term: &Term, bound: usize, given: &[&str], vocabulary: &Vocabulary) -> String {
        match &term.node {
            Node::Variable(index) => variable(bound.saturating_sub(index + 1), given),
            Node::Primitive(primitive) => primitive.name().into(),
            Node::Constant(constant) => constant.word(vocabulary),
            Node::Lambda(_) => {
                let (mut body, mut names) = (term, Vec::new());
                while let Node::Lambda(inner) = &body.node {
                    names.push(variable(bound + names.len(), given));
                    body = inner;
                }
                format!(
                    "(lambda ({}) {})",
                    names.join(" "),
                    self.write(body, bound + names.len(), given, vocabulary)
                )
            }
            Node::Apply(head, arguments) => {
                let parts = [&**head]
                    .into_iter()
                    .chain(arguments)
                    .map(|part| self.write(part, bound, given, vocabulary));
                format!("({})", parts.collect::<Vec<_>>().join(" "))
            }
            Node::Function(body) => {
                let text = self.write(body, 0, &[], vocabulary);
                let number = *self.by_text.entry(text).or_insert_with_key(|text| {
                    self.lines.push(format!("f{} = {text}", self.lines.len()));
                    self.lines.len() - 1
                });
                self.by_place.insert((term.at.line, term.at.column), number);
                self.name(term.at)
            }
        }
    }
}
