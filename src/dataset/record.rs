//! From rollouts to a file.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use bytemuck::cast_slice;
use crossbeam::queue::SegQueue;
use foldhash::HashMap;
use retort_envs::EnvSpec;

use super::codec::{Batch, Codec};

use super::{Dataset, DatasetWriter, Header};
use crate::{Episode, Error, Player, Progress, Rollout, Runner, Seeds};

/// Episodes are played this many at a time, which bounds how many can wait for an earlier one to end.
/// Each round grows its buffers anew, so rounds are few.
const ROUND: usize = 1 << 19;

/// Plays episodes and stores them in the order of their seeds. The bytes are the same at any thread count.
///
/// After an error or a stop, the file keeps the episodes that were finished.
///
/// ```
/// use retort_rl::oracles::Random;
/// use retort_rl::{Player, Record, Runner, Seeds, envs};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("random.retort");
/// let maze = envs::make("MultiGrid-PerfectMazeSmall-v0", &[])?;
/// let record = Record::new(&maze, Player::greedy(&Random));
/// let dataset = record.create(&path, Seeds::new(0, 10)?, &Runner::new())?;
/// assert_eq!(dataset.episode(3)?.seed, 3);
///
/// // Seeds that the file has already are not played again.
/// assert_eq!(record.resume(&path, Seeds::new(0, 25)?, &Runner::new())?.len(), 25);
/// # Ok::<(), retort_rl::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Record<'a> {
    env: &'a EnvSpec,
    player: Player<'a>,
    keeps_scores: bool,
}

impl<'a> Record<'a> {
    /// A recording of `player`, without its scores.
    pub fn new(env: &'a EnvSpec, player: Player<'a>) -> Self {
        Self { env, player, keeps_scores: false }
    }

    /// Whether to store the oracle's score for every action at every step.
    pub fn scores(self, keeps_scores: bool) -> Self {
        Self { keeps_scores, ..self }
    }

    /// Records these seeds in a new file.
    pub fn create(
        &self,
        path: impl AsRef<Path>,
        seeds: Seeds<'_>,
        runner: &Runner,
    ) -> Result<Dataset, Error> {
        let header = self.header(runner)?;
        self.fill(DatasetWriter::create(&path, &header)?, seeds, runner)
    }

    /// Records those of these seeds that the file lacks. The file need not exist.
    pub fn resume(
        &self,
        path: impl AsRef<Path>,
        seeds: Seeds<'_>,
        runner: &Runner,
    ) -> Result<Dataset, Error> {
        self.fill(DatasetWriter::append(path, &self.header(runner)?)?, seeds, runner)
    }

    /// Records more episodes, on the seeds after the file's highest. The file need not exist.
    pub fn extend(&self, path: impl AsRef<Path>, episodes: usize, runner: &Runner) -> Result<Dataset, Error> {
        // A bad count is refused before a file is made.
        Seeds::new(0, episodes)?;
        let writer = DatasetWriter::append(path, &self.header(runner)?)?;
        let first = writer.earlier_seeds().last().map_or(0, |range| range.end().saturating_add(1));
        self.fill(writer, Seeds::new(first, episodes)?, runner)
    }

