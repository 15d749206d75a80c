//! Reading a sample of a dataset's episodes.

use crate::seeds::{Purpose, generator};
use crate::{Dataset, Episode, Error, Seeds};

/// About this many steps are read, spread over the whole dataset.
const MOST_STEPS: u64 = 500_000;

/// Episodes from all over a dataset. One whose seed is unknown gets a fitting seed, as a level to be tried on.
pub(super) fn read_spread(data: &Dataset, seed: u64) -> Result<Vec<Episode>, Error> {
    let stride = data.steps().div_ceil(MOST_STEPS).max(1) as usize;
    let spare = Seeds::for_fitting(&mut generator(Purpose::Examples, seed), data.len());
    let episodes = data.episodes().step_by(stride).zip(data.seeds().step_by(stride)).enumerate().map(
        |(index, (episode, known))| {
            Ok(Episode { seed: known.or(spare.get(index)).unwrap_or_default(), ..episode? })
        },
    );
    episodes
        .filter(|episode: &Result<Episode, Error>| {
            !episode.as_ref().is_ok_and(|episode| episode.steps() == 0)
        })
        .collect()
}
