//! A program as an ONNX model of one step, with its memory as a recurrent state.

mod mission;
mod ports;
mod senses;
mod trail;
mod wires;

use ports::{ACTION, MEMORY_IN, MEMORY_OUT, PREVIOUS_ACTION, Ports};
use retort_oracles::graph_writer::{DESCRIPTION_KEY, Element};
use senses::Senses;
use trail::Trail;
use wires::{Wire, Wires};

use super::needs::{Needs, place_among};
use crate::vocabulary::Movement;
use crate::{Atom, Condition, Decision, Program, Region, Test, limits};

/// The first in which `ReduceMax` takes its axes as an input.
const OPSET: i64 = 18;

impl Program {
    /// The most cells that an ONNX export can remember visiting. After more, its action is -1.
    pub const ONNX_VISITED_CELLS: usize = trail::CELLS as usize;

    /// The bytes of an ONNX model that takes the same actions as this program, and loads back as an oracle.
    ///
    /// Its inputs are the fields that the program reads, `previous_action` and `memory_in`. Its outputs are
    /// `action` and `memory_out`. An episode starts with a previous action of -1 and a memory of zeros.
    pub fn to_onnx(&self) -> Vec<u8> {
        let (needs, mut ports, mut wires) = (Needs::of(self), Ports::new(), Wires::new(MEMORY_IN));
        let senses = Senses::new(&mut wires, &mut ports, self.vocabulary(), &needs);
        let (mode, mode_slot) = wires.recall(1);
        let mut step = Step::new(wires, senses, mode, self, &needs);
        let [action, next_mode] = step.decide(self.rules());
        let Step { mut wires, steps, trail, .. } = step;

        // Adding a column of zeros gives a constant a row for each episode.
        let zeros = wires.apply("Sub", &[&steps, &steps]);
        let [mut action, next_mode] = [action, next_mode].map(|value| wires.apply("Add", &[&value, &zeros]));
        wires.keep(mode_slot, next_mode);
        if let Some(trail) = trail {
            let none = wires.constant(-1);
            action = wires.choose(&trail.has_overflowed, &none, &action);
        }
        let action = wires.graph.reshape(&action, &[-1]);
        wires.graph.output(&action, ACTION, Element::Int64, Some(&[None]));
        wires.declare_memory(MEMORY_OUT);
        let description = ports.description();
        let source = self.source().map(|source| ("retort.distilled_from", source));
        wires
            .graph
            .into_model(OPSET, &Vec::from_iter([(DESCRIPTION_KEY, &*description)].into_iter().chain(source)))
    }
}

/// What the rules can ask about at one step.
struct Step<'a> {
    wires: Wires,
    senses: Senses<'a>,
    needs: &'a Needs<'a>,
    mode: Wire,
    steps: Wire,
    /// A column for each recent action, the newest first. It holds the index plus one, so that 0 is none.
    actions: Wire,
    delayed: Vec<Wire>,
    latched: Vec<Wire>,
    trail: Option<Trail>,
}

