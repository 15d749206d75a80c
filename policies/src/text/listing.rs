//! A program's rule text as lines of phrases, so that a decision can be followed through it.

use std::collections::HashMap;
use std::fmt;

use super::Printer;
use crate::{Answer, Condition, Decision, Program};

/// Arrows line up, unless a condition is longer than this.
const WIDEST_ALIGNED: usize = 72;

/// The lines of a program's rule text: first its `let` lines, then its rules.
#[derive(Clone, Debug, PartialEq)]
pub struct Listing {
    lines: Vec<Line>,
    /// The line of each name.
    definitions: HashMap<String, usize>,
}

/// One line of a [`Listing`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// How many blocks it is inside.
    pub depth: usize,
    /// Its text up to the arrow, cut so that the tests and names have the odd indices.
    pub phrases: Vec<String>,
    /// Its text after the arrow, if it acts.
    pub outcome: Option<String>,
    condition: Option<Condition<Leaf>>,
}

/// What the phrase with this index asks.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Leaf {
    Test { phrase: usize, is_negated: bool },
    Name { phrase: usize, line: usize },
}

/// A test or a name of a [`Listing`] that a decision came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Asked {
    /// The index of its line.
    pub line: usize,
    /// Its index among the line's phrases.
    pub phrase: usize,
    /// How many names led to it.
    pub depth: usize,
    /// Whether the phrase, with any `not` that is part of it, was true.
    pub holds: bool,
    /// The interpreter's answer, unless it is a name.
    pub answer: Option<Answer>,
}

impl fmt::Display for Program {
    /// The rules alone. [`Program::to_file_text`] adds the vocabulary.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listing = Listing::new(self);
        let mut texts = listing.texts();
        if !listing.definitions.is_empty() {
            texts.insert(listing.definitions.len(), String::new());
        }
        f.write_str(&texts.join("\n"))
    }
}

impl Listing {
    /// Lays out a program.
    pub fn new(program: &Program) -> Self {
        let (mut listing, printer) =
            (Self { lines: Vec::new(), definitions: HashMap::new() }, Printer(program));
        program.rules().walk(&mut |decision| {
            if let Decision::If(rule) = decision {
                listing.define(&rule.condition, &printer);
            }
        });
        listing.block(program.rules(), 0, &printer);
        listing
    }

    /// Its lines.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// The text of each line, indented and with the arrows lined up.
    pub fn texts(&self) -> Vec<String> {
        let start = |line: &Line| Line::INDENT.repeat(line.depth) + &line.phrases.concat();
        let acting = self.lines.iter().filter(|line| line.outcome.is_some());
        let widths = acting.map(|line| start(line).chars().count());
        let width = widths.filter(|&width| width <= WIDEST_ALIGNED).max().unwrap_or(0);
        let text = |line: &Line| match &line.outcome {
            Some(outcome) => format!("{:width$} -> {outcome}", start(line)),
            None => start(line),
        };
        self.lines.iter().map(text).collect()
    }

    /// Reads a [trace](crate::Interpreter::trace) of the same program: the line that acted, and what was asked.
    pub fn follow(&self, trace: &[Answer]) -> (usize, Vec<Asked>) {
        let (mut answers, mut asked, mut depth) = (trace.iter(), Vec::new(), 0);
        for (index, line) in self.lines.iter().enumerate().skip(self.definitions.len()) {
            if line.depth == depth && self.ask(index, 0, &mut answers, &mut asked) {
                if line.outcome.is_some() {
                    return (index, asked);
                }
                depth += 1;
            }
        }
        // Every block ends with a line that acts unasked.
        (self.lines.len() - 1, asked)
    }

