//! Pictures of levels. The shapes have Farama's measures, so that the pixels are the same.

use std::f64::consts::FRAC_PI_2;

use image::{Rgb, RgbImage, imageops};
use rustc_hash::FxHashMap;

use super::Level;
use super::{Cell, Kind};
use crate::geometry::Point;

type Paint = [u8; 3];

/// By [`Colour`](super::Colour).
const PAINTS: [Paint; 6] = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [112, 39, 195], [255, 255, 0], GREY];
const GREY: Paint = [100, 100, 100];
const BLACK: Paint = [0, 0, 0];
const ORANGE: Paint = [255, 128, 0];

/// The width of the lines between cells, as a share of a cell.
const LINE: f64 = 0.031;

impl Level {
    /// A picture with cells of `tile_size` pixels, and the agent at its start.
    pub fn render(&self, tile_size: u8) -> RgbImage {
        self.render_with(tile_size, |_| false)
    }

    pub(crate) fn render_with(&self, tile_size: u8, is_lit: impl Fn(Point) -> bool) -> RgbImage {
        let size = u32::from(tile_size);
        let mut picture = RgbImage::new(self.width() as u32 * size, self.height() as u32 * size);
        let mut drawn = FxHashMap::default();
        for ((x, y), &cell) in self.bounds().points().zip(self.cells()) {
            let agent = (self.start() == (x as usize, y as usize)).then_some(self.direction());
            let tile = Tile { cell, agent, is_lit: is_lit((x, y)) };
            let pixels = drawn.entry(tile).or_insert_with(|| tile.draw(size));
            imageops::replace(&mut picture, pixels, i64::from(x as u32 * size), i64::from(y as u32 * size));
        }
        picture
    }
}

impl Cell {
    /// A picture of it, `tile_size` pixels square.
    pub fn render(self, tile_size: u8) -> RgbImage {
        Tile { cell: self, agent: None, is_lit: false }.draw(tile_size.into())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Tile {
    cell: Cell,
    /// The agent's direction, if it stands here.
    agent: Option<usize>,
    is_lit: bool,
}

impl Tile {
    /// Each pixel is the mean of 3x3 samples.
    fn draw(self, size: u32) -> RgbImage {
        let mean =
            |[a, b, c]: [[f64; 3]; 3]| [0, 1, 2].map(|channel| (a[channel] + b[channel] + c[channel]) / 3.0);
        let samples =
            |pixel: u32| [0, 1, 2].map(|part| (f64::from(3 * pixel + part) + 0.5) / f64::from(3 * size));
        RgbImage::from_fn(size, size, |x, y| {
            let rows = samples(y).map(|y| mean(samples(x).map(|x| self.paint(Spot { x, y }).map(f64::from))));
            Rgb(mean(rows).map(|value| value as u8))
        })
    }

    fn paint(self, spot: Spot) -> Paint {
        let is_agent = self.agent.is_some_and(|direction| spot.turned(direction).is_in_arrow());
        let ground = if spot.x <= LINE || spot.y <= LINE { GREY } else { BLACK };
        let paint = if is_agent { PAINTS[0] } else { object_paint(self.cell, spot).unwrap_or(ground) };
        let light = if self.is_lit { 0.3 } else { 0.0 };
        paint.map(|value| (f64::from(value) + light * f64::from(255 - value)) as u8)
    }
}

/// The paint of the topmost of the object's shapes that covers the spot.
fn object_paint(cell: Cell, spot: Spot) -> Option<Paint> {
    let own = PAINTS[usize::from(cell.encode()[1])];
    let dimmed = |share: f64| own.map(|value| (share * f64::from(value)) as u8);
    let square = |low, high| spot.is_in_rect([low, high], [low, high]);
    let layers: &[(bool, Paint)] = match cell.kind() {
        Kind::Empty => &[],
        Kind::Wall | Kind::Goal => &[(true, own)],
        Kind::Floor => &[(square(LINE, 1.0), dimmed(0.5))],
        Kind::Lava => &[(spot.is_on_wave(), BLACK), (true, ORANGE)],
        Kind::Ball => &[(spot.is_in_circle(0.5, 0.5, 0.31), own)],
        Kind::OpenDoor => &[(spot.is_in_rect([0.92, 0.96], [0.04, 0.96]), BLACK), (spot.x >= 0.88, own)],
        Kind::LockedDoor => &[
            (spot.is_in_rect([0.52, 0.75], [0.5, 0.56]), own),
            (square(0.06, 0.94), dimmed(0.45)),
            (true, own),
        ],
        Kind::ClosedDoor => &[
            (spot.is_in_circle(0.75, 0.5, 0.08), own),
            (square(0.12, 0.88), BLACK),
            (square(0.08, 0.92), own),
            (square(0.04, 0.96), BLACK),
            (true, own),
        ],
        Kind::Key => &[
            (spot.is_in_circle(0.56, 0.28, 0.064), BLACK),
            (spot.is_in_circle(0.56, 0.28, 0.19), own),
            (spot.is_in_rect([0.5, 0.63], [0.31, 0.88]), own),
            (spot.is_in_rect([0.38, 0.5], [0.59, 0.66]), own),
            (spot.is_in_rect([0.38, 0.5], [0.81, 0.88]), own),
        ],
        Kind::Box | Kind::BoxedKey => &[
            (spot.is_in_rect([0.16, 0.84], [0.47, 0.53]), own),
            (square(0.18, 0.82), BLACK),
            (square(0.12, 0.88), own),
        ],
    };
    layers.iter().find(|(covers, _)| *covers).map(|&(_, paint)| paint)
}

/// A position within a cell, from 0 to 1.
#[derive(Clone, Copy)]
struct Spot {
    x: f64,
    y: f64,
}

impl Spot {
    fn is_in_rect(self, [left, right]: [f64; 2], [top, bottom]: [f64; 2]) -> bool {
        (left..=right).contains(&self.x) && (top..=bottom).contains(&self.y)
    }

    fn is_in_circle(self, x: f64, y: f64, radius: f64) -> bool {
        (self.x - x).powi(2) + (self.y - y).powi(2) <= radius * radius
    }

    /// Where it would lie if the cell were turned so that `direction` pointed east.
    fn turned(self, direction: usize) -> Self {
        let (sin, cos) = (-FRAC_PI_2 * direction as f64).sin_cos();
        let (x, y) = (self.x - 0.5, self.y - 0.5);
        Self { x: 0.5 + x * cos - y * sin, y: 0.5 + y * cos + x * sin }
    }

    fn is_in_arrow(self) -> bool {
        self.x >= 0.12 && (self.y - 0.5).abs() <= 0.31 * (0.87 - self.x) / 0.75
    }

    /// Whether it is on one of lava's three zigzags, each of four strokes.
    fn is_on_wave(self) -> bool {
        (0..12).any(|stroke| {
            let (wave, part) = (f64::from(stroke / 4), f64::from(stroke % 4));
            let (top, rise) = if stroke % 2 == 0 { (0.3, 0.1) } else { (0.4, -0.1) };
            let (x, y) = (self.x - (0.1 + 0.2 * part), self.y - (top + 0.2 * wave));
            let along = ((0.2 * x + rise * y) / 0.05).clamp(0.0, 1.0);
            Self { x, y }.is_in_circle(0.2 * along, rise * along, 0.03)
        })
    }
}
