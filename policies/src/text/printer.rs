use std::fmt;

use super::lexer::{is_bare, quote};
use super::parser::is_reserved;
use super::places::place_words;
use crate::vocabulary::thing_words;
use crate::{Atom, Condition, Decision, Outcome, Program, Region, Test, Weighted};

/// Arrows line up, unless a condition is longer than this.
const WIDEST_ALIGNED: usize = 72;

impl fmt::Display for Program {
    /// The rules alone. [`Program::to_file_text`] adds the vocabulary.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let printer = Printer(self);
        let mut definitions = Vec::new();
        self.rules().walk(&mut |decision| {
            if let Decision::If(rule) = decision {
                printer.define(&rule.condition, &mut definitions);
            }
        });
        if !definitions.is_empty() {
            writeln!(f, "{}\n", definitions.join("\n"))?;
        }
        let mut lines = Vec::new();
        printer.block(self.rules(), "", &mut lines);
        let widths =
            lines.iter().filter(|(_, outcome)| outcome.is_some()).map(|(start, _)| start.chars().count());
        let width = widths.filter(|&width| width <= WIDEST_ALIGNED).max().unwrap_or(0);
        let lines = lines.into_iter().map(|(start, outcome)| match outcome {
            Some(outcome) => format!("{start:width$} -> {}", printer.outcome(outcome)),
            None => start + ":",
        });
        f.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}

struct Printer<'a>(&'a Program);

/// A name in a place where only a name can stand.
fn label(name: &str) -> String {
    if is_bare(name) && !name.eq_ignore_ascii_case("not") { name.into() } else { quote(name) }
}

impl Printer<'_> {
    /// Adds a `let` line for each named condition, after those that it uses.
    fn define(&self, condition: &Condition, lines: &mut Vec<String>) {
        condition.parts().iter().for_each(|part| self.define(part, lines));
        if let Condition::Named(name, body) = condition {
            let line = format!("let {} = {}", self.name(name), self.condition(body));
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
    }

    fn block(&self, decision: &Decision, indent: &str, lines: &mut Vec<(String, Option<Outcome>)>) {
        let (rules, otherwise) = decision.block();
        for rule in rules {
            let start = format!("{indent}if {}", self.condition(&rule.condition));
            if let Decision::Act(outcome) = rule.then {
                lines.push((start, Some(outcome)));
            } else {
                lines.push((start, None));
                self.block(&rule.then, &format!("{indent}    "), lines);
            }
        }
        lines.push((format!("{indent}otherwise"), Some(otherwise)));
    }

    fn outcome(&self, outcome: Outcome) -> String {
        let mode = outcome.mode.map(|mode| format!(", set mode {}", self.mode(mode)));
        self.action(outcome.action) + &mode.unwrap_or_default()
    }

    fn condition(&self, condition: &Condition) -> String {
        let operand = |part: &Condition| match part {
            Condition::All(_) | Condition::Any(_) => format!("({})", self.condition(part)),
            _ => self.condition(part),
        };
        match condition {
            Condition::Atom(atom) => self.atom(atom, true),
            Condition::Not(inner) => match &**inner {
                Condition::Atom(atom) => self.atom(atom, false),
                inner => format!("not {}", operand(inner)),
            },
            Condition::All(parts) => parts.iter().map(operand).collect::<Vec<_>>().join(" and "),
            Condition::Any(parts) => parts.iter().map(operand).collect::<Vec<_>>().join(" or "),
            Condition::Named(name, _) => self.name(name),
        }
    }

    fn atom(&self, atom: &Atom, holds: bool) -> String {
        let not = if holds { "" } else { "not " };
        match atom {
            Atom::Now(test) => self.test(test, holds),
            Atom::Previously(test) => format!("previously {}", self.test(test, holds)),
            Atom::Ever(test) => format!("{not}ever {}", self.test(test, true)),
            Atom::Acted { ago: 1, action } => format!("{not}last action {}", self.action(*action)),
            Atom::Acted { ago, action } => format!("{not}action {ago} steps ago {}", self.action(*action)),
            Atom::Mode(mode) => format!("mode is {not}{}", self.mode(*mode)),
            Atom::StepAbove(count) => format!("step {} {count}", comparison(false, holds)),
            Atom::StepMod { period, phase } => format!("step mod {period} is {not}{phase}"),
            Atom::Visited(region) => format!("{not}visited {}", self.place(*region, "here")),
        }
    }

    fn test(&self, test: &Test, holds: bool) -> String {
        let (not, vocabulary) = (if holds { "" } else { "not " }, self.0.vocabulary());
        match test {
            Test::Sees(thing, region) => {
                let words =
                    vocabulary.view().map(|view| thing_words(&view.cells, *thing)).unwrap_or_default();
                let own_cell = if words == ["empty"] { "here" } else { "carried" };
                format!("{not}{} {}", words.join(" "), self.place(*region, own_cell))
            }
            Test::SameKind(first, second) => {
                format!("{not}same {} as {}", self.place(*first, "here"), self.place(*second, "here"))
            }
            Test::Is { feature, value } => {
                let feature = &vocabulary.features()[*feature];
                format!("{} is {not}{}", self.name(&feature.name), label(&feature.labels[*value]))
            }
            Test::Above { terms, threshold, inclusive } => {
                let sum: String =
                    terms.iter().enumerate().map(|(index, term)| self.term(term, index == 0)).collect();
                format!("{sum} {} {threshold}", comparison(*inclusive, holds))
            }
        }
    }

    fn term(&self, term: &Weighted, is_first: bool) -> String {
        let sign = match (term.weight.is_sign_negative(), is_first) {
            (false, true) => "",
            (true, true) => "-",
            (false, false) => " + ",
            (true, false) => " - ",
        };
        let name = self.name(&self.0.vocabulary().features()[term.feature].name);
        if term.weight.abs() == 1.0 {
            format!("{sign}{name}")
        } else {
            format!("{sign}{} * {name}", term.weight.abs())
        }
    }

    fn place(&self, region: Region, own_cell: &str) -> String {
        place_words(region, self.0.vocabulary().view().map_or(0, |view| view.cells.size), own_cell)
    }

    fn action(&self, action: u8) -> String {
        label(&self.0.vocabulary().actions()[usize::from(action)])
    }

    fn mode(&self, mode: u8) -> String {
        label(&self.0.modes()[usize::from(mode)])
    }

    /// A name that starts a test, where it could be taken for a keyword.
    fn name(&self, name: &str) -> String {
        if is_reserved(name, self.0.vocabulary()) { quote(name) } else { label(name) }
    }
}

fn comparison(inclusive: bool, holds: bool) -> &'static str {
    match (inclusive, holds) {
        (false, true) => ">",
        (true, true) => ">=",
        (false, false) => "<=",
        (true, false) => "<",
    }
}
