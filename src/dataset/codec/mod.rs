//! Episodes as streams of like bytes, in which whatever can be predicted is zero or left out.

mod category;
mod field;
mod map;
mod planes;
mod symbols;
mod view;
mod window;

use bytemuck::{cast_slice, cast_slice_mut};
use retort_envs::ObservationSpace;

use super::wire::{Malformed, Stream, require};
use super::{DatasetError, Header};
use crate::Episode;
use field::FieldCoder;

// The bits of an episode's flags.
const TERMINATED: u8 = 1;
const TRUNCATED: u8 = 2;
const JUDGED: u8 = 4;
const SOLVED: u8 = 8;
const DEVIATES: u8 = 16;

/// The most memory that one episode may take.
pub const MAX_EPISODE_BYTES: usize = 1 << 30;

/// The streams that every dataset has. Those of the observation's fields follow them.
const COMMON_STREAMS: usize = 10;

/// One or more episodes, coded but not compressed.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub seeds: Vec<Option<u64>>,
    pub steps: usize,
    pub streams: Vec<Stream>,
}

impl Batch {
    pub fn bytes(&self) -> usize {
        self.streams.iter().map(|stream| stream.bytes.len()).sum()
    }

    pub fn clear(&mut self) {
        self.seeds.clear();
        self.steps = 0;
        self.streams.iter_mut().for_each(|stream| stream.bytes.clear());
    }

    pub fn extend(&mut self, other: &Self) {
        self.seeds.extend(&other.seeds);
        self.steps += other.steps;
        self.streams.resize_with(other.streams.len(), Stream::default);
        self.streams.iter_mut().zip(&other.streams).for_each(|(own, other)| own.put(&other.bytes));
    }
}

/// Codes the episodes of one header. Nothing that it learns of an episode is used for the next.
#[derive(Clone)]
pub struct Codec {
    space: ObservationSpace,
    actions: usize,
    /// The scores that are stored for each step.
    scores: usize,
    fields: Vec<FieldCoder>,
}

impl Codec {
    pub fn new(Header { spaces, scores, .. }: &Header) -> Self {
        Self {
            space: spaces.observation.clone(),
            actions: spaces.action.count(),
            scores: scores.map_or(0, |_| spaces.action.count()),
            fields: spaces
                .observation
                .fields()
                .iter()
                .map(|field| FieldCoder::new(field, &spaces.action))
                .collect(),
        }
    }

    pub fn stream_count(&self) -> usize {
        COMMON_STREAMS + self.fields.iter().map(FieldCoder::stream_count).sum::<usize>()
    }

    /// The most steps that an episode may have.
    pub fn max_steps(&self) -> usize {
        // A step has an observation, an action, a best action, a reward and perhaps scores.
        (MAX_EPISODE_BYTES / (8 * self.space.words() + 24 + 4 * self.scores)).saturating_sub(1)
    }

    /// Makes `out` a batch of this episode alone.
    pub fn encode(&mut self, episode: &Episode, out: &mut Batch) -> Result<(), DatasetError> {
        let refuse = |fault: String| DatasetError::BadEpisode { seed: episode.seed, fault };
        self.check(episode).map_err(refuse)?;
        out.clear();
        out.seeds.push(Some(episode.seed));
        out.steps = episode.steps();
        out.streams.resize_with(self.stream_count(), Stream::default);
        let (common, mut rest) = out.streams.split_at_mut(COMMON_STREAMS);
        if let [outlines, starts, actions, deviations, runs, rewards, scores @ ..] = common {
            let deviates = !episode.driver.best.is_empty() && episode.driver.best != episode.actions;
            let flags = [
                (TERMINATED, episode.terminated),
                (TRUNCATED, episode.truncated),
                (JUDGED, episode.solved.is_some()),
                (SOLVED, episode.solved == Some(true)),
                (DEVIATES, deviates),
            ];
            outlines.put_varint(episode.steps() as u64);
            outlines.put(&[flags.into_iter().map(|(bit, is_set)| bit * u8::from(is_set)).sum()]);
            starts.put(&episode.start.to_le_bytes());
            actions.put_all_below(episode.actions.iter().copied(), self.actions);
            if deviates {
                let pairs = episode.driver.best.iter().zip(&episode.actions);
                pairs.for_each(|(&best, &taken)| {
                    deviations.put_varint(if best == taken { 0 } else { best as u64 + 1 })
                });
            }
            for run in episode.rewards.chunk_by(|first, second| first.to_bits() == second.to_bits()) {
                runs.put_varint(run.len() as u64 - 1);
                rewards.put(&run[0].to_le_bytes());
            }
            if self.scores > 0 {
                planes::encode(episode.driver.scores.chunks_exact(self.scores).map(cast_slice), scores);
            }
        }
        for (coder, field) in self.fields.iter_mut().zip(self.space.fields()) {
            let streams;
            (streams, rest) = rest.split_at_mut(coder.stream_count());
            let outside = || refuse(format!("has a value outside the space of its field `{}`", field.name()));
            coder.encode(field, episode, streams).ok_or_else(outside)?;
        }
        Ok(())
    }

