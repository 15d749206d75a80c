use std::sync::Arc;

use super::builder::{Builder, NoRoom};
use super::camera::Camera;
use super::cell::Cell;
use super::grid::Grid;
use super::world::Action;
use crate::registry::Keywords;
use crate::{ActionSpace, Discrete, EnvError, ObservationSpace, Space, Spaces, ViewSpace};

type Draw<T, R> = Arc<dyn Fn(&mut T) -> R + Send + Sync>;

/// Everything that sets one grid world apart from another.
#[derive(Clone)]
pub(crate) struct Blueprint {
    width: i32,
    height: i32,
    pub max_steps: u32,
    pub camera: Camera,
    /// Whether balls move and only the three moves are offered.
    pub has_obstacles: bool,
    missions: Vec<String>,
    /// Draws what every level has in common, once, on an empty room.
    backdrop: Draw<Grid, ()>,
    /// Draws the rest at each reset.
    pub generate: Draw<Builder, Result<(), NoRoom>>,
}

impl Blueprint {
    /// A walled room with Farama's default view: 7x7, blocked by walls.
    pub fn new(
        (width, height): (i32, i32),
        max_steps: i32,
        generate: impl Fn(&mut Builder) -> Result<(), NoRoom> + Send + Sync + 'static,
    ) -> Self {
        Self {
            width,
            height,
            max_steps: max_steps as u32,
            camera: Camera { size: 7, see_through_walls: false },
            has_obstacles: false,
            missions: vec!["get to the green goal square".into()],
            backdrop: Arc::new(|_| ()),
            generate: Arc::new(generate),
        }
    }

    pub fn backdrop(self, draw: impl Fn(&mut Grid) + Send + Sync + 'static) -> Self {
        Self { backdrop: Arc::new(draw), ..self }
    }

    pub fn mission(self, sentence: &str) -> Self {
        self.missions([sentence.into()])
    }

    /// The sentences that [`World::mission`](super::world::World::mission) indexes.
    pub fn missions(self, sentences: impl IntoIterator<Item = String>) -> Self {
        Self { missions: sentences.into_iter().collect(), ..self }
    }

    pub fn see_through(self) -> Self {
        Self { camera: Camera { see_through_walls: true, ..self.camera }, ..self }
    }

    /// The view of the paper's mazes: 5x5, through walls.
    pub fn maze_view(self) -> Self {
        Self { camera: Camera { size: 5, see_through_walls: true }, ..self }
    }

    /// Applies the keywords that every grid world takes.
    pub fn with_keywords(self, keywords: &mut Keywords) -> Self {
        let size = keywords.odd("agent_view_size", self.camera.size as i32, 3..=ViewSpace::MAX_SIZE as i32);
        let max_steps = keywords.integer("max_steps", self.max_steps as i32, 1..=i32::MAX) as u32;
        let see_through_walls = keywords.flag("see_through_walls", self.camera.see_through_walls);
        Self { max_steps, camera: Camera { size: size as usize, see_through_walls }, ..self }
    }

    /// The grid that each reset starts from.
    pub fn blank_grid(&self) -> Grid {
        let mut grid = Grid::new(self.width, self.height, self.camera.margin());
        grid.fill(grid.bounds().inside(), Cell::EMPTY);
        (self.backdrop)(&mut grid);
        grid
    }

    pub fn spaces(&self) -> Result<Spaces, EnvError> {
        let observation = ObservationSpace::dict([
            ("image", Space::View(ViewSpace::minigrid(self.camera.size))),
            ("direction", Discrete::named(["east", "south", "west", "north"]).into()),
            ("mission", Space::Text(Discrete::named(&self.missions))),
        ])?;
        let actions = if self.has_obstacles { &Action::NAMES[..3] } else { &Action::NAMES };
        Ok(Spaces { observation, action: ActionSpace::named(actions.iter().copied()).with_basic(3) })
    }
}
