use std::path::Path;

use super::{Dataset, DatasetError, DatasetWriter};
use crate::{Error, Runner};

impl Dataset {
    /// Joins datasets that have the same header and no seed in common, in the order of their first seeds.
    ///
    /// Shards of a range of seeds give the same bytes as one recording of it.
    pub fn merge(parts: &[Self], out: impl AsRef<Path>, runner: &Runner) -> Result<Self, Error> {
        let first = parts.first().ok_or_else(|| Error::Setting("there are no datasets to merge".into()))?;
        for part in parts {
            part.header().require_like(first.header()).map_err(|cause| cause.at(part.path()))?;
        }
        let mut ranges: Vec<_> = parts
            .iter()
            .flat_map(|part| part.seed_ranges().into_iter().map(move |range| (range, part)))
            .collect();
        ranges.sort_by_key(|(range, _)| *range.start());
        if let Some([_, (range, part)]) =
            ranges.array_windows().find(|[(low, _), (high, _)]| high.start() <= low.end())
        {
            return Err(DatasetError::SharedSeed(*range.start()).at(part.path()));
        }

        let mut parts: Vec<&Self> = parts.iter().collect();
        parts.sort_by_key(|part| part.seeds().next());
        let mut writer = DatasetWriter::draft(out.as_ref(), first.header())?;
        for (episode, seed) in parts.into_iter().flat_map(|part| part.episodes().zip(part.seeds())) {
            runner.go_on()?;
            writer.push_with_seed(&episode?, seed)?;
        }
        writer.finish()
    }
}
