//! Reports on their way to Python.

use std::fmt::Display;

use serde::Serialize;

/// Figures as text for people, and as JSON.
pub type Figures = (String, String);

pub fn figures(report: &(impl Display + Serialize)) -> Figures {
    (report.to_string().replace("--expect-return", "expect_return"), serde_json::json!(report).to_string())
}
