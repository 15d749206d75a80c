use retort_policies::Primitive::{And, EqDirection, EqObj, If, Not, Or};
use retort_policies::{Expr, Head};

pub(super) fn is_commutative(head: &Head) -> bool {
    matches!(head, Head::Primitive(And | Or | EqObj | EqDirection))
}

/// One spelling for terms that differ only in the order of operands, or in a `not` that swapping branches undoes.
pub(super) fn canonical(Expr { head, arguments }: Expr) -> Expr {
    let mut arguments: Vec<Expr> = arguments.into_iter().map(canonical).collect();
    let is_negated = arguments.first().is_some_and(|first| first.head == Head::Primitive(Not));
    match head {
        Head::Primitive(Not) if is_negated => return arguments.remove(0).arguments.remove(0),
        Head::Primitive(If) if is_negated => {
            arguments[0] = arguments[0].arguments.remove(0);
            arguments.swap(1, 2);
        }
        Head::Primitive(And | Or) => {
            let mut operands = Vec::new();
            while let Some(part) = arguments.pop() {
                if part.head == head { arguments.extend(part.arguments) } else { operands.push(part) }
            }
            operands.sort();
            return joined(&head, operands);
        }
        _ if is_commutative(&head) => arguments.sort(),
        _ => {}
    }
    Expr { head, arguments }
}

/// Joins by halves, so that a long list does not nest deeply.
pub(super) fn joined(head: &Head, mut operands: Vec<Expr>) -> Expr {
    if operands.len() == 1 {
        return operands.remove(0);
    }
    let second = operands.split_off(operands.len() / 2);
    Expr { head: head.clone(), arguments: vec![joined(head, operands), joined(head, second)] }
}
