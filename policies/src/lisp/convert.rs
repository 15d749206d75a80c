//! From text to rules and to terms, and between terms and programs.

use super::{Expr, Function, Head, Term, Type, normal, reader, reduce, types};
use crate::{Decision, PolicyError, Program, Vocabulary, limits};

/// The rules that a term reduces to, and the names of its modes from 1 on.
pub(crate) fn parse(text: &str, vocabulary: &Vocabulary) -> Result<(Decision, Vec<String>), PolicyError> {
    let term = reader::read(text, vocabulary)?;
    types::check_program(&term)?;
    reduce::reduce(&term, vocabulary)
}

impl Expr {
    /// The body of a program in Lisp, type-checked, with every function inlined.
    pub fn read(lisp: &str, vocabulary: &Vocabulary) -> Result<Self, PolicyError> {
        Ok(Function::read_with(lisp, vocabulary, &[Head::Map, Head::Direction], types::check_program)?.body)
    }

    /// The body of a program.
    pub fn of(program: &Program) -> Result<Self, PolicyError> {
        Self::read(&program.to_lisp(), program.vocabulary())
    }

    /// The program that has this body.
    pub fn to_program(&self, vocabulary: &Vocabulary) -> Result<Program, PolicyError> {
        let (rules, modes) = parse(within_limit(&self.to_lisp())?, vocabulary)?;
        Program::new(vocabulary.clone(), rules, &modes)
    }
}

impl Function {
    /// Reads what [`to_lisp`](Self::to_lisp) writes, inlining any function inside it.
    pub fn read(name: &str, lisp: &str, vocabulary: &Vocabulary) -> Result<Self, PolicyError> {
        let check = |term: &Term| types::check_function(term, &[Type::Map, Type::Direction]);
        let function = Self::read_with(lisp, vocabulary, &[Head::Map, Head::Direction], check)?;
        Ok(Self { name: name.into(), ..function })
    }

    /// Reads any closed term whose parameters are not functions, as the paper's libraries hold them.
    ///
    /// A map is then a parameter like any other, and a partly applied term gets the parameters that it lacks.
    #[doc(hidden)]
    pub fn read_closed(lisp: &str, vocabulary: &Vocabulary) -> Result<Self, PolicyError> {
        Self::read_with(lisp, vocabulary, &[], |term| types::check_function(term, &[]))
    }

    fn read_with(
        lisp: &str,
        vocabulary: &Vocabulary,
        given: &[Head],
        check: impl Fn(&Term) -> Result<(), PolicyError>,
    ) -> Result<Self, PolicyError> {
        let term = reader::read(within_limit(lisp)?, vocabulary)?;
        check(&term)?;
        normal::function(&term, given, vocabulary)
    }
}

fn within_limit(lisp: &str) -> Result<&str, PolicyError> {
    match lisp.len() <= limits::FILE_BYTES {
        true => Ok(lisp),
        false => Err(PolicyError::Program("the text is longer than the limit of 1 MiB".into())),
    }
}
