//! One episode as the page holds it: each side's run, with its pictures.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::{Value, json};

use super::inert;
use crate::explain::Explain;
use crate::explain::draw::Canvas;
use crate::explain::run::Run;
use crate::explain::scenery::Map;
use crate::explain::survey::{Survey, Verdict};
use crate::explain::tracer::Tracer;
use crate::{Error, Runner, Side};

/// The steps of one run that a page holds.
const MOST_STEPS: usize = 100_000;
/// About how many of an environment's own pictures a page holds for each side, and how many bytes of them.
const PICTURES: (usize, usize) = (600, 4 << 20);
const TILE_SIZE: u8 = 64;

pub(super) struct Story {
    pub json: String,
    /// The first step of each kind, and on whose run it is.
    examples: BTreeMap<Verdict, (Side, usize)>,
}

#[derive(Serialize)]
struct Staged<'a> {
    #[serde(flatten)]
    run: &'a Run,
    scores: Vec<f32>,
    /// Whether each action ever has a score. A model of three actions gives the other four none.
    scored: Vec<bool>,
    map: Option<&'a Map>,
    /// The tiles, side by side in one picture.
    sprites: Option<String>,
    /// The environment's own pictures, each after its step.
    pictures: Vec<(usize, String)>,
}

impl Story {
    pub fn example_of(&self, verdict: Verdict, episode: usize) -> Option<Value> {
        self.examples
            .get(&verdict)
            .map(|(driver, step)| json!({"episode": episode, "driver": driver, "step": step}))
    }
}

impl Explain<'_> {
    /// The story of a case, as one of so many on the page.
    pub(super) fn story(
        &self,
        tracers: &[Tracer<'_>],
        survey: &Survey,
        case: usize,
        stories: usize,
        runner: &Runner,
    ) -> Result<Story, Error> {
        let (case, mut examples) = (&survey.cases[case], BTreeMap::new());
        let drivers = [Side::Program, Side::Oracle].into_iter().filter(|&driver| case.of(driver).is_some());
        let trace = |driver| {
            self.run(&tracers[case.start.part], (case.start, driver, survey.mode), MOST_STEPS, runner)
        };
        let runs = drivers.map(trace).collect::<Result<Vec<_>, _>>()?;
        for run in &runs {
            for (step, &oracle) in run.oracle.iter().enumerate() {
                let verdict = Verdict {
                    line: run.reasons[step].line,
                    program: run.program[step],
                    oracle: Some(oracle),
                };
                examples.entry(verdict).or_insert((run.driver, step));
            }
        }
        let staged =
            runs.iter().map(|run| Staged::new(run, stories, runner)).collect::<Result<Vec<_>, _>>()?;
        Ok(Story { json: inert(&staged), examples })
    }
}

impl<'a> Staged<'a> {
    fn new(run: &'a Run, stories: usize, runner: &Runner) -> Result<Self, Error> {
        let tiles: Vec<Canvas> = run.tiles.values.iter().map(|tile| tile.picture(TILE_SIZE).into()).collect();
        let is_scored =
            |action| run.scores.iter().skip(action).step_by(run.actions.len()).any(|&score| score != 0.0);
        Ok(Self {
            run,
            scores: run.scores.iter().map(|score| (score * 1000.0).round() / 1000.0).collect(),
            scored: (0..run.actions.len()).map(is_scored).collect(),
            map: run.scenery.as_ref().and_then(|scenery| scenery.map.as_ref()),
            sprites: (!tiles.is_empty()).then(|| address(&Canvas::row(&tiles, 0))).transpose()?,
            pictures: pictures(run, stories, runner)?,
        })
    }
}

/// Pictures spread over a run, as many as its share of the page allows.
fn pictures(run: &Run, stories: usize, runner: &Runner) -> Result<Vec<(usize, String)>, Error> {
    let (Some(mut film), mut pictures, mut step) = (run.film()?, Vec::new(), 0) else {
        return Ok(Vec::new());
    };
    loop {
        runner.go_on()?;
        let picture = film.picture(step)?.map(|picture| address(&picture.into())).transpose()?;
        let affordable = PICTURES.0.min(PICTURES.1 / picture.as_ref().map_or(1, String::len)) / stories;
        pictures.extend(picture.map(|picture| (step, picture)));
        if step == run.steps() {
            return Ok(pictures);
        }
        step = run.steps().min(step + run.steps().div_ceil(affordable.max(1)));
    }
}

fn address(picture: &Canvas) -> Result<String, Error> {
    Ok(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(picture.to_png()?)))
}
