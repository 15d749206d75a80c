use std::sync::Arc;

use super::action::Action;
use super::builder::{Builder, NoRoom};
use super::grid::Grid;
use crate::level::Cell;
use crate::level::Settings;
use crate::{ActionSpace, Discrete, EnvError, ObservationSpace, Space, Spaces, ViewSpace};

type Draw<T, R> = Arc<dyn Fn(&mut T) -> R + Send + Sync>;

/// Everything that sets one grid world apart from another.
#[derive(Clone)]
pub(crate) struct Blueprint {
    width: i32,
    height: i32,
    pub settings: Settings,
    /// Whether balls move and only the three moves are offered.
    pub has_obstacles: bool,
    /// Whether its levels are all the perfect mazes of its size, from each corner to each other.
    pub is_perfect_maze: bool,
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
            settings: Settings { agent_view_size: 7, max_steps: max_steps as u32, see_through_walls: false },
            has_obstacles: false,
            is_perfect_maze: false,
            missions: vec!["get to the green goal square".into()],
            backdrop: Arc::new(|_| ()),
            generate: Arc::new(generate),
        }
    }

    /// Replaces the backdrop.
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

    /// Puts the goal in the bottom right corner.
    pub fn corner_goal(self) -> Self {
        let corner = (self.width - 2, self.height - 2);
        self.backdrop(move |grid| grid.set(corner, Cell::GOAL))
    }

    pub fn borderless(self) -> Self {
        self.backdrop(|grid| grid.fill(grid.bounds(), Cell::EMPTY))
    }

    pub fn moving_obstacles(self) -> Self {
        Self { has_obstacles: true, ..self }
    }

    pub fn perfect_mazes(self) -> Self {
        Self { is_perfect_maze: true, ..self }
    }

    pub fn see_through(self) -> Self {
        Self { settings: Settings { see_through_walls: true, ..self.settings }, ..self }
    }

    /// Takes the view of the paper's mazes.
    pub fn maze_view(self) -> Self {
        let maze = Settings::maze(self.width, self.height);
        Self { settings: Settings { max_steps: self.settings.max_steps, ..maze }, ..self }
    }

    /// The grid that each reset starts from.
    pub fn blank_grid(&self) -> Grid {
        let mut grid = Grid::new(self.width, self.height, self.settings.agent_view_size - 1);
        grid.fill(grid.bounds().inside(), Cell::EMPTY);
        (self.backdrop)(&mut grid);
        grid
    }

    pub fn spaces(&self) -> Result<Spaces, EnvError> {
        let observation = ObservationSpace::dict([
            ("image", Space::View(ViewSpace::minigrid(self.settings.agent_view_size))),
            ("direction", Discrete::named(["east", "south", "west", "north"]).into()),
            ("mission", Space::Text(Discrete::named(&self.missions))),
        ])?;
        let actions = if self.has_obstacles { &Action::NAMES[..3] } else { &Action::NAMES };
        Ok(Spaces { observation, action: ActionSpace::named(actions.iter().copied()).with_basic(3) })
    }
}
