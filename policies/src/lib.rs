//! Retort's policy language: small programs with memory that act in an agent's place.
//!
//! This crate needs no ONNX runtime, so it is all that a deployed program depends on.
//!
//! ```
//! use retort_policies::{Interpreter, Notation, Program, Vocabulary};
//!
//! let maze = retort_envs::make("MultiGrid-PerfectMazeSmall-v0", &[])?;
//! let rules = "
//!     if not wall right and last action forward -> right
//!     if not wall ahead                         -> forward
//!     otherwise                                 -> left";
//! let program = Program::parse(rules, Notation::Rules, &Vocabulary::of(maze.spaces())?)?;
//! assert_eq!(program.size(), 3);
//!
//! let interpreter = Interpreter::new(&program, maze.spaces())?;
//! let mut memory = interpreter.memory();
//! let mut observations = retort_envs::Observations::new(&maze.spaces().observation);
//! let mut env = maze.make()?;
//! env.reset(7)?;
//! let last = loop {
//!     env.observe(&mut observations.push_blank())?;
//!     let action = interpreter.decide(observations.at(observations.len() - 1), &mut memory);
//!     interpreter.record(action, &mut memory);
//!     let step = env.step(action)?;
//!     if step.is_last() {
//!         break step;
//!     }
//! };
//! assert!(last.reward > 0.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
mod compiled;
mod error;
mod export;
mod file;
mod lisp;
mod program;
mod random;
mod run;
mod simplify;
mod syntax;
mod text;
mod vocabulary;

pub use answer::{Answer, Basis};
pub use error::{PolicyError, Position};
pub use file::{Notation, PolicyFile};
pub use lisp::{Call, Expr, Function, Head, Literal, Primitive, Type};
pub use program::Program;
pub use run::{Interpreter, Memory};
pub use simplify::{Comparison, History};
pub use syntax::{Atom, Branch, Condition, Decision, Outcome, Region, Test, Thing, Weighted, limits};
pub use vocabulary::{Feature, View, Vocabulary, VocabularyBuilder};
// For Retort's own search and explanations.
#[doc(hidden)]
pub use {
    compiled::{Bits, Levels, Played, RuleTable, Sensor},
    lisp::CallGraph,
    random::random_rules,
    run::Gauge,
    text::{Asked, Line, Listing},
};
