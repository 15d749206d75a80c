//! Which of a Lisp program's calls a decision made, and with which values.
//!
//! Nothing here reads an observation: reduction logs every call that could be made, and the interpreter's
//! answers select among them.

use std::collections::HashMap;

use super::call_log::{Callee, Guard, Logged};
use super::definitions::Definitions;
use super::reduce::log_calls;
use super::value::{Value, ValueId};
use super::{Constant, Primitive, reader};
use crate::{Answer, Atom, Basis, Condition, PolicyError, Program, Region};

/// A decision lists at most so many calls.
const MOST_LISTED: usize = 200;
/// Stands for a value that the decision did not need.
const UNKNOWN: &str = "...";

/// The functions of a Lisp program, and the calls that it can make.
///
/// ```
/// use retort_policies::{CallGraph, Notation, Program, Vocabulary};
///
/// let maze = retort_envs::make("MultiGrid-PerfectMazeSmall-v0", &[])?;
/// let lisp = "(lambda (lambda (#(lambda (if $0 left-action forward-action)) (eq-obj? wall-obj wall-obj))))";
/// let program = Program::parse(lisp, Notation::Lisp, &Vocabulary::of(maze.spaces())?)?;
/// let graph = CallGraph::of(&program, lisp)?;
/// assert_eq!(graph.definitions()[0], "f0 = (lambda (x) (if x left-action forward-action))");
/// assert_eq!(graph.calls(&[], |_| unreachable!())[1].text, "(f0 true)");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct CallGraph<'a> {
    program: &'a Program,
    atoms: Vec<&'a Atom>,
    definitions: Definitions,
    calls: Vec<Logged>,
    guards: Vec<Guard>,
    values: Vec<Shown>,
}

/// One call that a decision made.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Call {
    /// How many library functions it is inside.
    pub depth: usize,
    /// The function and the values of its arguments.
    pub text: String,
    /// The value that it gave.
    pub result: String,
}

/// A value, as far as it can be told without an observation.
#[derive(Clone, Debug)]
enum Shown {
    Word(String),
    Known(bool),
    Holds(Condition),
    Cell(Region),
    Choice(Condition, ValueId, ValueId),
}

impl<'a> CallGraph<'a> {
    /// The calls of a program, given the Lisp that it was read from.
    pub fn of(program: &'a Program, lisp: &str) -> Result<Self, PolicyError> {
        let vocabulary = program.vocabulary();
        let term = reader::read(lisp, vocabulary)?;
        let (definitions, (log, values)) =
            (Definitions::of(&term, vocabulary), log_calls(&term, vocabulary)?);
        let values = values.into_iter().enumerate().map(|(id, value)| match value {
            Value::Known(holds) => Shown::Known(holds),
            Value::Holds(condition) => Shown::Holds(condition),
            Value::Cell(cell) => Shown::Cell(cell),
            Value::Choice(condition, first, second) => Shown::Choice(condition, first, second),
            Value::Constant(constant) => Shown::Word(constant.word(vocabulary)),
            Value::Act(outcome) => Shown::Word(Constant::Action(outcome.action).word(vocabulary)),
            Value::Map => Shown::Word("map".into()),
            Value::Facing => Shown::Word("direction".into()),
            Value::Sum(terms) => Shown::Word(format!("[{}]", crate::text::Printer(program).sum(&terms))),
            Value::Closure(..) | Value::Partial(..) | Value::Scope(..) => {
                Shown::Word(match log.functions.get(&id) {
                    Some((at, given)) if given.is_empty() => definitions.name(*at),
                    _ => "function".into(),
                })
            }
        });
        let (values, atoms) = (values.collect(), program.rules().atoms());
        Ok(Self { program, atoms, definitions, calls: log.calls, guards: log.guards, values })
    }

    /// Each library function and then the program, with functions and variables named.
    pub fn definitions(&self) -> &[String] {
        &self.definitions.lines
    }

