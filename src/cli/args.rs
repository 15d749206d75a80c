//! The options of the small commands, those that many share, and the parsers of values.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};

use super::env_args::EnvArgs;
use crate::oracles::{Device, Runtime};
use crate::{Check, Language};

#[derive(Args)]
pub struct RunArgs {
    /// The agent to play: accel, random, an .onnx model, a .toml description of one, or a policy
    pub oracle: PathBuf,
    #[command(flatten)]
    pub play: PlayArgs,
}

#[derive(Args)]
pub struct CheckArgs {
    /// The program to check
    pub policy: PathBuf,
    /// The agent to compare it with: accel, random, an .onnx model, a .toml description of one, or a policy
    #[arg(long)]
    pub oracle: PathBuf,
    /// The least agreement, from 0 to 1, on each side's runs
    #[arg(long, value_name = "X", value_parser = share)]
    pub min_agreement: Option<f64>,
    /// The least return, as a share of the oracle's
    #[arg(long, value_name = "X", value_parser = finite)]
    pub min_return_ratio: Option<f64>,
    #[command(flatten)]
    pub play: PlayArgs,
}

#[derive(Args)]
#[command(mut_arg("env", |arg| arg.help("The environment that names the tests, if the file has only rules")))]
pub struct ExportArgs {
    /// The program to export
    pub policy: PathBuf,
    /// The language to write it in
    #[arg(long, value_name = "LANGUAGE", ignore_case = true)]
    pub to: Language,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    #[command(flatten)]
    pub env: EnvArgs,
}

#[derive(Args)]
pub struct PlayArgs {
    #[command(flatten)]
    pub env: EnvArgs,
    /// How many episodes to play
    #[arg(long, value_name = "N", default_value_t = Check::EPISODES)]
    pub episodes: usize,
    /// Episode i uses this seed plus i; fitting derives its own seeds from it [default: 0]
    #[arg(long)]
    pub seed: Option<u64>,
    /// How many threads to use; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    pub threads: Option<NonZeroUsize>,
    /// Where networks run: auto, cpu, cuda or webgpu
    #[arg(long, default_value = "auto", value_parser = device)]
    pub device: Device,
    /// How the oracle's scores become actions
    #[arg(long, default_value = "auto", ignore_case = true)]
    pub actions: ActionsArg,
    /// The oracle's return in your own code, which confirms that it is wired up rightly here
    #[arg(long, value_name = "X", value_parser = finite, allow_negative_numbers = true)]
    pub expect_return: Option<f64>,
    /// Print one JSON object on standard output
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ActionsArg {
    /// Greedy, unless the oracle is clearly better when sampled
    Auto,
    /// Its most likely action
    Greedy,
    /// Drawn from its probabilities
    Sampled,
}

pub fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("expected a number")
}

pub fn positive(text: &str) -> Result<f64, &'static str> {
    finite(text).ok().filter(|&number| number > 0.0).ok_or("expected a number above 0")
}

pub fn at_least_one(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "expected a whole number above 0")
}

fn share(text: &str) -> Result<f64, &'static str> {
    finite(text).ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("expected a number from 0 to 1")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    Duration::try_from_secs_f64(finite(text)?).map_err(|_| "expected a number of seconds, 0 or more")
}

/// A GPU is looked for at once, so that an absent one is an error whatever the command goes on to do.
pub fn device(text: &str) -> Result<Device, String> {
    let device: Device = text.parse()?;
    if device.is_gpu() {
        Runtime::on(device).map_err(|error| error.to_string())?;
    }
    Ok(device)
}

pub fn count(text: &str) -> Result<u64, &'static str> {
    let scaled = |suffixes: [char; 2], scale: f64| Some((text.strip_suffix(suffixes)?, scale));
    let (digits, scale) = scaled(['k', 'K'], 1e3).or(scaled(['m', 'M'], 1e6)).unwrap_or((text, 1.0));
    let number = digits.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
    number
        .map(|number| (number * scale).round() as u64)
        .ok_or("expected a count, such as 500000, 500k or 0.5M")
}
