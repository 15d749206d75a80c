//! What each command does.

use super::args::{CheckArgs, ExportArgs, RunArgs};
use super::inputs::{load_oracle, load_policy, read_policy};
use super::{Status, terminal};
use crate::{Error, Performance, Seeds, envs};

pub fn run(args: &RunArgs) -> Result<Status, Error> {
    let (play, runner) = (&args.play, args.play.runner());
    let (env, seeds) = (play.env.make()?, Seeds::new(play.seed(), play.episodes)?);
    let oracle = &*load_oracle(&args.oracle, &env, args.play.device)?;
    let player = play.player(&env, oracle, &runner)?;
    terminal::answer(&Performance::measure(&env, player, seeds, &runner)?, play.json)?;
    Ok(Status::Done)
}

pub fn check(args: &CheckArgs) -> Result<Status, Error> {
    let env = args.play.env.make()?;
    let program = load_policy(&args.policy, &env)?;
    let oracle = load_oracle(&args.oracle, &env, args.play.device)?;
    let report = args.play.check(&env, &*oracle).run(&program, &args.play.runner())?;
    terminal::answer(&report, args.play.json)?;
    let missed = [
        ("agreement", args.min_agreement.filter(|&least| report.least_agreement() < least)),
        ("return ratio", args.min_return_ratio.filter(|&least| !report.meets_return_ratio(least))),
    ];
    let mut status = Status::Done;
    for (figure, least) in missed.into_iter().filter_map(|(figure, least)| Some((figure, least?))) {
        terminal::note(format_args!("The {figure} is below the minimum of {least}"));
        status = Status::BelowMinimum;
    }
    Ok(status)
}

pub fn export(args: &ExportArgs) -> Result<Status, Error> {
    let program = read_policy(&args.policy, &args.env.make()?)?;
    let path = args.to.save(&program, &args.out)?;
    terminal::note(format_args!("Saved to {}", path.display()));
    Ok(Status::Done)
}

pub fn list_envs(json: bool) -> Result<Status, Error> {
    if json {
        let all: Vec<_> =
            envs::registered().map(|env| serde_json::json!({"id": env.id, "summary": env.summary})).collect();
        terminal::say(serde_json::json!({ "envs": all }))?;
    } else {
        let width = envs::registered().map(|env| env.id.len()).max().unwrap_or(0);
        envs::registered()
            .try_for_each(|env| terminal::say(format_args!("{:width$}  {}", env.id, env.summary)))?;
    }
    Ok(Status::Done)
}
