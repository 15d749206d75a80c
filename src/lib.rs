//! Retort turns a black-box reinforcement-learning agent into a small program that a person can read, that
//! runs in the agent's place, and that is checked against the agent.
//!
//! An [`Env`](envs::Env) and an [`Oracle`](oracles::Oracle) give [`Episode`]s, a [`Synthesizer`] turns those
//! into [`Program`](policies::Program)s, and [`Check`] compares a program with the oracle. [`Distill`] does
//! all three.
//!
//! ```
//! use retort_rl::policies::{Notation, Program, Vocabulary};
//! use retort_rl::{Distill, Runner, envs};
//!
//! let maze = envs::make("MultiGrid-PerfectMazeSmall-v0", &[])?;
//! // Anything that acts can be the oracle, even a program.
//! let rules = "if wall ahead -> left \n otherwise -> forward";
//! let oracle = Program::parse(rules, Notation::Rules, &Vocabulary::of(maze.spaces())?)?;
//!
//! let distilled = Distill::new(&maze, &oracle).effort(0.01).run(&Runner::new())?;
//! assert_eq!(distilled.program.size(), 1);
//! assert_eq!(distilled.report.unwrap().agreement.on_program_runs, 1.0);
//! # Ok::<(), retort_rl::Error>(())
//! ```

mod assess;
mod bits;
mod check;
#[cfg(feature = "cli")]
pub mod cli;
mod critic;
mod curriculum;
mod dataset;
mod distill;
mod distiller;
mod dreams;
mod enumeration;
mod error;
mod exact;
mod explain;
mod findings;
mod grammar;
mod guided;
mod imitation;
mod language;
mod library;
mod load;
#[cfg(doctest)]
mod manual;
mod merit;
mod output;
mod player;
mod progress;
mod replay;
mod rollout;
mod runner;
mod seeds;
mod stats;
mod synthesizer;
mod thrift;
mod verify;

pub use retort_envs as envs;
pub use retort_neural as neural;
pub use retort_oracles as oracles;
pub use retort_policies as policies;

pub use assess::Actions;
pub use check::{
    Agreement, Check, CheckRuns, Disagreement, OfflineAgreement, OfflineReport, Performance, Report,
    Sampling, Side,
};
pub use curriculum::{Curriculum, Learned, write_figures};
pub use dataset::{Dataset, DatasetWriter, Episodes, Header, Record, Summary};
pub use distill::{Distill, Distilled, Finalist, Recorded};
pub use distiller::{Distiller, Idea};
pub use dreams::{Dream, Dreams};
pub use enumeration::Enumeration;
pub use error::{Damage, DatasetError, Error};
pub use exact::Exact;
pub use explain::{Explain, Explained, ExplainedStep, Overview, RuleUse, Walkthrough};
pub use findings::{Assessment, Counterexample, Fault, Round, Score, Verdict, Verification};
pub use grammar::{Dsl, Grammar, Production, ProductionId, Step, Steps};
pub use guided::{DreamCoder, Recipe, T5Method, T5Variant};
pub use imitation::{Attempt, Cut, Imitation, Lesson, Method, Solution, Task};
pub use language::Language;
pub use library::{Functions, Library};
pub use player::{ActionMode, Player};
pub use progress::Progress;
// For benchmarks.
#[doc(hidden)]
pub use library::Meanings;
pub use load::{load_oracle, load_policy};
pub use output::OutputFile;
pub use rollout::{Episode, Opinions, Rollout};
pub use runner::{Runner, Stop};
pub use seeds::Seeds;
pub use stats::Estimate;
pub use synthesizer::{Budget, Problem, Synthesizer};
pub use thrift::Spent;
pub use verify::{Equivalence, Verify};

// glibc seldom reuses the holes that the runtime's aligned tensors leave, so under it a long rollout grows without end.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
