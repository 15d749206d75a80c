//! Steps and programs in a T5's tokens.
//!
//! A compact model has a word for each symbol, each plain test and each function that spans more than a test. Where
//! an action is due, a test stands for `if` and that test. A step is one token, made of its action and the tests
//! that hold on it. A Hugging Face model reads the paper's text, and spells each symbol in its own pieces.

use retort_neural::{Token, Tokenizer};
use retort_policies::{Function, Head, Primitive, Type};

use super::other_language;
use super::questionnaire::Questionnaire;
use crate::{Error, Grammar, ProductionId, Steps};

/// Some productions that are written as one word.
pub(super) struct Phrase {
    pub spelling: Vec<Token>,
    pub productions: Vec<ProductionId>,
    /// The fewest levels of phrases in a whole term that begins with it: 1 if it opens no hole.
    pub levels: usize,
}

pub(super) struct Phrasebook<'a> {
    pub questions: Questionnaire<'a>,
    /// For each type of hole, in order of spelling. No spelling begins another.
    pub by_hole: [Vec<Phrase>; Type::ALL.len()],
    reading: Reading<'a>,
}

enum Reading<'a> {
    Text(&'a Tokenizer),
    Parts { tests: Vec<Token>, actions: Vec<Token> },
}

impl<'a> Phrasebook<'a> {
    /// For a model whose prompts have tokens of this many parts. One part means text.
    pub fn new(grammar: &'a Grammar, tokenizer: &'a Tokenizer, parts: usize) -> Result<Self, Error> {
        let (questions, by_hole) = (Questionnaire::new(grammar), Default::default());
        let mut book = Self { questions, by_hole, reading: Reading::Text(tokenizer) };
        match parts {
            1 => book.spell_in_pieces(tokenizer)?,
            _ if parts == parts_of_a_step(grammar) => book.spell_in_words(tokenizer)?,
            _ => return Err(other_language(format_args!("it reads {} cells", parts - 2))),
        }
        book.by_hole.iter_mut().for_each(|phrases| phrases.sort_by(|a, b| a.spelling.cmp(&b.spelling)));
        let mut neighbours = book.by_hole.iter().flat_map(|phrases| phrases.windows(2));
        match neighbours.find(|pair| pair[1].spelling.starts_with(&pair[0].spelling)) {
            Some(pair) => Err(Error::Setting(format!(
                "the model's tokenizer cannot tell `{}` from `{}`",
                grammar[pair[0].productions[0]].head, grammar[pair[1].productions[0]].head
            ))),
            None => Ok(book),
        }
    }

    fn spell_in_pieces(&mut self, tokenizer: &Tokenizer) -> Result<(), Error> {
        let productions = self.questions.grammar.productions();
        let names = Vec::from_iter(productions.iter().map(|production| production.head.to_string()));
        for ((id, production), name) in (0..).zip(productions).zip(&names) {
            // A name that begins another, as `direction` does, needs a mark at its end.
            let end =
                if names.iter().any(|other| other != name && other.starts_with(name)) { " ." } else { "" };
            self.add(tokenizer.encode(&format!(" {name}{end}"))?, vec![id], production.least_depth);
        }
        Ok(())
    }

    fn spell_in_words(&mut self, tokenizer: &Tokenizer) -> Result<(), Error> {
        let (grammar, branch) = (self.questions.grammar, self.questions.branch);
        let token = |word: String| {
            tokenizer.token(&word).ok_or_else(|| other_language(format_args!("it has no word `{word}`")))
        };
        for (id, production) in (0..).zip(grammar.productions()) {
            match (word_for(&production.head).map(token), &production.head) {
                (None, _) | (Some(Err(_)), Head::Function(_)) => {}
                (Some(token), _) => self.add(vec![token?], vec![id], production.least_depth),
            }
        }
        let tests: Vec<Token> = test_words(&self.questions).map(token).collect::<Result<_, _>>()?;
        for (&token, test) in tests.iter().zip(self.questions.tests.clone()) {
            self.add(vec![token], [&[branch], &test[..]].concat(), 2);
            self.add(vec![token], test, 1);
        }
        let actions = &grammar.productions()[..grammar.dsl().actions().len()];
        let actions =
            actions.iter().map(|action| token(action.head.to_string())).collect::<Result<_, _>>()?;
        self.reading = Reading::Parts { tests, actions };
        Ok(())
    }

