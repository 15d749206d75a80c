use retort_envs::{Observations, Spaces};
use retort_oracles::{Choices, Cue, Oracle, Turn};

use crate::{Episode, Error, Runner};

/// Shows an oracle recorded episodes, and returns what `summarize` makes of each and of the oracle's choices.
pub(crate) fn replay_all<T: Send>(
    oracle: &dyn Oracle,
    spaces: &Spaces,
    episodes: &[Episode],
    runner: &Runner,
    summarize: impl Fn(&Episode, &[usize]) -> T + Sync,
) -> Result<Vec<T>, Error> {
    runner.share(episodes.len(), |queue| {
        let (mut actor, mut batch, mut choices) =
            (oracle.actor(spaces, 1)?, Observations::new(&spaces.observation), Choices::default());
        let mut replay = |episode: &Episode| {
            let cues = [Cue::Start { seed: episode.seed }]
                .into_iter()
                .chain(episode.actions.iter().map(|&action| Cue::After { action }));
            let mut chosen = Vec::with_capacity(episode.steps());
            for (cue, observation) in cues.zip(episode.observations.iter()).take(episode.steps()) {
                runner.go_on()?;
                batch.resize(0);
                batch.push(observation);
                actor.act(&[Turn { slot: 0, cue }], &batch, &mut choices)?;
                chosen.append(&mut choices.actions);
                choices.scores.clear();
            }
            Ok::<T, Error>(summarize(episode, &chosen))
        };
        std::iter::from_fn(|| queue.draw()).map(|index| Ok((index, replay(&episodes[index])?))).collect()
    })
}
