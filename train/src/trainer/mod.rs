//! A run of training, from its first update to its best agent.

mod saved;

use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::accel::{Buffer, Round};
use crate::held_out::HeldOut;
use crate::network::{Features, Network, Sight};
use crate::ppo::{Lane, Learner, TEAM, Team, collect};
use crate::seeds::{Stream, stream, training_seed};
use crate::{Accel, Agent, Report, Settings, Task, TrainError};

/// A run of training.
///
/// The task and the settings decide the result on one kind of processor. The number of threads does not, and
/// nor does going through a [`checkpoint`](Self::checkpoint).
pub struct Trainer {
    task: Task,
    settings: Settings,
    pool: Arc<ThreadPool>,
    latest: Agent,
    best: Agent,
    learner: Learner,
    teams: Vec<Team>,
    /// Empty unless the task is ACCEL.
    buffer: Buffer,
    updates: u64,
    rollouts: u64,
    curve: Vec<Report>,
}

impl Trainer {
    /// A run at its start, on at most this many threads.
    pub fn new(task: Task, settings: Settings, threads: usize) -> Result<Self, TrainError> {
        settings.check()?;
        let (env, sight) = match &task {
            Task::Accel(accel) => accel.check().and_then(|()| Ok((Accel::env()?, Sight::WallsAndGoals)))?,
            Task::Env(env) => (env.clone(), Sight::Everything),
        };
        let (space, actions) = (env.spaces().observation.clone(), &env.spaces().action);
        let actions = if matches!(task, Task::Accel(_)) { actions.basic() } else { actions.count() };
        let (features, mut rng) = (Features::new(&space, sight), stream(settings.seed, Stream::Weights, 0));
        let network = Network::new(settings.architecture, features, actions, &mut rng)?;

        let mut teams: Vec<Team> = (0..settings.lanes / TEAM).map(|_| Team::default()).collect();
        let mut rng = stream(settings.seed, Stream::FirstEpisodes, 0);
        for team in &mut teams {
            let lanes = (0..TEAM).map(|_| Lane::new(env.make()?, training_seed(&mut rng)));
            team.field(lanes.collect::<Result<_, _>>()?, &network);
        }
        let pool = (ThreadPoolBuilder::new().num_threads(threads.clamp(1, teams.len())).build())
            .map_err(|error| TrainError::Setting(format!("cannot start {threads} threads: {error}")))?;
        let (learner, latest) = (Learner::new(&network, &settings), Agent { network, space });
        let (pool, best, buffer, curve) = (Arc::new(pool), latest.clone(), Buffer::default(), Vec::new());
        Ok(Self {
            task,
            settings,
            pool,
            latest,
            best,
            learner,
            teams,
            buffer,
            updates: 0,
            rollouts: 0,
            curve,
        })
    }

    /// Makes one update, and gives a report if one is due. A finished run stays as it is.
    pub fn advance(&mut self) -> Result<Option<Report>, TrainError> {
        if self.is_finished() {
            return Ok(None);
        }
        self.pool.clone().install(|| {
            let entropy = self.update()?;
            self.settings.is_report_due(self.updates).then(|| self.report(entropy)).transpose()
        })
    }

    /// Whether it has learnt from all the steps that the settings ask for.
    pub fn is_finished(&self) -> bool {
        self.updates >= self.settings.updates()
    }

    /// The steps learnt from so far.
    pub fn steps(&self) -> u64 {
        self.updates * self.settings.rollout()
    }

    /// Every report so far.
    pub fn curve(&self) -> &[Report] {
        &self.curve
    }

    /// The agent as it is now.
    pub fn latest(&self) -> &Agent {
        &self.latest
    }

    /// The agent of [`best_report`](Self::best_report); before any report, the untrained one.
    pub fn best(&self) -> &Agent {
        &self.best
    }

    /// The report with the highest held-out return, and the latest of equals.
    pub fn best_report(&self) -> Option<&Report> {
        self.curve.iter().max_by(|one, other| one.held_out.mean_return.total_cmp(&other.held_out.mean_return))
    }

    /// Plays and learns, and returns the policy's entropy.
    fn update(&mut self) -> Result<f64, TrainError> {
        let diverged = TrainError::Diverged { steps: self.steps() };
        let Self { settings, teams, buffer, latest: Agent { network, .. }, .. } = self;
        let (update, rng) = (self.updates, &mut stream(settings.seed, Stream::Update, self.updates));
        self.rollouts += match &self.task {
            Task::Accel(accel) => Round { accel, settings, network, buffer, teams, update, rng }.play()?,
            Task::Env(_) => collect(teams, network, settings, rng).map(|()| 1)?,
        };
        let (rollouts, rate) = (teams.iter().map(|team| &team.rollout), settings.learning_rate_at(update));
        let entropy = self.learner.learn(network, rollouts.collect(), settings, rate, rng).ok_or(diverged)?;
        self.updates += 1;
        Ok(entropy)
    }

    fn report(&mut self, entropy: f64) -> Result<Report, TrainError> {
        let network = &self.latest.network;
        let is_accel = matches!(self.task, Task::Accel(_));
        let report = Report {
            steps: self.steps(),
            played: self.rollouts * self.settings.rollout(),
            entropy,
            blocks: self.buffer.mean_blocks(),
            held_out: HeldOut::deciding(&self.task)?.score(network)?,
            perfect_mazes: is_accel.then(|| HeldOut::perfect_mazes()?.score(network)).transpose()?,
        };
        self.curve.push(report.clone());
        if self.best_report().is_some_and(|best| best.steps == report.steps) {
            self.best = self.latest.clone();
        }
        Ok(report)
    }
}
