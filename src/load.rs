//! Oracles and policies, by the names that people give them.

use std::path::Path;

use retort_envs::Spaces;
use retort_oracles::{Device, OnnxOracle, Oracle, Random};
use retort_policies::{Interpreter, Notation, PolicyError, PolicyFile, Vocabulary};

use crate::Error;

/// Reads a policy that must be able to run in these spaces. One that stores no vocabulary takes theirs.
pub fn load_policy(path: &Path, spaces: &Spaces) -> Result<PolicyFile, Error> {
    let policy = PolicyFile::load(path, &Vocabulary::of(spaces)?)?;
    Interpreter::new(policy.program(), spaces)
        .map_err(|cause| PolicyError::File { path: path.into(), cause: Box::new(cause) })?;
    Ok(policy)
}

/// Loads `accel`, `random`, an `.onnx` model, a `.toml` description of one, or a policy.
///
/// Models run on `device`. A GPU is refused for the others, which run only on the CPU.
pub fn load_oracle(name: &Path, spaces: &Spaces, device: Device) -> Result<Box<dyn Oracle>, Error> {
    let is = |word: &str| name.as_os_str().eq_ignore_ascii_case(word);
    let has_extension =
        |wanted: &str| name.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
    let oracle: Box<dyn Oracle> = if is("accel") {
        Box::new(OnnxOracle::accel_on(spaces, device)?)
    } else if is("random") {
        Box::new(Random)
    } else if Notation::of(name).is_some() {
        Box::new(load_policy(name, spaces)?.program().clone())
    } else if has_extension("onnx") || has_extension("toml") {
        Box::new(OnnxOracle::load_on(name, spaces, device)?)
    } else {
        let expected = "expected accel, random, or an .onnx, .toml, .policy or .lisp file";
        return Err(Error::Setting(format!("unknown oracle `{}`: {expected}", name.display())));
    };
    if device.is_gpu() && oracle.placement().is_none() {
        return Err(Error::Setting(format!(
            "`{}` is not an ONNX model, so it cannot run on {device}",
            name.display()
        )));
    }
    Ok(oracle)
}