    fn ask(
        &self,
        line: usize,
        depth: usize,
        answers: &mut std::slice::Iter<'_, Answer>,
        asked: &mut Vec<Asked>,
    ) -> bool {
        let Some(condition) = &self.lines[line].condition else { return true };
        condition.holds(&mut |leaf| match *leaf {
            Leaf::Test { phrase, is_negated } => {
                let answer = answers.next().copied();
                let holds = answer.is_some_and(|answer| answer.holds != is_negated);
                asked.push(Asked { line, phrase, depth, holds, answer });
                holds
            }
            Leaf::Name { phrase, line: definition } => {
                let own = asked.len();
                asked.push(Asked { line, phrase, depth, holds: false, answer: None });
                asked[own].holds = self.ask(definition, depth + 1, answers, asked);
                asked[own].holds
            }
        })
    }

    /// Adds a `let` line for each named condition, after those that it uses.
    fn define(&mut self, condition: &Condition, printer: &Printer<'_>) {
        condition.parts().iter().for_each(|part| self.define(part, printer));
        if let Condition::Named(name, body) = condition
            && !self.definitions.contains_key(name)
        {
            self.definitions.insert(name.clone(), self.lines.len());
            self.lines.push(self.line(format!("let {} = ", printer.name(name)), body, printer));
        }
    }

    fn block(&mut self, decision: &Decision, depth: usize, printer: &Printer<'_>) {
        let (rules, otherwise) = decision.block();
        for rule in rules {
            let mut line = Line { depth, ..self.line("if ".into(), &rule.condition, printer) };
            if let Decision::Act(outcome) = rule.then {
                self.lines.push(Line { outcome: Some(printer.outcome(outcome)), ..line });
            } else {
                line.write(":");
                self.lines.push(line);
                self.block(&rule.then, depth + 1, printer);
            }
        }
        let outcome = Some(printer.outcome(otherwise));
        self.lines.push(Line { depth, phrases: vec!["otherwise".into()], outcome, condition: None });
    }

    fn line(&self, start: String, condition: &Condition, printer: &Printer<'_>) -> Line {
        let mut line = Line { phrases: vec![start], ..Line::default() };
        line.condition = Some(self.spell(condition, &mut line, printer));
        line
    }

    /// Writes a condition on a line, and returns it in terms of the phrases written.
    fn spell(&self, condition: &Condition, line: &mut Line, printer: &Printer<'_>) -> Condition<Leaf> {
        let operand = |before: &str, part: &Condition, line: &mut Line| {
            let is_bracketed = matches!(part, Condition::All(_) | Condition::Any(_));
            line.write(before);
            line.write(if is_bracketed { "(" } else { "" });
            let spelt = self.spell(part, line, printer);
            line.write(if is_bracketed { ")" } else { "" });
            spelt
        };
        let joined = |word: &'static str, line: &mut Line| {
            let befores = [""].into_iter().chain(std::iter::repeat(word));
            befores.zip(condition.parts()).map(|(before, part)| operand(before, part, line)).collect()
        };
        let phrase = line.phrases.len();
        let (text, leaf) = match (condition, condition.parts()) {
            (Condition::Atom(atom), _) => {
                (printer.atom(atom, true), Leaf::Test { phrase, is_negated: false })
            }
            (Condition::Not(_), [Condition::Atom(atom)]) => {
                (printer.atom(atom, false), Leaf::Test { phrase, is_negated: true })
            }
            (Condition::Named(name, _), _) => {
                (printer.name(name), Leaf::Name { phrase, line: self.definitions[name] })
            }
            (Condition::Not(inner), _) => return !operand("not ", inner, line),
            (Condition::All(_), _) => return Condition::All(joined(" and ", line)),
            (Condition::Any(_), _) => return Condition::Any(joined(" or ", line)),
        };
        line.phrases.extend([text, String::new()]);
        Condition::Atom(leaf)
    }
}

impl Line {
    /// What each level of `depth` puts before a line.
    pub const INDENT: &str = "    ";

    /// Adds words that ask nothing.
    fn write(&mut self, words: &str) {
        self.phrases.last_mut().into_iter().for_each(|last| last.push_str(words));
    }
}

impl fmt::Display for Line {
    /// Its text, with no indent or padding.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.phrases.concat())?;
        self.outcome.iter().try_for_each(|outcome| write!(f, " -> {outcome}"))
    }
}
