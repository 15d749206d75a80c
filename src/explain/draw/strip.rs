use super::at_most;
use super::boards::Board;
use super::canvas::{Canvas, GAP};
use super::plots::plots;
use crate::explain::Walkthrough;
use crate::{Error, Runner};

const USUAL_STEPS: usize = 8;
const MOST_STEPS: usize = 120;
/// Steps go on in a new row past about so many pixels.
const WIDTH: usize = 1500;

impl Walkthrough {
    /// A PNG of the program and then a few steps, each with what it read and called. By default it has 8.
    pub fn to_png(&self, runner: &Runner) -> Result<Vec<u8>, Error> {
        let (span, board, mut film) = (self.span(USUAL_STEPS), Board::for_view(&self.run), self.run.film()?);
        at_most(MOST_STEPS, span.len(), "a PNG strip")?;
        let mut cards = Vec::new();
        for step in span.clone() {
            runner.go_on()?;
            let picture = film.as_mut().map(|film| film.picture(step)).transpose()?.flatten();
            let parts = [
                Canvas::text(&[self.heading(step)]),
                picture.map(Canvas::from).unwrap_or_default(),
                board.views(step),
                plots(&self.run, step, false),
                Canvas::text(&self.calls(step)),
                Canvas::text(&self.facts(step, true)),
            ];
            cards.push(Canvas::column(&parts, GAP / 2));
        }
        let width = cards.iter().map(|card| card.width).max().unwrap_or(0);
        let cards: Vec<_> = cards.iter().map(|card| card.mounted([0; 2], [width, card.height])).collect();
        let rows = cards.len().div_ceil((WIDTH / (width + 2 * GAP)).max(1));
        let head =
            [self.header(&span), self.definitions(), self.rules(None)].map(|lines| Canvas::text(&lines));
        let rows = cards.chunks(cards.len().div_ceil(rows)).map(|cards| Canvas::row(cards, 2 * GAP));
        Canvas::column(&head.into_iter().chain(rows).collect::<Vec<_>>(), 3 * GAP / 2).with_margin().to_png()
    }
}
