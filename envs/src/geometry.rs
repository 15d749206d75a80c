//! Points and rectangles on a grid.

/// A column and a row, from the top left.
pub(crate) type Point = (i32, i32);

/// The longest side that a grid may have.
pub(crate) const MAX_SIDE: i32 = 255;

/// One step east, south, west and north.
pub(crate) const HEADINGS: [Point; 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];

/// Whether two cells touch, at a corner or more.
pub(crate) fn is_near(first: Point, second: Point) -> bool {
    (first.0 - second.0).abs() <= 1 && (first.1 - second.1).abs() <= 1
}

/// A rectangle of cells.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    pub const fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { x, y, width, height }
    }

    /// The last column.
    pub const fn right(self) -> i32 {
        self.x + self.width - 1
    }

    /// The last row.
    pub const fn bottom(self) -> i32 {
        self.y + self.height - 1
    }

    /// All but the outermost cells.
    pub const fn inside(self) -> Self {
        Self::new(self.x + 1, self.y + 1, self.width - 2, self.height - 2)
    }

    pub const fn contains(self, (x, y): Point) -> bool {
        (self.x <= x) & (x <= self.right()) & (self.y <= y) & (y <= self.bottom())
    }

    /// Row by row.
    pub fn points(self) -> impl Iterator<Item = Point> {
        (self.y..=self.bottom()).flat_map(move |y| (self.x..=self.right()).map(move |x| (x, y)))
    }
}
