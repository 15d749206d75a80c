use std::any::Any;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use image::RgbImage;

use super::action::Action;
use super::blueprint::Blueprint;
use super::builder::Builder;
use super::camera::Camera;
use super::explore::explore;
use super::grid::Grid;
use super::starts::{Start, every_start};
use super::task::{Outcome, Task};
use super::world::World;
use crate::level::Level;
use crate::level::{Cell, Kind};
use crate::random::{Random, Script};
use crate::{ActionSpace, Env, EnvError, LevelGraph, ObservationMut, ObservationSpace, Spaces, Step};

/// A grid world. Every built-in MiniGrid id, maze and level file is one of these.
///
/// A clone goes on from the same state, and shares what never changes.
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
    camera: Camera,
    spaces: Spaces,
}

impl MiniGrid {
    /// The side of a cell in [`Env::render`], in pixels.
    pub const TILE_SIZE: u8 = 32;

    /// An environment whose every episode is this level.
    pub fn from_level(level: &Level) -> Result<Self, EnvError> {
        Self::from_blueprint(level.blueprint())
    }

    /// The grid world that an environment is, if it is one.
    pub fn behind(env: &dyn Env) -> Option<&Self> {
        env.as_any()?.downcast_ref()
    }

    pub(crate) fn from_blueprint(blueprint: Blueprint) -> Result<Self, EnvError> {
        let spaces = blueprint.spaces()?;
        if blueprint.settings.max_steps == 0 {
            return Err(EnvError::InvalidLevel("max_steps is 0".into()));
        }
        let (blank, camera) = (blueprint.blank_grid(), Camera::new(blueprint.settings));
        let state = Builder {
            world: World::new(blank.clone()),
            random: Random::new(0),
            obstacles: Vec::new(),
            scratch: Default::default(),
        };
        Ok(Self { design: Arc::new(Design { blueprint, blank, camera, spaces }), state, steps: 0 })
    }

    /// Starts one episode on a level of this environment's size, without allocating. The environment's own
    /// settings stay in force, and `seed` only chooses among the level's goal sites.
    pub fn reset_to(&mut self, level: &Level, seed: u64) -> Result<(), EnvError> {
        let bounds = self.state.bounds();
        if level.bounds() != bounds {
            let (own, given) = ((bounds.width, bounds.height), (level.width(), level.height()));
            let fault = format!("it is {}x{}, and the environment {}x{}", given.0, given.1, own.0, own.1);
            return Err(EnvError::InvalidLevel(fault));
        }
        self.clear(seed);
        level.paint(&mut self.state.world.grid);
        level.populate(&mut self.state);
        Ok(())
    }

    /// The side of its mazes, if its levels are all the perfect mazes of one size.
    #[doc(hidden)]
    pub fn perfect_maze_size(&self) -> Option<usize> {
        self.design.blueprint.is_perfect_maze.then(|| self.state.bounds().width as usize)
    }

    /// Every way in which a reset can go. Several may give the same level.
    ///
    /// `None` if steps are random, or if listing them takes more than `most_resets` resets.
    ///
    /// ```
    /// let mut env = retort_envs::MiniGrid::new("MiniGrid-DoorKey-5x5-v0", &[])?;
    /// assert_eq!(env.starts(10_000).map(|starts| starts.len()), Some(48));
    /// # Ok::<(), retort_envs::EnvError>(())
    /// ```
    #[doc(hidden)]
    pub fn starts(&mut self, most_resets: usize) -> Option<Vec<Start>> {
        let most_resets = if self.design.blueprint.has_obstacles { 0 } else { most_resets };
        every_start(most_resets, |values| {
            let (result, script) = self.reset_by_script(values);
            script.filter(|script| script.is_rejected || result.is_ok() && !script.is_too_long)
        })
    }

    /// Starts an episode in one of this environment's own [`starts`](Self::starts).
    #[doc(hidden)]
    pub fn reset_to_start(&mut self, start: &Start) -> Result<(), EnvError> {
        self.reset_by_script(start.0.to_vec()).0
    }

    fn reset_by_script(&mut self, values: Vec<u32>) -> (Result<(), EnvError>, Option<Script>) {
        self.clear(0);
        self.state.random.script = Some(Box::new(Script { values, ..Script::default() }));
        (self.generate(0), self.state.random.script.take().map(|script| *script))
    }

    /// Moves the agent to a cell that it can walk on. The direction is taken modulo 4.
    #[doc(hidden)]
    pub fn place_agent(&mut self, point: (usize, usize), direction: usize) -> Result<(), EnvError> {
        self.snapshot().set_start(point, direction)?;
        self.state.start_at((point.0 as i32, point.1 as i32), (direction % 4) as u8);
        Ok(())
    }

