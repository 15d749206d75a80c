//! Runs a well-typed term on an unknown observation. What is left undecided is the program's rules.

use super::call_log::CallLog;
use super::value::{Value, ValueId};
use super::{Constant, Node, Primitive, Term};
use crate::text::Modes;
use crate::{Condition, Decision, Outcome, PolicyError, Position, Vocabulary, limits};

/// Typed terms always stop, but not always soon.
const MAX_WORK: usize = 2_000_000;
const MAX_DEPTH: usize = 2 * limits::LISP_NESTING;

pub(super) struct Reducer<'t> {
    pub vocabulary: &'t Vocabulary,
    pub modes: Modes,
    pub values: Vec<Value<'t>>,
    /// Kept only for an explanation.
    pub log: Option<CallLog>,
    work: usize,
    depth: usize,
    start: Position,
}

type Reduced<T = ValueId> = Result<T, PolicyError>;

pub(super) fn reduce(term: &Term, vocabulary: &Vocabulary) -> Reduced<(Decision, Vec<String>)> {
    let (mut reducer, value) = Reducer::run(term, vocabulary, None)?;
    let rules = reducer.rules(value)?;
    Ok((rules, reducer.modes.finish()?))
}

/// The calls that reducing a term makes, and the values that they refer to.
pub(super) fn log_calls<'t>(
    term: &'t Term,
    vocabulary: &'t Vocabulary,
) -> Reduced<(CallLog, Vec<Value<'t>>)> {
    let (reducer, _) = Reducer::run(term, vocabulary, Some(CallLog::default()))?;
    Ok((reducer.log.unwrap_or_default(), reducer.values))
}

impl<'t> Reducer<'t> {
    fn run(term: &'t Term, vocabulary: &'t Vocabulary, log: Option<CallLog>) -> Reduced<(Self, ValueId)> {
        let mut reducer = Self {
            vocabulary,
            modes: Modes::new(),
            values: Vec::new(),
            log,
            work: 0,
            depth: 0,
            start: term.at,
        };
        let mut value = reducer.evaluate(term, None)?;
        for argument in [Value::Map, Value::Facing] {
            let argument = reducer.add(argument)?;
            value = reducer.apply(value, argument)?;
        }
        Ok((reducer, value))
    }

    fn spend(&mut self, work: usize) -> Reduced<()> {
        self.work += work;
        match self.work > MAX_WORK || self.depth > MAX_DEPTH {
            true => Err(self.too_large()),
            false => Ok(()),
        }
    }

    fn too_large(&self) -> PolicyError {
        self.start.error("the program grows past the limits when its functions are inlined")
    }

    fn deeper<T>(&mut self, inner: impl FnOnce(&mut Self) -> Reduced<T>) -> Reduced<T> {
        self.depth += 1;
        self.spend(1)?;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    /// Pays for copying a value, and refuses one that no program could hold.
    fn weigh(&mut self, value: &Value<'t>) -> Reduced<()> {
        let (size, nesting) = match value {
            Value::Holds(condition) | Value::Choice(condition, ..) => (condition.size(), condition.nesting()),
            Value::Sum(terms) => (terms.len(), 0),
            Value::Constant(Constant::Name(name)) => (name.len() / 64, 0),
            _ => (0, 0),
        };
        if size > limits::TESTS || nesting > limits::NESTING {
            return Err(self.too_large());
        }
        self.spend(1 + size)
    }

    fn add(&mut self, value: Value<'t>) -> Reduced {
        self.weigh(&value)?;
        self.values.push(value);
        Ok(self.values.len() - 1)
    }

    fn get(&mut self, id: ValueId) -> Reduced<Value<'t>> {
        let value = self.values[id].clone();
        self.weigh(&value).map(|()| value)
    }

    fn evaluate(&mut self, term: &'t Term, scope: Option<ValueId>) -> Reduced {
        self.deeper(|this| match &term.node {
            Node::Variable(index) => this.look_up(*index, scope),
            Node::Lambda(body) => this.add(Value::Closure(body, scope)),
            Node::Function(body) => this.evaluate(body, None).map(|value| this.note_function(value, term.at)),
            Node::Primitive(primitive) => this.add(Value::Partial(*primitive, Vec::new(), term.at)),
            Node::Constant(Constant::Action(action)) => {
                this.add(Value::Act(Outcome { action: *action, mode: None }))
            }
            Node::Constant(constant) => this.add(Value::Constant(constant.clone())),
            Node::Apply(head, arguments) => {
                let mut function = this.evaluate(head, scope)?;
                for argument in arguments {
                    let argument = this.as_argument_of(function, |this| this.evaluate(argument, scope))?;
                    function = this.apply(function, argument)?;
                }
                Ok(function)
            }
        })
    }

