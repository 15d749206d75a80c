use crate::geometry::{HEADINGS, Point, Rect};
use crate::level::Cell;

/// The cells of a level inside a margin of wall, so that a view never has to be clipped.
///
/// Stepping addresses cells by their place in the padded array; generators address them by [`Point`].
#[derive(Clone, Debug)]
pub(crate) struct Grid {
    bounds: Rect,
    stride: usize,
    origin: usize,
    /// How a place changes with one step in each direction.
    offsets: [isize; 4],
    bytes: Vec<u8>,
}

impl Grid {
    pub fn new(width: i32, height: i32, margin: usize) -> Self {
        // The margin to the right of one row is the margin to the left of the next.
        let stride = width as usize + margin;
        let origin = margin * stride + margin;
        // Rows of a view are read eight bytes at a time, which can pass the last cell.
        let bytes = vec![Cell::WALL.bits(); 2 * origin + height as usize * stride + 8];
        let offsets = HEADINGS.map(|(x, y)| x as isize + y as isize * stride as isize);
        Self { bounds: Rect::new(0, 0, width, height), stride, origin, offsets, bytes }
    }

    #[inline]
    pub fn bounds(&self) -> Rect {
        self.bounds
    }

    /// The padded array, as [`Cell::bits`].
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    #[inline]
    pub fn place(&self, (x, y): Point) -> usize {
        self.origin.wrapping_add_signed(x as isize + y as isize * self.stride as isize)
    }

    pub fn point(&self, place: usize) -> Point {
        let offset = place - self.origin;
        ((offset % self.stride) as i32, (offset / self.stride) as i32)
    }

    #[inline]
    pub fn offset(&self, direction: u8) -> isize {
        self.offsets[usize::from(direction & 3)]
    }

    #[inline]
    pub fn neighbour(&self, place: usize, direction: u8) -> usize {
        place.wrapping_add_signed(self.offset(direction))
    }

    #[inline]
    pub fn at(&self, place: usize) -> Cell {
        Cell::from_bits(self.bytes[place])
    }

    #[inline]
    pub fn put(&mut self, place: usize, cell: Cell) {
        self.bytes[place] = cell.bits();
    }

    #[inline]
    pub fn get(&self, point: Point) -> Cell {
        self.at(self.place(point))
    }

    #[inline]
    pub fn set(&mut self, point: Point, cell: Cell) {
        self.put(self.place(point), cell);
    }

    #[inline]
    pub fn fill(&mut self, area: Rect, cell: Cell) {
        for y in area.y..=area.bottom() {
            let start = self.place((area.x, y));
            self.bytes[start..start + area.width.max(0) as usize].fill(cell.bits());
        }
    }

    /// Fills `length` cells from `start` eastwards.
    #[inline]
    pub fn row(&mut self, start: Point, length: i32, cell: Cell) {
        self.fill(Rect::new(start.0, start.1, length, 1), cell);
    }

    /// Fills `length` cells from `start` southwards.
    #[inline]
    pub fn column(&mut self, start: Point, length: i32, cell: Cell) {
        (0..length).for_each(|step| self.set((start.0, start.1 + step), cell));
    }

    /// Makes the outermost cells of `area` wall.
    pub fn enclose(&mut self, area: Rect) {
        self.row((area.x, area.y), area.width, Cell::WALL);
        self.row((area.x, area.bottom()), area.width, Cell::WALL);
        self.column((area.x, area.y), area.height, Cell::WALL);
        self.column((area.right(), area.y), area.height, Cell::WALL);
    }

    /// Makes every `pitch`-th row and column wall.
    pub fn lattice(&mut self, pitch: i32) {
        let Rect { width, height, .. } = self.bounds;
        (0..height).step_by(pitch as usize).for_each(|y| self.row((0, y), width, Cell::WALL));
        (0..width).step_by(pitch as usize).for_each(|x| self.column((x, 0), height, Cell::WALL));
    }

    pub fn set_row(&mut self, y: i32, cells: &[Cell]) {
        let start = self.place((0, y));
        self.bytes[start..].iter_mut().zip(cells).for_each(|(byte, cell)| *byte = cell.bits());
    }

    /// Takes the cells of a grid of the same shape.
    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        self.bytes.copy_from_slice(&other.bytes);
    }
}
