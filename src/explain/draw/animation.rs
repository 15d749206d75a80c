use std::ops::{Range, RangeInclusive};

use foldhash::HashMap;
use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};

use super::at_most;
use super::boards::Board;
use super::canvas::{BLUE, Canvas, GAP, LINE_HEIGHT, PAPER, Paint, blend};
use super::plots::plots;
use crate::explain::Walkthrough;
use crate::explain::captions::Caption;
use crate::{Error, Runner};

const USUAL_STEPS: usize = 1000;
const MOST_STEPS: usize = 20_000;
/// How long a step and the last frame stay, in hundredths of a second.
const DELAYS: [u16; 2] = [25, 250];
/// A longer program is turned like pages.
const SHOWN_RULES: usize = 24;

impl Walkthrough {
    /// A GIF of the episode beside the program, whose tests light up. By default it has up to 1,000 steps.
    pub fn to_gif(&self, runner: &Runner) -> Result<Vec<u8>, Error> {
        let (run, span) = (&self.run, self.span(USUAL_STEPS));
        at_most(MOST_STEPS, span.len(), "a GIF")?;
        let steps = span.start..=if span.end == run.steps() { span.end } else { span.end - 1 };
        let level = run
            .scenery
            .as_ref()
            .and_then(|scenery| scenery.map.as_ref())
            .map(|map| (Board::for_level(run, map), map));
        let (board, mut film, header) =
            (Board::for_view(run), run.film()?, Canvas::text(&self.header(&span)));
        let heading = steady(&steps, |step| vec![self.heading(step)]);
        let facts = steady(&steps, |step| self.facts(step, true));
        let calls =
            steady(&steps, |step| if self.functions.is_empty() { Vec::new() } else { self.calls(step) });
        let mut reel = None;
        for step in steps.clone() {
            runner.go_on()?;
            let picture =
                film.as_mut().map(|film| film.picture(step)).transpose()?.flatten().map(Canvas::from);
            let scene =
                level.as_ref().map(|(board, map)| board.level(map, step)).or(picture).unwrap_or_default();
            let seen = Canvas::column(&[board.views(step), plots(run, step, true), facts(step)], GAP / 2);
            let thought = Canvas::column(&[heading(step), self.marked_rules(step), calls(step)], GAP / 2);
            let frame = Canvas::column(&[header.clone(), Canvas::row(&[scene, seen, thought], GAP)], GAP / 2)
                .with_margin();
            let reel = match &mut reel {
                Some(reel) => reel,
                None => reel.insert(Reel::new(&frame).map_err(gif_error)?),
            };
            reel.add(&frame, DELAYS[usize::from(step == *steps.end())]).map_err(gif_error)?;
        }
        reel.map_or(Ok(Vec::new()), |reel| reel.encoder.into_inner().map_err(gif_error))
    }

    /// The rules, with a band behind the one that acted.
    fn marked_rules(&self, step: usize) -> Canvas {
        let (rules, line) = (self.rules(Some(step)), self.run.reasons.get(step).map(|reason| reason.line));
        let ([width, _], first) =
            (Canvas::text_size(&rules), line.map_or(0, |line| line - line % SHOWN_RULES));
        let size = [width + GAP, rules.len().min(SHOWN_RULES) * LINE_HEIGHT];
        let mut canvas = Canvas::blank(size[0], size[1]);
        if let Some(top) = line.map(|line| (line - first) * LINE_HEIGHT) {
            canvas.fill([0, top], [size[0], LINE_HEIGHT], blend(PAPER, BLUE, 1));
            canvas.fill([0, top], [3, LINE_HEIGHT], BLUE);
        }
        let shown = rules.iter().skip(first).take(SHOWN_RULES).enumerate();
        shown.for_each(|(row, rule)| canvas.write([GAP / 2, row * LINE_HEIGHT], rule));
        canvas
    }
}