impl<'a> Step<'a> {
    /// Brings the memory up to date with the last action and the new observation.
    fn new(
        mut wires: Wires,
        mut senses: Senses<'a>,
        mode: Wire,
        program: &Program,
        needs: &'a Needs<'a>,
    ) -> Self {
        let (steps, steps_slot) = wires.recall(1);
        let one_more = wires.with("Add", &steps, 1);
        wires.keep(steps_slot, one_more);
        let has_begun = wires.with("Greater", &steps, 0);

        let last = wires.graph.input(PREVIOUS_ACTION, Element::Int64, &[None]);
        let last = wires.as_number(&last);
        let last = wires.graph.reshape(&last, &[-1, 1]);
        let kept = Vec::from_iter(0..usize::from(limits::RECENT_ACTIONS) - 1);
        let ((older, actions_slot), newest) = (wires.recall(kept.len()), wires.with("Add", &last, 1));
        let actions = wires.graph.join(&[newest, older]);
        let kept = wires.graph.columns(&actions, &kept);
        wires.keep(actions_slot, kept);

        let delay = |test: &&Test| {
            let now = senses.test(&mut wires, test);
            let (before, is_first) = (wires.delay(&now), wires.apply("Not", &[&has_begun]));
            let at_first = wires.apply("And", &[&is_first, &now]);
            wires.apply("Or", &[&before, &at_first])
        };
        let delayed = needs.delayed.iter().map(delay).collect();
        let latch = |test: &&Test| {
            let (now, (before, slot)) = (senses.test(&mut wires, test), wires.recall(1));
            let before = wires.with("Greater", &before, 0);
            let ever = wires.apply("Or", &[&before, &now]);
            let next = wires.as_number(&ever);
            wires.keep(slot, next);
            ever
        };
        let latched = needs.latched.iter().map(latch).collect();

        let follow = |Movement { actions, passable }| {
            let [left, right, forward] = actions.map(|action| wires.with("Equal", &last, action));
            // Starting from false, in case nothing is passable.
            let mut ways = vec![wires.with("Less", &steps, 0)];
            ways.extend(
                passable.iter().map(|&thing| senses.test(&mut wires, &Test::Sees(thing, Region::AHEAD))),
            );
            let is_clear = wires.fold("Or", ways);
            let was_clear = wires.delay(&is_clear);
            let moved = wires.apply("And", &[&forward, &was_clear]);
            Trail::new(&mut wires, [left, right, moved])
        };
        let trail = program.vocabulary().movement().filter(|_| needs.trail).map(follow);
        Self { wires, senses, needs, mode, steps, actions, delayed, latched, trail }
    }

    /// The action and the next mode.
    fn decide(&mut self, rules: &Decision) -> [Wire; 2] {
        let (rules, outcome) = rules.block();
        let next_mode = outcome.mode.map_or_else(|| self.mode.clone(), |mode| self.wires.constant(mode));
        let last = [self.wires.constant(outcome.action), next_mode];
        rules.iter().rfold(last, |otherwise, rule| {
            let (holds, then) = (self.condition(&rule.condition), self.decide(&rule.then));
            [0, 1].map(|part| match (&then[part], &otherwise[part]) {
                (then, otherwise) if then == otherwise => then.clone(),
                (then, otherwise) => self.wires.choose(&holds, then, otherwise),
            })
        })
    }

    fn condition(&mut self, condition: &Condition) -> Wire {
        let parts: Vec<Wire> = condition.parts().iter().map(|part| self.condition(part)).collect();
        match condition {
            Condition::Atom(atom) => self.atom(atom),
            Condition::Not(_) => self.wires.apply("Not", &[&parts[0]]),
            Condition::All(_) | Condition::Named(..) => self.wires.fold("And", parts),
            Condition::Any(_) => self.wires.fold("Or", parts),
        }
    }

    fn atom(&mut self, atom: &Atom) -> Wire {
        let wires = &mut self.wires;
        match *atom {
            Atom::Now(ref test) => self.senses.test(wires, test),
            Atom::Previously(ref test) => self.delayed[place_among(&self.needs.delayed, test)].clone(),
            Atom::Ever(ref test) => self.latched[place_among(&self.needs.latched, test)].clone(),
            Atom::Acted { ago, action } => {
                let taken = wires.graph.columns(&self.actions, &[usize::from(ago) - 1]);
                wires.with("Equal", &taken, u16::from(action) + 1)
            }
            Atom::Mode(mode) => wires.with("Equal", &self.mode, mode),
            Atom::StepAbove(count) => wires.with("Greater", &self.steps, count),
            Atom::StepMod { period, phase } => {
                let period = wires.constant(period);
                let remainder = wires.graph.node("Mod", &[&self.steps, &period], &[("fmod", 1)]);
                wires.with("Equal", &remainder, phase)
            }
            Atom::Visited(region) => {
                self.trail.as_ref().map(|trail| trail.visited(wires, region)).unwrap_or_default()
            }
        }
    }
}
