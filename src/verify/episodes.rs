//! Starts played one by one, by the interpreter in the environment itself.

use foldhash::HashSet;
use retort_envs::{Cell, Env, EnvSpec, MiniGrid, Observations, Start};
use retort_policies::Interpreter;

use super::schedule::{Extent, Failure, Halt, Job, Schedule};
use super::survey::{Scope, Survey};
use crate::{Error, Fault};

const STEP_WORK: u64 = 60;
const MOST_CASES: usize = 1 << 20;
const MOST_JOBS: usize = 256;
/// Where no proof is possible, a counterexample is sought on this many seeds in each job, and with this much work.
const SEEDS_IN_A_JOB: u64 = 64;
const SAMPLE_WORK: u64 = 1_000_000_000;

/// One start to be played.
pub(super) struct Case {
    start: Start,
    /// The place and direction that the agent is moved to.
    pose: Option<((usize, usize), usize)>,
    /// A generator may draw one start in several ways. All are played, and only the first is counted.
    is_first: bool,
}

/// How an episode ended.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct End {
    pub steps: u32,
    pub fault: Option<Fault>,
}

/// Every start of a grid world, if they are few enough.
pub(super) fn list(grid: &MiniGrid, anywhere: bool) -> Option<Vec<Case>> {
    let (mut grid, mut cases, mut seen) = (grid.clone(), Vec::new(), HashSet::default());
    for start in grid.starts(MOST_CASES)? {
        let mut poses = vec![None];
        if anywhere {
            grid.reset_to_start(&start).ok()?;
            let level = grid.level()?;
            let empty = (0..level.cells().len()).filter(|&at| level.cells()[at] == Cell::EMPTY);
            let points = empty.map(|at| (at % level.width(), at / level.width()));
            poses.extend(points.flat_map(|point| (0..4).map(move |direction| Some((point, direction)))));
        }
        for pose in poses {
            let case = Case { start: start.clone(), pose, is_first: false };
            case.begin(&mut grid).ok()?;
            cases.push(Case { is_first: seen.insert(grid.state_key()), ..case });
        }
        (cases.len() <= MOST_CASES).then_some(())?;
    }
    Some(cases)
}

impl Case {
    fn begin(&self, grid: &mut MiniGrid) -> Result<(), Error> {
        grid.reset_to_start(&self.start)?;
        Ok(self.pose.map_or(Ok(()), |(point, direction)| grid.place_agent(point, direction))?)
    }
}

pub(super) fn survey(
    grid: &MiniGrid,
    cases: &[Case],
    interpreter: &Interpreter,
    schedule: Schedule<'_>,
) -> Result<Survey, Error> {
    let batches = Vec::from_iter(cases.chunks(cases.len().div_ceil(MOST_JOBS).max(1)));
    let tally = schedule.run(batches.len(), |job| {
        let mut grid = grid.clone();
        batches[job.index].iter().try_for_each(|case| {
            case.begin(&mut grid)?;
            let end = play(&mut grid, interpreter, job)?;
            note(job, case.is_first.into(), end, || {
                case.begin(&mut grid).map(|()| (Some(grid.clone()), None))
            })
        })
    })?;
    Ok(Survey { scope: Scope::Starts(cases.iter().filter(|case| case.is_first).count() as u64), tally })
}

/// Plays the first seeds, which can refute and never prove.
pub(super) fn sample(
    env: &EnvSpec,
    interpreter: &Interpreter,
    schedule: Schedule<'_>,
) -> Result<Survey, Error> {
    let budget = schedule.budget.min(SAMPLE_WORK);
    let tally = Schedule { budget, extent: Extent::FirstFailure, ..schedule }.run(MOST_JOBS, |job| {
        let (mut env, first) = (env.make()?, job.index as u64 * SEEDS_IN_A_JOB);
        let played = (first..first + SEEDS_IN_A_JOB).try_for_each(|seed| {
            env.reset(seed)?;
            let end = play(&mut *env, interpreter, job)?;
            note(job, 1, end, || {
                Ok(env.reset(seed).map(|()| (MiniGrid::behind(&*env).cloned(), Some(seed)))?)
            })
        });
        env.close();
        played
    })?;
    Ok(Survey { scope: Scope::Sample, tally })
}

fn note(
    job: &mut Job<'_>,
    starts: u64,
    end: End,
    origin: impl FnOnce() -> Result<(Option<MiniGrid>, Option<u64>), Error>,
) -> Result<(), Halt> {
    let Some(fault) = end.fault else {
        job.solve(starts, end.steps);
        return Ok(());
    };
    job.fail(starts, || origin().map(|(start, seed)| Failure { start, seed, fault, steps: end.steps }))
}

/// Plays an environment that has just been reset to the end of its episode.
pub(super) fn play(env: &mut dyn Env, interpreter: &Interpreter, job: &mut Job<'_>) -> Result<End, Halt> {
    let (mut memory, mut seen, mut steps) =
        (interpreter.memory(), Observations::new(env.observation_space()), 0_u32);
    seen.resize(1);
    let last = loop {
        job.spend(STEP_WORK)?;
        env.observe(&mut seen.at_mut(0))?;
        let action = interpreter.decide(seen.at(0), &mut memory);
        interpreter.record(action, &mut memory);
        let step = env.step(action)?;
        steps = steps.saturating_add(1);
        if step.is_last() {
            break step;
        }
    };
    let unknown = || {
        Error::Setting("the environment does not say what success is, so there is nothing to verify".into())
    };
    let fault = match env.is_success(&last).ok_or_else(unknown)? {
        true => None,
        false if !last.terminated => Some(Fault::OutOfTime),
        false if env.level().is_some_and(|level| level.get(level.start()) == Some(Cell::LAVA)) => {
            Some(Fault::Lava)
        }
        false => Some(Fault::Failure),
    };
    Ok(End { steps, fault })
}