    fn add(&mut self, spelling: Vec<Token>, productions: Vec<ProductionId>, levels: usize) {
        let hole = self.questions.grammar[productions[0]].result;
        self.by_hole[hole as usize].push(Phrase { spelling, productions, levels });
    }

    /// How many of its phrases that open a hole make one rule.
    pub fn calls_in_a_rule(&self) -> usize {
        if matches!(self.reading, Reading::Text(_)) { 3 } else { 1 }
    }

    /// The prompt for some steps, all of which it holds.
    pub fn prompt(&self, steps: &Steps) -> Result<Vec<Token>, Error> {
        let (tests, actions) = match &self.reading {
            Reading::Text(tokenizer) => {
                return Ok(tokenizer.encode_prompt(&self.questions.grammar.dsl().prompt(steps))?);
            }
            Reading::Parts { tests, actions } => (tests, actions),
        };
        // The order of the steps means nothing to a program, so it is used to bring each action's together.
        let (mut sorted, parts) = (Vec::from_iter(steps.iter()), parts_of_a_step(self.questions.grammar));
        sorted.sort_by_key(|step| step.action);
        let mut prompt = Vec::with_capacity(sorted.len() * parts);
        for (count, step) in (1..).zip(sorted) {
            prompt.extend(self.questions.answers(step).map(|test| tests[test]));
            prompt.resize(count * parts, actions[self.questions.action(step)]);
        }
        Ok(prompt)
    }

    /// A program in the longest phrases that fit. `None` if it calls a function that has no word.
    #[cfg(feature = "train")]
    pub fn answer(&self, mut program: &[ProductionId]) -> Option<Vec<Token>> {
        let mut tokens = Vec::new();
        while let Some(&next) = program.first() {
            let phrases = self.by_hole[self.questions.grammar[next].result as usize].iter();
            let fitting = phrases.filter(|phrase| program.starts_with(&phrase.productions));
            let longest = fitting.max_by_key(|phrase| phrase.productions.len())?;
            tokens.extend(&longest.spelling);
            program = &program[longest.productions.len()..];
        }
        Some(tokens)
    }
}

/// The cells, the direction and the action.
pub(super) fn parts_of_a_step(grammar: &Grammar) -> usize {
    grammar.dsl().side().pow(2) + 2
}

/// A compact model's word for a symbol. A function is known by its body, so that it can be renamed.
pub(super) fn word_for(head: &Head) -> Option<String> {
    match head {
        Head::Function(function) => {
            saves_words(function).then(|| one_word(format_args!("#{}", function.body)))
        }
        other => Some(one_word(other)),
    }
}

/// A compact model's word for each plain test.
pub(super) fn test_words(questions: &Questionnaire<'_>) -> impl Iterator<Item = String> {
    (0..questions.tests.len()).filter_map(|test| questions.term(test)).map(one_word)
}

/// A test is one word already, so a function helps only if it takes no part of one, and holds more than one.
pub(super) fn saves_words(function: &Function) -> bool {
    let (mut words, mut takes_a_part) = (0, false);
    function.body.walk(&mut |term| match &term.head {
        Head::Primitive(Primitive::EqObj | Primitive::EqDirection | Primitive::Get) => {
            words += usize::from(term.head != Head::Primitive(Primitive::Get));
            term.walk(&mut |inner| takes_a_part |= matches!(inner.head, Head::Parameter(_)));
        }
        Head::Literal(literal) => words += usize::from(literal.of == Type::Action),
        _ => {}
    });
    words > 1 && !takes_a_part
}

pub(super) fn one_word(text: impl ToString) -> String {
    text.to_string().replace(char::is_whitespace, ",")
}
