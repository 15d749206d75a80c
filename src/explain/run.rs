use serde::Serialize;

use super::column::{Column, Table};
use super::reasoning::Reasoning;
use super::recollection::Recollection;
use super::scenery::{Film, Scenery};
use super::tile::Tile;
use crate::{Error, Side};

/// One traced episode. What was seen has one more entry than what was done, for the last observation.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Run {
    pub driver: Side,
    /// How the whole episode went, in words.
    pub ending: String,
    /// Its steps, of which fewer may have been traced.
    pub length: usize,
    /// The name of each action.
    pub actions: Vec<String>,
    pub taken: Vec<usize>,
    /// The program's choices.
    pub program: Vec<usize>,
    /// The oracle's most likely actions, if they are known.
    pub oracle: Vec<usize>,
    /// Its score for every action at each step, if they are known.
    #[serde(skip)]
    pub scores: Vec<f32>,
    pub reasons: Column<Reasoning>,
    pub memories: Column<Recollection>,
    pub tiles: Table<Tile>,
    /// The side of the view, or 0.
    pub view_size: usize,
    /// The number of each cell's tile, in rows from the farthest.
    pub views: Column<Vec<usize>>,
    pub looks_back: bool,
    pub has_clock: bool,
    pub series: Vec<Series>,
    #[serde(skip)]
    pub scenery: Option<Scenery>,
}

/// A feature, or a sum that the program tests, over time.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Series {
    pub name: String,
    /// The label of each value, if it is a category.
    pub labels: Vec<String>,
    pub thresholds: Vec<f64>,
    pub values: Vec<f32>,
    /// The lowest and the highest of its finite values and its thresholds, which never coincide.
    pub range: [f64; 2],
    /// Whether any rule asks about it.
    pub is_tested: bool,
    /// Whether it is plotted. A grid world's categories are only named.
    pub is_plotted: bool,
}

impl Run {
    /// The steps that were traced.
    pub fn steps(&self) -> usize {
        self.taken.len()
    }

    pub fn scores_at(&self, step: usize) -> &[f32] {
        self.scores.chunks(self.actions.len()).nth(step).unwrap_or_default()
    }

    /// The cell of the view with this index, as distances ahead and to the right.
    pub fn view_cell(&self, index: usize) -> (i8, i8) {
        let size = self.view_size;
        ((size - 1 - index / size) as i8, (index % size) as i8 - (size / 2) as i8)
    }

    pub fn film(&self) -> Result<Option<Film<'_>>, Error> {
        self.scenery.as_ref().map_or(Ok(None), |scenery| scenery.film(&self.taken))
    }
}

impl Series {
    /// Its value at a step, in words or figures.
    pub fn reading(&self, step: usize) -> String {
        let value = self.values[step];
        let rounded = || format!("{value:.3e}").parse().unwrap_or(value).to_string();
        self.labels.get(value as usize).cloned().unwrap_or_else(rounded)
    }
}
