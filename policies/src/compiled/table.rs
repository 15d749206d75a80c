use super::sensor::{Layout, index_of};
use super::{Bits, Sensor};
use crate::{Atom, Condition, Decision, Outcome};

/// Rules as a list of masks over a [`Sensor`]'s row, which run without a branch.
///
/// The rules are flattened into plain conjunctions, one bit each. Each question put to the row strikes out
/// the conjunctions that its answer makes false, and the first one left fires.
#[derive(Clone, Debug)]
pub struct RuleTable {
    /// Each question, and the conjunctions that survive a no and a yes.
    pub(super) questions: Vec<(Bits, [u64; 2])>,
    /// Each conjunction's outcome, and the environment's index for its action.
    pub(super) outcomes: [(Outcome, u16); Self::MAX_CONJUNCTIONS],
    pub(super) layout: Layout,
    /// The words of facts that are read at all, those read a step later, and those read by `ever`.
    pub(super) words: [Vec<usize>; 3],
    /// The bits of the visited word that are read, with their cells.
    pub(super) trail_cells: Vec<(u32, (i8, i8))>,
    /// After this many steps, the clock's answers repeat with `clock_period`.
    pub(super) clock_settles: u32,
    pub(super) clock_period: u32,
}

/// The questions that must be answered no, and those that must be answered yes.
type Conjunction = [u128; 2];

struct Flattener<'a> {
    sensor: &'a Sensor,
    questions: Vec<Bits>,
    flat: Vec<(Conjunction, Outcome)>,
}

impl RuleTable {
    /// The most conjunctions that rules may flatten into. Without `or`, that is one for each outcome.
    pub const MAX_CONJUNCTIONS: usize = 64;

    /// Compiles rules whose atoms are indices into the sensor's.
    ///
    /// `None` if they flatten into too many conjunctions, or use what the sensor lacks.
    pub fn new(rules: &Decision<u16>, sensor: &Sensor) -> Option<Self> {
        let mut flattener = Flattener { sensor, questions: Vec::new(), flat: Vec::new() };
        flattener.flatten(rules, &[[0; 2]])?;
        let mut table = Self {
            questions: flattener.questions.into_iter().map(|bits| (bits, [u64::MAX; 2])).collect(),
            outcomes: [Default::default(); _],
            layout: sensor.layout(),
            words: Default::default(),
            trail_cells: Vec::new(),
            clock_settles: 0,
            clock_period: 1,
        };
        for (index, (conjunction, outcome)) in flattener.flat.into_iter().enumerate() {
            let action = sensor.action(outcome.action)?;
            table.outcomes[index] = (outcome, action.try_into().ok()?);
            for (wanted, questions) in conjunction.into_iter().enumerate() {
                set_bits(questions)
                    .for_each(|question| table.questions[question as usize].1[1 - wanted] &= !(1 << index));
            }
        }
        (0..table.questions.len()).for_each(|question| table.note_needs(table.questions[question].0, sensor));
        Some(table)
    }

    fn note_needs(&mut self, bits: Bits, sensor: &Sensor) {
        let at = self.layout;
        if bits.word < at.recent {
            let (part, word) = (bits.word / at.previous, bits.word % at.previous);
            index_of(&mut self.words[0], word);
            index_of(&mut self.words[part], word);
        } else if bits.word == at.visited {
            for bit in set_bits(bits.mask.into()) {
                index_of(&mut self.trail_cells, (bit, sensor.trail_cells[bit as usize]));
            }
        } else if bits.word == at.clock {
            match sensor.clock[bits.mask.trailing_zeros() as usize] {
                Atom::StepAbove(count) => {
                    self.clock_settles = self.clock_settles.max(count.saturating_add(1))
                }
                Atom::StepMod { period, .. } if !self.clock_period.is_multiple_of(period) => {
                    self.clock_period = self.clock_period.saturating_mul(period);
                }
                _ => {}
            }
        }
    }
}

fn set_bits(set: u128) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)))
        .take_while(|&rest| rest != 0)
        .map(u128::trailing_zeros)
}

type Ways = Vec<Conjunction>;

impl Flattener<'_> {
    /// Lists, in order of priority, when each outcome fires, given that one of `context` holds.
    fn flatten(&mut self, mut decision: &Decision<u16>, context: &[Conjunction]) -> Option<()> {
        let sensor = self.sensor;
        while let Decision::If(rule) = decision {
            let mut ask = |mut ways: Ways, bits: &Bits, wanted: bool| {
                let bit = 1_u128.checked_shl(index_of(&mut self.questions, *bits) as u32)?;
                ways.iter_mut().for_each(|way| way[usize::from(wanted)] |= bit);
                Some(ways)
            };
            let ways = refine(context.to_vec(), &rule.condition, true, &mut |ways, &atom, wanted| {
                refine(ways, sensor.readings().get(usize::from(atom))?, wanted, &mut ask)
            })?;

            self.flatten(&rule.then, &ways)?;
            decision = &rule.otherwise;
        }
        if let Decision::Act(outcome) = decision {
            self.flat.extend(context.iter().map(|&conjunction| (conjunction, *outcome)));
        }
        (self.flat.len() <= RuleTable::MAX_CONJUNCTIONS).then_some(())
    }
}

/// The ways in which one of `context` holds and the condition has the `wanted` value.
fn refine<A>(
    context: Ways,
    condition: &Condition<A>,
    wanted: bool,
    atom: &mut impl FnMut(Ways, &A, bool) -> Option<Ways>,
) -> Option<Ways> {
    match (condition, wanted) {
        (Condition::Atom(own), _) => atom(context, own, wanted),
        (Condition::Not(inner), _) => refine(context, inner, !wanted, atom),
        (Condition::Named(_, inner), _) => refine(context, inner, wanted, atom),
        (Condition::All(parts), true) | (Condition::Any(parts), false) => {
            parts.iter().try_fold(context, |context, part| refine(context, part, wanted, atom))
        }
        (Condition::All(parts) | Condition::Any(parts), _) => {
            parts.iter().try_fold(Vec::new(), |mut ways, part| {
                ways.extend(refine(context.clone(), part, wanted, atom)?);
                (ways.len() <= RuleTable::MAX_CONJUNCTIONS).then_some(ways)
            })
        }
    }
}
