//! What the environment can show of an episode, found by taking its actions again.

use foldhash::HashSet;
use image::{RgbImage, imageops};
use retort_envs::{Env, EnvSpec, Level, Observations};
use serde::Serialize;

use super::column::Table;
use super::tile::Tile;
use crate::{Episode, Error, Runner};

/// Pictures are shrunk to fit a square of this side.
const PICTURE_SIDE: u32 = 360;

/// An episode that its environment can play again.
#[derive(Clone, Debug)]
pub(super) struct Scenery {
    env: EnvSpec,
    seed: u64,
    pub map: Option<Map>,
}

/// A grid world over time. Cells are numbered row by row, and hold the numbers of tiles.
#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Map {
    pub width: usize,
    /// At the start.
    pub cells: Vec<usize>,
    /// From which step which cell holds which tile.
    pub changes: Vec<[usize; 3]>,
    /// The agent's cell at each step.
    pub places: Vec<usize>,
    /// Its direction at each step: east, south, west or north.
    pub directions: Vec<usize>,
    /// At which step it had first walked between which two cells.
    pub trail: Vec<[usize; 3]>,
}

/// An environment that is closed when it is dropped.
struct Instance(Box<dyn Env>);

impl Instance {
    fn start(env: &EnvSpec, seed: u64) -> Result<Self, Error> {
        let mut instance = Self(env.make()?);
        instance.0.reset(seed)?;
        Ok(instance)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl Scenery {
    /// Replays the first `steps`. `None` if that gives other observations, as for a clip from mid-episode.
    pub fn replay(
        (env, seed): (&EnvSpec, u64),
        episode: &Episode,
        steps: usize,
        tiles: &mut Table<Tile>,
        runner: &Runner,
    ) -> Result<Option<Self>, Error> {
        let (mut instance, mut seen) =
            (Instance::start(env, seed)?, Observations::new(&env.spaces().observation));
        let (mut map, mut last, mut walked) = (Map::default(), None, HashSet::default());
        seen.resize(1);
        for step in 0..=steps {
            runner.go_on()?;
            instance.0.observe(&mut seen.at_mut(0))?;
            if seen.at(0).words() != episode.observations.at(step).words() {
                return Ok(None);
            }
            let level = instance.0.level();
            level.iter().for_each(|level| map.add(level, last.as_ref(), tiles, &mut walked));
            last = level;
            if step < steps && instance.0.step(episode.actions[step])?.is_last() && step + 1 < steps {
                return Ok(None);
            }
        }
        Ok(Some(Self { env: env.clone(), seed, map: (map.places.len() == steps + 1).then_some(map) }))
    }

    /// The environment's own pictures, unless there is a map to draw.
    pub fn film<'a>(&self, actions: &'a [usize]) -> Result<Option<Film<'a>>, Error> {
        if self.map.is_some() {
            return Ok(None);
        }
        let instance = Instance::start(&self.env, self.seed)?;
        Ok(instance.0.render().map(|_| Film { instance, actions, step: 0 }))
    }
}

impl Map {
    fn add(
        &mut self,
        level: &Level,
        last: Option<&Level>,
        tiles: &mut Table<Tile>,
        walked: &mut HashSet<[usize; 2]>,
    ) {
        let (step, place) = (self.places.len(), level.start().1 * level.width() + level.start().0);
        let mut number = |cell: &_| tiles.number(Tile::Known(*cell));
        match last {
            None => (self.width, self.cells) = (level.width(), level.cells().iter().map(number).collect()),
            // A level that changes its size has no map, as this step is then missing.
            Some(last) if (last.width(), last.height()) != (level.width(), level.height()) => return,
            Some(last) => {
                let changed =
                    level.cells().iter().zip(last.cells()).enumerate().filter(|(_, (new, old))| new != old);
                self.changes.extend(changed.map(|(index, (cell, _))| [step, index, number(cell)]));
            }
        }
        let before = self.places.last().copied().unwrap_or(place);
        if before != place && walked.insert([before.min(place), before.max(place)]) {
            self.trail.push([step, before, place]);
        }
        self.places.push(place);
        self.directions.push(level.direction());
    }
}

/// An episode's pictures, to be asked for in order.
pub(super) struct Film<'a> {
    instance: Instance,
    actions: &'a [usize],
    step: usize,
}

impl Film<'_> {
    pub fn picture(&mut self, step: usize) -> Result<Option<RgbImage>, Error> {
        for &action in &self.actions[self.step..step] {
            self.instance.0.step(action)?;
        }
        self.step = step;
        Ok(self.instance.0.render().filter(|picture| !picture.is_empty()).map(|picture| {
            let longest = picture.width().max(picture.height());
            let [width, height] =
                [picture.width(), picture.height()].map(|side| (side * PICTURE_SIDE).div_ceil(longest));
            if longest > PICTURE_SIDE { imageops::thumbnail(&picture, width, height) } else { picture }
        }))
    }
}