    /// A picture with cells of `tile_size` pixels, in which those that the agent sees are lighter.
    pub fn render_tiles(&self, tile_size: u8) -> RgbImage {
        let world = &self.state.world;
        let mut is_seen = vec![false; world.grid.bytes().len()];
        self.design.camera.seen_places(world).for_each(|place| is_seen[place] = true);
        self.snapshot().render_with(tile_size, |point| is_seen[world.grid.place(point)])
    }

    fn snapshot(&self) -> Level {
        Level::snapshot(&self.state.world, self.design.blueprint.settings)
    }

    /// Forgets the last episode, all but its cells.
    #[inline]
    fn clear(&mut self, seed: u64) {
        let Builder { world, random, obstacles, .. } = &mut self.state;
        (self.steps, *random) = (0, Random::new(seed));
        (world.agent, world.carrying, world.mission) = (Builder::NOWHERE, Cell::EMPTY, 0);
        world.set_task(Task::Reach);
        obstacles.clear();
    }

    #[inline]
    fn generate(&mut self, seed: u64) -> Result<(), EnvError> {
        let state = &mut self.state;
        state.world.grid.copy_from(&self.design.blank);
        (self.design.blueprint.generate)(state).map_err(|_| {
            // Stepping on regardless must not leave the grid.
            state.obstacles.clear();
            state.start_at((0, 0), 0);
            EnvError::NoRoom { seed }
        })
    }

    /// Farama judges a collision before the obstacles move, and takes any action past `forward` as `left`.
    #[inline(never)]
    fn act_among_obstacles(&mut self, action: usize) -> Option<Outcome> {
        let action = Action::ALL[if action <= Action::Forward as usize { action } else { 0 }];
        let world = &self.state.world;
        let is_clear = world.grid.at(world.ahead()).is_any(&[Kind::Empty, Kind::Goal]);
        self.state.move_obstacles();
        let outcome = self.state.world.act(action);
        if (action == Action::Forward) & !is_clear { Some(Outcome::Collision) } else { outcome }
    }

    /// Writes a row of the space that [`Blueprint::spaces`] gives.
    #[inline]
    fn write_observation(&self, world: &World, row: &mut [u64]) {
        if let [image @ .., direction, mission] = row {
            (*direction, *mission) = (u64::from(world.direction), world.mission as u64);
            self.design.camera.shoot(world, image);
        }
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
        self.clear(seed);
        self.generate(seed)
    }

    #[inline(always)]
    fn step(&mut self, action: usize) -> Result<Step, EnvError> {
        let outcome = if self.design.blueprint.has_obstacles {
            self.act_among_obstacles(action)
        } else {
            let Some(&known) = Action::ALL.get(action) else {
                return Err(EnvError::InvalidAction { action, count: Action::ALL.len() });
            };
            self.state.world.act(known)
        };
        let max_steps = self.design.blueprint.settings.max_steps;
        self.steps = self.steps.saturating_add(1);
        Ok(Step {
            reward: outcome.map_or(0.0, |outcome| outcome.ending().reward_after(self.steps, max_steps)),
            terminated: outcome.is_some(),
            truncated: self.steps >= max_steps,
        })
    }

    #[inline(always)]
    fn observe(&self, out: &mut ObservationMut<'_>) -> Result<(), EnvError> {
        let (row, expected) = (out.words(), self.observation_space().words());
        if row.len() != expected {
            return Err(EnvError::WrongLength { what: "the observation buffer", given: row.len(), expected });
        }
        self.write_observation(&self.state.world, row);
        Ok(())
    }

    fn is_success(&self, last: &Step) -> Option<bool> {
        Some(last.reward > 0.0)
    }

    fn render(&self) -> Option<RgbImage> {
        Some(self.render_tiles(Self::TILE_SIZE))
    }

    fn level(&self) -> Option<Level> {
        Some(self.snapshot())
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }

    fn state_key(&self) -> Option<u64> {
        let Builder { world, obstacles, .. } = &self.state;
        let mut hasher = DefaultHasher::new();
        (world.grid.bytes(), world.agent, world.direction, world.carrying).hash(&mut hasher);
        (world.mission, world.task(), obstacles).hash(&mut hasher);
        Some(hasher.finish())
    }

    fn level_graph(&self, max_states: usize) -> Option<LevelGraph> {
        let Blueprint { has_obstacles, settings, .. } = self.design.blueprint;
        if has_obstacles {
            return None;
        }
        let explored = explore(&self.state.world, max_states)?;
        let observe = |world: &World, row: &mut [u64]| self.write_observation(world, row);
        Some(explored.into_graph(self.observation_space(), settings.max_steps, observe))
    }
}
