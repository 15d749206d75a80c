//! One step of a program, when only some things are known. Whatever needs more gives a question to ask.

use retort_envs::{Cell, Level, Spaces};
use retort_policies::{Atom, Condition, Decision, Outcome, Program, Region, Test, limits};

use super::clock::Clock;
use super::lattice::{Gaps, Lattice, Point, Pose, Squares};
use super::sight::{Sight, Tests};
use crate::Error;

/// MiniGrid's actions. The rest do nothing in a maze.
const LEFT: usize = 0;
const RIGHT: usize = 1;
const FORWARD: usize = 2;

/// Something that a step may depend on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Question {
    Open(Gaps),
    Visited(Squares),
    StepAbove(u32),
    StepMod { period: u32, phase: u32 },
}

/// A program made ready for mazes.
pub(super) struct Rules {
    /// Each atom comes with the index of its test.
    rules: Decision<(Atom, usize)>,
    tests: Tests,
    /// The tests under `ever`.
    latches: Vec<usize>,
    actions_recalled: usize,
    looks_back: bool,
    pub clock: Clock,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct State {
    pub pose: Pose,
    /// Walls never move, so the previous view is the one from here.
    pub previous: Pose,
    /// The newest first.
    recent: [Option<u8>; limits::RECENT_ACTIONS as usize],
    mode: u8,
    /// The steps taken, until they pass the early thresholds.
    early_steps: u32,
    /// The tests under `ever` that have held, in order.
    latched: Vec<usize>,
}

pub(super) struct Moment<'a> {
    pub rules: &'a Rules,
    pub lattice: &'a Lattice,
    /// With every gap open.
    pub level: &'a Level,
    /// Where the episode began.
    pub start: Point,
    pub state: State,
    pub answers: Vec<(Question, bool)>,
    /// The present view and, if it is another, the previous one.
    pub sights: Vec<Sight>,
}

impl Rules {
    pub fn new(program: &Program, spaces: &Spaces) -> Result<Self, Error> {
        let (atoms, mut tests) = (program.rules().atoms(), Vec::<&Test>::new());
        for test in atoms.iter().filter_map(|atom| atom.test()) {
            tests.extend((!tests.contains(&test)).then_some(test));
        }
        let index = |atom: &Atom| tests.iter().position(|&test| Some(test) == atom.test()).unwrap_or(0);
        let recalled = atoms.iter().map(|atom| if let Atom::Acted { ago, .. } = atom { *ago } else { 0 });
        Ok(Self {
            rules: program.rules().map(|atom| (atom.clone(), index(atom))),
            tests: Tests::new(&tests, program.vocabulary(), spaces)?,
            latches: atoms
                .iter()
                .filter(|atom| matches!(atom, Atom::Ever(_)))
                .map(|atom| index(atom))
                .collect(),
            actions_recalled: recalled.max().unwrap_or(0).into(),
            looks_back: atoms.iter().any(|atom| matches!(atom, Atom::Previously(_))),
            clock: Clock::of(&atoms),
        })
    }

    pub fn size(&self) -> usize {
        self.rules.atoms().len()
    }
}

impl State {
    pub fn at(pose: Pose) -> Self {
        Self { pose, previous: pose, recent: [None; _], mode: 0, early_steps: 0, latched: Vec::new() }
    }
}

