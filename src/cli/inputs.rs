//! From arguments to the library's own objects.

use std::num::NonZeroUsize;
use std::path::Path;

use super::args::{ActionsArg, PlayArgs};
use super::terminal;
use crate::envs::EnvSpec;
use crate::oracles::{Device, Oracle};
use crate::policies::{Program, Vocabulary};
use crate::{ActionMode, Actions, Check, Dsl, Error, Functions, Grammar, Player, Runner};

impl PlayArgs {
    pub fn runner(&self) -> Runner {
        runner_on(self.threads)
    }

    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or(0)
    }

    /// Settles how the oracle acts, and holds it to the expected return if one is given.
    pub fn player<'a>(
        &self,
        env: &'a EnvSpec,
        oracle: &'a dyn Oracle,
        runner: &Runner,
    ) -> Result<Player<'a>, Error> {
        self.check(env, oracle).player(runner)
    }

    pub fn actions(&self) -> Actions {
        match self.actions {
            ActionsArg::Auto => Actions::Auto,
            ActionsArg::Greedy => Actions::Fixed(ActionMode::Greedy),
            ActionsArg::Sampled => Actions::Fixed(ActionMode::Sampled),
        }
    }

    pub fn check<'a>(&self, env: &'a EnvSpec, oracle: &'a dyn Oracle) -> Check<'a> {
        Check::new(env, oracle)
            .seed(self.seed())
            .episodes(self.episodes)
            .actions(self.actions())
            .expect_return(self.expect_return)
    }
}

pub fn runner_on(threads: Option<NonZeroUsize>) -> Runner {
    threads.into_iter().fold(Runner::new(), |runner, threads| runner.threads(threads.get()))
}

pub fn stop_on_ctrl_c(runner: &Runner) -> Result<(), Error> {
    let stop = runner.stop().clone();
    ctrlc::set_handler(move || stop.request()).map_err(|error| Error::Setting(error.to_string()))
}

/// Reads a policy. One that stores no vocabulary takes the environment's.
pub fn read_policy(path: &Path, env: &EnvSpec) -> Result<Program, Error> {
    Ok(Program::load(path, &Vocabulary::of(env.spaces())?)?)
}

/// Reads a policy that must be able to run in the environment.
pub fn load_policy(path: &Path, env: &EnvSpec) -> Result<Program, Error> {
    Ok(crate::load_policy(path, env.spaces())?.program().clone())
}

/// Loads an oracle, and shows where a model runs and how it is wired up.
pub fn load_oracle(name: &Path, env: &EnvSpec, device: Device) -> Result<Box<dyn Oracle>, Error> {
    let oracle = crate::load_oracle(name, env.spaces(), device)?;
    if let Some(placement) = oracle.placement() {
        terminal::note(format_args!("Device: {placement}"));
    }
    if let Some(wiring) = oracle.wiring() {
        terminal::note(format_args!("Binding of {}:\n  {}", oracle.name(), wiring.lines.join("\n  ")));
    }
    Ok(oracle)
}

/// The language alone, or with a saved library.
pub fn grammar(dsl: Dsl, library: Option<&Path>) -> Result<Grammar, Error> {
    let plain = Grammar::new(dsl);
    library.map_or_else(|| Ok(plain.clone()), |path| Functions::load(path)?.grammar(&plain))
}

/// Makes a folder, unless it is there and empty.
pub fn require_empty(folder: &Path) -> Result<(), Error> {
    let entries = std::fs::create_dir_all(folder).and_then(|()| folder.read_dir());
    match entries.map_err(|source| Error::Write { path: folder.into(), source })?.next() {
        None => Ok(()),
        Some(_) => Err(Error::Setting(format!("the folder {} is not empty", folder.display()))),
    }
}
