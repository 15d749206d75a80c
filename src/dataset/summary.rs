use std::fmt;

use serde::Serialize;

use super::header::score_word;
use super::{Damage, Dataset};
use crate::ActionMode;

/// The ranges of seeds that are printed. The rest are counted.
const SHOWN_RANGES: usize = 4;

/// What `retort dataset info` prints.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The number of episodes that can be read.
    pub episodes: usize,
    /// The number of steps in them.
    pub steps: u64,
    /// The size of the file.
    pub bytes: u64,
    /// The environment's id and keywords.
    pub env: String,
    /// The fields of an observation.
    pub observation: String,
    /// The oracle's name.
    pub oracle: String,
    /// How it acted, if that is known.
    pub actions: Option<ActionMode>,
    /// What its scores mean, if they are stored.
    pub scores: Option<&'static str>,
    /// The first and last seed of each range.
    pub seeds: Vec<[u64; 2]>,
    /// Each piece of damage that is known, in words.
    pub damage: Vec<String>,
}

impl Dataset {
    /// Describes it, from the index alone.
    pub fn summary(&self) -> Summary {
        let header = self.header();
        Summary {
            episodes: self.len(),
            steps: self.steps(),
            bytes: self.bytes(),
            env: header.env_with_args(),
            observation: header.spaces.observation.to_string(),
            oracle: header.oracle.clone(),
            actions: header.actions,
            scores: header.scores.map(score_word::of),
            seeds: self.seed_ranges().into_iter().map(|range| range.into_inner().into()).collect(),
            damage: self.damage().iter().map(Damage::to_string).collect(),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let or_unknown = |text: &str| if text.is_empty() { "unknown".into() } else { text.to_string() };
        let range = |&[first, last]: &[u64; 2]| {
            if first == last { first.to_string() } else { format!("{first} to {last}") }
        };
        let mut seeds: Vec<String> = self.seeds.iter().take(SHOWN_RANGES).map(range).collect();
        seeds.extend(
            (self.seeds.len() > SHOWN_RANGES)
                .then(|| format!("{} more ranges", self.seeds.len() - SHOWN_RANGES)),
        );
        let mode = self.actions.map(|mode| format!(", {mode}")).unwrap_or_default();
        let scores = self.scores.map(|kind| format!(", with its {kind}")).unwrap_or_default();
        writeln!(f, "environment  {}", or_unknown(&self.env))?;
        writeln!(f, "observation  {}", self.observation)?;
        writeln!(f, "oracle       {}{mode}{scores}", or_unknown(&self.oracle))?;
        writeln!(f, "episodes     {}", self.episodes)?;
        writeln!(f, "seeds        {}", or_unknown(&seeds.join(", ")))?;
        writeln!(f, "steps        {}", self.steps)?;
        write!(f, "bytes        {}", self.bytes)?;
        if self.steps > 0 {
            write!(f, " ({:.2} a step)", self.bytes as f64 / self.steps as f64)?;
        }
        Ok(())
    }
}
