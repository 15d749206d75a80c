use std::fmt::{self, Write};

use serde::{Deserialize, Serialize};

/// One point of a learning curve.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The steps learnt from so far.
    pub steps: u64,
    /// The steps played so far, with those that only scored levels.
    pub played: u64,
    /// The policy's mean entropy in the last update, in nats.
    pub entropy: f64,
    /// Under ACCEL, the mean number of blocks in the buffer's levels.
    pub blocks: Option<f64>,
    /// The score on episodes that are never trained on. The agent with the best return here is kept.
    pub held_out: Score,
    /// Under ACCEL, the score on medium perfect mazes. It is only shown, and decides nothing.
    pub perfect_mazes: Option<Score>,
}

/// How an agent did over some episodes, with its actions sampled.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Score {
    /// The share that ended in success, if the environment has such a notion.
    pub solved: Option<f64>,
    /// The mean return.
    pub mean_return: f64,
}

impl Report {
    /// A learning curve as CSV, with a heading. A figure that does not apply is left empty.
    pub fn to_csv(curve: &[Self]) -> String {
        let mut text = "steps,played,entropy,blocks,held_out_solved,held_out_return,\
                        perfect_maze_solved,perfect_maze_return\n"
            .to_string();
        for report in curve {
            let scores = [Some(report.held_out), report.perfect_mazes]
                .map(|score| [score.and_then(|score| score.solved), score.map(|score| score.mean_return)]);
            let figures = [Some(report.entropy), report.blocks];
            let cells = (figures.iter().chain(scores.as_flattened()))
                .map(|figure| figure.map(|figure| format!("{figure:.4}")).unwrap_or_default());
            let _ =
                writeln!(text, "{},{},{}", report.steps, report.played, cells.collect::<Vec<_>>().join(","));
        }
        text
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "return {:.3}", self.mean_return)?;
        self.solved.iter().try_for_each(|solved| write!(f, ", {:.1}% solved", solved * 100.0))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2}M steps; held out: {}", self.steps as f64 / 1e6, self.held_out)?;
        self.perfect_mazes.iter().try_for_each(|score| write!(f, "; perfect mazes: {score}"))
    }
}
