//! Parsing the tests that conditions are made of.

use super::Modes;
use super::lexer::Kind;
use super::parser::Parser;
use super::places::parse_place;
use crate::vocabulary::thing_named;
use crate::{Atom, Condition, PolicyError, Region, Test, Weighted, limits};

/// An atom, and whether it is asked to hold or to fail.
type Literal = (Atom, bool);

impl Parser<'_> {
    pub(super) fn atom(&mut self) -> Result<Condition, PolicyError> {
        let at = self.tokens.peek().at;
        let (atom, holds) = self.literal()?;
        self.vocabulary.check_atom(&atom, limits::MODES).map_err(|fault| at.error(fault))?;
        Ok(if holds { Condition::Atom(atom) } else { !Condition::Atom(atom) })
    }

    fn literal(&mut self) -> Result<Literal, PolicyError> {
        if self.tokens.eat("last") {
            self.tokens.expect("action")?;
            return Ok((Atom::Acted { ago: 1, action: self.action()? }, true));
        }
        if self.tokens.eat("action") {
            let ago = self.tokens.number("a number of steps")?;
            self.tokens.eat("steps");
            self.tokens.expect("ago")?;
            return Ok((Atom::Acted { ago, action: self.action()? }, true));
        }
        if self.tokens.eat("mode") {
            let holds = self.copula()?;
            return Ok((Atom::Mode(self.mode(Modes::tested)?), holds));
        }
        if self.tokens.eat("step") {
            return self.clock();
        }
        if self.tokens.eat("visited") {
            return Ok((Atom::Visited(self.place()?), true));
        }
        if self.tokens.eat("ever") {
            let at = self.tokens.peek().at;
            return match self.test()? {
                (test, true) => Ok((Atom::Ever(test), true)),
                _ => Err(at.error("expected a test without `not`, `<` or `<=` after `ever`")),
            };
        }
        let (test, holds) = self.test()?;
        Ok((Atom::Now(test), holds))
    }

    fn test(&mut self) -> Result<(Test, bool), PolicyError> {
        if self.tokens.eat("same") {
            let first = self.place()?;
            self.tokens.expect("as")?;
            return Ok((Test::SameKind(first, self.place()?), true));
        }
        if let Some(sight) = self.sight()? {
            return Ok((sight, true));
        }
        let feature = self.free_name().and_then(|name| self.vocabulary.feature_named(name));
        match feature.map(|feature| (feature, &self.vocabulary.features()[feature].labels)) {
            Some((feature, labels)) if !labels.is_empty() => {
                self.tokens.advance();
                let holds = self.copula()?;
                Ok((Test::Is { feature, value: self.one_of("a label", labels)? }, holds))
            }
            None if self.tokens.peek().kind != Kind::Number && !self.tokens.is_at("-") => {
                Err(self.unknown_test())
            }
            _ => self.threshold(),
        }
    }

    /// A thing and its place, if the next words describe a thing.
    fn sight(&mut self) -> Result<Option<Test>, PolicyError> {
        let Some(view) = self.vocabulary.view() else { return Ok(None) };
        let (at, mut words) = (self.tokens.peek().at, Vec::new());
        while self.tokens.peek().kind == Kind::Word
            && (self.tokens.is_at("second")
                || self.tokens.is_at("third")
                || thing_named(&view.cells, self.tokens.name()).is_some())
        {
            words.push(self.tokens.advance().text);
        }
        match thing_named(&view.cells, words.iter().map(String::as_str)) {
            Some(thing) => Ok(Some(Test::Sees(thing, self.place()?))),
            None if words.is_empty() => Ok(None),
            None => Err(at.error(format!("expected one thing, found `{}`", words.join(" ")))),
        }
    }

    fn place(&mut self) -> Result<Region, PolicyError> {
        let view = self
            .vocabulary
            .view()
            .ok_or_else(|| self.tokens.peek().at.error("this vocabulary has no view"))?;
        parse_place(&mut self.tokens, view.cells.size)
    }

    /// `is` or `is not`.
    fn copula(&mut self) -> Result<bool, PolicyError> {
        self.tokens.expect("is")?;
        Ok(!self.tokens.eat("not"))
    }

    fn clock(&mut self) -> Result<Literal, PolicyError> {
        if self.tokens.eat("mod") {
            let period = self.tokens.number("a whole number")?;
            let holds = self.copula()?;
            return Ok((Atom::StepMod { period, phase: self.tokens.number("a whole number")? }, holds));
        }
        let (inclusive, holds) = self.comparison()?;
        let at = self.tokens.peek().at;
        let count = self.tokens.number::<u32>("a whole number")?.checked_sub(inclusive.into());
        Ok((
            Atom::StepAbove(
                count.ok_or_else(|| at.error("expected a number above 0, as `step` is never negative"))?,
            ),
            holds,
        ))
    }

    /// Whether the comparison is `>=` or its opposite, and whether it points upwards.
    fn comparison(&mut self) -> Result<(bool, bool), PolicyError> {
        let meanings =
            [(">", (false, true)), (">=", (true, true)), ("<=", (false, false)), ("<", (true, false))];
        let found = meanings.into_iter().find(|(symbol, _)| self.tokens.eat(symbol));
        found.map(|(_, meaning)| meaning).ok_or_else(|| self.tokens.expected("`>`, `>=`, `<` or `<=`"))
    }

    fn threshold(&mut self) -> Result<(Test, bool), PolicyError> {
        let mut terms = vec![self.term()?];
        while self.tokens.is_at("-") || self.tokens.eat("+") {
            terms.push(self.term()?);
        }
        let (inclusive, holds) = self.comparison()?;
        let threshold = self.sign() * self.tokens.number::<f64>("a number")?;
        Ok((Test::Above { terms, threshold, inclusive }, holds))
    }

    fn sign(&mut self) -> f64 {
        if self.tokens.eat("-") { -1.0 } else { 1.0 }
    }

    fn term(&mut self) -> Result<Weighted, PolicyError> {
        let mut weight = self.sign();
        if self.tokens.peek().kind == Kind::Number {
            weight *= self.tokens.number::<f64>("a number")?;
            self.tokens.expect("*")?;
        }
        let feature = self.free_name().and_then(|name| self.vocabulary.feature_named(name));
        let feature =
            feature.ok_or_else(|| self.tokens.expected_among("a numeric feature", &self.known_words()))?;
        self.tokens.advance();
        Ok(Weighted { weight, feature })
    }

    fn known_words(&self) -> Vec<&str> {
        let things = self
            .vocabulary
            .view()
            .into_iter()
            .flat_map(|view| &view.cells.channels)
            .flat_map(|channel| &channel.words);
        let features = self.vocabulary.features().iter().map(|feature| &feature.name);
        let memory = ["last", "action", "mode", "step", "visited", "previously", "ever"];
        things.chain(features).chain(&self.names).map(String::as_str).chain(memory).collect()
    }

    fn unknown_test(&self) -> PolicyError {
        let features: Vec<&str> =
            self.vocabulary.features().iter().take(8).map(|feature| feature.name.as_str()).collect();
        let thing = self.vocabulary.view().map(|_| "a thing and its place".to_owned());
        let feature = (!features.is_empty()).then(|| format!("a feature ({})", features.join(", ")));
        let kinds: Vec<String> = thing.into_iter().chain(feature).collect();
        self.tokens.expected_among(
            &format!("a test: {} or an item of memory", kinds.join(", ")),
            &self.known_words(),
        )
    }
}