    fn look_up(&self, index: usize, scope: Option<ValueId>) -> Reduced {
        let entry = |scope: Option<ValueId>| match self.values[scope?] {
            Value::Scope(value, outer) => Some((value, outer)),
            _ => None,
        };
        let found = std::iter::successors(entry(scope), |&(_, outer)| entry(outer)).nth(index);
        found.map(|(value, _)| value).ok_or_else(|| self.ill_typed())
    }

    fn apply(&mut self, function: ValueId, argument: ValueId) -> Reduced {
        self.logged(function, argument, |this| this.enter(function, argument))
    }

    fn enter(&mut self, function: ValueId, argument: ValueId) -> Reduced {
        self.deeper(|this| match this.get(function)? {
            Value::Closure(body, outer) => {
                let scope = this.add(Value::Scope(argument, outer))?;
                this.evaluate(body, Some(scope))
            }
            Value::Choice(condition, first, second) => {
                let first = this.guarded(Some((function, true)), |this| this.apply(first, argument))?;
                let second = this.guarded(Some((function, false)), |this| this.apply(second, argument))?;
                this.choose(condition, first, second)
            }
            Value::Partial(primitive, mut arguments, at) => {
                arguments.push(argument);
                match arguments.len() == primitive.arity() {
                    true => this.saturate(primitive, arguments, at),
                    false => this.add(Value::Partial(primitive, arguments, at)),
                }
            }
            _ => Err(this.ill_typed()),
        })
    }

    /// Calls a primitive once for each way in which its undecided arguments can fall.
    fn saturate(&mut self, primitive: Primitive, arguments: Vec<ValueId>, at: Position) -> Reduced {
        if primitive == Primitive::If {
            return match self.get(arguments[0])? {
                Value::Known(holds) => Ok(arguments[if holds { 1 } else { 2 }]),
                Value::Holds(condition) => self.choose(condition, arguments[1], arguments[2]),
                _ => Err(self.ill_typed()),
            };
        }
        let values = arguments.iter().map(|&argument| self.get(argument)).collect::<Reduced<Vec<_>>>()?;
        for (index, value) in values.iter().enumerate() {
            if let Value::Choice(condition, first, second) = value {
                let mut with = |replacement| {
                    let mut arguments = arguments.clone();
                    arguments[index] = replacement;
                    self.deeper(|this| this.saturate(primitive, arguments, at))
                };
                let (first, second) = (with(*first)?, with(*second)?);
                return self.choose(condition.clone(), first, second);
            }
        }
        let result = self.call(primitive, &values, at)?;
        self.add(result)
    }

    /// Truth values fold into one condition, so a `Choice` is never of type bool.
    fn choose(&mut self, condition: Condition, first: ValueId, second: ValueId) -> Reduced {
        let value = match (self.get(first)?, self.get(second)?) {
            (Value::Map, Value::Map) => Value::Map,
            (Value::Known(first), Value::Known(second)) if first == second => Value::Known(first),
            (Value::Known(holds), Value::Known(_)) => {
                Value::Holds(if holds { condition } else { !condition })
            }
            (Value::Known(true), Value::Holds(other)) => Value::Holds(condition.or(other)),
            (Value::Known(false), Value::Holds(other)) => Value::Holds((!condition).and(other)),
            (Value::Holds(other), Value::Known(true)) => Value::Holds((!condition).or(other)),
            (Value::Holds(other), Value::Known(false)) => Value::Holds(condition.and(other)),
            (Value::Holds(first), Value::Holds(second)) => {
                Value::Holds(condition.clone().and(first).or((!condition).and(second)))
            }
            _ => Value::Choice(condition, first, second),
        };
        self.add(value)
    }

    fn rules(&mut self, value: ValueId) -> Reduced<Decision> {
        self.deeper(|this| match this.get(value)? {
            Value::Act(outcome) => Ok(Decision::Act(outcome)),
            Value::Choice(condition, first, second) => {
                Ok(Decision::branch(condition, this.rules(first)?, this.rules(second)?))
            }
            _ => Err(this.ill_typed()),
        })
    }

    /// The type checker has ruled this out.
    pub fn ill_typed(&self) -> PolicyError {
        self.start.error("the program is ill-typed")
    }
}
