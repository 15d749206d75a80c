//! The function that saves the most symbols, by branch and bound over bodies written from the top down.
//!
//! The method is that of Stitch (Bowers et al., 2023). A partly written body keeps a row for each distinct subterm
//! that it matches, and no way of finishing it can save more than those subterms hold.

use std::cmp::Reverse;
use std::sync::Arc;

use retort_policies::{Expr, Function};

use super::corpus::{Corpus, HeadId};
use super::tiling::Tiling;
use crate::grammar::MAX_ARITY;
use crate::{Error, Runner};

/// The most symbols in a body.
const LONGEST: usize = 128;
/// The rows that one search may look at. Past that it keeps the best function so far.
const MOST_WORK: usize = 200_000_000;

/// A row is how often its subterm occurs, the most that a call there saves, the node of each parameter, and then the
/// node of each hole with the next one last.
const COUNT: usize = 0;
const SAVING: usize = 1;
const PARAMETERS: usize = 2;
const HOLES: usize = PARAMETERS + MAX_ARITY;

struct Rows {
    cells: Vec<u32>,
    width: usize,
    arity: usize,
}

struct Search<'a> {
    corpus: &'a Corpus,
    is_new: &'a dyn Fn(&Function) -> bool,
    runner: &'a Runner,
    /// The body so far, in reading order: each head with its number of arguments.
    body: Vec<(HeadId, usize)>,
    best: (i64, Option<Function>),
    work: usize,
}

/// Of the functions that are new and used at least twice, the one that saves most, its own body counted against it.
pub(super) fn best(
    corpus: &Corpus,
    is_new: &dyn Fn(&Function) -> bool,
    runner: &Runner,
) -> Result<Option<Function>, Error> {
    let calls =
        (0..).zip(corpus.occurrences()).filter(|&(id, count)| count > 0 && corpus.sizes[id as usize] > 1);
    let cells = calls.flat_map(|(id, count)| [count, corpus.sizes[id as usize] - 1, 0, 0, 0, id]).collect();
    let mut search = Search { corpus, is_new, runner, body: Vec::new(), best: (0, None), work: 0 };
    search.extend(&Rows { cells, width: HOLES + 1, arity: 0 });
    runner.go_on().map(|()| search.best.1)
}

impl Rows {
    fn iter(&self) -> std::slice::ChunksExact<'_, u32> {
        self.cells.chunks_exact(self.width)
    }

    /// Whether a function without one of the parameters would do better: it is fixed, or always equals another.
    fn has_idle_parameter(&self) -> bool {
        (PARAMETERS..PARAMETERS + self.arity).any(|own| {
            self.iter().all(|row| row[own] == self.cells[own])
                || (PARAMETERS..own).any(|other| self.iter().all(|row| row[own] == row[other]))
        })
    }
}

impl Search<'_> {
    /// Tries each symbol in the next hole, the most promising first.
    fn extend(&mut self, rows: &Rows) {
        let (corpus, hole) = (self.corpus, rows.width - 1);
        self.work += 32 + rows.cells.len() / rows.width;
        if self.work > MOST_WORK || self.body.len() == LONGEST || self.runner.stop().is_requested() {
            return;
        }
        let (mut bounds, mut heads) = (vec![0; corpus.heads.len()], Vec::with_capacity(rows.iter().len()));
        for row in rows.iter() {
            let (count, head) = (i64::from(row[COUNT]), corpus.nodes[row[hole] as usize].head);
            let saved = count * i64::from(row[SAVING]);
            heads.push(head);
            bounds[head as usize] += saved;
            (0..rows.arity).filter(|at| row[PARAMETERS + at] == row[hole]).for_each(|at| bounds[at] += saved);
            if rows.arity < MAX_ARITY {
                bounds[rows.arity] += (saved - count * i64::from(corpus.sizes[row[hole] as usize])).max(0);
            }
        }
        let written = (self.body.len() + rows.width - HOLES) as i64;
        let mut choices: Vec<(usize, i64)> =
            bounds.into_iter().enumerate().filter(|(_, bound)| bound - written > self.best.0).collect();
        choices.sort_by_key(|&(_, bound)| Reverse(bound));
        for (head, bound) in choices {
            if bound - written <= self.best.0 {
                break;
            }
            let next = if head < MAX_ARITY {
                self.with_parameter(rows, head)
            } else {
                self.with_head(rows, &heads, head)
            };
            if (next.iter().len() == 1 && next.cells[COUNT] == 1) || next.has_idle_parameter() {
                continue;
            }
            self.body.push((head as HeadId, next.width - hole));
            if next.width == HOLES {
                self.finish(next.arity, bound - written)
            } else {
                self.extend(&next)
            }
            self.body.pop();
        }
    }

    fn with_head(&self, rows: &Rows, heads: &[HeadId], head: usize) -> Rows {
        let (mut next, hole) = (Rows { cells: Vec::new(), ..*rows }, rows.width - 1);
        for (row, _) in rows.iter().zip(heads).filter(|&(_, &own)| own as usize == head) {
            let children = self.corpus.nodes[row[hole] as usize].children();
            next.cells.extend_from_slice(&row[..hole]);
            next.cells.extend(children.iter().rev());
            next.width = hole + children.len();
        }
        next
    }

    fn with_parameter(&self, rows: &Rows, parameter: usize) -> Rows {
        let (hole, is_new) = (rows.width - 1, parameter == rows.arity);
        let mut next = Rows {
            cells: Vec::with_capacity(rows.cells.len()),
            width: hole,
            arity: rows.arity + usize::from(is_new),
        };
        for row in rows.iter().filter(|row| is_new || row[PARAMETERS + parameter] == row[hole]) {
            let (start, passed) =
                (next.cells.len(), if is_new { self.corpus.sizes[row[hole] as usize] } else { 0 });
            if row[SAVING] > passed {
                next.cells.extend_from_slice(&row[..hole]);
                next.cells[start + SAVING] -= passed;
                next.cells[start + PARAMETERS + parameter] = row[hole];
            }
        }
        next
    }

    fn finish(&mut self, arity: usize, mut saved: i64) {
        let body = self.term(&mut self.body.iter());
        let function = Function { name: String::new(), arity, body };
        if !(self.is_new)(&function) {
            return;
        }
        // Where one match can lie inside another, they cannot all be used, so the saving is counted by rewriting.
        let parameters = self.body.iter().filter(|(head, _)| (*head as usize) < MAX_ARITY).count();
        if parameters > arity || self.body[1..].contains(&self.body[0]) {
            let before: u64 =
                self.corpus.programs.iter().map(|&id| u64::from(self.corpus.sizes[id as usize])).sum();
            let after = Tiling::new(self.corpus.clone(), &[Arc::new(function.clone())]).symbols();
            self.work += self.corpus.nodes.len();
            saved = (before - after) as i64 - self.body.len() as i64;
        }
        if saved > self.best.0 {
            self.best = (saved, Some(function));
        }
    }

    fn term(&self, rest: &mut std::slice::Iter<'_, (HeadId, usize)>) -> Expr {
        let (head, arguments) = rest.next().copied().unwrap_or_default();
        Expr {
            head: self.corpus.heads[head as usize].clone(),
            arguments: (0..arguments).map(|_| self.term(rest)).collect(),
        }
    }
}
