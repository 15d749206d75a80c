//! The `retort` command, as a function, so that the Python package can have it too. Nothing else in this crate prints.

mod args;
mod command;
mod commands;
mod completions;
mod dataset;
mod distill;
mod dream;
mod env_args;
mod explain;
mod imitate;
mod inputs;
mod learn;
mod methods;
mod terminal;
#[cfg(feature = "train")]
mod train;
#[cfg(feature = "train")]
mod train_t5;
mod verify;

use std::ffi::OsString;

use clap::Parser;

use self::command::Command;
use self::terminal::Status;
use crate::envs::EnvError;
use crate::{Error, Runner, Score};

/// Does the work of `retort imitate` with these options. The Python package calls it, and so has every method.
#[doc(hidden)]
pub fn imitate(options: &[String], runner: &Runner) -> Result<Score, Error> {
    match Command::try_parse_from(["retort", "imitate"].into_iter().chain(options.iter().map(String::as_str)))
    {
        Ok(Command::Imitate(args)) => args.score(runner),
        other => Err(Error::Setting(other.err().map(|error| error.to_string()).unwrap_or_default())),
    }
}

/// Runs a command line, whose first word is the program's name, and returns its exit status.
///
/// It is meant for the whole of a process: most commands take over Ctrl-C, which can be done only once.
pub fn run(args: Vec<OsString>) -> u8 {
    match Command::try_parse_from(args) {
        Ok(command) => execute(command) as u8,
        Err(answer) => {
            let _ = answer.print();
            (if answer.use_stderr() { Status::BadInput } else { Status::Done }) as u8
        }
    }
}

fn execute(command: Command) -> Status {
    let result = match command {
        Command::Distill(args) => args.run(),
        Command::Run(args) => commands::run(&args),
        Command::Check(args) => commands::check(&args),
        Command::Explain(args) => args.run(),
        Command::Verify(args) => args.run(),
        Command::Export(args) => commands::export(&args),
        Command::Imitate(args) => args.run(),
        Command::Learn(args) => args.run(),
        Command::Dream(args) => args.run(),
        Command::Record(args) => dataset::record(&args),
        Command::Dataset(args) => dataset::dataset(&args),
        #[cfg(feature = "train")]
        Command::Train(args) => train::train(&args),
        #[cfg(not(feature = "train"))]
        Command::Train { .. } => Err(Error::cannot_train()),
        Command::Envs { json } => commands::list_envs(json),
        Command::Completions { shell } => completions::print(shell),
    };
    result.unwrap_or_else(|error| {
        terminal::note(format_args!("error: {error}"));
        if matches!(error, Error::Env(EnvError::UnknownId { .. })) {
            terminal::note(
                "`retort envs` lists the ids. The Python package takes any Gymnasium environment.",
            );
        }
        if matches!(error, Error::Stopped) { Status::Stopped } else { Status::BadInput }
    })
}
