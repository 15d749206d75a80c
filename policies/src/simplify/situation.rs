//! Everything that a program may see and remember at one step, as a circuit with a wire for each atom.
//!
//! Every real step is a case of the circuit. Some cases are no real step, so a proof holds but may be missed.

use batsat::Lit;
use foldhash::HashMap;

use super::circuit::Circuit;
use crate::{Atom, Test, Thing, Vocabulary, Weighted};

/// How many `ever` tests are related to one another. The cost grows with its square.
const RELATED_LATCHES: usize = 8;

pub(super) struct Situation<'a> {
    pub circuit: Circuit,
    pub vocabulary: &'a Vocabulary,
    /// The distinct tests under `ever`.
    latches: Vec<&'a Test>,
    numbers: HashMap<Unknown, Vec<Lit>>,
    /// The thresholds on each quantity, easiest first.
    pub ladders: HashMap<Quantity, Vec<(Threshold, Lit)>>,
    remainders: Vec<(u32, u32, Lit)>,
}

/// Which observation a test is put to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Moment {
    Now,
    Previous,
    /// The step at which this latch was set, if it was.
    Latching(usize),
    /// This step of a history.
    At(u32),
}

/// Something with one value out of several.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Unknown {
    Channel(Moment, (i8, i8), usize),
    /// Whether the mission gives a target a word of a channel, and which.
    Names(Moment, u8, usize),
    Named(Moment, u8, usize),
    Category(Moment, usize),
    Action(u8),
    Remainder(u32),
    Visited((i8, i8)),
}

/// Something that is compared with thresholds.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Quantity {
    Steps,
    /// Each term's feature, and the bits of its weight.
    Sum(Moment, Vec<(usize, u64)>),
}

/// A bound, and whether it must be exceeded. Later in their order is harder to pass.
pub(super) type Threshold = (f64, bool);

impl<'a> Situation<'a> {
    pub fn new(vocabulary: &'a Vocabulary) -> Self {
        Self {
            circuit: Circuit::new(),
            vocabulary,
            latches: Vec::new(),
            numbers: HashMap::default(),
            ladders: HashMap::default(),
            remainders: Vec::new(),
        }
    }