    fn check(&self, episode: &Episode) -> Result<(), String> {
        let (steps, best) = (episode.steps(), &episode.driver.best);
        if episode.observations.space() != &self.space {
            return Err("has another observation space than the dataset".into());
        }
        if !(1..=self.max_steps()).contains(&steps) {
            return Err(format!("has {steps} steps, and must have 1 to {}", self.max_steps()));
        }
        let lengths = [
            ("observations", episode.observations.len(), steps + 1),
            ("rewards", episode.rewards.len(), steps),
            ("best actions", best.len(), if best.is_empty() { 0 } else { steps }),
            ("scores", if self.scores == 0 { 0 } else { episode.driver.scores.len() }, steps * self.scores),
        ];
        if let Some((what, found, needed)) = lengths.into_iter().find(|(_, found, needed)| found != needed) {
            return Err(format!("has {found} {what}, and its {steps} steps need {needed}"));
        }
        let outside = |actions: &[usize]| actions.iter().copied().find(|&action| action >= self.actions);
        let action = outside(&episode.actions).or_else(|| outside(best));
        action.map_or(Ok(()), |action| Err(format!("has action {action}, outside the action space")))
    }

    /// Reads the next episode from the streams of a batch.
    pub fn decode(&mut self, seed: u64, streams: &mut [Stream]) -> Result<Episode, Malformed> {
        let (common, mut rest) = streams.split_at_mut_checked(COMMON_STREAMS).ok_or(Malformed)?;
        let [outlines, starts, actions, deviations, runs, rewards, scores @ ..] = common else {
            return Err(Malformed);
        };
        let (steps, [flags]) = (outlines.below(self.max_steps() + 1)?, outlines.array()?);
        require(steps > 0 && flags < 2 * DEVIATES)?;
        let mut episode = Episode::new(&self.space, seed);
        episode.start = starts.u64()?;
        (episode.terminated, episode.truncated) = (flags & TERMINATED != 0, flags & TRUNCATED != 0);
        episode.solved = (flags & JUDGED != 0).then_some(flags & SOLVED != 0);
        episode.actions = actions.all_below(steps, self.actions)?;
        episode.driver.best.clone_from(&episode.actions);
        if flags & DEVIATES != 0 {
            for best in &mut episode.driver.best {
                *best = deviations.below(self.actions + 1)?.checked_sub(1).unwrap_or(*best);
            }
        }
        episode.rewards.reserve_exact(steps);
        while episode.rewards.len() < steps {
            let end = episode.rewards.len() + runs.below(steps - episode.rewards.len())? + 1;
            episode.rewards.resize(end, f64::from_bits(rewards.u64()?));
        }
        if self.scores > 0 {
            require(scores[0].rest().len() >= steps * self.scores)?;
            episode.driver.scores = vec![0.0; steps * self.scores];
            planes::decode(episode.driver.scores.chunks_exact_mut(self.scores).map(cast_slice_mut), scores)?;
        }
        // No memory is taken for observations that the streams cannot hold.
        let least =
            self.fields.iter().zip(self.space.fields()).map(|(coder, field)| coder.least_bytes(field));
        require(
            rest.iter().map(|stream| stream.rest().len()).sum::<usize>()
                >= (steps + 1) * least.sum::<usize>(),
        )?;
        episode.observations.resize(steps + 1);
        for (coder, field) in self.fields.iter_mut().zip(self.space.fields()) {
            let streams;
            (streams, rest) = rest.split_at_mut_checked(coder.stream_count()).ok_or(Malformed)?;
            coder.decode(field, &mut episode, streams)?;
        }
        Ok(episode)
    }
}
