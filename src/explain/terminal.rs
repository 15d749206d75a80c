//! A walkthrough as text.

use super::Walkthrough;
use super::captions::{Caption, Ink};

/// The steps in a text, unless told otherwise.
const USUAL_STEPS: usize = 30;

/// Whether to write ANSI colours.
#[derive(Clone, Copy)]
struct Pen(bool);

impl Pen {
    fn paint(self, text: &str, code: &str) -> String {
        if self.0 && !code.is_empty() { format!("\x1b[{code}m{text}\x1b[0m") } else { text.into() }
    }

    fn write(self, caption: &Caption) -> String {
        let code = |ink| match ink {
            Ink::Plain => "",
            Ink::Faint => "2",
            Ink::True => "32",
            Ink::False => "31",
            Ink::Action => "1",
            Ink::Differs => "1;31",
        };
        caption.0.iter().map(|(text, ink)| self.paint(text, code(*ink))).collect()
    }
}

impl Walkthrough {
    /// Plain text, in which the cells that were read are in brackets. By default it has 30 steps.
    pub fn to_text(&self) -> String {
        self.text(Pen(false))
    }

    /// The same text with ANSI colours, for a terminal.
    #[doc(hidden)]
    pub fn to_coloured_text(&self) -> String {
        self.text(Pen(true))
    }

    fn text(&self, pen: Pen) -> String {
        let span = self.span(USUAL_STEPS);
        let written =
            |captions: Vec<Caption>| captions.iter().map(|caption| pen.write(caption)).collect::<Vec<_>>();
        let head = [self.header(&span), self.definitions(), self.rules(None)];
        let mut paragraphs: Vec<_> =
            head.into_iter().filter(|lines| !lines.is_empty()).map(written).collect();
        for step in span {
            let (reason, told) = (&self.run.reasons[step], self.step(step));
            let rule = Caption::new("rule: ", Ink::Faint).and(told.rule, Ink::Plain);
            let notes = written([self.calls(step), vec![rule], self.facts(step, false)].concat());
            let mut grid = self.grid(step, &reason.cells, pen);
            if !reason.previous_cells.is_empty() {
                grid.push(format!("{:1$}", " before:", 3 * self.run.view_size));
                grid.extend(self.grid(step - 1, &reason.previous_cells, pen));
            }
            let blank = "   ".repeat(self.run.view_size);
            let rows = (0..grid.len().max(notes.len())).map(|row| {
                let line = format!(
                    "{}  {}",
                    grid.get(row).unwrap_or(&blank),
                    notes.get(row).map_or("", String::as_str)
                );
                line.trim_end().to_owned()
            });
            paragraphs.push([pen.write(&self.heading(step))].into_iter().chain(rows).collect());
        }
        paragraphs.iter().map(|lines| lines.join("\n") + "\n").collect::<Vec<_>>().join("\n")
    }

    /// The rows of a step's view, with the agent at the bottom facing up.
    fn grid(&self, step: usize, read: &[(i8, i8)], pen: Pen) -> Vec<String> {
        let cells = self.run.views[step].iter().enumerate().map(|(index, &tile)| {
            let (cell, letter) = (self.run.view_cell(index), self.run.tiles.values[tile].letter());
            let (letter, code) = match letter {
                '.' if cell == (0, 0) => ('^', "97;44"),
                _ if cell == (0, 0) => (letter, "97;44"),
                '#' => (letter, "37;100"),
                _ => (letter, "97;40"),
            };
            match read.contains(&cell) {
                true => pen.paint(&format!("[{letter}]"), "30;103"),
                false => pen.paint(&format!(" {letter} "), code),
            }
        });
        cells.collect::<Vec<_>>().chunks(self.run.view_size.max(1)).map(<[String]>::concat).collect()
    }
}