    /// The calls behind a [trace](crate::Interpreter::trace). `kind_in` names the kind of object in a cell.
    pub fn calls(&self, trace: &[Answer], kind_in: impl Fn(Region) -> String) -> Vec<Call> {
        let mut calls: Vec<Call> = Vec::new();
        let mut hidden_below = usize::MAX;
        for call in self.needed(trace) {
            if call.depth > hidden_below {
                continue;
            }
            let result = self.word(call.result, trace, &kind_in);
            hidden_below = if result.is_some() { usize::MAX } else { call.depth };
            let Some(result) = result else { continue };
            // In a chain of `if`s, the outer ones only pass on what the innermost gave.
            let repeats = |last: &Call| {
                last.depth == call.depth && last.text.starts_with("(if ") && last.result == result
            };
            if call.callee == Callee::Primitive(Primitive::If) && calls.last().is_some_and(repeats) {
                continue;
            }
            if calls.len() == MOST_LISTED {
                calls.push(Call { depth: 0, text: UNKNOWN.into(), result: String::new() });
                break;
            }
            calls.push(Call { depth: call.depth, text: self.text(call, trace, &kind_in), result });
        }
        calls
    }

    /// The calls that are in no branch that was passed over, and whose result does not only feed one.
    fn needed(&self, trace: &[Answer]) -> Vec<&Logged> {
        let mut is_open: Vec<bool> = Vec::new();
        for Guard { outer, needs } in &self.guards {
            let is_met = |(value, wanted)| self.truth(value, trace) == Some(wanted);
            is_open.push(outer.is_none_or(|outer| is_open[outer]) && needs.is_some_and(is_met));
        }
        // Whatever uses a value was logged after the call that made it.
        let (mut is_used, mut needed) = (HashMap::new(), Vec::new());
        for call in self.calls.iter().rev() {
            let is_needed =
                call.guard.is_none_or(|guard| is_open[guard]) && is_used.get(&call.result) != Some(&false);
            needed.extend(is_needed.then_some(call));
            let Callee::Primitive(primitive) = call.callee else { continue };
            let first = is_needed.then(|| self.truth(call.arguments[0], trace)).flatten();
            for (place, argument) in call.arguments.iter().enumerate() {
                let is_passed_over = primitive.needs(place).is_some_and(|wanted| first != Some(wanted));
                *is_used.entry(*argument).or_default() |= is_needed && !is_passed_over;
            }
        }
        needed.reverse();
        needed
    }

    fn text(&self, call: &Logged, trace: &[Answer], kind_in: &impl Fn(Region) -> String) -> String {
        let arguments = call.arguments.iter().map(|&argument| match (call.callee, &self.values[argument]) {
            (Callee::Primitive(Primitive::Previously | Primitive::Ever), Shown::Holds(test)) => match test {
                Condition::Atom(atom) => Some(format!("[{}]", self.program.words_for(atom))),
                _ => None,
            },
            _ => self.word(argument, trace, kind_in),
        });
        let name = match call.callee {
            Callee::Primitive(primitive) => primitive.name().into(),
            Callee::Function(at) => self.definitions.name(at),
        };
        arguments.fold(format!("({name}"), |text, word| text + " " + word.as_deref().unwrap_or(UNKNOWN)) + ")"
    }

    /// `None` if the decision did not find out.
    fn word(
        &self,
        mut value: ValueId,
        trace: &[Answer],
        kind_in: &impl Fn(Region) -> String,
    ) -> Option<String> {
        while let Shown::Choice(_, first, second) = self.values[value] {
            value = if self.truth(value, trace)? { first } else { second };
        }
        match &self.values[value] {
            Shown::Word(word) => Some(word.clone()),
            Shown::Cell(cell) => {
                let reads = |answer: &Answer| {
                    answer.basis == Basis::Current && self.atoms[answer.atom].regions().contains(cell)
                };
                trace.iter().any(reads).then(|| kind_in(*cell) + "-obj")
            }
            _ => self.truth(value, trace).map(|holds| holds.to_string()),
        }
    }

    /// A truth value, or whether a choice falls on its first side.
    fn truth(&self, value: ValueId, trace: &[Answer]) -> Option<bool> {
        let condition = match &self.values[value] {
            Shown::Known(holds) => return Some(*holds),
            Shown::Holds(condition) | Shown::Choice(condition, ..) => condition,
            Shown::Word(_) | Shown::Cell(_) => return None,
        };
        let mut is_known = true;
        let holds = condition.holds(&mut |atom| {
            let answer = trace.iter().find(|answer| self.atoms[answer.atom] == atom);
            is_known &= answer.is_some();
            answer.is_some_and(|answer| answer.holds)
        });
        is_known.then_some(holds)
    }
}