/// Draws each step's text at the size of the largest, so that nothing beside it moves.
fn steady(steps: &RangeInclusive<usize>, text: impl Fn(usize) -> Vec<Caption>) -> impl Fn(usize) -> Canvas {
    let sizes = steps.clone().map(|step| Canvas::text_size(&text(step)));
    let size = sizes.fold([0; 2], |most, size| [0, 1].map(|axis| most[axis].max(size[axis])));
    move |step| Canvas::text(&text(step)).mounted([0; 2], size)
}

fn gif_error(error: EncodingError) -> Error {
    Error::Setting(format!("cannot make a GIF: {error}"))
}

/// A GIF in which each frame holds only the pixels that changed.
struct Reel {
    encoder: Encoder<Vec<u8>>,
    size: [usize; 2],
    shown: Vec<Paint>,
}

impl Reel {
    fn new(first: &Canvas) -> Result<Self, EncodingError> {
        let mut encoder = Encoder::new(Vec::new(), first.width as u16, first.height as u16, &[])?;
        encoder.set_repeat(Repeat::Infinite)?;
        Ok(Self { encoder, size: [first.width, first.height], shown: Vec::new() })
    }

    fn add(&mut self, picture: &Canvas, delay: u16) -> Result<(), EncodingError> {
        let pixels = picture.mounted([0; 2], self.size).pixels;
        let (changed, [columns, rows]) = self.changes(&pixels);
        let placed = changed.iter().map(|&at| {
            let (x, y) = (at % self.size[0] - columns.start, at / self.size[0] - rows.start);
            (y * columns.len() + x, pixels[at])
        });
        // Only an environment's own pictures have too many colours. With two bits a channel, any fit.
        let indexed = |dropped| index(placed.clone(), columns.len() * rows.len(), dropped);
        let (indices, palette) = (0..=6).find_map(indexed).unwrap_or_default();
        let [left, top, width, height] =
            [columns.start, rows.start, columns.len(), rows.len()].map(|at| at as u16);
        let frame = Frame::from_palette_pixels(width, height, indices, palette.as_flattened(), Some(0));
        self.shown = pixels;
        self.encoder.write_frame(&Frame { left, top, delay, dispose: DisposalMethod::Keep, ..frame })
    }

    /// The pixels that differ from those shown, and the columns and rows of a box around them, which is never empty.
    fn changes(&self, pixels: &[Paint]) -> (Vec<usize>, [Range<usize>; 2]) {
        const RUN: usize = 64;
        let mut changed = Vec::new();
        for (first, run) in (0..).step_by(RUN).zip(pixels.chunks(RUN)) {
            let shown = self.shown.get(first..first + run.len()).unwrap_or_default();
            if shown.as_flattened() != run.as_flattened() {
                changed.extend(
                    (0..run.len()).filter(|&at| shown.get(at) != Some(&run[at])).map(|at| first + at),
                );
            }
        }
        let extent = |along: fn(usize, usize) -> usize| {
            let places = changed.iter().map(|&at| along(at, self.size[0]));
            places.clone().min().unwrap_or(0)..places.max().unwrap_or(0) + 1
        };
        let frame = [extent(|at, width| at % width), extent(|at, width| at / width)];
        (changed, frame)
    }
}

/// Numbers the colours at these of `len` places from 1, without their lowest bits. `None` if they are too many.
fn index(
    placed: impl Iterator<Item = (usize, Paint)>,
    len: usize,
    dropped: u32,
) -> Option<(Vec<u8>, Vec<Paint>)> {
    let (mut indices, mut palette, mut numbers) = (vec![0; len], vec![PAPER], HashMap::default());
    for (at, pixel) in placed {
        let number = *numbers.entry(pixel.map(|value| value >> dropped)).or_insert_with(|| {
            palette.push(pixel);
            palette.len() - 1
        });
        indices[at] = u8::try_from(number).ok()?;
    }
    Some((indices, palette))
}
