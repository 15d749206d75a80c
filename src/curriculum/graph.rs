//! A library as in the paper's Figure 11: a box for each function, and an arrow to each that calls it.

use retort_policies::{Expr, Head};

use super::svg::Svg;
use crate::Functions;

/// A box's width in letters, and the size of a letter and of a line.
const LETTERS: usize = 54;
const LETTER: f64 = 6.7;
const LINE: f64 = 14.0;
const BOX: f64 = LETTERS as f64 * LETTER + 12.0;
const GAP: f64 = 70.0;

pub(super) fn draw(library: &Functions) -> String {
    let (functions, definitions) = (library.functions(), library.definitions());
    let calls = |definition: &Expr| {
        let mut called = Vec::new();
        definition.walk(&mut |term| {
            called.extend(
                functions.iter().position(|own| matches!(&term.head, Head::Function(other) if own == other)),
            );
        });
        called.sort_unstable();
        called.dedup();
        called
    };
    let callees: Vec<Vec<usize>> = definitions.iter().map(calls).collect();
    // A function stands one column to the right of the furthest one that it calls.
    let mut columns = vec![0; functions.len()];
    for _ in 0..functions.len() {
        columns = callees
            .iter()
            .map(|called| called.iter().map(|&callee| columns[callee] + 1).max().unwrap_or(0))
            .collect();
    }
    let (mut svg, mut middles, mut bottom) = (Svg::new(), vec![0.0; functions.len()], 60.0_f64);
    let (last, left) =
        (columns.iter().copied().max().unwrap_or(0), |column: usize| 16.0 + column as f64 * (BOX + GAP));
    let mut boxes = Vec::new();
    for column in 0..=last {
        let pull = |own: usize| {
            callees[own].iter().map(|&callee| middles[callee]).sum::<f64>() / callees[own].len().max(1) as f64
        };
        let mut members: Vec<usize> = (0..functions.len()).filter(|&own| columns[own] == column).collect();
        members.sort_by(|&first, &second| pull(first).total_cmp(&pull(second)));
        let mut top = 44.0;
        for own in members {
            let parameters: String =
                (0..functions[own].arity).map(|at| format!(" {}", Head::Parameter(at))).collect();
            let [name, body] = [functions[own].name.clone() + &parameters, definitions[own].to_string()]
                .map(|text| wrapped(&text));
            let height = LINE * (name.len() + body.len()) as f64 + 8.0;
            middles[own] = top + height / 2.0;
            boxes.push((left(column), top, height, name, body));
            top += height + 8.0;
        }
        bottom = bottom.max(top);
    }
    for (own, &callee) in
        callees.iter().enumerate().flat_map(|(own, called)| called.iter().map(move |callee| (own, callee)))
    {
        let (x1, y1, x2, y2) =
            (left(columns[callee]) + BOX, middles[callee], left(columns[own]), middles[own]);
        let curve = format!(
            "M{x1:.0} {y1:.0}C{:.0} {y1:.0} {:.0} {y2:.0} {x2:.0} {y2:.0}m-6 -3l6 3l-6 3",
            x1 + 40.0,
            x2 - 40.0
        );
        svg.path(&curve, "fill='none' stroke='#0072b2' stroke-opacity='0.45'");
    }
    for (x, top, height, name, body) in boxes {
        svg.path(
            &format!("M{x:.0} {top:.0}h{BOX:.0}v{height:.0}h-{BOX:.0}z"),
            "fill='#f6f8fa' stroke='#999999'",
        );
        let lines = name.iter().map(|line| (line, "bold")).chain(body.iter().map(|line| (line, "normal")));
        for (row, (line, weight)) in (1..).zip(lines) {
            let style = format!("font-family='monospace' font-size='11' font-weight='{weight}'");
            svg.text((x + 6.0, top + LINE * f64::from(row)), line, &style);
        }
    }
    svg.text(
        (16.0, 26.0),
        &format!("{} functions. An arrow leads to a caller.", functions.len()),
        "font-size='14'",
    );
    svg.finish(left(last) + BOX + 16.0, bottom + 8.0)
}

fn wrapped(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < LETTERS => *line += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    lines
}
