//! Inlines every lambda of a well-typed term, and leaves its primitives as they are.

use super::{Constant, Expr, Function, Head, Literal, Node, Primitive, Term};
use crate::{PolicyError, Position, Thing, Vocabulary, limits};

const MAX_WORK: usize = 1_000_000;

/// Values point at each other by index, so that no chain of them is dropped by recursion.
type ValueId = usize;

#[derive(Clone)]
enum Value<'t> {
    Closure(&'t Term, Option<ValueId>),
    /// An argument and the scope around it.
    Scope(ValueId, Option<ValueId>),
    Call(Head, Vec<ValueId>),
}

struct Inliner<'t> {
    vocabulary: &'t Vocabulary,
    values: Vec<Value<'t>>,
    work: usize,
    start: Position,
}

type Inlined<T = ValueId> = Result<T, PolicyError>;

/// Gives the term these leaves, and then parameters for as long as it takes any.
pub(super) fn function(term: &Term, given: &[Head], vocabulary: &Vocabulary) -> Inlined<Function> {
    let mut inliner = Inliner { vocabulary, values: Vec::new(), work: 0, start: term.at };
    let (mut value, mut taken) = (inliner.evaluate(term, None, 0)?, 0);
    while inliner.is_function(value) {
        let head = given.get(taken).cloned().unwrap_or_else(|| Head::Parameter(taken - given.len()));
        let argument = inliner.add(Value::Call(head, Vec::new()));
        (value, taken) = (inliner.apply(value, argument, 0)?, taken + 1);
    }
    Ok(Function {
        name: String::new(),
        arity: taken.saturating_sub(given.len()),
        body: inliner.expr(value, 0)?,
    })
}

impl<'t> Inliner<'t> {
    fn spend(&mut self, depth: usize, deepest: usize) -> Inlined<()> {
        self.work += 1;
        match self.work > MAX_WORK || depth > deepest {
            true => Err(self.start.error("the program grows past the limits when its functions are inlined")),
            false => Ok(()),
        }
    }

    fn add(&mut self, value: Value<'t>) -> ValueId {
        self.values.push(value);
        self.values.len() - 1
    }

    fn is_function(&self, mut value: ValueId) -> bool {
        loop {
            match &self.values[value] {
                Value::Call(Head::Primitive(Primitive::If), parts) if parts.len() == 3 => value = parts[1],
                Value::Call(Head::Primitive(primitive), parts) => return parts.len() < primitive.arity(),
                other => return matches!(other, Value::Closure(..)),
            }
        }
    }

    fn evaluate(&mut self, term: &'t Term, scope: Option<ValueId>, depth: usize) -> Inlined {
        self.spend(depth, 2 * limits::LISP_NESTING)?;
        let leaf = |head| Value::Call(head, Vec::new());
        Ok(match &term.node {
            Node::Variable(index) => {
                let entry = |scope: Option<ValueId>| match self.values[scope?] {
                    Value::Scope(value, outer) => Some((value, outer)),
                    _ => None,
                };
                let found = std::iter::successors(entry(scope), |&(_, outer)| entry(outer)).nth(*index);
                found.ok_or_else(|| term.at.error("expected a variable that a lambda binds"))?.0
            }
            Node::Lambda(body) => self.add(Value::Closure(body, scope)),
            Node::Function(body) => self.evaluate(body, None, depth + 1)?,
            Node::Primitive(primitive) => self.add(leaf(Head::Primitive(*primitive))),
            Node::Constant(constant) => self.add(leaf(Head::Literal(self.literal(constant)))),
            Node::Apply(head, arguments) => {
                let mut function = self.evaluate(head, scope, depth + 1)?;
                for argument in arguments {
                    let argument = self.evaluate(argument, scope, depth + 1)?;
                    function = self.apply(function, argument, depth + 1)?;
                }
                function
            }
        })
    }

    fn apply(&mut self, function: ValueId, argument: ValueId, depth: usize) -> Inlined {
        self.spend(depth, 2 * limits::LISP_NESTING)?;
        match self.values[function].clone() {
            Value::Closure(body, outer) => {
                let scope = self.add(Value::Scope(argument, outer));
                self.evaluate(body, Some(scope), depth + 1)
            }
            Value::Call(head @ Head::Primitive(primitive), mut parts) => {
                if parts.len() < primitive.arity() {
                    parts.push(argument);
                } else {
                    // Only `if` can give a function, and then each branch takes the argument.
                    for branch in &mut parts[1..] {
                        *branch = self.apply(*branch, argument, depth + 1)?;
                    }
                }
                Ok(self.add(Value::Call(head, parts)))
            }
            _ => Err(self.takes_a_function()),
        }
    }

    fn expr(&mut self, value: ValueId, depth: usize) -> Inlined<Expr> {
        self.spend(depth, limits::LISP_NESTING)?;
        match self.values[value].clone() {
            Value::Call(head, parts) if !self.is_function(value) => {
                let arguments = parts.into_iter().map(|part| self.expr(part, depth + 1));
                Ok(Expr { head, arguments: arguments.collect::<Inlined<_>>()? })
            }
            _ => Err(self.takes_a_function()),
        }
    }

    fn takes_a_function(&self) -> PolicyError {
        self.start.error("expected parameters that are values, found one that is a function")
    }

    fn literal(&self, constant: &Constant) -> Literal {
        let index = match *constant {
            Constant::Action(action) => Some(action),
            Constant::Thing(Thing::Described([kind, None, None, None])) => kind,
            Constant::Direction(index) => index.try_into().ok(),
            Constant::Number(number) => Some(number as u8).filter(|&whole| f64::from(whole) == number),
            Constant::Thing(_) | Constant::Name(_) => None,
        };
        Literal { of: constant.value_type(), index, word: constant.word(self.vocabulary).into() }
    }
}
