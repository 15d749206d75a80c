use std::collections::HashMap;

use crate::{Condition, Decision, PolicyError, Vocabulary, limits};

/// A policy that a person can read: rules, and the vocabulary that they are written in.
///
/// Every `Program` is well-typed and within the [`limits`]. It prints as its rules, and it is an
/// [`Oracle`](retort_oracles::Oracle), so it runs wherever an agent does.
///
/// ```
/// use retort_policies::{Notation, Program, Vocabulary};
///
/// let vocabulary = Vocabulary::of(retort_envs::make("MountainCar-v0", &[])?.spaces())?;
/// let program = Program::parse("if velocity > 0 -> push_right \n otherwise -> push_left", Notation::Rules, &vocabulary)?;
/// assert_eq!(program.size(), 1);
///
/// // Both notations have one meaning.
/// assert_eq!(Program::parse(&program.to_lisp(), Notation::Lisp, &vocabulary)?, program);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    vocabulary: Vocabulary,
    rules: Decision,
    modes: Vec<String>,
    source: Option<String>,
}

impl Program {
    /// The name of the mode in which episodes start.
    pub const START_MODE: &str = "start";

    /// Type-checks rules. `modes` names the modes from 1 on.
    pub fn new(vocabulary: Vocabulary, rules: Decision, modes: &[String]) -> Result<Self, PolicyError> {
        let modes = [&[Self::START_MODE.to_owned()], modes].concat();
        let program = Self { vocabulary, rules, modes, source: None };
        program.check().map_err(PolicyError::Program)?;
        Ok(program)
    }

    /// Notes what the program was distilled from.
    #[must_use]
    pub fn with_source(self, source: Option<String>) -> Self {
        Self { source, ..self }
    }

    /// The names of its tests and actions.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// Its rules.
    pub fn rules(&self) -> &Decision {
        &self.rules
    }

    /// The name of each mode, the starting one first.
    pub fn modes(&self) -> &[String] {
        &self.modes
    }

    /// What it was distilled from, if that is known.
    pub fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }

    /// Its size in tests, with library functions inlined.
    pub fn size(&self) -> usize {
        self.rules.size()
    }

    fn check(&self) -> Result<(), String> {
        let distinct = (1..self.modes.len()).all(|mode| !self.modes[..mode].contains(&self.modes[mode]));
        if self.modes.len() > limits::MODES || !distinct {
            return Err(format!("a program has at most {} modes, each with its own name", limits::MODES));
        }
        self.check_decision(&self.rules, 0, 0, &mut HashMap::new())?;
        match self.size() {
            size if size > limits::TESTS => Err(format!("{size} tests, past the limit of {}", limits::TESTS)),
            _ => Ok(()),
        }
    }

    fn check_decision<'a>(
        &self,
        decision: &'a Decision,
        depth: usize,
        nesting: usize,
        names: &mut Names<'a>,
    ) -> Result<(), String> {
        match decision {
            Decision::Act(outcome) => match outcome.mode {
                Some(mode) if usize::from(mode) >= self.modes.len() => {
                    Err(format!("there is no mode {mode}"))
                }
                _ => self.vocabulary.check_action(outcome.action),
            },
            Decision::If(_) if depth >= limits::DEPTH => {
                Err(format!("more than {} rules in a row", limits::DEPTH))
            }
            Decision::If(_) if nesting > limits::NESTING => {
                Err(format!("rules nest more than {} deep", limits::NESTING))
            }
            Decision::If(rule) => {
                self.check_condition(&rule.condition, 0, names)?;
                self.check_decision(&rule.then, depth + 1, nesting + 1, names)?;
                self.check_decision(&rule.otherwise, depth + 1, nesting, names)
            }
        }
    }

    fn check_condition<'a>(
        &self,
        condition: &'a Condition,
        nesting: usize,
        names: &mut Names<'a>,
    ) -> Result<(), String> {
        match condition {
            _ if nesting > limits::NESTING => {
                Err(format!("a condition nests more than {} deep", limits::NESTING))
            }
            Condition::Atom(atom) => self.vocabulary.check_atom(atom, self.modes.len()),
            Condition::All(parts) | Condition::Any(parts) if parts.len() < 2 => {
                Err("`and` and `or` join at least two conditions".into())
            }
            Condition::Named(name, _) if self.vocabulary.feature_named(name).is_some() => {
                Err(format!("{name:?} is already a feature"))
            }
            Condition::Named(name, body) if *names.entry(name).or_insert(body) != &**body => {
                Err(format!("{name:?} has two meanings"))
            }
            _ => condition.parts().iter().try_for_each(|part| self.check_condition(part, nesting + 1, names)),
        }
    }
}

/// The body of each named condition met so far.
type Names<'a> = HashMap<&'a str, &'a Condition>;
