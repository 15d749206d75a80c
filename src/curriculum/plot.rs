//! Figure 3: accuracy by length, and beside it the size of the programs.

use super::svg::{Point, Svg};
use super::{FIRST_LENGTH, Learned};
use crate::Score;

/// The accuracies behind Figure 3 of Eberhardinger, Maucher and Maghsudi (2023), in thousandths, from length 5 on.
#[rustfmt::skip]
const PAPER: [(&str, [u16; 26]); 4] = [
    ("search", [225, 146, 101, 34, 55, 31, 27, 7, 16, 9, 19, 10, 11, 11, 13, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]),
    ("dreamcoder", [225, 146, 101, 34, 55, 31, 27, 7, 16, 9, 19, 10, 11, 11, 13, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]),
    ("codet5", [591, 474, 397, 316, 326, 245, 213, 148, 160, 149, 113, 100, 65, 69, 87, 26, 26, 14, 32, 16, 16, 17, 19, 0, 20, 0]),
    ("libt5", [850, 788, 713, 626, 580, 479, 460, 333, 304, 237, 226, 210, 120, 149, 138, 38, 79, 57, 16, 63, 33, 17, 19, 0, 20, 0]),
];
/// A method has one colour, here and in the paper's curves. Any other method has the last.
const COLOURS: [(&str, &str); 7] = [
    ("search", "#e69f00"),
    ("dreamcoder", "#56b4e9"),
    ("codet5", "#009e73"),
    ("libt5", "#d55e00"),
    ("exact-memory", "#cc79a7"),
    ("exact", "#0072b2"),
    ("", "#444444"),
];
const SOLVABLE: &str = "stroke='#dddddd' stroke-width='9' stroke-linejoin='round'";
const WIDTH: f64 = 380.0;
const HEIGHT: f64 = 280.0;
const TOP: f64 = 40.0;

struct Panel {
    left: f64,
    longest: usize,
    highest: f64,
}

pub(super) fn draw(runs: &[Learned]) -> String {
    let lengths = runs.iter().flat_map(|run| &run.scores).filter_map(|(length, _)| *length);
    let longest = lengths.max().unwrap_or(0).max(FIRST_LENGTH + 5);
    let sizes = runs.iter().flat_map(|run| curve(run, |score| score.mean_tests));
    let most_tests = (sizes.map(|(_, tests)| tests).fold(1.0, f64::max) / 5.0).ceil() * 5.0;
    let accuracy = Panel { left: 50.0, longest, highest: 1.0 };
    let size = Panel { left: 110.0 + WIDTH, longest, highest: most_tests };
    let mut svg = Svg::new();
    accuracy.axes(&mut svg, "Share of tasks imitated");
    size.axes(&mut svg, "Mean tests in the programs found");

    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    if let Some(run) = runs.iter().find(|run| !run.memory) {
        svg.line(&accuracy.points(curve(run, |score| Some(score.solvable))), SOLVABLE);
        ours.push(("solvable without memory".to_owned(), SOLVABLE.to_owned()));
    }
    for (place, (name, values)) in PAPER.into_iter().enumerate() {
        // Two of the curves are equal, so their dashes take turns.
        let style = format!(
            "stroke='{}' stroke-width='1.3' stroke-dasharray='4' stroke-dashoffset='{}'",
            colour(name),
            4 * place
        );
        let values =
            (FIRST_LENGTH..=longest).zip(values).map(|(length, value)| (length, f64::from(value) / 1000.0));
        svg.line(&accuracy.points(values), &style);
        theirs.push((name.to_owned(), style));
    }
    for run in runs {
        let dashes = match (run.curriculum, run.name.ends_with("-no-library")) {
            (true, false) => "none",
            (true, true) => "1 4",
            (false, false) => "10 5",
            (false, true) => "10 5 1 5",
        };
        let style = format!(
            "stroke='{}' stroke-width='2.2' stroke-linecap='round' stroke-dasharray='{dashes}'",
            colour(&run.name)
        );
        svg.line(&accuracy.points(curve(run, |score| Some(score.solved))), &style);
        svg.line(&size.points(curve(run, |score| score.mean_tests)), &style);
        ours.push((run.name.clone(), style));
    }
    let below = TOP + HEIGHT + 66.0;
    for (left, title, entries) in [
        (accuracy.left, "Here, on fresh episodes", &ours),
        (size.left, "In the paper, on its authors' agent", &theirs),
    ] {
        svg.text((left, below), title, "font-weight='bold'");
        for (row, (name, style)) in (1..).zip(entries) {
            let y = below + 18.0 * f64::from(row);
            svg.line(&[(left, y - 4.0), (left + 36.0, y - 4.0)], style);
            svg.text((left + 44.0, y), name, "");
        }
    }
    let last = below + 18.0 * ours.len().max(theirs.len()) as f64 + 26.0;
    let credit = "The paper: Eberhardinger, Maucher and Maghsudi (2023). The agents differ, so the curves share a protocol and not a dataset.";
    svg.text((accuracy.left, last), credit, "fill='#555555'");
    svg.finish(size.left + WIDTH + 30.0, last + 16.0)
}

fn colour(name: &str) -> &'static str {
    COLOURS.iter().find(|(method, _)| name.starts_with(method)).map_or("", |(_, colour)| colour)
}

fn curve(run: &Learned, value: fn(&Score) -> Option<f64>) -> impl Iterator<Item = (usize, f64)> {
    let scores = run.scores.iter().filter(|(_, score)| score.tasks > 0);
    scores.filter_map(move |(length, score)| length.zip(value(score)))
}

impl Panel {
    fn point(&self, length: usize, value: f64) -> Point {
        let along = length.saturating_sub(FIRST_LENGTH) as f64 / (self.longest - FIRST_LENGTH) as f64;
        (self.left + WIDTH * along, TOP + HEIGHT * (1.0 - value / self.highest))
    }

    fn points(&self, values: impl Iterator<Item = (usize, f64)>) -> Vec<Point> {
        values.map(|(length, value)| self.point(length, value)).collect()
    }

    fn axes(&self, svg: &mut Svg, title: &str) {
        svg.text((self.left, TOP - 16.0), title, "font-size='14' font-weight='bold'");
        for value in (0..=5).map(|fifth| self.highest * f64::from(fifth) / 5.0) {
            let (x, y) = self.point(FIRST_LENGTH, value);
            svg.line(&[(x, y), (x + WIDTH, y)], "stroke='#eeeeee'");
            svg.text((x - 8.0, y + 4.0), &value.to_string(), "text-anchor='end'");
        }
        for length in (FIRST_LENGTH..=self.longest).step_by(5 * self.longest.div_ceil(50)) {
            let (x, y) = self.point(length, 0.0);
            svg.text((x, y + 18.0), &length.to_string(), "text-anchor='middle'");
        }
        svg.text((self.left + WIDTH / 2.0, TOP + HEIGHT + 36.0), "Steps in a task", "text-anchor='middle'");
    }
}
