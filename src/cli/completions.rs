//! The `completions` command.

use clap::builder::PossibleValuesParser;
use clap::{Command, CommandFactory};
use clap_complete::Shell;

use super::{Status, command, terminal};
use crate::{Error, envs};

pub fn print(shell: Shell) -> Result<Status, Error> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut with_env_ids(command::Command::command()), "retort", &mut script);
    terminal::say(String::from_utf8_lossy(&script).trim_end()).map(|()| Status::Done)
}

/// The real grammar cannot list the ids, because `--env` takes level files too.
fn with_env_ids(command: Command) -> Command {
    let ids = PossibleValuesParser::new(envs::registered().map(|env| env.id));
    command
        .mut_args(|arg| if arg.get_id() == "env" { arg.value_parser(ids.clone()) } else { arg })
        .mut_subcommands(with_env_ids)
}
