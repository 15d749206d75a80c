//! What a cell holds, and how that looks: walls grey and floor black, as in the LibT5 paper.

use image::{Rgb, RgbImage};
use retort_envs::{Cell, Kind, ViewSpace};
use serde::{Serialize, Serializer};

const GRID: Rgb<u8> = Rgb([38, 40, 46]);

/// The contents of a cell, in a level or in a view. In JSON it is its name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Tile {
    Known(Cell),
    Unseen,
    /// Something in a view that has words of its own.
    Foreign(String),
}

impl Tile {
    /// The tile for one cell's bytes.
    pub fn seen(view: &ViewSpace, bytes: &[u8]) -> Self {
        let words: Vec<&str> = std::iter::zip(&view.channels, bytes)
            .map(|(channel, &value)| channel.words.get(usize::from(value)).map_or("?", String::as_str))
            .collect();
        let is_minigrid = view.channels == ViewSpace::minigrid(view.size).channels;
        match (Cell::all().find(|cell| is_minigrid && cell.encode() == bytes), words[0]) {
            (Some(cell), _) => Self::Known(cell),
            (_, "unseen") => Self::Unseen,
            (_, "empty") => Self::Known(Cell::EMPTY),
            (_, "wall") => Self::Known(Cell::WALL),
            (_, "goal") => Self::Known(Cell::GOAL),
            _ => Self::Foreign(words.into_iter().rev().collect::<Vec<_>>().join(" ")),
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Known(Cell::WALL) => "wall".into(),
            Self::Known(Cell::GOAL) => "goal".into(),
            Self::Known(cell) => cell.to_string(),
            Self::Unseen => "unseen".into(),
            Self::Foreign(name) => name.clone(),
        }
    }

    /// Its letter in the terminal. Where level files have one, it is theirs.
    pub fn letter(&self) -> char {
        match self {
            Self::Known(cell) => match cell.kind() {
                Kind::Empty => '.',
                Kind::Wall => '#',
                Kind::Floor => '_',
                Kind::OpenDoor => '/',
                Kind::ClosedDoor => 'd',
                Kind::LockedDoor => 'D',
                Kind::Key => 'K',
                Kind::Ball => 'o',
                Kind::Box | Kind::BoxedKey => 'B',
                Kind::Goal => 'G',
                Kind::Lava => 'L',
            },
            Self::Unseen => '?',
            Self::Foreign(name) => {
                name.rsplit(' ').flat_map(str::chars).find(char::is_ascii_alphanumeric).unwrap_or('*')
            }
        }
    }

    pub fn picture(&self, size: u8) -> RgbImage {
        let side = u32::from(size);
        let mut picture = match self {
            Self::Known(cell) => cell.render(size),
            Self::Unseen => RgbImage::from_fn(side, side, |x, y| match (x + y) * 8 / side % 2 {
                0 => Rgb([44, 47, 56]),
                _ => Rgb([28, 30, 36]),
            }),
            Self::Foreign(name) => {
                let [red, green, blue, _] = crc32fast::hash(name.as_bytes()).to_le_bytes();
                let is_inside =
                    |x: u32, y: u32| (2 * x + 1).abs_diff(side) + (2 * y + 1).abs_diff(side) < side * 4 / 5;
                let paint = [red, green, blue].map(|value| 80 + value / 3 * 2);
                RgbImage::from_fn(side, side, |x, y| Rgb(if is_inside(x, y) { paint } else { [0; 3] }))
            }
        };
        let line = if side < 8 { 0 } else { side.div_ceil(32) };
        picture
            .enumerate_pixels_mut()
            .filter(|(x, y, _)| *x.min(y) < line)
            .for_each(|(_, _, pixel)| *pixel = GRID);
        picture
    }
}

impl Serialize for Tile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.name())
    }
}
