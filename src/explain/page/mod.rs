//! The page: its sources, and the data that its scripts draw.
//!
//! Users' text reaches it only inside JSON, and the scripts put it only in text nodes.

mod choose;
mod story;

use foldhash::HashSet;
use serde::Serialize;
use serde_json::{Value, json};

use super::Explain;
use super::figures::figures;
use super::source::Source;
use super::survey::Survey;
use super::tracer::Tracer;
use crate::{Error, Runner, Side};

const SKELETON: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPTS: [&str; 8] = [
    include_str!("scripts/common.js"),
    include_str!("scripts/runs.js"),
    include_str!("scripts/view.js"),
    include_str!("scripts/plots.js"),
    include_str!("scripts/decision.js"),
    include_str!("scripts/program.js"),
    include_str!("scripts/summary.js"),
    include_str!("scripts/player.js"),
];

const LISTED_FAILURES: usize = 60;

/// What the page holds beside an overview's public figures.
#[derive(Clone, Debug)]
pub(super) struct Page {
    summary: Value,
    /// Each episode's JSON, which the page parses only when it is chosen.
    stories: Vec<String>,
}

impl Explain<'_> {
    pub(super) fn page(
        &self,
        tracers: &[Tracer<'_>],
        survey: &Survey,
        runner: &Runner,
    ) -> Result<Page, Error> {
        let (disagreements, (program, listing)) =
            (choose::disagreements(survey), (self.policy.program(), &tracers[0].listing));
        let chosen = choose::cases(survey, &disagreements);
        if chosen.is_empty() {
            return Err(Error::Setting("there is no episode with a step to explain".into()));
        }
        let stories =
            runner.map(&chosen, |&(case, _)| self.story(tracers, survey, case, chosen.len(), runner))?;
        let (actions, name) =
            (tracers[0].spaces.action.labels(), |case: usize| self.source.describe(survey.cases[case].start));
        let disagreements = disagreements.iter().map(|&(verdict, share)| {
            let example = stories.iter().enumerate().find_map(|(episode, story)| story.example_of(verdict, episode));
            let oracle = verdict.oracle.map(|action| &actions[action]);
            json!({"line": verdict.line, "program": actions[verdict.program], "oracle": oracle, "share": share, "example": example})
        });
        let failures = [Side::Program, Side::Oracle].map(|side| {
            let failed: Vec<usize> =
                (0..survey.cases.len()).filter(|&case| survey.cases[case].is_failed_by(side)).collect();
            let shown = |case: usize| chosen.iter().position(|&(own, _)| own == case);
            let listed = failed
                .iter()
                .enumerate()
                .filter(|&(rank, &case)| rank < LISTED_FAILURES || shown(case).is_some());
            let listed = listed.map(|(_, &case)| json!({"name": name(case), "episode": shown(case)}));
            let is_known = survey.runs(side).any(|run| run.outcome.solved.is_some());
            is_known
                .then(|| json!({"side": side, "count": failed.len(), "listed": listed.collect::<Vec<_>>()}))
        });
        let lines = listing
            .lines()
            .iter()
            .map(|line| json!({"depth": line.depth, "phrases": line.phrases, "outcome": line.outcome}));
        let caveats = match (&survey.report, self.source) {
            (Some(report), _) => report.caveats(),
            (None, Source::Data(..)) => {
                vec!["If the program was fitted to these episodes, the figures flatter it.".into()]
            }
            _ => Vec::new(),
        };
        let starts: HashSet<u64> =
            survey.cases.iter().filter_map(|case| Some(case.tallies().next()?.outcome.start)).collect();
        let summary = json!({
            "name": self.name,
            "tests": program.size(),
            "env": self.source.env_name(),
            "oracle": self.source.oracle_name(),
            "mode": survey.mode,
            "is_recorded": matches!(self.source, Source::Data(..)),
            "distinct_starts": starts.len(),
            "has_probabilities": self.source.scores_are_probabilities(),
            "distilled_from": program.source(),
            "text": self.policy.text().trim(),
            "functions": tracers[0].functions(),
            "lines": lines.collect::<Vec<_>>(),
            "figures": figures(survey),
            "caveats": caveats,
            "disagreements": disagreements.collect::<Vec<_>>(),
            "failures": failures.into_iter().flatten().collect::<Vec<_>>(),
            "stories": chosen.iter().map(|&(case, why)| json!({"name": name(case), "why": why})).collect::<Vec<_>>(),
            "opening": {"driver": self.driver()?, "step": self.first_step},
        });
        Ok(Page { summary, stories: stories.into_iter().map(|story| story.json).collect() })
    }
}

/// JSON that cannot end its `<script>` element or open a comment in it.
fn inert(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default().replace('<', "\\u003c")
}

/// The page, with the use of each rule and the number of episodes.
pub(super) fn html(page: &Page, rules: &impl Serialize, episodes: usize) -> String {
    let mut summary = page.summary.clone();
    (summary["rules"], summary["episodes"]) = (json!(rules), json!(episodes));
    let element =
        |id: &str, json: &str| format!("<script type=\"application/json\" id=\"{id}\">{json}</script>\n");
    let stories =
        page.stories.iter().enumerate().map(|(index, story)| element(&format!("story-{index}"), story));
    let data = element("summary", &inert(&summary)) + &stories.collect::<String>();
    // The data goes in last, so that no text of its own is taken for a placeholder.
    SKELETON.replace("/* style */", STYLE).replace("/* scripts */", &SCRIPTS.join("\n")).replacen(
        "<!-- data -->",
        &data,
        1,
    )
}