impl Moment<'_> {
    /// The square entered, if any, and the next state. `None` at the goal.
    pub fn step(mut self) -> Result<Option<(Squares, State)>, Question> {
        let Self { rules, level, lattice, .. } = self;
        for &test in &rules.latches {
            if let Err(place) = self.state.latched.binary_search(&test)
                && self.sees(test, &self.sights[0])?
            {
                self.state.latched.insert(place, test);
            }
        }
        let (outcome, before) = (self.outcome(&rules.rules)?, self.state.pose);
        let (mut pose, ahead) = (before, before.offset((1, 0)));
        match rules.tests.sensor.action(outcome.action) {
            Some(LEFT) => pose.direction = (pose.direction + 3) % 4,
            Some(RIGHT) => pose.direction = (pose.direction + 1) % 4,
            Some(FORWARD) => match (level.get((ahead.0 as usize, ahead.1 as usize)), lattice.gap_at(ahead)) {
                (Some(Cell::GOAL), _) => return Ok(None),
                (Some(Cell::EMPTY), gap) if gap == 0 || self.answer(Question::Open(gap))? => {
                    pose.point = ahead
                }
                _ => {}
            },
            _ => {}
        }
        let mut recent = self.state.recent;
        recent.rotate_right(1);
        recent[0] = Some(outcome.action);
        recent[rules.actions_recalled..].fill(None);
        let enters = if pose.point == before.point { 0 } else { lattice.square(pose.point, self.start) };
        let (previous, mode) =
            (if rules.looks_back { before } else { pose }, outcome.mode.unwrap_or(self.state.mode));
        let early_steps = rules.clock.early.min(self.state.early_steps + 1);
        Ok(Some((enters, State { pose, previous, recent, mode, early_steps, latched: self.state.latched })))
    }

    /// A condition need not be known if the outcome is the same either way.
    fn outcome(&self, rules: &Decision<(Atom, usize)>) -> Result<Outcome, Question> {
        let rule = match rules {
            Decision::Act(outcome) => return Ok(*outcome),
            Decision::If(rule) => rule,
        };
        match self.holds(&rule.condition) {
            Ok(holds) => self.outcome(if holds { &rule.then } else { &rule.otherwise }),
            Err(question) => {
                let then = self.outcome(&rule.then).ok();
                then.filter(|&then| self.outcome(&rule.otherwise) == Ok(then)).ok_or(question)
            }
        }
    }

    fn holds(&self, condition: &Condition<(Atom, usize)>) -> Result<bool, Question> {
        match condition {
            Condition::Atom((atom, test)) => self.atom(atom, *test),
            Condition::Named(_, inner) => self.holds(inner),
            Condition::Not(inner) => Ok(!self.holds(inner)?),
            Condition::Any(parts) => any(parts.iter().map(|part| self.holds(part))),
            Condition::All(parts) => Ok(!any(parts.iter().map(|part| Ok(!self.holds(part)?)))?),
        }
    }

    fn atom(&self, atom: &Atom, test: usize) -> Result<bool, Question> {
        match *atom {
            Atom::Now(_) => self.sees(test, &self.sights[0]),
            Atom::Previously(_) => self.sees(test, &self.sights[self.sights.len() - 1]),
            Atom::Ever(_) => Ok(self.state.latched.contains(&test)),
            Atom::Acted { ago, action } => Ok(self.state.recent[usize::from(ago) - 1] == Some(action)),
            Atom::Mode(mode) => Ok(self.state.mode == mode),
            Atom::StepAbove(count) if count < self.rules.clock.early => Ok(self.state.early_steps > count),
            Atom::StepAbove(count) => self.answer(Question::StepAbove(count)),
            Atom::StepMod { period, phase } => self.answer(Question::StepMod { period, phase }),
            Atom::Visited(region) => self.visited(region),
        }
    }

    fn sees(&self, test: usize, sight: &Sight) -> Result<bool, Question> {
        self.rules.tests.holds(test, sight, self.lattice).map_err(Question::Open)
    }

    fn visited(&self, region: Region) -> Result<bool, Question> {
        let (pose, mut squares) = (self.state.pose, 0);
        for point in region.cells().map(|cell| pose.offset(cell)) {
            if point == pose.point || point == self.start {
                return Ok(true);
            }
            squares |= self.lattice.square(point, self.start);
        }
        Ok(squares != 0 && self.answer(Question::Visited(squares))?)
    }

    fn answer(&self, question: Question) -> Result<bool, Question> {
        self.answers.iter().find(|(asked, _)| *asked == question).map(|&(_, answer)| answer).ok_or(question)
    }
}

/// Whether any holds. Only a question about a gap can fork the walk, so the others are asked first.
fn any(parts: impl Iterator<Item = Result<bool, Question>>) -> Result<bool, Question> {
    let mut needed = None;
    for part in parts {
        match (part, needed) {
            (Ok(true), _) => return Ok(true),
            (Ok(false), _) | (Err(Question::Open(_)), Some(_)) => {}
            (Err(question), None | Some(Question::Open(_))) => needed = Some(question),
            (Err(_), Some(_)) => {}
        }
    }
    needed.map_or(Ok(false), Err)
}
