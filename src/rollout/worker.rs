//! One thread's share of a rollout: a batch of episodes in flight, each replaced as it ends.

use std::hash::BuildHasher;
use std::sync::atomic::Ordering;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use retort_envs::{Env, Observation, Observations};
use retort_oracles::{Actor, Choices, Cue, Oracle, ScoreKind, Turn};

use super::episode::draw;
use super::pace::Pace;
use super::{Episode, Opinions, Rollout};
use crate::runner::Queue;
use crate::seeds::{Generator, Purpose, generator};
use crate::{ActionMode, Error, Runner, Seeds};

pub(super) struct Worker<'a> {
    rollout: &'a Rollout<'a>,
    driver: Voice<'a>,
    shadows: Vec<Voice<'a>>,
    slots: Vec<Slot>,
}

/// An oracle at work, and its latest answers.
struct Voice<'a> {
    oracle: &'a dyn Oracle,
    actor: Box<dyn Actor + 'a>,
    choices: Choices,
    actions: usize,
    /// The scores that are read for each turn.
    width: usize,
}

struct Slot {
    env: Box<dyn Env>,
    job: usize,
    episode: Episode,
    sampler: Generator,
    seen: HashSet<u64>,
    steps_since_new: usize,
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.env.close();
    }
}

fn hash(observation: Observation<'_>) -> u64 {
    FixedState::default().hash_one(observation.words())
}

fn bad_oracle(oracle: &dyn Oracle, fault: &str) -> Error {
    Error::BadOracle { name: oracle.name(), fault: fault.into() }
}

impl<'a> Worker<'a> {
    pub fn new(rollout: &'a Rollout<'a>, slots: usize) -> Result<Self, Error> {
        let (driver, spaces) = (rollout.driver, rollout.env.spaces());
        if driver.mode == ActionMode::Sampled && driver.oracle.score_kind() != Some(ScoreKind::Probabilities)
        {
            return Err(bad_oracle(driver.oracle, "gives no probabilities, so it cannot be sampled"));
        }
        let voice = |oracle: &'a dyn Oracle, is_sampled: bool| {
            let (mut actor, actions) = (oracle.actor(spaces, slots)?, spaces.action.count());
            let width =
                oracle.score_kind().filter(|_| is_sampled || rollout.keeps_scores).map_or(0, |_| actions);
            if width == 0 {
                actor.spare_scores();
            }
            Ok::<_, Error>(Voice { oracle, actor, choices: Choices::default(), actions, width })
        };
        let slot = |_| {
            let (episode, sampler) = (Episode::new(&spaces.observation, 0), generator(Purpose::Sampling, 0));
            Ok(Slot {
                env: rollout.env.make()?,
                job: 0,
                episode,
                sampler,
                seen: HashSet::default(),
                steps_since_new: 0,
            })
        };
        Ok(Self {
            rollout,
            driver: voice(driver.oracle, driver.mode == ActionMode::Sampled)?,
            shadows: rollout.shadows.iter().map(|&oracle| voice(oracle, false)).collect::<Result<_, _>>()?,
            slots: (0..slots).map(slot).collect::<Result<_, Error>>()?,
        })
    }

    pub fn play<T>(
        mut self,
        seeds: Seeds<'_>,
        queue: &Queue,
        runner: &Runner,
        summarize: impl Fn(&Episode) -> Result<T, Error>,
    ) -> Result<Vec<(usize, T)>, Error> {
        let draw = || queue.draw().and_then(|job| Some((job, seeds.get(job)?)));
        let mut turns = Vec::new();
        for (slot, (job, seed)) in (0..self.slots.len()).zip(std::iter::from_fn(draw)) {
            turns.push(self.begin(slot, job, seed)?);
        }
        let (mut batch, mut summaries) =
            (Observations::new(&self.rollout.env.spaces().observation), Vec::new());
        let mut pace = Pace::new(self.step_bytes());
        while !turns.is_empty() {
            batch.resize(turns.len());
            for (row, turn) in turns.iter().enumerate() {
                self.slots[turn.slot].env.observe(&mut batch.at_mut(row))?;
            }
            self.shadows
                .iter_mut()
                .chain([&mut self.driver])
                .try_for_each(|voice| voice.ask(&turns, &batch))?;
            let mut live = 0;
            for row in 0..turns.len() {
                runner.go_on()?;
                let slot = turns[row].slot;
                turns[live] = match self.step(slot, row, batch.at(row))? {
                    Some(action) => Turn { slot, cue: Cue::After { action } },
                    None => {
                        let slots = self.slots.len();
                        let Slot { job, episode, .. } = &mut self.slots[slot];
                        runner.steps.fetch_add(episode.steps() as u64, Ordering::Relaxed);
                        summaries.push((*job, summarize(episode)?));
                        if pace.is_long(episode.steps(), slots) {
                            *episode = Episode::new(batch.space(), 0);
                        }
                        let Some((job, seed)) = draw() else { continue };
                        self.begin(slot, job, seed)?
                    }
                };
                live += 1;
            }
            turns.truncate(live);
            pace.admit(&mut turns, |slot| self.slots[slot].episode.steps());
        }
        Ok(summaries)
    }

    /// What an episode holds for each step: its action and reward, each opinion, and the observation if that is kept.
    fn step_bytes(&self) -> usize {
        let opinions = self.shadows.iter().chain([&self.driver]).map(|voice| 8 + 4 * voice.width);
        let words = self.rollout.env.spaces().observation.words();
        16 + opinions.sum::<usize>() + if self.rollout.keeps_observations { 8 * words } else { 0 }
    }

    fn begin(&mut self, index: usize, job: usize, seed: u64) -> Result<Turn, Error> {
        let slot = &mut self.slots[index];
        slot.env.reset(seed)?;
        slot.episode.restart(seed, self.shadows.len());
        slot.seen.clear();
        (slot.job, slot.sampler) = (job, generator(Purpose::Sampling, seed));
        Ok(Turn { slot: index, cue: Cue::Start { seed } })
    }

    /// Takes the driver's action for a row of the batch. Returns it, or `None` if the episode is over.
    #[inline]
    fn step(
        &mut self,
        slot: usize,
        row: usize,
        observation: Observation<'_>,
    ) -> Result<Option<usize>, Error> {
        let Slot { env, episode, sampler, seen, steps_since_new, .. } = &mut self.slots[slot];
        if episode.actions.is_empty() {
            episode.start = env.state_key().unwrap_or_else(|| hash(observation));
        }
        if self.rollout.keeps_observations {
            // Room is cleared for many steps at once. Each slot would otherwise miss the cache at every step.
            let step = episode.steps();
            if step == episode.observations.len() {
                episode.observations.resize(step + 16);
            }
            episode.observations.at_mut(step).words().copy_from_slice(observation.words());
        }
        self.driver.note(row, &mut episode.driver);
        self.shadows.iter().zip(&mut episode.shadows).for_each(|(voice, opinions)| voice.note(row, opinions));
        let action = match self.rollout.driver.mode {
            ActionMode::Greedy => self.driver.choices.actions[row],
            ActionMode::Sampled => draw(self.driver.scores(row), self.driver.choices.actions[row], sampler),
        };
        let step = env.step(action)?;
        episode.actions.push(action);
        episode.rewards.push(step.reward);
        let abandoned = self.rollout.patience.is_some_and(|patience| {
            *steps_since_new = if seen.insert(hash(observation)) { 0 } else { *steps_since_new + 1 };
            *steps_since_new >= patience
        });
        if !step.is_last() && !abandoned && episode.steps() < self.rollout.horizon {
            return if episode.steps() < Rollout::MAX_STEPS { Ok(Some(action)) } else { Err(self.endless()) };
        }
        (episode.terminated, episode.truncated, episode.solved) =
            (step.terminated, step.truncated, env.is_success(&step));
        if self.rollout.keeps_observations {
            episode.observations.resize(episode.steps());
            env.observe(&mut episode.observations.push_blank())?;
        }
        Ok(None)
    }

    #[cold]
    fn endless(&self) -> Error {
        let (env, steps) = (self.rollout.env, Rollout::MAX_STEPS);
        Error::Setting(format!("an episode of {env} has not ended after {steps} steps; give it a time limit"))
    }
}

