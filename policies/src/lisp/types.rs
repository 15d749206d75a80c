//! Type inference by unification.

use super::{Node, Primitive, Term, Type};
use crate::{PolicyError, Position, limits};

/// Types can grow exponentially with a term, so the work on them is bounded.
const MAX_WORK: usize = 4_000_000;

type TypeId = usize;

#[derive(Clone, Copy)]
enum Entry {
    Unknown,
    Same(TypeId),
    Known(Type),
    Arrow(TypeId, TypeId),
}

#[derive(Default)]
struct Types {
    types: Vec<Entry>,
    work: usize,
}

/// Checks that a term takes a map and a direction, and gives an action.
pub(super) fn check_program(term: &Term) -> Result<(), PolicyError> {
    let mut types = Types::default();
    let program = types.signature(&[Type::Map, Type::Direction, Type::Action]);
    types.check(term, program, &mut Vec::new())
}

/// Checks that a term has a type, and that its first parameters are these.
pub(super) fn check_function(term: &Term, first: &[Type]) -> Result<(), PolicyError> {
    let mut types = Types::default();
    let parts = first.iter().map(|&base| Entry::Known(base)).chain([Entry::Unknown]);
    let parts = parts.map(|part| types.add(part)).collect();
    let function = types.curried(parts);
    types.check(term, function, &mut Vec::new())
}

impl Types {
    fn add(&mut self, new: Entry) -> TypeId {
        self.types.push(new);
        self.types.len() - 1
    }

    fn curried(&mut self, parts: Vec<TypeId>) -> TypeId {
        parts
            .into_iter()
            .rev()
            .reduce(|result, argument| self.add(Entry::Arrow(argument, result)))
            .unwrap_or_default()
    }

    fn signature(&mut self, bases: &[Type]) -> TypeId {
        let parts = bases.iter().map(|&base| self.add(Entry::Known(base))).collect();
        self.curried(parts)
    }

    /// Checks a term against the type that its place wants, so that an error points at the culprit.
    fn check(&mut self, term: &Term, wanted: TypeId, scope: &mut Vec<TypeId>) -> Result<(), PolicyError> {
        match &term.node {
            Node::Function(body) => self.check(body, wanted, &mut Vec::new()),
            Node::Lambda(body) => {
                let (argument, result) = (self.add(Entry::Unknown), self.add(Entry::Unknown));
                let function = self.add(Entry::Arrow(argument, result));
                self.require(wanted, function, term.at)?;
                scope.push(argument);
                self.check(body, result, scope)?;
                scope.pop();
                Ok(())
            }
            Node::Apply(head, arguments) => {
                let mut function = self.add(Entry::Unknown);
                self.check(head, function, scope)?;
                for argument in arguments {
                    let (parameter, result) = self.split(function, argument.at)?;
                    self.check(argument, parameter, scope)?;
                    function = result;
                }
                self.require(wanted, function, term.at)
            }
            leaf => {
                let found = self
                    .leaf_type(leaf, scope)
                    .ok_or_else(|| term.at.error("expected a variable that a lambda binds"))?;
                self.require(wanted, found, term.at)
            }
        }
    }

    fn leaf_type(&mut self, leaf: &Node, scope: &[TypeId]) -> Option<TypeId> {
        Some(match leaf {
            Node::Variable(index) => *scope.iter().nth_back(*index)?,
            Node::Primitive(Primitive::If) => {
                let (condition, branch) = (self.add(Entry::Known(Type::Bool)), self.add(Entry::Unknown));
                self.curried(vec![condition, branch, branch, branch])
            }
            Node::Primitive(primitive) => self.signature(primitive.signature()),
            Node::Constant(constant) => self.add(Entry::Known(constant.value_type())),
            _ => return None,
        })
    }

    /// The parameter and the result of something that is given an argument.
    fn split(&mut self, function: TypeId, at: Position) -> Result<(TypeId, TypeId), PolicyError> {
        let (parameter, result) = (self.add(Entry::Unknown), self.add(Entry::Unknown));
        let arrow = self.add(Entry::Arrow(parameter, result));
        match self.unify(function, arrow, 0) {
            Some(true) => Ok((parameter, result)),
            _ => Err(at.error("expected `)`, found one argument too many")),
        }
    }

    fn require(&mut self, wanted: TypeId, found: TypeId, at: Position) -> Result<(), PolicyError> {
        match self.unify(wanted, found, 0) {
            Some(true) => Ok(()),
            Some(false) => Err(at.error(format!(
                "expected type {}, found {}",
                self.describe(wanted, 0),
                self.describe(found, 0)
            ))),
            None => Err(at.error("the types here are too large to check")),
        }
    }

    /// Follows links to a type's own entry. `None` once the limits on work or depth are passed.
    fn resolve(&mut self, mut id: TypeId, depth: usize) -> Option<TypeId> {
        self.work += 1;
        while let Entry::Same(other) = self.types[id] {
            (id, self.work) = (other, self.work + 1);
        }
        (self.work <= MAX_WORK && depth <= limits::LISP_NESTING).then_some(id)
    }

    fn unify(&mut self, first: TypeId, second: TypeId, depth: usize) -> Option<bool> {
        let (first, second) = (self.resolve(first, depth)?, self.resolve(second, depth)?);
        Some(match (self.types[first], self.types[second]) {
            _ if first == second => true,
            (_, Entry::Unknown) => self.bind(second, first)?,
            (Entry::Unknown, _) => self.bind(first, second)?,
            (Entry::Known(first), Entry::Known(second)) => first == second,
            (Entry::Arrow(a, b), Entry::Arrow(c, d)) => {
                self.unify(a, c, depth + 1)? && self.unify(b, d, depth + 1)?
            }
            _ => false,
        })
    }

    fn bind(&mut self, unknown: TypeId, to: TypeId) -> Option<bool> {
        let finite = !self.occurs(unknown, to, 0)?;
        if finite {
            self.types[unknown] = Entry::Same(to);
        }
        Some(finite)
    }

    fn occurs(&mut self, unknown: TypeId, within: TypeId, depth: usize) -> Option<bool> {
        let within = self.resolve(within, depth)?;
        Some(match self.types[within] {
            Entry::Arrow(argument, result) => {
                self.occurs(unknown, argument, depth + 1)? || self.occurs(unknown, result, depth + 1)?
            }
            _ => within == unknown,
        })
    }

    fn describe(&mut self, id: TypeId, depth: usize) -> String {
        match self.resolve(id, 0).filter(|_| depth < 8).map(|id| self.types[id]) {
            Some(Entry::Known(base)) => format!("{base:?}").to_lowercase(),
            Some(Entry::Arrow(argument, result)) => {
                let (argument, result) =
                    (self.describe(argument, depth + 1), self.describe(result, depth + 1));
                if argument.contains(' ') {
                    format!("({argument}) -> {result}")
                } else {
                    format!("{argument} -> {result}")
                }
            }
            _ => "_".into(),
        }
    }
}
