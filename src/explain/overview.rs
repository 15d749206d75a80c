use retort_policies::Listing;
use serde::Serialize;

use super::Explain;
use super::page::{Page, html};
use super::survey::Survey;
use crate::{Error, Report, Runner, Side};

/// A program's rules over many episodes, with a few of those to play through.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Overview {
    /// How many episodes were measured.
    pub episodes: usize,
    /// The use of each rule that acts, on each side's runs.
    pub rules: Vec<RuleUse>,
    /// The seeds that the program does not solve.
    pub failed_seeds: Vec<u64>,
    /// The check, if there is a live oracle.
    pub check: Option<Report>,
    #[serde(skip)]
    page: Page,
}

/// How much one rule acts on one side's runs. As in a check, every episode weighs the same.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RuleUse {
    /// The index of its line in the program's rule text, blank lines left out.
    pub line: usize,
    /// Its text.
    pub rule: String,
    /// Who drove.
    pub driver: Side,
    /// The share of steps on which it acts.
    pub share: f64,
    /// The share of those on which its action is the oracle's most likely one, if that is known.
    pub agreement: Option<f64>,
}

impl Overview {
    /// One page that holds everything and needs no network.
    pub fn to_html(&self) -> String {
        html(&self.page, &self.rules, self.episodes)
    }
}

impl Explain<'_> {
    /// Measures the episodes, and traces the most telling ones.
    pub fn overview(&self, runner: &Runner) -> Result<Overview, Error> {
        let (tracers, _, _) = (self.tracers()?, self.first_start()?, self.driver()?);
        let survey = self.survey(&tracers, runner)?;
        let failed = survey.cases.iter().filter(|case| case.is_failed_by(Side::Program));
        let rules =
            [Side::Program, Side::Oracle].map(|driver| rule_uses(&survey, &tracers[0].listing, driver));
        Ok(Overview {
            episodes: survey.cases.len(),
            rules: rules.concat(),
            failed_seeds: failed.filter_map(|case| case.start.seed).collect(),
            page: self.page(&tracers, &survey, runner)?,
            check: survey.report,
        })
    }
}

fn rule_uses(survey: &Survey, listing: &Listing, driver: Side) -> Vec<RuleUse> {
    let shares = survey.shares(&[driver]);
    let acting =
        listing.lines().iter().enumerate().filter(|(_, line)| line.outcome.is_some() && !shares.is_empty());
    let uses = acting.map(|(line, text)| {
        let own: Vec<_> = shares.iter().filter(|(verdict, _)| verdict.line == line).collect();
        let [share, differing] = [false, true].map(|only| {
            own.iter()
                .filter(|(verdict, _)| !only || verdict.differs())
                .fold(0.0, |sum, (_, share)| sum + *share)
        });
        let agreement = own.first().and_then(|(verdict, _)| verdict.oracle).map(|_| 1.0 - differing / share);
        RuleUse { line, rule: text.to_string(), driver, share, agreement }
    });
    uses.collect()
}
