use super::lexer::{is_bare, quote};
use super::parser::is_reserved;
use super::places::place_words;
use crate::{Atom, Outcome, Program, Region, Test, Weighted};

impl Program {
    /// One of its own atoms, as rule text.
    #[doc(hidden)]
    pub fn words_for(&self, atom: &Atom) -> String {
        Printer(self).atom(atom, true)
    }
}

/// Words for the parts of a program.
pub(crate) struct Printer<'a>(pub &'a Program);

/// A name in a place where only a name can stand.
fn label(name: &str) -> String {
    if is_bare(name) && !name.eq_ignore_ascii_case("not") { name.into() } else { quote(name) }
}

impl Printer<'_> {
    pub fn outcome(&self, outcome: Outcome) -> String {
        let mode = outcome.mode.map(|mode| format!(", set mode {}", self.mode(mode)));
        self.action(outcome.action) + &mode.unwrap_or_default()
    }

    pub fn atom(&self, atom: &Atom, holds: bool) -> String {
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
                let words = vocabulary.thing_words(*thing);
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
                format!("{} {} {threshold}", self.sum(terms), comparison(*inclusive, holds))
            }
        }
    }

    pub fn sum(&self, terms: &[Weighted]) -> String {
        terms.iter().enumerate().map(|(index, term)| self.term(term, index == 0)).collect()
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
    pub fn name(&self, name: &str) -> String {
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
