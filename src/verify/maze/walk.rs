//! The depth-first walk through all mazes with one start and goal: the hot path of a proof.

use retort_envs::{Env, MiniGrid};

use super::layout::Layout;
use super::machine::{Machine, Node};
use super::memo::{Footprint, Key, Memo, Place};
use super::moment::Question;
use crate::verify::schedule::{Failure, Halt, Job};
use crate::{Error, Fault};

const STEP_WORK: u64 = 5;
const FORK_WORK: u64 = 50;
const NODE_WORK: u64 = 1500;
const ATOM_WORK: u64 = 20;
/// A machine that grows past this, which takes 300 MB or so, counts as having spent the budget.
const MOST_NODES: usize = 1 << 22;
/// About 12 MB. A larger memo saves few forks, and costs as much in cache misses.
const MOST_ENTRIES: usize = 1 << 17;
/// A walk is checked for a loop, and against the budget, after this many steps and after each doubling.
const FIRST_LAP: u32 = 32;
const LONGEST_LAP: u32 = 1 << 20;

/// Where the decided gaps stop settling what happens.
enum Stop {
    Fork { gap: usize, next: [u32; 2] },
    Goal,
    OutOfTime,
}

pub(super) struct Walk<'a, 'j> {
    machine: Machine<'a>,
    memo: Memo,
    job: &'a mut Job<'j>,
    node_work: u64,
}

impl<'a, 'j> Walk<'a, 'j> {
    pub fn new(machine: Machine<'a>, job: &'a mut Job<'j>) -> Self {
        let memo = Memo::new(MOST_ENTRIES.min(1 << (machine.lattice.gaps.len() / 2)));
        Self { node_work: NODE_WORK + ATOM_WORK * machine.rules.size() as u64, machine, memo, job }
    }

    /// Walks the mazes in which the first `forks` forks go as the bits of `answers` say.
    pub fn run(mut self, mut answers: usize, forks: u32) -> Result<(), Halt> {
        let (mut layout, mut place) = (Layout::undecided(self.machine.lattice), Place::default());
        for _ in 0..forks {
            let mut ahead = place;
            match self.advance(&layout, &mut ahead, &mut Footprint::NONE.clone())? {
                Stop::Fork { gap, next } => {
                    layout.decide(gap, answers % 2 == 1, self.machine.lattice);
                    (place, answers) = (Place { node: next[answers % 2], ..ahead }, answers / 2);
                }
                // An episode that ends sooner belongs to the first of the jobs that reach it.
                _ if answers > 0 => return Ok(()),
                _ => break,
            }
        }
        self.explore(&layout, place).map(drop)
    }

    fn explore(&mut self, layout: &Layout, mut place: Place) -> Result<Footprint, Halt> {
        let (lattice, mut footprint) = (self.machine.lattice, Footprint::NONE);
        match self.advance(layout, &mut place, &mut footprint)? {
            Stop::Fork { gap, next } => footprint.add(self.fork(layout, place, gap, next)?),
            Stop::Goal => self.job.solve(layout.count(lattice), place.steps),
            Stop::OutOfTime => {
                let machine = &self.machine;
                self.job.fail(layout.count(lattice), || failure(machine, layout))?;
            }
        }
        Ok(footprint)
    }

    #[inline(always)]
    fn fork(&mut self, layout: &Layout, place: Place, gap: usize, next: [u32; 2]) -> Result<Footprint, Halt> {
        self.job.spend(FORK_WORK)?;
        let key = Key { layout, place, phase: self.machine.rules.clock.phase(place.steps) };
        let slot = self.memo.slot(key);
        if let Some((layouts, footprint)) = self.memo.get(slot, key) {
            self.job.solve(layouts, footprint.last_step);
            return Ok(footprint);
        }
        let (solved, failed, mut footprint) = (self.job.tally.solved, self.job.tally.failed, Footprint::NONE);
        for is_open in [false, true] {
            let mut decided = layout.clone();
            decided.decide(gap, is_open, self.machine.lattice);
            footprint.add(self.explore(&decided, Place { node: next[usize::from(is_open)], ..place })?);
        }
        if self.job.tally.failed == failed {
            self.memo.put(slot, key, self.job.tally.solved - solved, footprint);
        }
        Ok(footprint)
    }

    /// Plays on until a gap must be decided or the end is certain. Loops are found by Brent's method.
    #[inline(always)]
    fn advance(&mut self, layout: &Layout, place: &mut Place, read: &mut Footprint) -> Result<Stop, Halt> {
        let (limit, clock) = (self.machine.level.settings.max_steps, self.machine.rules.clock);
        let (gaps, mut mark, mut lap) = (self.machine.lattice.all(), *place, FIRST_LAP);
        let stop = loop {
            match self.machine.nodes[place.node as usize] {
                Node::Ask(Question::Open(gap), next) if gap & layout.undecided != 0 => {
                    break Stop::Fork { gap: gap.trailing_zeros() as usize, next };
                }
                Node::Ask(question, next) => {
                    place.node = next[usize::from(answer(question, layout, place, read))]
                }
                Node::Step { enters, next } => {
                    (place.node, place.steps) = (next, place.steps + 1);
                    (place.visited, place.route) = (place.visited | enters, place.route ^ enters & gaps);
                    let is_back = (place.node, place.visited) == (mark.node, mark.visited);
                    if place.steps >= limit || is_back && clock.repeats(mark.steps, place.steps) {
                        break Stop::OutOfTime;
                    }
                    if place.steps - mark.steps == lap {
                        self.job.spend(u64::from(lap) * STEP_WORK)?;
                        (mark, lap) = (*place, (2 * lap).min(LONGEST_LAP));
                    }
                }
                Node::Arrive => {
                    place.steps += 1;
                    (read.last_step, read.later) = (place.steps, read.later.min(limit - place.steps));
                    break Stop::Goal;
                }
                Node::Pending { state } => self.build(place.node, state)?,
            }
        };
        self.job.spend(u64::from(place.steps - mark.steps) * STEP_WORK)?;
        Ok(stop)
    }

    #[cold]
    fn build(&mut self, node: u32, state: u32) -> Result<(), Halt> {
        if self.machine.nodes.len() > MOST_NODES {
            return Err(Halt::Needless);
        }
        self.machine.build(node, state)?;
        self.job.spend(self.node_work)
    }
}

#[inline(always)]
fn answer(question: Question, layout: &Layout, place: &Place, read: &mut Footprint) -> bool {
    match question {
        Question::Open(gap) => {
            read.gaps |= gap;
            layout.open & gap != 0
        }
        Question::Visited(squares) => {
            read.squares |= squares;
            place.visited & squares != 0
        }
        Question::StepAbove(count) if place.steps > count => {
            read.earlier = read.earlier.min(place.steps - count - 1);
            true
        }
        Question::StepAbove(count) => {
            read.later = read.later.min(count - place.steps);
            false
        }
        Question::StepMod { period, phase } => place.steps % period == phase,
    }
}

fn failure(machine: &Machine<'_>, layout: &Layout) -> Result<Failure, Error> {
    let mut level = machine.level.clone();
    machine.lattice.build(layout.example(machine.lattice), &mut level)?;
    let mut grid = MiniGrid::from_level(&level)?;
    grid.reset(0)?;
    Ok(Failure { start: Some(grid), seed: None, fault: Fault::OutOfTime, steps: level.settings.max_steps })
}
