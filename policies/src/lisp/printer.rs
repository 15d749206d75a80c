use super::{DIRECTION, Primitive};
use crate::text::quote;
use crate::{Atom, Condition, Decision, Program, Region, Test};

impl Program {
    /// The program as one Lisp term. What the paper's language can say, it says in the paper's words.
    pub fn to_lisp(&self) -> String {
        format!("(lambda (lambda {}))", Printer(self).decision(self.rules()))
    }
}

struct Printer<'a>(&'a Program);

fn call(primitive: Primitive, arguments: &[String]) -> String {
    format!("({} {})", primitive.name(), arguments.join(" "))
}

/// Joins terms with a primitive of two arguments, halving the list so that it nests as little as it can.
fn join(primitive: Primitive, terms: &[String]) -> String {
    match terms.split_at(terms.len() / 2) {
        ([], only) => only.concat(),
        (first, second) => call(primitive, &[join(primitive, first), join(primitive, second)]),
    }
}

impl Printer<'_> {
    fn decision(&self, decision: &Decision) -> String {
        match decision {
            Decision::If(rule) => call(
                Primitive::If,
                &[self.condition(&rule.condition), self.decision(&rule.then), self.decision(&rule.otherwise)],
            ),
            Decision::Act(outcome) => match outcome.mode {
                Some(mode) => call(Primitive::SetMode, &[self.mode(mode), self.action(outcome.action)]),
                None => self.action(outcome.action),
            },
        }
    }

    fn condition(&self, condition: &Condition) -> String {
        let parts: Vec<String> = condition.parts().iter().map(|part| self.condition(part)).collect();
        match condition {
            Condition::Atom(atom) => self.atom(atom),
            Condition::Not(_) => call(Primitive::Not, &parts),
            Condition::All(_) => join(Primitive::And, &parts),
            Condition::Any(_) => join(Primitive::Or, &parts),
            Condition::Named(..) => format!("(#(lambda (lambda {})) $1 $0)", parts.concat()),
        }
    }

    fn atom(&self, atom: &Atom) -> String {
        match atom {
            Atom::Now(test) => self.test(test),
            Atom::Previously(test) => call(Primitive::Previously, &[self.test(test)]),
            Atom::Ever(test) => call(Primitive::Ever, &[self.test(test)]),
            Atom::Acted { ago, action } => call(Primitive::Acted, &[ago.to_string(), self.action(*action)]),
            Atom::Mode(mode) => call(Primitive::InMode, &[self.mode(*mode)]),
            Atom::StepAbove(count) => call(Primitive::StepAbove, &[count.to_string()]),
            Atom::StepMod { period, phase } => {
                call(Primitive::StepMod, &[period.to_string(), phase.to_string()])
            }
            Atom::Visited(region) => call(Primitive::Visited, &self.corners(*region)),
        }
    }

    fn test(&self, test: &Test) -> String {
        let vocabulary = self.0.vocabulary();
        let get = |cell: Region| call(Primitive::Get, &["$1".into(), self.corners(cell)[0].clone()]);
        match test {
            Test::Sees(thing, region) => {
                let words = vocabulary.thing_words(*thing);
                let thing = words.join("-") + "-obj";
                match region.is_cell() {
                    true => call(Primitive::EqObj, &[get(*region), thing]),
                    false => call(Primitive::Sees, &["$1".into(), thing, self.corners(*region).join(" ")]),
                }
            }
            Test::SameKind(first, second) => call(Primitive::EqObj, &[get(*first), get(*second)]),
            Test::Is { feature, value } => match &vocabulary.features()[*feature] {
                feature if feature.name == DIRECTION => {
                    call(Primitive::EqDirection, &["$0".into(), format!("direction-{value}")])
                }
                feature => call(Primitive::Is, &[quote(&feature.name), quote(&feature.labels[*value])]),
            },
            Test::Above { terms, threshold, inclusive } => {
                let name = |feature: usize| quote(&vocabulary.features()[feature].name);
                let terms: Vec<String> = terms
                    .iter()
                    .map(|term| call(Primitive::Times, &[term.weight.to_string(), name(term.feature)]))
                    .collect();
                let comparison = if *inclusive { Primitive::AtLeast } else { Primitive::Above };
                call(comparison, &[join(Primitive::Plus, &terms), threshold.to_string()])
            }
        }
    }

    fn corners(&self, region: Region) -> [String; 2] {
        let middle = self.0.vocabulary().view().map_or(0, |view| Region::view(view.cells.size).right);
        [
            format!("{} {}", region.left + middle, region.near),
            format!("{} {}", region.right + middle, region.far),
        ]
    }

    fn action(&self, action: u8) -> String {
        let name = &self.0.vocabulary().actions()[usize::from(action)];
        match name.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
            true => format!("{name}-action"),
            false => call(Primitive::NamedAction, &[quote(name)]),
        }
    }

    fn mode(&self, mode: u8) -> String {
        quote(&self.0.modes()[usize::from(mode)])
    }
}
