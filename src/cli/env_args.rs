//! `--env` and `--env-arg`, which clap's derive cannot pair: each keyword belongs to the `--env` before it.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use super::terminal;
use crate::envs::{self, EnvSpec};
use crate::{Dataset, Error};

const DEFAULT: &str = "MultiGrid-PerfectMazeMedium-v0";

type Keyword = (String, String);

/// Each environment's id and keywords.
pub struct EnvArgs(Vec<(String, Vec<Keyword>)>);

impl EnvArgs {
    pub fn is_given(&self) -> bool {
        !self.0.is_empty()
    }

    /// The environment, or a mixture if there are several.
    pub fn make(&self) -> Result<EnvSpec, Error> {
        let given = self.0.iter().map(|(id, keywords)| envs::make(id, keywords));
        Ok(if self.is_given() {
            EnvSpec::mixture(given.collect::<Result<_, _>>()?)?
        } else {
            envs::make(DEFAULT, &[])?
        })
    }

    /// The environment given, or else the dataset's own. It must have the dataset's spaces.
    pub fn of_data(&self, data: &Dataset) -> Result<EnvSpec, Error> {
        let header = data.header();
        let env = if self.is_given() { self.make()? } else { envs::make(&header.env, &header.env_args)? };
        match env.spaces() == &header.spaces {
            true => Ok(env),
            false => Err(Error::Setting(format!(
                "{env} has other spaces than the dataset, whose observation is {}",
                header.spaces.observation
            ))),
        }
    }

    /// The same, but a dataset's own environment may be missing.
    pub fn of_data_if_any(&self, data: &Dataset) -> Result<Option<EnvSpec>, Error> {
        match self.of_data(data) {
            Err(error) if !self.is_given() => {
                terminal::note(format_args!("Going on without an environment: {error}"));
                Ok(None)
            }
            env => env.map(Some),
        }
    }
}

impl Args for EnvArgs {
    fn augment_args(command: Command) -> Command {
        let repeated = |name: &'static str, value: &'static str| {
            Arg::new(name).long(name).value_name(value).action(ArgAction::Append)
        };
        command
            .arg(repeated("env", "ID").help(format!(
                "An id from `retort envs`, or a level file; may be repeated [default: {DEFAULT}]"
            )))
            .arg(
                repeated("env-arg", "NAME=VALUE")
                    .value_parser(keyword)
                    .help("A keyword for the --env before it, such as agent_view_size=5"),
            )
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for EnvArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let places = |name| matches.indices_of(name).into_iter().flatten();
        let mut envs: Vec<_> = matches
            .get_many::<String>("env")
            .into_iter()
            .flatten()
            .map(|id| (id.clone(), Vec::new()))
            .collect();
        for (keyword, place) in
            matches.get_many::<Keyword>("env-arg").into_iter().flatten().zip(places("env-arg"))
        {
            envs.extend(envs.is_empty().then(|| (DEFAULT.to_owned(), Vec::new())));
            let owner = match places("env").filter(|&env| env < place).count() {
                0 if envs.len() > 1 => {
                    return Err(clap::Error::raw(
                        clap::error::ErrorKind::ArgumentConflict,
                        "an --env-arg must follow the --env that it is for",
                    ));
                }
                before => before.saturating_sub(1),
            };
            envs[owner].1.push(keyword.clone());
        }
        Ok(Self(envs))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|updated| *self = updated)
    }
}

fn keyword(text: &str) -> Result<Keyword, &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().into(), value.trim().into()))
}
