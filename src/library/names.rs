//! Names that say what a function does, in the words of rule text.

use retort_policies::Primitive::{Acted, And, EqDirection, EqObj, Get, If, Not, Or, Sees};
use retort_policies::{Expr, Head, Vocabulary};

/// A name stops at the last whole word within this many letters.
const LONGEST: usize = 48;

/// Lower-case words joined by `_`. Parameters are left out, so `(if x left-action y)` is `left_if`.
pub(super) fn describe(term: &Expr, vocabulary: &Vocabulary) -> String {
    let (phrase, mut name) = (phrase(term, vocabulary).to_lowercase(), String::new());
    for word in phrase.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        if name.len() + word.len() >= LONGEST {
            return name + "_etc";
        }
        name += if name.is_empty() { "" } else { "_" };
        name += word;
    }
    name
}

/// The name, or the first of `name_2`, `name_3` and so on that is not taken.
pub(super) fn unused(name: String, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}_{number}"));
    std::iter::once(name.clone()).chain(numbered).find(|candidate| !is_taken(candidate)).unwrap_or(name)
}

fn phrase(term: &Expr, vocabulary: &Vocabulary) -> String {
    let parts: Vec<String> = term.arguments.iter().map(|part| phrase(part, vocabulary)).collect();
    let or = |place: usize, blank: &'static str| if parts[place].is_empty() { blank } else { &parts[place] };
    let index = |place: usize| {
        if let Head::Literal(literal) = &term.arguments[place].head { literal.index } else { None }
    };
    let place = |x: usize| place(index(x), index(x + 1), vocabulary);
    match &term.head {
        Head::Primitive(If) if parts[1].is_empty() && parts[2].is_empty() => format!("by {}", or(0, "test")),
        Head::Primitive(If) if parts[2].is_empty() => format!("{} if {}", parts[1], parts[0]),
        Head::Primitive(If) if parts[1].is_empty() => format!("{} unless {}", parts[2], parts[0]),
        Head::Primitive(If) => format!("{} if {} else {}", parts[1], parts[0], parts[2]),
        Head::Primitive(And | Or) => format!("{} {} {}", or(0, "test"), term.head, or(1, "test")),
        Head::Primitive(Not) => format!("not {}", or(0, "test")),
        Head::Primitive(Get) => place(1),
        Head::Primitive(EqObj) if term.arguments[1].head == Head::Primitive(Get) => {
            format!("same {} as {}", or(0, "object"), parts[1])
        }
        Head::Primitive(EqObj) => format!("{} {}", or(1, "object"), parts[0]),
        Head::Primitive(EqDirection) if term.arguments[0].head == Head::Direction => {
            format!("facing {}", parts[1])
        }
        Head::Primitive(Sees) => format!("{} from {} to {}", or(1, "object"), place(2), place(4)),
        Head::Primitive(Acted) if index(0) == Some(1) => format!("after {}", or(1, "action")),
        Head::Primitive(_) | Head::Function(_) => format!("{} {}", term.head, parts.join(" ")),
        Head::Direction => "direction".into(),
        Head::Map | Head::Parameter(_) => String::new(),
        Head::Literal(literal) => {
            let ways = vocabulary.features().iter().find(|feature| feature.name == "direction");
            let way = ways.zip(literal.index).and_then(|(feature, way)| feature.labels.get(usize::from(way)));
            match way.filter(|_| literal.word.starts_with("direction-")) {
                Some(label) => label.clone(),
                None => literal.word.trim_end_matches("-action").trim_end_matches("-obj").into(),
            }
        }
    }
}

/// The cell at the paper's x and y, either of which may be left open.
fn place(x: Option<u8>, y: Option<u8>, vocabulary: &Vocabulary) -> String {
    let middle = vocabulary.view().map_or(0, |view| view.cells.size / 2) as u8;
    let far = |steps: u8, way: &str| match steps {
        0 => String::new(),
        1 => way.into(),
        _ => format!("{way}{steps}"),
    };
    let aside = |x: u8| far(x.abs_diff(middle), if x < middle { "left" } else { "right" });
    match (x, y) {
        (Some(x), Some(0)) if x == middle => "here".into(),
        (Some(x), Some(y)) => format!("{} {}", far(y, "ahead"), aside(x)),
        (Some(x), None) if x == middle => "in line".into(),
        (Some(x), None) => format!("in column {}", aside(x)),
        (None, Some(0)) => "beside".into(),
        (None, Some(y)) => format!("in row {}", far(y, "ahead")),
        (None, None) => "at".into(),
    }
}
