//! Rules, blocks and conditions.

use super::Modes;
use super::lexer::{Kind, Tokens};
use crate::syntax::is_keyword;
use crate::vocabulary::{find_name, thing_named};
use crate::{Condition, Decision, Outcome, PolicyError, Vocabulary, limits};

pub(super) struct Parser<'a> {
    pub tokens: Tokens,
    pub vocabulary: &'a Vocabulary,
    pub modes: Modes,
    /// The conditions that `let` has named.
    pub names: Vec<String>,
    bodies: Vec<Condition>,
    /// The tests read so far, with names expanded.
    tests: usize,
}

/// The rules of a text, and the names of its modes from 1 on.
pub(crate) fn parse(text: &str, vocabulary: &Vocabulary) -> Result<(Decision, Vec<String>), PolicyError> {
    let tokens = Tokens::new(text)?;
    let mut parser =
        Parser { tokens, vocabulary, modes: Modes::new(), names: Vec::new(), bodies: Vec::new(), tests: 0 };
    while parser.tokens.eat("let") {
        parser.definition()?;
    }
    parser.tests = 0;
    let rules = parser.block(0, 0)?;
    if parser.tokens.peek().kind != Kind::TextEnd {
        return Err(parser.tokens.expected("the end of the program after its last `otherwise`"));
    }
    Ok((rules, parser.modes.finish()?))
}

/// Whether a bare word already means something in a condition, so that a name spelt like it needs quotes.
pub(super) fn is_reserved(word: &str, vocabulary: &Vocabulary) -> bool {
    is_keyword(word)
        || word.starts_with(|first: char| first.is_ascii_digit())
        || vocabulary.view().is_some_and(|view| thing_named(&view.cells, [word]).is_some())
}

impl Parser<'_> {
    fn definition(&mut self) -> Result<(), PolicyError> {
        let name = self.free_name().filter(|name| {
            !self.names.iter().any(|taken| taken == name) && self.vocabulary.feature_named(name).is_none()
        });
        let name = name.ok_or_else(|| self.tokens.expected("a name that is not yet taken"))?.to_owned();
        self.tokens.advance();
        self.tokens.expect("=")?;
        let body = self.condition(0)?;
        self.names.push(name);
        self.bodies.push(body);
        self.end_line()
    }

    /// The next token, if it can name a feature or a definition.
    pub fn free_name(&self) -> Option<&str> {
        self.tokens
            .name()
            .filter(|name| self.tokens.peek().kind == Kind::Quoted || !is_reserved(name, self.vocabulary))
    }

    /// Rules up to and including an `otherwise`, which ends the block whatever the indentation.
    fn block(&mut self, depth: usize, nesting: usize) -> Result<Decision, PolicyError> {
        let mut rules = Vec::new();
        while !self.tokens.eat("otherwise") {
            let depth = depth + rules.len();
            self.within(depth < limits::DEPTH, "rules in a row", limits::DEPTH)?;
            self.within(nesting <= limits::NESTING, "levels of nesting", limits::NESTING)?;
            if !self.tokens.eat("if") {
                return Err(self
                    .tokens
                    .expected_among("`if`, or `otherwise` to end the block", &["otherwise"]));
            }
            let condition = self.condition(0)?;
            let then = if self.tokens.eat(":") {
                self.end_line()?;
                self.block(depth + 1, nesting + 1)?
            } else {
                self.outcome("`and`, `or`, `->` or `:`")?
            };
            rules.push((condition, then));
        }
        let otherwise = self.outcome("`->`")?;
        Ok(rules
            .into_iter()
            .rfold(otherwise, |rest, (condition, then)| Decision::branch(condition, then, rest)))
    }

    fn outcome(&mut self, instead_of_arrow: &str) -> Result<Decision, PolicyError> {
        if !self.tokens.eat("->") {
            return Err(self.tokens.expected(instead_of_arrow));
        }
        let action = self.action()?;
        let mut mode = None;
        if self.tokens.eat(",") {
            self.tokens.expect("set")?;
            self.tokens.expect("mode")?;
            mode = Some(self.mode(Modes::set)?);
        }
        self.end_line().map(|()| Decision::Act(Outcome { action, mode }))
    }

    pub fn action(&mut self) -> Result<u8, PolicyError> {
        self.one_of("an action", self.vocabulary.actions()).map(|action| action as u8)
    }

    pub fn one_of(&mut self, what: &str, names: &[String]) -> Result<usize, PolicyError> {
        let Some(index) = self.tokens.name().and_then(|name| find_name(names, name)) else {
            let known: Vec<&str> = names.iter().map(String::as_str).collect();
            return Err(self.tokens.expected_among(&format!("{what} ({})", known.join(", ")), &known));
        };
        self.tokens.advance();
        Ok(index)
    }

    pub fn mode(
        &mut self,
        number: fn(&mut Modes, &str, crate::Position) -> Result<u8, PolicyError>,
    ) -> Result<u8, PolicyError> {
        self.tokens.name().ok_or_else(|| self.tokens.expected("the name of a mode"))?;
        let name = self.tokens.advance();
        number(&mut self.modes, &name.text, name.at)
    }

    fn condition(&mut self, nesting: usize) -> Result<Condition, PolicyError> {
        let mut any = self.conjunction(nesting)?;
        while self.tokens.eat("or") {
            any = any.or(self.conjunction(nesting)?);
        }
        Ok(any)
    }

    fn conjunction(&mut self, nesting: usize) -> Result<Condition, PolicyError> {
        let mut all = self.operand(nesting)?;
        while self.tokens.eat("and") {
            all = all.and(self.operand(nesting)?);
        }
        Ok(all)
    }

    fn operand(&mut self, nesting: usize) -> Result<Condition, PolicyError> {
        self.within(nesting <= limits::NESTING, "levels of nesting", limits::NESTING)?;
        let at = self.tokens.peek().at;
        if self.tokens.eat("not") {
            return Ok(!self.operand(nesting + 1)?);
        }
        if self.tokens.eat("previously") {
            let earlier = self.operand(nesting + 1)?.previously();
            return earlier.ok_or_else(|| {
                at.error("expected a test of the observation after `previously`, found one of memory")
            });
        }
        if self.tokens.eat("(") {
            let inner = self.condition(nesting + 1)?;
            return self.tokens.expect(")").map(|()| inner);
        }
        let defined = self.free_name().and_then(|name| find_name(&self.names, name));
        let operand = match defined {
            Some(index) => {
                self.within(
                    self.bodies[index].nesting() < limits::NESTING,
                    "levels of nesting",
                    limits::NESTING,
                )?;
                self.tokens.advance();
                Condition::Named(self.names[index].clone(), Box::new(self.bodies[index].clone()))
            }
            None => self.atom()?,
        };
        self.tests += operand.size();
        self.within(self.tests <= limits::TESTS, "tests", limits::TESTS).map(|()| operand)
    }

    fn end_line(&mut self) -> Result<(), PolicyError> {
        if self.tokens.peek().kind != Kind::LineEnd {
            return Err(self.tokens.expected("the end of the line"));
        }
        self.tokens.advance();
        Ok(())
    }

    fn within(&self, holds: bool, what: &str, limit: usize) -> Result<(), PolicyError> {
        if holds {
            Ok(())
        } else {
            Err(self.tokens.peek().at.error(format!("past the limit of {limit} {what}")))
        }
    }
}
