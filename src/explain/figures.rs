//! The figures at the head of a page, as text.

use serde::Serialize;

use super::survey::Survey;
use crate::check::percent;
use crate::{Estimate, Performance, Side};

/// One measure, on each side's runs.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Figure {
    name: &'static str,
    rows: Vec<Row>,
}

#[derive(Clone, Debug, Serialize)]
struct Row {
    side: Option<Side>,
    label: &'static str,
    value: String,
    /// One episode gives none.
    interval: Option<String>,
}

/// How many decimals suit a return.
pub(super) fn decimals(value: f64) -> usize {
    if value.abs() < 10.0 { 3 } else { 1 }
}

pub(super) fn figures(survey: &Survey) -> Vec<Figure> {
    let row = |side, label, (value, interval): (f64, [f64; 2]), text: &dyn Fn(f64) -> String| Row {
        side,
        label,
        value: text(value),
        interval: (survey.cases.len() > 1).then(|| interval.map(text).join(" to ")),
    };
    let [mut solved, mut returns, mut agreement] = [const { Vec::new() }; 3];
    for (side, who, whose) in
        [(Side::Program, "Program", "Program's runs"), (Side::Oracle, "Oracle", "Oracle's runs")]
    {
        let runs: Vec<_> = survey.runs(side).collect();
        let Some(first) = runs.first() else { continue };
        let played = Performance::new(String::new(), survey.mode, runs.iter().map(|run| &run.outcome));
        solved.extend(
            played.solved.zip(played.solved_interval).map(|figure| row(Some(side), who, figure, &percent)),
        );
        // Clips from the middle of episodes have neither an ending nor a reward.
        if played.solved.is_some() || runs.iter().any(|run| run.outcome.reward != 0.0) {
            let text = |value: f64| format!("{value:.*}", decimals(played.mean_return));
            returns.push(row(Some(side), who, (played.mean_return, played.return_interval), &text));
        }
        if first.counts.keys().any(|verdict| verdict.oracle.is_some()) {
            let mean: Estimate = runs.iter().map(|run| run.agreement()).collect();
            agreement.push(row(Some(side), whose, (mean.mean(), mean.clamped_interval()), &percent));
        }
    }
    returns.extend(survey.report.as_ref().map(|report| {
        let text = |value: f64| format!("{value:+.*}", decimals(report.oracle.mean_return));
        row(None, "Difference", (report.return_difference, report.return_difference_interval), &text)
    }));
    let all = [("Solved", solved), ("Agreement", agreement), ("Return", returns)];
    all.into_iter().filter(|(_, rows)| !rows.is_empty()).map(|(name, rows)| Figure { name, rows }).collect()
}
