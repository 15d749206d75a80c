//! The view and the level, with the cells that were read in yellow and the agent in blue.

use super::canvas::{BLUE, Canvas, GAP, PAPER, Paint, YELLOW, blend};
use crate::explain::captions::{Caption, Ink};
use crate::explain::run::Run;
use crate::explain::scenery::Map;

/// About how many pixels wide a view and a level are.
const VIEW_SIDE: usize = 170;
const LEVEL_SIDE: usize = 340;
const TRAIL: Paint = [110, 160, 255];

/// A run's tiles at one size.
pub(super) struct Board<'a> {
    run: &'a Run,
    cell: usize,
    tiles: Vec<Canvas>,
}

impl<'a> Board<'a> {
    pub fn for_view(run: &'a Run) -> Self {
        Self::new(run, (VIEW_SIDE / run.view_size.max(1)).max(12))
    }

    pub fn for_level(run: &'a Run, map: &Map) -> Self {
        Self::new(run, (LEVEL_SIDE / map.width.max(map.cells.len() / map.width)).clamp(3, 48))
    }

    fn new(run: &'a Run, cell: usize) -> Self {
        Self {
            run,
            cell,
            tiles: run.tiles.values.iter().map(|tile| tile.picture(cell as u8).into()).collect(),
        }
    }

    /// A step's view and, for a program that looks back, the one before.
    pub fn views(&self, step: usize) -> Canvas {
        let reason = self.run.reasons.get(step);
        let now = self.view(step, reason.map_or(&[], |reason| &reason.cells), true);
        if !self.run.looks_back {
            return now;
        }
        let before =
            self.view(step.saturating_sub(1), reason.map_or(&[], |reason| &reason.previous_cells), false);
        let named =
            |(view, name)| Canvas::column(&[view, Canvas::text(&[Caption::new(name, Ink::Faint)])], 0);
        Canvas::row(&[(now, "now"), (before, "one step before")].map(named), GAP / 2)
    }

    fn view(&self, step: usize, read: &[(i8, i8)], shows_visits: bool) -> Canvas {
        let (run, size) = (self.run, self.cell);
        let visited =
            run.memories.get(step).filter(|_| shows_visits).map_or(&[][..], |memory| &memory.visited);
        let mut canvas = self.grid(&run.views[step], run.view_size);
        for (index, &tile) in run.views[step].iter().enumerate() {
            let (cell, corner) = (run.view_cell(index), self.corner(index, run.view_size));
            if read.contains(&cell) {
                self.highlight(&mut canvas, corner);
            }
            if visited.contains(&cell) {
                canvas.fill(corner.map(|edge| edge + size * 2 / 5), [size / 4; 2], TRAIL);
            }
            if cell == (0, 0) {
                let inset = if read.contains(&cell) { size.div_ceil(10) } else { 0 };
                canvas.fill(corner.map(|edge| edge + inset), [size - 2 * inset; 2], BLUE);
                match &run.tiles.values[tile] {
                    empty if empty.letter() == '.' => self.arrow(&mut canvas, corner, 3, 0.3, PAPER),
                    carried => canvas.paste(
                        corner.map(|edge| edge + size / 6),
                        &carried.picture((size * 2 / 3) as u8).into(),
                    ),
                }
            }
        }
        canvas
    }

    pub fn level(&self, map: &Map, step: usize) -> Canvas {
        let (size, width, mut cells) = (self.cell, map.width, map.cells.clone());
        map.changes
            .iter()
            .take_while(|change| change[0] <= step)
            .for_each(|&[_, cell, tile]| cells[cell] = tile);
        let mut canvas = self.grid(&cells, width);
        let (place, direction) = (map.places[step], map.directions[step]);
        let (dx, dy) = [(1, 0), (0, 1), (-1, 0), (0, -1)][direction];
        for &(ahead, right) in self.run.reasons.get(step).into_iter().flat_map(|reason| &reason.cells) {
            let x =
                (place % width).checked_add_signed((ahead * dx - right * dy).into()).filter(|&x| x < width);
            let y = (place / width).checked_add_signed((ahead * dy + right * dx).into());
            x.zip(y).into_iter().for_each(|(x, y)| self.highlight(&mut canvas, [x * size, y * size]));
        }
        let stroke = size.div_ceil(6);
        for &[_, from, to] in map.trail.iter().take_while(|edge| edge[0] <= step) {
            let [from, to] = [from, to].map(|place| self.corner(place, width));
            let corner = [0, 1].map(|axis| from[axis].min(to[axis]) + (size - stroke).div_ceil(2));
            canvas.fill(corner, [0, 1].map(|axis| from[axis].abs_diff(to[axis]) + stroke), TRAIL);
        }
        canvas.fill(self.corner(place, width), [size; 2], BLUE);
        self.arrow(&mut canvas, self.corner(place, width), direction, 0.36, PAPER);
        canvas
    }

    fn corner(&self, index: usize, width: usize) -> [usize; 2] {
        [index % width * self.cell, index / width * self.cell]
    }

    fn grid(&self, cells: &[usize], width: usize) -> Canvas {
        let mut canvas = Canvas::blank(width * self.cell, cells.len() / width.max(1) * self.cell);
        cells
            .iter()
            .enumerate()
            .for_each(|(index, &tile)| canvas.paste(self.corner(index, width), &self.tiles[tile]));
        canvas
    }

    /// Yellow, with a window in which the cell's contents still show.
    fn highlight(&self, canvas: &mut Canvas, corner: [usize; 2]) {
        let line = usize::from(self.cell >= 8);
        let (size, rim) = (self.cell - line, self.cell.div_ceil(7));
        let is_inside = |at: usize| (rim..size - rim).contains(&at);
        let brush = |x, y, old| blend(old, YELLOW, if is_inside(x) && is_inside(y) { 2 } else { 8 });
        canvas.shade(corner.map(|edge| edge + line), [size; 2], brush);
    }

    /// A triangle that points in a direction, and reaches `radius` of a cell from the middle.
    fn arrow(&self, canvas: &mut Canvas, corner: [usize; 2], direction: usize, radius: f64, paint: Paint) {
        let size = self.cell as f64;
        canvas.shade(corner, [self.cell; 2], |x, y, old| {
            let [x, y] = [x, y].map(|at| at as f64 + 0.5 - size / 2.0);
            let (along, across) = [(x, y), (y, x), (-x, y), (-y, x)][direction];
            let depth = (along + 0.8 * radius * size).min((radius * size - along) / 2.0 - across.abs());
            blend(old, paint, ((depth + 0.5).clamp(0.0, 1.0) * 8.0) as u16)
        });
    }
}
