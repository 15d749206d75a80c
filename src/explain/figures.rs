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
    interval: String,
}

impl Row {
    fn new(
        side: Option<Side>,
        label: &'static str,
        (value, interval): (f64, [f64; 2]),
        text: fn(f64) -> String,
    ) -> Self {
        Self { side, label, value: text(value), interval: interval.map(text).join(" to ") }
    }
}

/// A return, to three decimals if it is small.
pub(super) fn amount(value: f64) -> String {
    format!("{value:.*}", if value.abs() < 10.0 { 3 } else { 1 })
}

pub(super) fn figures(survey: &Survey) -> Vec<Figure> {
    let [mut solved, mut returns, mut agreement, mut difference] = [const { Vec::new() }; 4];
    for (side, who, whose) in
        [(Side::Program, "Program", "Program's runs"), (Side::Oracle, "Oracle", "Oracle's runs")]
    {
        let runs: Vec<_> = survey.runs(side).collect();
        let Some(first) = runs.first() else { continue };
        let played = Performance::new(String::new(), survey.mode, runs.iter().map(|run| &run.outcome));
        solved.extend(
            played
                .solved
                .zip(played.solved_interval)
                .map(|figure| Row::new(Some(side), who, figure, percent)),
        );
        returns.push(Row::new(Some(side), who, (played.mean_return, played.return_interval), amount));
        if first.counts.keys().any(|verdict| verdict.oracle.is_some()) {
            let mean: Estimate = runs.iter().map(|run| run.agreement()).collect();
            agreement.push(Row::new(Some(side), whose, (mean.mean(), mean.clamped_interval()), percent));
        }
    }
    if let Some(report) = &survey.report {
        let signed = |value: f64| format!("{}{}", if value < 0.0 { "" } else { "+" }, amount(value));
        difference.push(Row::new(
            None,
            "Program less oracle",
            (report.return_difference, report.return_difference_interval),
            signed,
        ));
    }
    let all = [
        ("Solved", solved),
        ("Return", returns),
        ("Agreement", agreement),
        ("Return, seed by seed", difference),
    ];
    all.into_iter().filter(|(_, rows)| !rows.is_empty()).map(|(name, rows)| Figure { name, rows }).collect()
}
