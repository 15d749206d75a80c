//! The constraint of the grammar and its types on what a T5 writes. It never sees the task.

use retort_neural::{Constraint, Token};
use retort_policies::Expr;

use super::phrasebook::{Phrase, Phrasebook};
use crate::grammar::Cursor;

/// A program being written token by token. Any run of legal tokens ends in a well-typed program.
#[derive(Clone)]
pub(super) struct Draft<'a> {
    book: &'a Phrasebook<'a>,
    cursor: Cursor<'a>,
    /// The tokens of a word that has been begun.
    begun: Vec<Token>,
    /// After this many more words that open a hole, each hole is closed in the shortest way.
    calls_left: usize,
}

impl<'a> Draft<'a> {
    pub fn new(book: &'a Phrasebook<'a>, calls: usize) -> Self {
        Self { book, cursor: Cursor::new(book.questions.grammar), begun: Vec::new(), calls_left: calls }
    }

    /// The program that these tokens complete.
    pub fn program(mut self, tokens: &[Token]) -> Option<Expr> {
        tokens.iter().for_each(|&token| self.push(token));
        self.book.questions.grammar.program(self.cursor.sequence())
    }

    fn phrases(&self) -> &'a [Phrase] {
        self.cursor.hole().map_or(&[], |hole| &self.book.by_hole[hole as usize])
    }
}

impl Constraint for Draft<'_> {
    fn legal(&self, tokens: &mut Vec<Token>) {
        let phrases = self.phrases().iter();
        let levels = if self.calls_left == 0 { phrases.clone().map(|one| one.levels).min() } else { None };
        let allowed = phrases.filter(|phrase| levels.is_none_or(|levels| phrase.levels == levels));
        tokens.extend(allowed.filter_map(|phrase| phrase.spelling.strip_prefix(&self.begun[..])?.first()));
        tokens.dedup();
    }

    fn push(&mut self, token: Token) {
        self.begun.push(token);
        let phrases = self.phrases();
        if let Ok(place) = phrases.binary_search_by(|phrase| phrase.spelling.cmp(&self.begun)) {
            for &production in &phrases[place].productions {
                self.cursor.push(production);
            }
            self.calls_left = self.calls_left.saturating_sub(usize::from(phrases[place].levels > 1));
            self.begun.clear();
        }
    }

    fn is_complete(&self) -> bool {
        self.cursor.hole().is_none()
    }
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use retort_neural::T5Model;

    use super::*;
    use crate::guided::files::{LIBT5, shipped_library};
    use crate::seeds::{Purpose, generator};
    use crate::{Dreams, Dsl, Grammar};

    #[test]
    fn any_run_of_legal_tokens_ends_in_a_program() {
        let (model, library) = (T5Model::from_files(LIBT5).unwrap(), shipped_library(LIBT5).unwrap());
        let plain = Grammar::new(Dsl::new(Dreams::mazes().unwrap().spaces(), []).unwrap());
        let (grammar, mut rng) = (library.grammar(&plain).unwrap(), generator(Purpose::Probes, 0));
        let book = Phrasebook::new(&grammar, model.tokenizer(), model.shape().parts).unwrap();
        for calls in (0..20).cycle().take(300) {
            let (mut draft, mut tokens) = (Draft::new(&book, calls), Vec::new());
            while !draft.is_complete() {
                let mut legal = Vec::new();
                draft.legal(&mut legal);
                tokens.push(*legal.choose(&mut rng).unwrap());
                draft.push(tokens[tokens.len() - 1]);
            }
            assert!(tokens.len() <= 1 + 4 * calls);
            let body = Draft::new(&book, calls).program(&tokens).unwrap();
            body.to_program(plain.dsl().vocabulary()).unwrap();
        }
    }
}
