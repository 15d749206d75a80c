//! The words beside a step, which the terminal and the pictures share.

use std::ops::Range;

use retort_policies::{Call, Line};

use super::Walkthrough;
use super::reasoning::Reasoning;
use crate::Side;

/// What a piece of text means, which decides its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ink {
    Plain,
    Faint,
    True,
    False,
    Action,
    Differs,
}

/// A line of text. It never holds a control character.
#[derive(Clone, Debug, Default)]
pub(super) struct Caption(pub Vec<(String, Ink)>);

impl Caption {
    pub fn new(text: impl AsRef<str>, ink: Ink) -> Self {
        Self::default().and(text, ink)
    }

    pub fn and(mut self, text: impl AsRef<str>, ink: Ink) -> Self {
        let shown = |letter: char| {
            if letter.is_control() { letter.escape_default().collect() } else { letter.to_string() }
        };
        self.0.push((text.as_ref().chars().map(shown).collect(), ink));
        self
    }

    pub fn width(&self) -> usize {
        self.0.iter().map(|(text, _)| text.chars().count()).sum()
    }
}

impl Walkthrough {
    /// The title, and how the episode went.
    pub(super) fn header(&self, span: &Range<usize>) -> Vec<Caption> {
        let part = (span.len() < self.run.length).then(|| match span.len() {
            1 => format!("; step {} is shown", span.start),
            _ => format!("; steps {} to {} are shown", span.start, span.end - 1),
        });
        vec![
            Caption::new(&self.title, Ink::Plain),
            Caption::new(self.run.ending.clone() + &part.unwrap_or_default(), Ink::Faint),
        ]
    }

    /// A Lisp program's definitions, folded at their spaces.
    pub(super) fn definitions(&self) -> Vec<Caption> {
        const WIDTH: usize = 100;
        let mut lines: Vec<String> = Vec::new();
        for (index, word) in self.functions.iter().flat_map(|text| text.split(' ').enumerate()) {
            match lines.last_mut().filter(|line| index > 0 && line.len() + word.len() < WIDTH) {
                Some(line) => line.extend([" ", word]),
                None => lines.push(if index == 0 { word.into() } else { format!("    {word}") }),
            }
        }
        lines.iter().map(|line| Caption::new(line, Ink::Plain)).collect()
    }

    /// The rules, with the answers of one step marked.
    pub(super) fn rules(&self, step: Option<usize>) -> Vec<Caption> {
        let reason = step.and_then(|step| self.run.reasons.get(step));
        let unasked = if reason.is_some() { Ink::Faint } else { Ink::Plain };
        let lines = self.listing.lines().iter().zip(self.listing.texts()).enumerate();
        let captions = lines.map(|(index, (line, text))| {
            let acted = reason.is_some_and(|reason| reason.line == index);
            let ink = |phrase| match reason
                .and_then(|reason| reason.marks.iter().find(|mark| (mark.0, mark.1) == (index, phrase)))
            {
                Some((.., true)) => Ink::True,
                Some((.., false)) => Ink::False,
                None if acted => Ink::Plain,
                None => unasked,
            };
            let indent = Line::INDENT.repeat(line.depth);
            let arrow = &text[indent.len() + line.phrases.concat().len()..];
            let phrases = line.phrases.iter().enumerate();
            let condition = phrases.fold(Caption::new(indent, unasked), |caption, (phrase, text)| {
                caption.and(text, ink(phrase))
            });
            condition.and(arrow, if acted { Ink::Action } else { unasked })
        });
        captions.collect()
    }

    /// The step's number and actions.
    pub(super) fn heading(&self, step: usize) -> Caption {
        let heading = Caption::new(format!("step {step}: "), Ink::Plain);
        if step == self.run.steps() {
            return heading.and("the end", Ink::Plain);
        }
        let told = self.step(step);
        let mut heading = heading.and(told.program, Ink::Action);
        if let Some(oracle) = told.oracle {
            let chance = told.scores.get(self.run.oracle[step]).filter(|_| self.has_probabilities);
            let chance = chance.map(|chance| format!(" {:.0}%", chance * 100.0)).unwrap_or_default();
            heading = heading.and(
                format!("  oracle: {oracle}{chance}"),
                if oracle == told.program { Ink::Faint } else { Ink::Differs },
            );
            if told.taken != oracle && self.run.driver == Side::Oracle {
                heading = heading.and(format!("  drawn: {}", told.taken), Ink::Faint);
            }
        }
        heading
    }

    /// What was asked or called, with the results in a column.
    pub(super) fn calls(&self, step: usize) -> Vec<Caption> {
        /// Results line up, but for calls longer than this.
        const WIDEST_ALIGNED: usize = 44;
        let calls = self.run.reasons.get(step).map_or(&[][..], Reasoning::calls);
        let texts: Vec<_> =
            calls.iter().map(|call| Caption::new("  ".repeat(call.depth) + &call.text, Ink::Plain)).collect();
        let width =
            texts.iter().map(Caption::width).filter(|&width| width <= WIDEST_ALIGNED).max().unwrap_or(0);
        let captions = texts.into_iter().zip(calls).map(|(text, Call { result, .. })| {
            let (gap, ink) = (
                " ".repeat(2 + width.saturating_sub(text.width())),
                match result.as_str() {
                    "true" => Ink::True,
                    "false" => Ink::False,
                    _ => Ink::Action,
                },
            );
            text.and(gap, Ink::Plain).and(result, ink)
        });
        captions.collect()
    }

    /// The memory, and the readings. Those that are plotted are left out where there are plots.
    pub(super) fn facts(&self, step: usize, has_plots: bool) -> Vec<Caption> {
        let series = self.run.series.iter().filter(|series| !(has_plots && series.is_plotted));
        let readings = series.map(|series| (series.name.clone(), series.reading(step)));
        let memory = self.run.memories.get(step).into_iter().flat_map(|memory| memory.items.clone());
        readings
            .chain(memory)
            .map(|(name, value)| Caption::new(name + ": ", Ink::Faint).and(value, Ink::Plain))
            .collect()
    }
}
