//! Answers go to standard output, and progress to standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::Instant;

use serde::Serialize;

use crate::{Error, Finalist, Progress};

/// Prints a line of the answer. A reader that has gone away, as `head` does, is no error.
pub fn say(line: impl Display) -> Result<(), Error> {
    match writeln!(io::stdout(), "{line}") {
        Err(source) if source.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Write { path: "standard output".into(), source })
        }
        _ => Ok(()),
    }
}

/// Prints a line of progress. Work goes on even if it cannot be shown.
pub fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub fn answer(figures: &(impl Display + Serialize), json: bool) -> Result<(), Error> {
    if json { say(serde_json::json!(figures)) } else { say(figures) }
}

pub fn progress_printer() -> impl Fn(&Progress<'_>) + Send + Sync {
    let started = Instant::now();
    move |progress| note(format_args!("{:5.1}s  {progress}", started.elapsed().as_secs_f64()))
}

/// A table of size against fidelity.
pub fn trade_off(finalists: &[Finalist]) -> String {
    let percent = |share: Option<f64>| share.map_or("-".into(), |share| format!("{:.1}%", share * 100.0));
    let rows = finalists.iter().map(|finalist| {
        let [solved, oracle, own] =
            [finalist.solved, Some(finalist.on_oracle_runs), finalist.on_program_runs].map(percent);
        let mark = if finalist.chosen { "  <- chosen" } else { "" };
        let mean_return = finalist.mean_return.map_or("-".into(), |mean| format!("{mean:.3}"));
        format!(
            "{:5}  {mean_return:>8}  {solved:>6}  {oracle:>24}  {own:>8}{mark}\n",
            finalist.program.size()
        )
    });
    let heading = if finalists.is_empty() {
        ""
    } else {
        "\ntests    return  solved  agreement: oracle's runs  own runs\n"
    };
    rows.fold(heading.into(), |table, row| table + &row)
}

/// How a command ended, as its exit status.
#[derive(Clone, Copy)]
pub enum Status {
    Done = 0,
    BelowMinimum = 1,
    BadInput = 2,
    Undecided = 3,
    /// What shells report for Ctrl-C.
    Stopped = 130,
}
