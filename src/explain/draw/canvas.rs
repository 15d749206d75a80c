//! Pictures that are painted on, and put together. What falls outside one is cut off.

use image::RgbImage;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use crate::Error;
use crate::explain::captions::{Caption, Ink};

pub(super) type Paint = [u8; 3];

pub(super) const PAPER: Paint = [255; 3];
pub(super) const YELLOW: Paint = [255, 214, 10];
pub(super) const BLUE: Paint = [37, 99, 235];
pub(super) const RED: Paint = [200, 36, 52];
pub(super) const GREY: Paint = [130, 136, 148];

pub(super) const LETTER_WIDTH: usize = get_raster_width(FontWeight::Regular, RasterHeight::Size20);
pub(super) const LINE_HEIGHT: usize = 24;
pub(super) const GAP: usize = 16;
/// Text is cut off at so many letters and lines.
const MOST_TEXT: [usize; 2] = [110, 48];

#[derive(Clone, Debug, Default)]
pub(in crate::explain) struct Canvas {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<Paint>,
}

impl From<RgbImage> for Canvas {
    fn from(picture: RgbImage) -> Self {
        let (width, height) = (picture.width() as usize, picture.height() as usize);
        Self { width, height, pixels: picture.pixels().map(|pixel| pixel.0).collect() }
    }
}

/// `under` with a share of `over`, in eighths, which keeps a picture's colours few.
pub(super) fn blend(under: Paint, over: Paint, eighths: u16) -> Paint {
    [0, 1, 2].map(|at| ((u16::from(under[at]) * (8 - eighths) + u16::from(over[at]) * eighths) / 8) as u8)
}

impl Canvas {
    pub fn blank(width: usize, height: usize) -> Self {
        Self { width, height, pixels: [PAPER].repeat(width * height) }
    }

    /// Gives each pixel of a rectangle the paint that `brush` makes of its place there and its old paint.
    pub fn shade(
        &mut self,
        [left, top]: [usize; 2],
        [width, height]: [usize; 2],
        brush: impl Fn(usize, usize, Paint) -> Paint,
    ) {
        for (y, row) in self.pixels.chunks_mut(self.width.max(1)).skip(top).take(height).enumerate() {
            row.iter_mut()
                .skip(left)
                .take(width)
                .enumerate()
                .for_each(|(x, pixel)| *pixel = brush(x, y, *pixel));
        }
    }

    pub fn fill(&mut self, corner: [usize; 2], size: [usize; 2], paint: Paint) {
        self.shade(corner, size, |_, _, _| paint);
    }

    pub fn paste(&mut self, [left, top]: [usize; 2], other: &Self) {
        let width = other.width.min(self.width.saturating_sub(left));
        if width > 0 {
            let rows = self.pixels.chunks_exact_mut(self.width).skip(top);
            for (row, pasted) in rows.zip(other.pixels.chunks_exact(other.width)) {
                row[left..][..width].copy_from_slice(&pasted[..width]);
            }
        }
    }

    /// Puts pictures side by side. Empty ones leave no gap.
    pub fn row(parts: &[Self], gap: usize) -> Self {
        Self::joined(parts, gap, 0)
    }

    /// Puts pictures one under another.
    pub fn column(parts: &[Self], gap: usize) -> Self {
        Self::joined(parts, gap, 1)
    }

    fn joined(parts: &[Self], gap: usize, axis: usize) -> Self {
        let (mut size, mut corner, mut placed) = ([0; 2], [0; 2], Vec::new());
        for part in parts.iter().filter(|part| !part.pixels.is_empty()) {
            placed.push((corner, part));
            size = [size[0].max(corner[0] + part.width), size[1].max(corner[1] + part.height)];
            corner[axis] = size[axis] + gap;
        }
        let mut whole = Self::blank(size[0], size[1]);
        placed.into_iter().for_each(|(corner, part)| whole.paste(corner, part));
        whole
    }

    /// The picture at a place on a blank one.
    pub fn mounted(&self, corner: [usize; 2], [width, height]: [usize; 2]) -> Self {
        let mut mount = Self::blank(width, height);
        mount.paste(corner, self);
        mount
    }

    pub fn with_margin(&self) -> Self {
        self.mounted([GAP; 2], [self.width + 2 * GAP, self.height + 2 * GAP])
    }

    /// The pixels that lines of text take.
    pub fn text_size(lines: &[Caption]) -> [usize; 2] {
        let letters = lines.iter().map(Caption::width).max().unwrap_or(0);
        [letters.min(MOST_TEXT[0]) * LETTER_WIDTH, lines.len().min(MOST_TEXT[1]) * LINE_HEIGHT]
    }

    pub fn text(lines: &[Caption]) -> Self {
        let [width, height] = Self::text_size(lines);
        let mut canvas = Self::blank(width, height);
        for (row, line) in lines.iter().enumerate().take(MOST_TEXT[1]) {
            let is_last = row + 1 == MOST_TEXT[1] && lines.len() > MOST_TEXT[1];
            canvas.write(
                [0, row * LINE_HEIGHT],
                &if is_last { Caption::new("...", Ink::Faint) } else { line.clone() },
            );
        }
        canvas
    }

    pub fn write(&mut self, [left, top]: [usize; 2], caption: &Caption) {
        let letters = caption.0.iter().flat_map(|(text, ink)| text.chars().map(|letter| (letter, *ink)));
        let (room, raster) = (self.width.saturating_sub(left) / LETTER_WIDTH, |letter| {
            get_raster(letter, FontWeight::Regular, RasterHeight::Size20)
        });
        let kept = if caption.width() > room { room.saturating_sub(3) } else { room };
        let ellipsis = std::iter::repeat_n(('.', Ink::Faint), room - kept);
        for (column, (letter, ink)) in letters.take(kept).chain(ellipsis).enumerate() {
            let (paint, ground) = match ink {
                Ink::Plain => ([24, 27, 33], None),
                Ink::Faint => (GREY, None),
                Ink::True => ([12, 96, 50], Some([211, 244, 221])),
                Ink::False => ([160, 28, 40], Some([253, 226, 226])),
                Ink::Action => (BLUE, None),
                Ink::Differs => (RED, None),
            };
            let x = left + column * LETTER_WIDTH;
            ground
                .into_iter()
                .for_each(|ground| self.fill([x, top + 1], [LETTER_WIDTH, LINE_HEIGHT - 2], ground));
            let Some(glyph) = raster(letter).or_else(|| raster('?')) else { continue };
            let eighths = |x, y| (u16::from(glyph.pixel(x, y).unwrap_or(0)) + 24) / 32;
            self.shade([x, top + 2], [glyph.width(), glyph.height()], |x, y, old| {
                blend(old, paint, eighths(x, y))
            });
        }
    }

    pub fn to_png(&self) -> Result<Vec<u8>, Error> {
        lodepng::encode24(self.pixels.as_flattened(), self.width, self.height)
            .map_err(|error| Error::Setting(format!("cannot make a PNG: {error}")))
    }
}