impl Voice<'_> {
    fn ask(&mut self, turns: &[Turn], batch: &Observations) -> Result<(), Error> {
        self.choices.actions.clear();
        self.choices.scores.clear();
        self.actor.act(turns, batch, &mut self.choices)?;
        let Choices { actions, scores } = &self.choices;
        if actions.len() != turns.len() || self.width > 0 && scores.len() != turns.len() * self.width {
            return Err(bad_oracle(self.oracle, "gave the wrong number of actions or scores"));
        }
        match actions.iter().all(|&action| action < self.actions) {
            true => Ok(()),
            false => Err(bad_oracle(self.oracle, "chose an action outside the action space")),
        }
    }

    fn scores(&self, row: usize) -> &[f32] {
        &self.choices.scores[row * self.width..][..self.width]
    }

    #[inline]
    fn note(&self, row: usize, opinions: &mut Opinions) {
        opinions.best.push(self.choices.actions[row]);
        if self.width > 0 {
            opinions.scores.extend_from_slice(self.scores(row));
        }
    }
}

impl Rollout<'_> {
    /// As [`play`](Self::play), but the first error from `summarize` ends the rollout.
    pub(crate) fn try_play<T: Send>(
        &self,
        seeds: Seeds<'_>,
        runner: &Runner,
        summarize: impl Fn(&Episode) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        // A slow environment is commonly behind a lock, such as Python's, over which threads would only fight.
        let alone = self.env.step_budget().map(|_| runner.clone().threads(1));
        let runner = alone.as_ref().unwrap_or(runner);
        let wanted = self.shadows.iter().chain([&self.driver.oracle]).map(|oracle| oracle.batch_size()).max();
        let slots = wanted.unwrap_or(1).min(seeds.count().div_ceil(runner.thread_count())).max(1);
        runner.share(seeds.count(), |queue| Worker::new(self, slots)?.play(seeds, queue, runner, &summarize))
    }
}
