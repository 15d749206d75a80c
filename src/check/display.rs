//! Reports as text for people.

use std::fmt;

use super::{OfflineReport, Performance, Report};

const LISTED_SEEDS: usize = 8;

/// Rounded down, so that only a perfect share reads as 100%.
pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", (share * 1000.0 + 1e-6).floor() / 10.0)
}

fn percent_within(share: f64, [low, high]: [f64; 2]) -> String {
    format!("{:>6} ({} to {})", percent(share), percent(low), percent(high))
}

impl Performance {
    fn figures(&self) -> String {
        let solved = self
            .solved
            .zip(self.solved_interval)
            .map(|(solved, interval)| format!("   solved {}", percent_within(solved, interval)));
        let [low, high] = self.return_interval;
        format!("return {:.3} ({low:.3} to {high:.3}){}", self.mean_return, solved.unwrap_or_default())
    }
}

impl fmt::Display for Performance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{}, {}: {} episodes, {} steps, 95% intervals",
            self.name, self.actions, self.episodes, self.steps
        )?;
        f.write_str(&self.figures())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.envs.is_empty() {
            return f.write_str(&self.envs.iter().map(Self::to_string).collect::<Vec<_>>().join("\n\n"));
        }
        let Self { oracle, program, agreement, .. } = self;
        writeln!(f, "A program of {} tests against {} ({})", self.tests, oracle.name, oracle.actions)?;
        writeln!(
            f,
            "{}: {} episodes, {} distinct starts, 95% intervals\n",
            self.env, self.episodes, self.distinct_starts
        )?;
        writeln!(f, "oracle      {}\nprogram     {}", oracle.figures(), program.figures())?;
        let [low, high] = self.return_difference_interval;
        writeln!(f, "difference        {:+.3} ({low:+.3} to {high:+.3})", self.return_difference)?;
        writeln!(
            f,
            "agreement   {} on the oracle's runs",
            percent_within(agreement.on_oracle_runs, agreement.on_oracle_runs_interval)
        )?;
        write!(
            f,
            "            {} on the program's runs",
            percent_within(agreement.on_program_runs, agreement.on_program_runs_interval)
        )?;
        self.remarks()
            .iter()
            .enumerate()
            .try_for_each(|(index, remark)| write!(f, "{}{remark}", if index == 0 { "\n\n" } else { "\n" }))
    }
}

impl fmt::Display for OfflineReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "A program of {} tests against a dataset, 95% intervals\n", self.tests)?;
        for (side, played, which) in
            [("oracle ", &self.oracle, "held-out"), ("program", &self.program, "new")]
        {
            played.iter().try_for_each(|played| {
                writeln!(f, "{side}     {}   in {} {which} episodes", played.figures(), played.episodes)
            })?;
        }
        if let Some((share, interval)) =
            self.agreement.on_oracle_runs.zip(self.agreement.on_oracle_runs_interval)
        {
            writeln!(f, "agreement   {} on the oracle's runs", percent_within(share, interval))?;
        }
        write!(f, "\nNot measured: {}.", self.unavailable.join("; "))
    }
}

impl Report {
    /// What a reader of the figures must know.
    pub(crate) fn caveats(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if let Some(sampling) = &self.sampling {
            let (own, chance) =
                (percent(sampling.self_agreement), percent(sampling.probability_of_program_action));
            remarks.push(format!("The oracle takes its own most likely action on {own} of steps, and gives the program's a chance of {chance}."));
        }
        if self.return_difference_interval[0] > 0.0 {
            remarks.push("The program outscores the oracle, so it does not behave quite like it.".into());
        }
        if self.binding_confirmed == Some(false) {
            remarks.push(
                "The model's binding is unconfirmed: give --expect-return, or a trace in its description."
                    .into(),
            );
        }
        remarks
    }

    fn remarks(&self) -> Vec<String> {
        let mut remarks = self.caveats();
        for (side, seeds) in [("oracle", &self.only_oracle_solves), ("program", &self.only_program_solves)] {
            let listed: Vec<String> = seeds.iter().take(LISTED_SEEDS).map(u64::to_string).collect();
            let more = if seeds.len() > LISTED_SEEDS {
                format!(" and {} more", seeds.len() - LISTED_SEEDS)
            } else {
                String::new()
            };
            remarks.extend(
                (!seeds.is_empty())
                    .then(|| format!("Seeds that only the {side} solves: {}{more}", listed.join(", "))),
            );
        }
        let swaps = self
            .disagreements
            .iter()
            .take(3)
            .map(|swap| format!("{} for {} ({:.2}%)", swap.program, swap.oracle, swap.share * 100.0));
        let swaps = swaps.collect::<Vec<_>>().join(", ");
        remarks.extend(
            (!swaps.is_empty()).then(|| format!("Commonest disagreements: the program takes {swaps}")),
        );
        remarks
    }
}
