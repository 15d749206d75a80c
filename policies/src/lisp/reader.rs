use retort_envs::input::lookalike;

use super::primitives::PRIMITIVES;
use super::{Constant, Node, Term};
use crate::error::suggestion;
use crate::text::read_quoted;
use crate::vocabulary::thing_named;
use crate::{PolicyError, Position, Vocabulary, limits};

/// Reads the one term that a text holds.
pub(super) fn read(text: &str, vocabulary: &Vocabulary) -> Result<Term, PolicyError> {
    let mut reader = Reader { rest: text, at: Position { line: 1, column: 1 }, vocabulary };
    let term = reader.term(0)?;
    match reader.peek() {
        None => Ok(term),
        Some(extra) => Err(reader.at.error(format!("expected the end of the program, found {extra:?}"))),
    }
}

struct Reader<'a> {
    rest: &'a str,
    at: Position,
    vocabulary: &'a Vocabulary,
}

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        for letter in taken.chars() {
            let Position { line, column } = self.at;
            self.at = if letter == '\n' {
                Position { line: line + 1, column: 1 }
            } else {
                Position { line, column: column + 1 }
            };
        }
        self.rest = rest;
        taken
    }

    /// Passes over spaces and comments to the next character that matters.
    fn peek(&mut self) -> Option<char> {
        loop {
            self.take(self.rest.len() - self.rest.trim_start().len());
            if !self.rest.starts_with(';') {
                return self.rest.chars().next();
            }
            self.take(self.rest.find('\n').unwrap_or(self.rest.len()));
        }
    }

    fn word(&self) -> &'a str {
        self.rest
            .split(|next: char| next.is_whitespace() || "();\"".contains(next))
            .next()
            .unwrap_or_default()
    }

    fn term(&mut self, nesting: usize) -> Result<Term, PolicyError> {
        let (first, at) = (self.peek(), self.at);
        let node = match first {
            _ if nesting > limits::LISP_NESTING => {
                Err(at.error(format!("past the limit of {} levels of nesting", limits::LISP_NESTING)))
            }
            None => Err(at.error("expected a term, found the end of the program")),
            Some(')') => Err(at.error("expected a term, found `)`")),
            Some('(') => self.list(nesting + 1),
            Some('#') => {
                self.take(1);
                self.term(nesting + 1).map(|body| Node::Function(Box::new(body)))
            }
            Some(_) => self.leaf(),
        };
        Ok(Term { node: node?, at })
    }

    fn list(&mut self, nesting: usize) -> Result<Node, PolicyError> {
        let opened = self.at;
        self.take(1);
        self.peek();
        let is_lambda = self.word().eq_ignore_ascii_case("lambda");
        if is_lambda {
            self.take("lambda".len());
        }
        let (head, mut arguments) = (Box::new(self.term(nesting)?), Vec::new());
        while !is_lambda && self.peek().is_some_and(|next| next != ')') {
            arguments.push(self.term(nesting)?);
        }
        if self.peek() != Some(')') {
            return Err(self.at.error(format!("expected `)` to close the bracket at {opened}")));
        }
        self.take(1);
        Ok(if is_lambda { Node::Lambda(head) } else { Node::Apply(head, arguments) })
    }

    fn leaf(&mut self) -> Result<Node, PolicyError> {
        let at = self.at;
        if self.rest.starts_with('"') {
            let (name, length) = read_quoted(self.rest, at)?;
            self.take(length);
            return Ok(Node::Constant(Constant::Name(name)));
        }
        let word = self.take(self.word().len());
        self.meaning(word).ok_or_else(|| {
            let actions = self.vocabulary.actions().iter().map(|action| format!("{action}-action"));
            let kinds = self.vocabulary.view().into_iter().flat_map(|view| &view.cells.channels[0].words);
            let primitives = PRIMITIVES.iter().map(|(_, name, _)| (*name).to_owned());
            let hint =
                suggestion(word, primitives.chain(actions).chain(kinds.map(|kind| format!("{kind}-obj"))))
                    + &lookalike(word, 0);
            let word: String = word.escape_debug().take(60).collect();
            at.error(format!("expected a primitive, a constant or a variable, found `{word}`{hint}"))
        })
    }

    fn meaning(&self, word: &str) -> Option<Node> {
        let lower = word.to_ascii_lowercase();
        if let Some((primitive, ..)) = PRIMITIVES.iter().find(|(_, name, _)| *name == lower) {
            return Some(Node::Primitive(*primitive));
        }
        if let Some(index) = lower.strip_prefix('$') {
            return index.parse().ok().map(Node::Variable);
        }
        let constant = if let Some(action) = lower.strip_suffix("-action") {
            Constant::Action(self.vocabulary.action_named(&word[..action.len()])?)
        } else if let Some(words) = lower.strip_suffix("-obj") {
            Constant::Thing(thing_named(&self.vocabulary.view()?.cells, words.split('-'))?)
        } else if let Some(index) = lower.strip_prefix("direction-") {
            Constant::Direction(index.parse().ok()?)
        } else {
            Constant::Number(lower.parse().ok().filter(|number: &f64| number.is_finite())?)
        };
        Some(Node::Constant(constant))
    }
}