    fn rollout(&self) -> Rollout<'a> {
        Rollout::new(self.env, self.player).keep_observations().scores(self.keeps_scores)
    }

    fn header(&self, runner: &Runner) -> Result<Header, Error> {
        let oracle = self.player.oracle;
        let scores = oracle.score_kind().filter(|_| self.keeps_scores);
        if self.keeps_scores && scores.is_none() {
            return Err(Error::BadOracle { name: oracle.name(), fault: "gives no scores to store".into() });
        }
        Ok(Header {
            scores,
            fingerprint: Some(self.fingerprint(runner)?),
            ..Header::new(self.env, self.player)
        })
    }

    /// A checksum of what is seen and done early on a few levels. Scores are left out, as runtimes round differently.
    ///
    /// Files are appended to only under the same fingerprint, so its recipe must never change.
    fn fingerprint(&self, runner: &Runner) -> Result<u32, Error> {
        const EPISODES: usize = 8;
        const STEPS: usize = 64;
        let trace = |episode: &Episode| {
            let mut sum = crc32fast::Hasher::new();
            episode.observations.iter().for_each(|observation| sum.update(cast_slice(observation.words())));
            episode.actions.iter().for_each(|&action| sum.update(&(action as u64).to_le_bytes()));
            sum.finalize().to_le_bytes()
        };
        Ok(crc32fast::hash(
            self.rollout().horizon(STEPS).play(Seeds::new(0, EPISODES)?, runner, trace)?.as_flattened(),
        ))
    }

    fn fill(&self, writer: DatasetWriter, seeds: Seeds<'_>, runner: &Runner) -> Result<Dataset, Error> {
        let stored = writer.earlier_seeds().to_vec();
        let is_stored = |seed: &u64| {
            stored
                .get(stored.partition_point(|range| range.end() < seed))
                .is_some_and(|range| range.contains(seed))
        };
        let mut wanted =
            (0..seeds.count()).filter_map(|index| seeds.get(index)).filter(|seed| !is_stored(seed));
        let spare = SegQueue::new();
        let mut sink =
            Sink { reported: writer.saved(), writer, next: 0, early: BTreeMap::new(), spare: &spare };
        let rounds = std::iter::repeat_with(|| Vec::from_iter(wanted.by_ref().take(ROUND)));
        let mut rounds = rounds.take_while(|round| !round.is_empty());
        if let Err(error) = rounds.try_for_each(|round| self.play_round(&round, &mut sink, runner)) {
            // The first error is the one to hear of, even if saving fails too.
            let _ = sink.writer.save();
            sink.report(runner);
            return Err(error);
        }
        let dataset = sink.writer.finish()?;
        runner.report(Progress::Saved(dataset.len() as u64));
        Ok(dataset)
    }

    fn play_round(&self, seeds: &[u64], sink: &mut Sink<'_>, runner: &Runner) -> Result<(), Error> {
        let turns: HashMap<u64, usize> = seeds.iter().copied().zip(sink.next..).collect();
        if turns.len() < seeds.len() {
            return Err(Error::Setting("a seed is listed twice".into()));
        }
        let (codecs, blank, spare) = (SegQueue::new(), Codec::new(sink.writer.header()), sink.spare);
        let sink = Mutex::new(sink);
        self.rollout().try_play(Seeds::listed(seeds), runner, |episode| {
            // Episodes are coded on the threads that played them, and wait for their turn in that small form.
            let mut codec = codecs.pop().unwrap_or_else(|| blank.clone());
            let mut coded = spare.pop().unwrap_or_default();
            let outcome = codec.encode(episode, &mut coded);
            codecs.push(codec);
            let mut sink = sink.lock().unwrap_or_else(PoisonError::into_inner);
            outcome.map_err(|cause| cause.at(sink.writer.path()))?;
            sink.accept(turns[&episode.seed], coded, runner)
        })?;
        Ok(())
    }
}

/// Puts episodes back in the order of their seeds, and writes them.
struct Sink<'a> {
    writer: DatasetWriter,
    next: usize,
    early: BTreeMap<usize, Batch>,
    /// Batches to use again, so that coding an episode allocates nothing.
    spare: &'a SegQueue<Batch>,
    reported: u64,
}

impl Sink<'_> {
    fn accept(&mut self, turn: usize, episode: Batch, runner: &Runner) -> Result<(), Error> {
        self.early.insert(turn, episode);
        while let Some(episode) = self.early.remove(&self.next) {
            self.writer.push_coded(&episode)?;
            self.spare.push(episode);
            self.next += 1;
        }
        self.report(runner);
        Ok(())
    }

    fn report(&mut self, runner: &Runner) {
        if self.writer.saved() > self.reported {
            self.reported = self.writer.saved();
            runner.report(Progress::Saved(self.reported));
        }
    }
}
