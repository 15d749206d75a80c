//! Saving a run, and going on with it.

use serde::{Deserialize, Serialize};

use super::Trainer;
use crate::accel::Buffer;
use crate::adam::Adam;
use crate::checkpoint::{damaged, open, same_run, seal, settings_text};
use crate::ppo::{Episode, Team};
use crate::{Accel, Architecture, Report, Settings, Task, TrainError};

#[derive(Serialize, Deserialize)]
struct Saved {
    description: String,
    updates: u64,
    rollouts: u64,
    latest: Vec<f32>,
    best: Vec<f32>,
    adam: Adam,
    buffer: Buffer,
    teams: Vec<SavedTeam>,
    curve: Vec<Report>,
}

/// A team's episodes in flight.
#[derive(Serialize, Deserialize)]
struct SavedTeam {
    episodes: Vec<Episode>,
    hidden: Vec<f32>,
    cell: Vec<f32>,
}

impl Trainer {
    /// Everything that [`resume`](Self::resume) needs.
    pub fn checkpoint(&self) -> Result<Vec<u8>, TrainError> {
        let save = |team: &Team| SavedTeam {
            episodes: team.lanes.iter().map(|lane| lane.episode.clone()).collect(),
            hidden: team.state.hidden.to_vec(),
            cell: team.state.cell.to_vec(),
        };
        // ACCEL starts every rollout afresh.
        let teams = if matches!(self.task, Task::Env(_)) { &self.teams[..] } else { &[] };
        seal(&Saved {
            description: self.description(),
            updates: self.updates,
            rollouts: self.rollouts,
            latest: self.latest.network.weights().into(),
            best: self.best.network.weights().into(),
            adam: self.learner.adam.clone(),
            buffer: self.buffer.clone(),
            teams: teams.iter().map(save).collect(),
            curve: self.curve.clone(),
        })
    }

    /// Moves to a checkpoint of a run with the same task and settings.
    pub fn resume(mut self, checkpoint: &[u8]) -> Result<Self, TrainError> {
        let saved: Saved = open(checkpoint)?;
        same_run(&saved.description, &self.description())?;
        let len = self.latest.network.weights().len();
        if [saved.latest.len(), saved.best.len(), saved.adam.weights()] != [len; 3] {
            return Err(damaged());
        }
        self.latest.network.change_weights(|weights| weights.copy_from_slice(&saved.latest));
        self.best.network.change_weights(|weights| weights.copy_from_slice(&saved.best));
        self.teams.iter_mut().zip(&saved.teams).try_for_each(|(team, saved)| saved.restore(team))?;
        self.learner.adam = saved.adam;
        Ok(Self {
            updates: saved.updates,
            rollouts: saved.rollouts,
            buffer: saved.buffer,
            curve: saved.curve,
            ..self
        })
    }

    /// All that decides the run, one setting a line.
    fn description(&self) -> String {
        let task = match &self.task {
            Task::Accel(Accel { capacity, replay_chance, staleness, edits, edit_every }) => {
                let task = "ACCEL";
                settings_text!(task, capacity, replay_chance, staleness, edits, edit_every)
            }
            Task::Env(task) => {
                let observation = &task.spaces().observation;
                settings_text!(task, observation)
            }
        };
        let Settings {
            architecture,
            seed,
            steps,
            lanes,
            horizon,
            epochs,
            minibatches,
            learning_rate,
            discount,
            lambda,
            clip,
            value_weight,
            entropy_weight,
            max_gradient_norm,
            reports,
        } = &self.settings;
        let network = match architecture {
            Architecture::Small => "small",
            Architecture::Published => "published",
        };
        task + &settings_text!(network, seed, steps, lanes, horizon, epochs, minibatches, learning_rate)
            + &settings_text!(
                discount,
                lambda,
                clip,
                value_weight,
                entropy_weight,
                max_gradient_norm,
                reports
            )
    }
}

impl SavedTeam {
    /// Plays the episodes again, up to where they were.
    fn restore(&self, team: &mut Team) -> Result<(), TrainError> {
        if [self.hidden.len(), self.cell.len()] != [team.state.cell.len(); 2] {
            return Err(damaged());
        }
        team.state.hidden.copy_from_slice(&self.hidden);
        team.state.cell.copy_from_slice(&self.cell);
        for (lane, episode) in team.lanes.iter_mut().zip(&self.episodes) {
            lane.restart(episode.seed)?;
            episode.actions.iter().try_for_each(|&action| lane.step(action).map(drop))?;
        }
        Ok(())
    }
}
