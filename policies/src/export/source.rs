//! Rules as `if` statements, in any language that has them.

use crate::{Atom, Condition, Decision, Outcome, Weighted};

/// How one language spells a program's rules.
pub(super) trait Source {
    const NOT: &str;
    const AND: &str;
    const OR: &str;
    /// What follows the condition of an `if`, and the line that ends its block, if there is one.
    const BLOCK: (&str, Option<&str>);

    fn atom(&self, atom: &Atom) -> String;

    /// An atom as the operand of [`NOT`](Self::NOT).
    fn negatable(&self, atom: &Atom) -> String {
        self.atom(atom)
    }

    fn set_mode(&self, mode: u8) -> String;

    fn act(&self, action: u8) -> String;

    fn block(&self, decision: &Decision, indent: &str, lines: &mut Vec<String>) {
        let ((rules, Outcome { action, mode }), (opening, closing)) = (decision.block(), Self::BLOCK);
        for rule in rules {
            lines.push(format!("{indent}if {}{opening}", self.condition(&rule.condition)));
            self.block(&rule.then, &format!("{indent}    "), lines);
            lines.extend(closing.map(|closing| format!("{indent}{closing}")));
        }
        lines.extend(mode.map(|mode| format!("{indent}{}", self.set_mode(mode))));
        lines.push(format!("{indent}{}", self.act(action)));
    }

    fn condition(&self, condition: &Condition) -> String {
        let operands = condition.parts().iter().map(|part| match part {
            Condition::Atom(atom) if matches!(condition, Condition::Not(_)) => self.negatable(atom),
            Condition::Atom(_) | Condition::Not(_) => self.condition(part),
            _ => format!("({})", self.condition(part)),
        });
        match condition {
            Condition::Atom(atom) => self.atom(atom),
            Condition::Not(_) => format!("{}{}", Self::NOT, operands.collect::<String>()),
            Condition::All(_) => operands.collect::<Vec<_>>().join(Self::AND),
            Condition::Any(_) => operands.collect::<Vec<_>>().join(Self::OR),
            Condition::Named(_, body) => self.condition(body),
        }
    }
}

/// A sum against its threshold. `number` spells a feature.
pub(super) fn above(
    terms: &[Weighted],
    threshold: f64,
    inclusive: bool,
    number: impl Fn(usize) -> String,
) -> String {
    let terms =
        Vec::from_iter(terms.iter().map(|term| format!("{:?} * {}", term.weight, number(term.feature))));
    format!("{} {} {threshold:?}", terms.join(" + "), if inclusive { ">=" } else { ">" })
}
