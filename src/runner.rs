use std::convert::Infallible;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};

use crate::{Error, Progress};

type Listener = dyn Fn(&Progress<'_>) + Send + Sync;

/// How work is carried out: on how many threads, who hears of it, and how it is stopped.
///
/// None of this changes a result.
///
/// ```
/// use retort_rl::oracles::Random;
/// use retort_rl::{Episode, Error, Player, Rollout, Runner, Seeds, envs};
///
/// let pole = envs::make("CartPole-v1", &[])?;
/// let play = |runner: &Runner| Rollout::new(&pole, Player::greedy(&Random)).play(Seeds::new(0, 9)?, runner, Episode::steps);
/// let runner = Runner::new().threads(3);
/// assert_eq!(play(&runner)?, play(&Runner::new().threads(1))?);
///
/// runner.stop().request();
/// assert!(matches!(play(&runner), Err(Error::Stopped)));
/// # Ok::<(), retort_rl::Error>(())
/// ```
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
    pub(crate) fn share<T: Send, E: Send>(
        &self,
        jobs: usize,
        worker: impl Fn(&Queue) -> Result<Vec<(usize, T)>, E> + Sync,
    ) -> Result<Vec<T>, E> {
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

    /// As [`map`](Self::map), for a job that cannot fail.
    pub(crate) fn map_surely<I: Sync, T: Send>(&self, items: &[I], job: impl Fn(&I) -> T + Sync) -> Vec<T> {
        let Ok(results) = self.share(items.len(), |queue| {
            Ok::<_, Infallible>(
                std::iter::from_fn(|| queue.draw()).map(|index| (index, job(&items[index]))).collect(),
            )
        });
        results
    }

    /// As [`map`](Self::map), but holds only a few results for each thread, and passes them on in order.
    pub(crate) fn map_in_turn<I: Sync, T: Send>(
        &self,
        items: &[I],
        job: impl Fn(&I) -> Result<T, Error> + Sync,
        mut take: impl FnMut(T) -> Result<(), Error>,
    ) -> Result<(), Error> {
        const HELD_A_THREAD: usize = 8;
        items.chunks(HELD_A_THREAD * self.threads).try_for_each(|items| {
            // Errors wait for their turn too, so the one that is heard of does not depend on the threads.
            self.map_surely(items, &job).into_iter().try_for_each(|result| take(result?))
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
