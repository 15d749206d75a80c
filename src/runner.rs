use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};

use crate::{Assessment, Error, Verification};

type Listener = dyn Fn(&Progress<'_>) + Send + Sync;

/// How work is carried out: on how many threads, who hears of it, and how it is stopped.
///
/// None of this changes a result.
#[derive(Clone)]
pub struct Runner {
    threads: usize,
    stop: Stop,
    listener: Option<Arc<Listener>>,
    /// The environment steps played under it and its clones.
    pub(crate) steps: Arc<AtomicU64>,
}

/// A switch that stops a runner's work from another thread, or from a signal handler.
#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<AtomicBool>);

/// What long work says as it goes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// The oracle has been played on its own.
    Assessed(&'a Assessment),
    /// A round of search has ended. The figures are those of its best program, on the fitting data.
    Round {
        /// The round, from 1.
        number: usize,
        /// The share of the budget spent.
        spent: f64,
        /// The program's size.
        tests: usize,
        /// Its agreement with the oracle's labels.
        agreement: f64,
        /// Its mean return, if candidates can be run.
        mean_return: Option<f64>,
    },
    /// This many programs are being compared on validation levels.
    Validating(usize),
    /// The chosen program is being checked.
    Checking,
    /// A round of the curriculum has ended and is saved.
    Learned(&'a crate::Round),
    /// The curriculum's result has been scored on fresh tasks of this length, or on whole episodes.
    Evaluated(Option<usize>, &'a crate::Score),
    /// The chosen program has been verified in one environment.
    Verified(&'a Verification),
    /// A proof has finished one of its longer jobs.
    Proving {
        /// The jobs finished.
        done: usize,
        /// The jobs in all.
        jobs: usize,
    },
    /// A network runs or is trained on this device.
    Placed(&'a str),
    /// A T5 is being trained.
    Trained {
        /// The updates made.
        updates: u64,
        /// The updates in the whole lesson.
        total: u64,
        /// The mean surprise at a choice since the last report, in nats.
        loss: f32,
    },
    /// This many bytes of a file have been fetched.
    Downloaded(&'a str, u64),
    /// This many episodes of the dataset being recorded are safely on the disk.
    Saved(u64),
}

impl fmt::Display for Progress<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Assessed(Assessment { mode, greedy, sampled, random, .. }) => {
                write!(f, "the oracle's return is {:.3} greedy", greedy.mean())?;
                sampled.iter().try_for_each(|sampled| write!(f, ", {:.3} sampled", sampled.mean()))?;
                write!(f, " (random play: {:.3}); it teaches {mode}", random.mean())
            }
            Self::Round { number, spent, tests, agreement, mean_return } => {
                write!(f, "round {number}: {tests} tests, agreement {:.2}%", agreement * 100.0)?;
                mean_return.iter().try_for_each(|mean| write!(f, ", return {mean:.3}"))?;
                write!(f, " ({:.0}% of the budget)", spent * 100.0)
            }
            Self::Validating(count) => write!(f, "comparing {count} programs on validation levels"),
            Self::Verified(found) => write!(f, "the chosen program is {} on {}", found.result, found.env),
            Self::Proving { done, jobs } => write!(f, "proving: {done} of {jobs} jobs done"),
            Self::Checking => f.write_str("checking the chosen program on unseen seeds"),
            Self::Learned(crate::Round { length, score, new_functions, functions, .. }) => {
                write!(
                    f,
                    "learning, {}: {score}; {new_functions} new functions, {functions} in all",
                    tasks_of(*length)
                )
            }
            Self::Evaluated(length, score) => write!(f, "scoring, {}: {score}", tasks_of(length)),
            Self::Placed(device) => write!(f, "the network's device: {device}"),
            Self::Trained { updates, total, loss } => {
                write!(f, "training: update {updates} of {total}, loss {loss:.3}")
            }
            Self::Downloaded(file, bytes) => write!(f, "downloading {file}: {} MB", bytes / 1_000_000),
            Self::Saved(episodes) => write!(f, "saved {episodes} episodes"),
        }
    }
}

fn tasks_of(length: Option<usize>) -> String {
    length.map_or("whole episodes".into(), |length| format!("length {length}"))
}

impl Stop {
    /// Asks the work to stop.
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether it has been asked.
    pub fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Default for Runner {
    fn default() -> Self {
        Self::new()
    }
}

impl Runner {
    /// More threads than this would only take memory.
    const MAX_THREADS_A_CORE: usize = 8;

    /// A silent runner with a thread for each core.
    pub fn new() -> Self {
        let threads = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Self { threads, stop: Stop::default(), listener: None, steps: Arc::default() }
    }

    /// Uses this many threads: at least one, and at most eight for each core.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.clamp(1, Self::MAX_THREADS_A_CORE * Self::new().threads), ..self }
    }

    /// Calls `listener` with each piece of progress.
    #[must_use]
    pub fn on_progress(self, listener: impl Fn(&Progress<'_>) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..self }
    }

    /// The switch that stops this runner and its clones.
    pub fn stop(&self) -> &Stop {
        &self.stop
    }

    /// Passes progress on to the listener.
    pub fn report(&self, progress: Progress<'_>) {
        self.listener.iter().for_each(|listener| listener(&progress));
    }

    /// The same runner with a count of steps of its own.
    pub(crate) fn counting_afresh(&self) -> Self {
        Self { steps: Arc::default(), ..self.clone() }
    }

    pub(crate) fn thread_count(&self) -> usize {
        self.threads
    }

    pub(crate) fn go_on(&self) -> Result<(), Error> {
        if self.stop.is_requested() { Err(Error::Stopped) } else { Ok(()) }
    }

    /// Shares jobs `0..jobs` among workers, and returns their results in the order of the jobs.
    ///
    /// A worker draws jobs from the queue until it is empty, and returns each result beside its job.
    pub(crate) fn share<T: Send>(
        &self,
        jobs: usize,
        worker: impl Fn(&Queue) -> Result<Vec<(usize, T)>, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let queue = Queue { next: AtomicUsize::new(0), jobs };
        let work = || worker(&queue).inspect_err(|_| queue.next.store(jobs, Ordering::Relaxed));
        let finished = crossbeam::scope(|scope| {
            // Where the system refuses a thread, the others do its share.
            let others = (1..self.threads.min(jobs)).map_while(|_| scope.builder().spawn(|_| work()).ok());
            let others = Vec::from_iter(others);
            let own = work();
            others.into_iter().map(|other| other.join()).chain([Ok(own)]).collect::<Result<Vec<_>, _>>()
        });
        let finished = finished.flatten().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        let mut results: Vec<(usize, T)> =
            finished.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
        results.sort_unstable_by_key(|(job, _)| *job);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// Runs `job` on each item in parallel, keeping their order.
    pub(crate) fn map<I: Sync, T: Send>(
        &self,
        items: &[I],
        job: impl Fn(&I) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        self.share(items.len(), |queue| {
            std::iter::from_fn(|| queue.draw()).map(|index| Ok((index, job(&items[index])?))).collect()
        })
    }
}

/// Job numbers, each handed out once.
pub(crate) struct Queue {
    next: AtomicUsize,
    jobs: usize,
}

impl Queue {
    pub fn draw(&self) -> Option<usize> {
        Some(self.next.fetch_add(1, Ordering::Relaxed)).filter(|&job| job < self.jobs)
    }
}
