use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::blueprint::Blueprint;
use super::builder::Builder;
use super::camera::Camera;
use super::cell::Cell;
use super::explore::explore;
use super::grid::Grid;
use super::random::Random;
use super::world::{Action, World};
use crate::{ActionSpace, Env, EnvError, LevelGraph, ObservationMut, ObservationSpace, Spaces, Step};

/// A grid world. Every built-in MiniGrid id, maze and level file is one of these.
#[derive(Clone)]
pub struct MiniGrid {
    design: Arc<Design>,
    state: Builder,
    steps: u32,
}

/// What the instances of one id share.
struct Design {
    blueprint: Blueprint,
    blank: Grid,
    spaces: Spaces,
}

impl MiniGrid {
    pub(crate) fn from_blueprint(blueprint: Blueprint) -> Result<Self, EnvError> {
        let blank = blueprint.blank_grid();
        let state = Builder {
            world: World::new(blank.clone()),
            random: Random::new(0),
            obstacles: Vec::new(),
            scratch: Default::default(),
        };
        Ok(Self {
            design: Arc::new(Design { spaces: blueprint.spaces()?, blank, blueprint }),
            state,
            steps: 0,
        })
    }
}

/// Writes a row of the space that [`Blueprint::spaces`] gives.
#[inline]
fn write_observation(camera: Camera, world: &World, row: &mut [u64]) {
    if let [image @ .., direction, mission] = row {
        camera.shoot(world, image);
        (*direction, *mission) = (u64::from(world.direction), world.mission as u64);
    }
}

impl Env for MiniGrid {
    #[inline]
    fn observation_space(&self) -> &ObservationSpace {
        &self.design.spaces.observation
    }

    #[inline]
    fn action_space(&self) -> &ActionSpace {
        &self.design.spaces.action
    }

    fn reset(&mut self, seed: u64) -> Result<(), EnvError> {
        let state = &mut self.state;
        self.steps = 0;
        state.random = Random::new(seed);
        state.obstacles.clear();
        state.world.grid.copy_from(&self.design.blank);
        (state.world.agent, state.world.carrying) = (Builder::NOWHERE, Cell::EMPTY);
        (self.design.blueprint.generate)(state).map_err(|_| {
            // Stepping on regardless must not leave the grid.
            state.obstacles.clear();
            state.start_at((0, 0), 0);
            EnvError::NoRoom { seed }
        })
    }

    #[inline]
    fn step(&mut self, action: usize) -> Result<Step, EnvError> {
        let max_steps = self.design.blueprint.max_steps;
        let Some(&known) = Action::ALL.get(action) else {
            return Err(EnvError::InvalidAction { action, count: Action::ALL.len() });
        };
        let outcome = self.state.world.act(known);
        self.steps = self.steps.saturating_add(1);
        Ok(Step {
            reward: outcome.map_or(0.0, |outcome| outcome.ending().reward_after(self.steps, max_steps)),
            terminated: outcome.is_some(),
            truncated: self.steps >= max_steps,
        })
    }

    #[inline]
    fn observe(&self, out: &mut ObservationMut<'_>) -> Result<(), EnvError> {
        let (row, expected) = (out.words(), self.observation_space().words());
        if row.len() != expected {
            return Err(EnvError::WrongLength { what: "the observation buffer", given: row.len(), expected });
        }
        write_observation(self.design.blueprint.camera, &self.state.world, row);
        Ok(())
    }

    fn is_success(&self, last: &Step) -> Option<bool> {
        Some(last.reward > 0.0)
    }

    fn state_key(&self) -> Option<u64> {
        let Builder { world, obstacles, .. } = &self.state;
        let mut hasher = DefaultHasher::new();
        (world.grid.bytes(), world.agent, world.direction, world.carrying).hash(&mut hasher);
        (world.mission, world.task(), obstacles).hash(&mut hasher);
        Some(hasher.finish())
    }

    fn level_graph(&self, max_states: usize) -> Option<LevelGraph> {
        let Blueprint { has_obstacles, camera, max_steps, .. } = self.design.blueprint;
        if has_obstacles {
            return None;
        }
        let explored = explore(&self.state.world, max_states)?;
        let observe = |world: &World, row: &mut [u64]| write_observation(camera, world, row);
        Some(explored.into_graph(self.observation_space(), max_steps, observe))
    }
}