    /// Makes the `ever` atoms known, which must happen before their wires are asked for.
    pub fn with_latches(mut self, atoms: &[&'a Atom]) -> Self {
        for atom in atoms {
            match atom {
                Atom::Ever(test) if !self.latches.contains(&test) => self.latches.push(test),
                _ => {}
            }
        }
        self
    }

    /// Whether a step has been taken.
    pub fn has_begun(&mut self) -> Lit {
        self.steps_above(0)
    }

    /// The wire that carries an atom's value. A mode has none, because the program itself decides it.
    pub fn wire(&mut self, atom: &Atom) -> Option<Lit> {
        let begun = self.has_begun();
        Some(match *atom {
            Atom::Mode(_) => return None,
            Atom::Now(ref test) => self.test(test, Moment::Now),
            Atom::Previously(ref test) => {
                let (previous, now) = (self.test(test, Moment::Previous), self.test(test, Moment::Now));
                self.circuit.choose(begun, previous, now)
            }
            Atom::Ever(ref test) => self.ever(test),
            Atom::Acted { ago, action } => {
                // One more value stands for an action that the vocabulary lacks, taken by whoever is shadowed.
                let taken = self.is(Unknown::Action(ago), self.vocabulary.actions().len() + 1, action.into());
                let old_enough = self.steps_above(u32::from(ago) - 1);
                self.circuit.all([old_enough, taken])
            }
            Atom::StepAbove(count) => self.steps_above(count),
            Atom::StepMod { period, phase } => self.remainder(period, phase),
            Atom::Visited(region) => {
                let visited = |cell| match cell {
                    (0, 0) => self.circuit.constant(true),
                    _ => {
                        let stood = self.is(Unknown::Visited(cell), 2, 1);
                        self.circuit.all([begun, stood])
                    }
                };
                let cells: Vec<Lit> = region.cells().map(visited).collect();
                self.circuit.any(cells)
            }
        })
    }

    fn ever(&mut self, test: &Test) -> Lit {
        let own = self.latches.iter().position(|&latch| latch == test).unwrap_or(0);
        let first = own - own % RELATED_LATCHES;
        let related = (first..self.latches.len()).take(RELATED_LATCHES).map(Moment::Latching);
        let moments: Vec<Lit> = related.chain([Moment::Previous]).map(|then| self.test(test, then)).collect();
        let earlier = [self.has_begun(), self.circuit.any(moments)];
        let cases = [self.circuit.all(earlier), self.test(test, Moment::Now)];
        self.circuit.any(cases)
    }

    pub fn test(&mut self, test: &Test, moment: Moment) -> Lit {
        match *test {
            Test::Sees(thing, region) => {
                let cells: Vec<Lit> = region.cells().map(|cell| self.holds(moment, cell, thing)).collect();
                self.circuit.any(cells)
            }
            Test::SameKind(first, second) => {
                let [first, second] = [first, second].map(|at| self.channel(moment, (at.near, at.left), 0));
                self.circuit.equal(&first, &second)
            }
            Test::Is { feature, value } => self.is(
                Unknown::Category(moment, feature),
                self.vocabulary.features()[feature].labels.len(),
                value,
            ),
            Test::Above { ref terms, threshold, inclusive } => {
                let terms = terms.iter().map(|&Weighted { weight, feature }| (feature, weight.to_bits()));
                let mut terms = Vec::from_iter(terms);
                // Only the first addition can be turned round without changing how the sum rounds.
                terms.chunks_mut(2).take(1).for_each(<[_]>::sort_unstable);
                self.passes(Quantity::Sum(moment, terms), (threshold, !inclusive))
            }
        }
    }

    fn holds(&mut self, moment: Moment, cell: (i8, i8), thing: Thing) -> Lit {
        let values = match thing {
            Thing::Target(target) => return self.holds_target(moment, cell, target),
            Thing::Described(values) => values,
        };
        let has_word = |(channel, value): (usize, Option<u8>)| {
            let (value, word) = (value?, self.channel(moment, cell, channel));
            Some(self.circuit.is(&word, value.into()))
        };
        let words: Vec<Lit> = values.into_iter().enumerate().filter_map(has_word).collect();
        self.circuit.all(words)
    }

    /// A mission names a target by its kind and perhaps by other words, and only after the targets before it.
    fn holds_target(&mut self, moment: Moment, cell: (i8, i8), target: u8) -> Lit {
        // A history has one mission.
        let spoken = if let Moment::At(_) = moment { Moment::At(0) } else { moment };
        let mut needs = Vec::from_iter((0..=target).map(|own| self.is(Unknown::Names(spoken, own, 0), 2, 1)));
        for (channel, words) in
            self.vocabulary.view().iter().flat_map(|view| &view.cells.channels).enumerate()
        {
            let names = self.is(Unknown::Names(spoken, target, channel), 2, 1);
            let named = self.number(Unknown::Named(spoken, target, channel), words.words.len());
            let shown = self.channel(moment, cell, channel);
            let is_shown = self.circuit.equal(&named, &shown);
            needs.push(self.circuit.any([!names, is_shown]));
        }
        self.circuit.all(needs)
    }

    /// An unknown's value in the case last found, if anything asks about it.
    pub fn value(&self, unknown: Unknown) -> Option<u64> {
        let bits = self.numbers.get(&unknown)?;
        Some(bits.iter().rfold(0, |value, &bit| value << 1 | u64::from(self.circuit.is_true(bit))))
    }

    fn channel(&mut self, moment: Moment, cell: (i8, i8), channel: usize) -> Vec<Lit> {
        let words = self.vocabulary.view().map_or(0, |view| view.cells.channels[channel].words.len());
        self.number(Unknown::Channel(moment, cell, channel), words)
    }

    fn number(&mut self, unknown: Unknown, count: usize) -> Vec<Lit> {
        self.numbers.entry(unknown).or_insert_with(|| self.circuit.number(count as u64)).clone()
    }

    fn is(&mut self, unknown: Unknown, count: usize, value: usize) -> Lit {
        let number = self.number(unknown, count);
        self.circuit.is(&number, value as u64)
    }

    /// Ties a new threshold to its two neighbours, which orders it among all the others.
    fn passes(&mut self, quantity: Quantity, threshold: Threshold) -> Lit {
        let ladder = self.ladders.entry(quantity).or_default();
        let place = ladder.partition_point(|&(rung, _)| rung < threshold);
        let wire = match ladder.get(place) {
            Some(&(rung, wire)) if rung == threshold => return wire,
            _ => self.circuit.input(),
        };
        ladder.insert(place, (threshold, wire));
        for pair in ladder[place.saturating_sub(1)..].windows(2).take(2) {
            self.circuit.imply(pair[1].1, pair[0].1);
        }
        wire
    }

    pub fn steps_above(&mut self, count: u32) -> Lit {
        self.passes(Quantity::Steps, (count.into(), true))
    }

    fn remainder(&mut self, period: u32, phase: u32) -> Lit {
        let wire = self.is(Unknown::Remainder(period), period as usize, phase as usize);
        if self.remainders.contains(&(period, phase, wire)) {
            return wire;
        }
        let (premise, conclusion) = match phase {
            0 => (!self.has_begun(), wire),
            _ => (wire, self.steps_above(phase - 1)),
        };
        self.circuit.imply(premise, conclusion);
        // The remainder of a period settles those of its divisors.
        for &other in &self.remainders {
            let own = (period, phase, wire);
            let ((short, short_phase, short_wire), (long, long_phase, long_wire)) =
                (own.min(other), own.max(other));
            if short < long && long % short == 0 {
                self.circuit.imply(long_wire, short_wire ^ (long_phase % short != short_phase));
            }
        }
        self.remainders.push((period, phase, wire));
        wire
    }
}
