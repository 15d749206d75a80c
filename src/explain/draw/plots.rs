//! Numbers over time, with the program's thresholds drawn in.

use super::canvas::{BLUE, Canvas, GREY, LINE_HEIGHT, PAPER, RED, YELLOW, blend};
use crate::explain::captions::{Caption, Ink};
use crate::explain::run::{Run, Series};

const WIDTH: usize = 440;
const HEIGHT: usize = 56;
const PIXELS_A_STEP: usize = 4;
const MOST_PLOTS: usize = 6;

/// The plots of the stretch of steps that holds this one. What the program never tests may be left out.
pub(super) fn plots(run: &Run, step: usize, shows_untested: bool) -> Canvas {
    let is_wanted = |series: &Series| series.is_plotted && (shows_untested || series.is_tested);
    let plotted = run.series.iter().enumerate().filter(|(_, series)| is_wanted(series)).take(MOST_PLOTS);
    let is_read = |index| run.reasons.get(step).is_some_and(|reason| reason.series.contains(&index));
    Canvas::column(&plotted.map(|(index, series)| plot(series, step, is_read(index))).collect::<Vec<_>>(), 4)
}

fn plot(series: &Series, step: usize, is_read: bool) -> Canvas {
    let (mut canvas, [low, high]) = (Canvas::blank(WIDTH, LINE_HEIGHT + HEIGHT), series.range);
    let reading = Caption::new(format!("{:9} ", series.reading(step)), Ink::Plain);
    canvas.write([0, 0], &reading.and(&series.name, Ink::Faint));
    canvas.fill([0, LINE_HEIGHT], [WIDTH, HEIGHT], blend(PAPER, if is_read { YELLOW } else { GREY }, 1));
    let row = |value: f64| {
        LINE_HEIGHT
            + 3
            + ((high - value) / (high - low) * (HEIGHT - 8) as f64).clamp(0.0, HEIGHT as f64) as usize
    };
    for &threshold in &series.thresholds {
        canvas.shade([0, row(threshold)], [WIDTH, 1], |x, _, old| if x % 8 < 5 { RED } else { old });
    }
    let shown = WIDTH / PIXELS_A_STEP;
    let first = step - step % shown;
    canvas.fill([(step - first) * PIXELS_A_STEP, LINE_HEIGHT], [2, HEIGHT], GREY);
    for (offset, pair) in series.values.windows(2).skip(first).take(shown).enumerate() {
        let row = |part: usize| {
            row(f64::from(pair[0]) + f64::from(pair[1] - pair[0]) * part as f64 / PIXELS_A_STEP as f64)
        };
        for part in (0..PIXELS_A_STEP).filter(|_| pair.iter().all(|value| value.is_finite())) {
            let (from, to) = (row(part), row(part + 1));
            canvas.fill([offset * PIXELS_A_STEP + part, from.min(to)], [1, from.abs_diff(to) + 2], BLUE);
        }
    }
    canvas
}
