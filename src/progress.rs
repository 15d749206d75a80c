use std::fmt;

use crate::{Assessment, Round, Score, Verification};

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
    Learned(&'a Round),
    /// The curriculum's result has been scored on fresh tasks of this length, or on whole episodes.
    Evaluated(Option<usize>, &'a Score),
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
            Self::Learned(Round { length, score, new_functions, functions, .. }) => {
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

pub(crate) fn tasks_of(length: Option<usize>) -> String {
    length.map_or("whole episodes".into(), |length| format!("length {length}"))
}
