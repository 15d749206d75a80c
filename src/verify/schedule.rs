//! Runs the jobs of a proof on many threads, with the result of running them one after another.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use retort_envs::MiniGrid;

use crate::{Error, Fault, Progress, Runner};

/// The work in a minute on two cores. A unit is about a nanosecond of one.
pub(super) const WORK_PER_EFFORT: f64 = 120e9;
/// A job looks at the others and at the stop switch after this much work.
const WORK_BETWEEN_LOOKS: u64 = 1 << 20;

/// The end of a job is news if it took more work than this.
const LONG_JOB: u64 = 1_000_000_000;

/// How far to go once something has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    FirstFailure,
    /// The first of each job, which makes a varied list cheaply.
    SomeFailures,
    Everything,
}

/// How some starts went.
#[derive(Default)]
pub(super) struct Tally {
    pub solved: u64,
    pub failed: u64,
    /// The most steps to a success.
    pub worst_steps: u32,
    /// The runs played to their end, or to a point from which it was known.
    pub cases: u64,
    pub work: u64,
    /// The first of each job.
    pub failures: Vec<Failure>,
    /// Whether the budget ran out, which leaves out all of the job that was cut short.
    pub is_spent: bool,
}

/// A failure as a job meets it.
pub(super) struct Failure {
    /// For a grid world, the environment just reset.
    pub start: Option<MiniGrid>,
    pub seed: Option<u64>,
    pub fault: Fault,
    pub steps: u32,
}

/// Why a job stops early.
pub(super) enum Halt {
    /// It has met a failure, and was to go no further.
    Refuted,
    /// Its result cannot count: the budget is spent, or an earlier job has the answer.
    Needless,
    Error(Box<Error>),
}

impl<E: Into<Error>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Error(Box::new(error.into()))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Schedule<'a> {
    pub budget: u64,
    pub extent: Extent,
    pub runner: &'a Runner,
}

/// One job's tally, and its view of the others.
pub(super) struct Job<'a> {
    pub index: usize,
    pub tally: Tally,
    next_look: u64,
    schedule: Schedule<'a>,
    /// The work that each job is known to have done.
    work: &'a [AtomicU64],
    /// No job after this one counts.
    last_needed: &'a AtomicUsize,
}

impl Schedule<'_> {
    /// Each job may spend what those before it leave. It stops only once it is sure to be past that, and what
    /// counts is settled afterwards, so timing changes nothing.
    pub fn run(
        self,
        jobs: usize,
        run: impl Fn(&mut Job<'_>) -> Result<(), Halt> + Sync,
    ) -> Result<Tally, Error> {
        let work = &Vec::from_iter((0..jobs).map(|_| AtomicU64::new(0)));
        let (last_needed, done) = (&AtomicUsize::new(jobs), AtomicUsize::new(0));
        let tallies = self.runner.map(&Vec::from_iter(0..jobs), |&index| {
            let mut job =
                Job { index, tally: Tally::default(), next_look: 0, schedule: self, work, last_needed };
            match job.look().and_then(|()| run(&mut job)) {
                Err(Halt::Error(error)) => return Err(*error),
                Err(Halt::Needless) => job.tally.is_spent = true,
                Ok(()) | Err(Halt::Refuted) => {
                    let done = done.fetch_add(1, Relaxed) + 1;
                    if job.tally.work > LONG_JOB {
                        self.runner.report(Progress::Proving { done, jobs });
                    }
                }
            }
            work[index].store(job.tally.work, Relaxed);
            if job.tally.is_spent || self.is_answered_by(&job.tally) {
                last_needed.fetch_min(index, Relaxed);
            }
            Ok(job.tally)
        })?;
        let mut sum = Tally::default();
        for tally in tallies {
            if self.is_answered_by(&sum) {
                break;
            }
            if tally.is_spent || sum.work + tally.work > self.budget {
                return Ok(Tally { is_spent: true, ..sum });
            }
            sum.add(tally);
        }
        Ok(sum)
    }

    fn is_answered_by(&self, tally: &Tally) -> bool {
        self.extent == Extent::FirstFailure && tally.failed > 0
    }
}

impl Job<'_> {
    #[inline]
    pub fn spend(&mut self, work: u64) -> Result<(), Halt> {
        self.tally.work += work;
        if self.tally.work < self.next_look { Ok(()) } else { self.look() }
    }

    #[cold]
    fn look(&mut self) -> Result<(), Halt> {
        self.schedule.runner.go_on()?;
        self.next_look = self.tally.work + WORK_BETWEEN_LOOKS;
        self.work[self.index].store(self.tally.work, Relaxed);
        let so_far: u64 = self.work[..=self.index].iter().map(|work| work.load(Relaxed)).sum();
        let is_needed = so_far <= self.schedule.budget && self.index <= self.last_needed.load(Relaxed);
        if is_needed { Ok(()) } else { Err(Halt::Needless) }
    }

    /// Notes a case that stands for this many starts, the slowest of which succeeds on this step.
    #[inline]
    pub fn solve(&mut self, starts: u64, steps: u32) {
        self.tally.cases += 1;
        self.tally.solved += starts;
        self.tally.worst_steps = self.tally.worst_steps.max(steps);
    }

    /// Notes a case that stands for this many starts, all of which fail.
    pub fn fail(
        &mut self,
        starts: u64,
        example: impl FnOnce() -> Result<Failure, Error>,
    ) -> Result<(), Halt> {
        self.tally.cases += 1;
        self.tally.failed += starts;
        if self.tally.failures.is_empty() {
            self.tally.failures.push(example()?);
        }
        if self.schedule.extent == Extent::Everything { Ok(()) } else { Err(Halt::Refuted) }
    }
}

impl Tally {
    fn add(&mut self, other: Self) {
        self.solved += other.solved;
        self.failed += other.failed;
        self.worst_steps = self.worst_steps.max(other.worst_steps);
        self.cases += other.cases;
        self.work += other.work;
        self.failures.extend(other.failures);
    }
}
