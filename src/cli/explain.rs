//! The `explain` command.

use std::io::{IsTerminal, stdout};
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::args::PlayArgs;
use super::inputs::{load_oracle, stop_on_ctrl_c};
use super::{Status, terminal};
use crate::{Dataset, Error, Explain, Side, load_policy};

#[derive(Args)]
pub struct ExplainArgs {
    /// The program to explain
    policy: PathBuf,
    /// An agent to set beside it
    #[arg(long)]
    oracle: Option<PathBuf>,
    /// Recorded episodes to set beside it; their own environment is the default
    #[arg(long, value_name = "FILE", conflicts_with_all = ["oracle", "seed"])]
    data: Option<PathBuf>,
    /// An .html page, a .png strip, a .gif animation or a .txt file [default: text in the terminal]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The index of the recorded episode to begin with [default: 0]
    #[arg(long, value_name = "N", requires = "data")]
    episode: Option<usize>,
    /// Whose run to show [default: the program's, or with --data the recorded one]
    #[arg(long, value_name = "WHO", ignore_case = true)]
    follow: Option<Driver>,
    /// The first step to show
    #[arg(long, value_name = "STEP", default_value_t = 0)]
    from: usize,
    /// How many steps to show [default: 30 as text, 8 in a strip, 1000 in an animation]
    #[arg(long, value_name = "N")]
    steps: Option<usize>,
    #[command(flatten)]
    play: PlayArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Driver {
    Program,
    Oracle,
}

impl ExplainArgs {
    pub fn run(&self) -> Result<Status, Error> {
        if let Some(data) = self.data.as_deref().map(Dataset::open).transpose()? {
            let (policy, env) =
                (load_policy(&self.policy, &data.header().spaces)?, self.play.env.of_data_if_any(&data)?);
            return self.deliver(Explain::recorded(&policy, &data, env.as_ref()));
        }
        let env = self.play.env.make()?;
        let policy = load_policy(&self.policy, env.spaces())?;
        match &self.oracle {
            Some(name) => self.deliver(Explain::checked_by(
                &policy,
                self.play.check(&env, &*load_oracle(name, &env, self.play.device)?),
            )),
            None => self.deliver(Explain::new(&policy, &env)),
        }
    }

    fn deliver(&self, explain: Explain<'_>) -> Result<Status, Error> {
        let (runner, name) =
            (self.play.runner(), self.policy.file_name().unwrap_or_default().to_string_lossy());
        stop_on_ctrl_c(&runner)?;
        let driver = self.follow.map(|driver| match driver {
            Driver::Program => Side::Program,
            Driver::Oracle => Side::Oracle,
        });
        let explain = explain
            .name(&name)
            .seed(self.play.seed())
            .episodes(self.play.episodes)
            .recorded_episode(self.episode.unwrap_or(0))
            .follow(driver)
            .steps(self.from, self.steps);
        if let Some(path) = &self.out {
            terminal::note(format_args!("Explaining {name}"));
            let explained = explain.save(path, &runner)?;
            terminal::note(format_args!("Saved to {}", path.display()));
            self.play.json.then(|| terminal::say(serde_json::json!(explained))).transpose()?;
            return Ok(Status::Done);
        }
        let walkthrough = explain.walkthrough(&runner)?;
        let wants_colour =
            stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|set| set.is_empty());
        let text = match (self.play.json, wants_colour) {
            (true, _) => serde_json::json!(walkthrough).to_string(),
            (_, true) => walkthrough.to_coloured_text(),
            _ => walkthrough.to_text(),
        };
        terminal::say(text.trim_end())?;
        Ok(Status::Done)
    }
}
