//! From arguments to the library's own objects.

use std::num::NonZeroUsize;
use std::path::Path;

use retort_rl::envs::EnvSpec;
use retort_rl::oracles::{OnnxOracle, Oracle, Random};
use retort_rl::policies::{Interpreter, Notation, PolicyError, Program, Vocabulary};
use retort_rl::{ActionMode, Actions, Assessment, Check, Error, Player, Runner};

use crate::args::{ActionsArg, PlayArgs};
use crate::terminal;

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
        env: &EnvSpec,
        oracle: &'a dyn Oracle,
        runner: &Runner,
    ) -> Result<Player<'a>, Error> {
        if self.expect_return.is_none() {
            return self.actions().player(env, oracle, runner);
        }
        let assessment =
            Assessment::new(env, oracle, self.actions(), runner)?.expecting(self.expect_return)?;
        Ok(Player { oracle, mode: assessment.mode })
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
    let program = read_policy(path, env)?;
    Interpreter::new(&program, env.spaces())
        .map_err(|cause| PolicyError::File { path: path.into(), cause: Box::new(cause) })?;
    Ok(program)
}

/// Loads an oracle, and shows how a model is wired up.
pub fn load_oracle(name: &Path, env: &EnvSpec) -> Result<Box<dyn Oracle>, Error> {
    let is = |word: &str| name.as_os_str().eq_ignore_ascii_case(word);
    let has_extension =
        |wanted: &str| name.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
    let oracle: Box<dyn Oracle> = if is("accel") {
        Box::new(OnnxOracle::accel(env.spaces())?)
    } else if is("random") {
        Box::new(Random)
    } else if Notation::of(name).is_some() {
        Box::new(load_policy(name, env)?)
    } else if has_extension("onnx") || has_extension("toml") {
        Box::new(OnnxOracle::load(name, env.spaces())?)
    } else {
        let expected = "expected accel, random, or an .onnx, .toml, .policy or .lisp file";
        return Err(Error::Setting(format!("unknown oracle `{}`: {expected}", name.display())));
    };
    if let Some(wiring) = oracle.wiring() {
        terminal::note(format_args!("Binding of {}:\n  {}", oracle.name(), wiring.lines.join("\n  ")));
    }
    Ok(oracle)
}
