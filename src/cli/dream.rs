//! The `dream` command.

use super::args::at_least_one;
use super::inputs::{grammar, runner_on, stop_on_ctrl_c};
use super::{Status, terminal};
use crate::{Dream, Dreams, Dsl, Error, OutputFile};
use clap::Args;
use serde_json::json;
use std::num::NonZeroUsize;
use std::path::PathBuf;

#[derive(Args)]
pub struct DreamArgs {
    /// The file to write: a JSON object on each line, with `prompt` and `program`
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// How many programs
    #[arg(long, value_name = "N", default_value_t = Dreams::default().count)]
    count: usize,
    /// The most levels in a program
    #[arg(long, value_name = "N", default_value_t = Dreams::default().depth)]
    depth: usize,
    /// Leave out programs with a tautology, and those that mean the same as an earlier one
    #[arg(long)]
    distinct: bool,
    /// A library from `retort learn`, whose functions and probabilities make the grammar
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
    /// The source of every random choice
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many threads to use; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    threads: Option<NonZeroUsize>,
}

impl DreamArgs {
    pub fn run(&self) -> Result<Status, Error> {
        if self.out.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("jsonl")) {
            return Err(Error::Setting(format!("the name of {} must end in .jsonl", self.out.display())));
        }
        let (out, runner, mazes) =
            (OutputFile::replacing(&self.out)?, runner_on(self.threads), Dreams::mazes()?);
        let grammar = grammar(Dsl::new(mazes.spaces(), [])?, self.library.as_deref())?;
        stop_on_ctrl_c(&runner)?;
        let Self { count, depth, distinct, seed, .. } = *self;
        let dreams = Dreams { count, depth, distinct, seed, ..Dreams::default() };
        let line = |dream: Dream| {
            let program = grammar.program(&dream.program).map(|body| body.to_lisp());
            format!("{}\n", json!({"prompt": grammar.dsl().prompt(&dream.steps), "program": program}))
        };
        let lines = |lot: Vec<Dream>| String::from_iter(lot.into_iter().map(line));
        let path = out.write_in_parts(|write| {
            dreams.generate_in_lots(&grammar, &mazes, &runner, lines, |text| write(text.as_bytes()))
        })?;
        terminal::note(format_args!("Saved {count} programs with their prompts to {}", path.display()));
        Ok(Status::Done)
    }
}
