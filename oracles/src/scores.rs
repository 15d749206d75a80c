//! From scores to an action. A fault completes the sentence "the oracle gave ...".

use crate::{Choices, ScoreKind};

/// Leaves room for half precision.
const SUM_TOLERANCE: f32 = 0.01;

impl Choices {
    /// Adds a turn's scores, one for each of `count` actions, and the first of the best as its action.
    ///
    /// A fault, such as NaN, is worded for [`OracleError::InvalidOutput`](crate::OracleError::InvalidOutput).
    pub fn push_scores(&mut self, scores: &[f32], kind: ScoreKind, count: usize) -> Result<(), String> {
        if scores.len() != count {
            return Err(format!("{} scores for {count} actions", scores.len()));
        }
        let action = best(scores)?;
        if kind == ScoreKind::Probabilities {
            check_distribution(scores)?;
        }
        self.actions.push(action);
        self.scores.extend(scores);
        Ok(())
    }
}

/// The index of the highest score, and the lowest such index on a tie.
#[inline]
pub(crate) fn best(scores: &[f32]) -> Result<usize, String> {
    let (mut best, mut highest, mut has_nan) = (0, f32::NEG_INFINITY, false);
    for (index, &score) in scores.iter().enumerate() {
        has_nan |= score.is_nan();
        // Selects, because a branch here is as hard to predict as the agent.
        best = std::hint::select_unpredictable(score > highest, index, best);
        highest = highest.max(score);
    }
    if has_nan {
        Err(format!("NaN among its scores: {scores:?}"))
    } else if highest.is_infinite() {
        Err(format!("scores whose highest is not finite: {scores:?}"))
    } else {
        Ok(best)
    }
}

/// Checks that no score is negative and that they add up to 1.
pub(crate) fn check_distribution(scores: &[f32]) -> Result<(), String> {
    if scores.iter().all(|&score| score >= 0.0) && (scores.iter().sum::<f32>() - 1.0).abs() <= SUM_TOLERANCE {
        return Ok(());
    }
    Err(format!("probabilities that are negative or do not add up to 1: {scores:?}"))
}
