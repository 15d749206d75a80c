use super::Sensor;
use crate::run::{Moves, Recent};
use crate::{Atom, Condition, Decision, Outcome, limits};

/// Rules as look-up tables over the bytes of a [`Sensor`]'s row and of memory.
///
/// The rules are flattened into a list of plain conjunctions, one bit each. Every byte that is read looks
/// up the conjunctions that it leaves possible, and the first to survive all bytes fires.
#[derive(Clone, Debug)]
pub struct RuleTable {
    pub(super) now: Vec<Column>,
    pub(super) previous: Vec<Column>,
    pub(super) recent: Vec<Column>,
    /// Atoms of the clock and the path, with the conjunctions that survive if each is false and if it is true.
    pub(super) journey: Vec<(Atom, [u64; 2])>,
    /// Each conjunction's outcome, and the environment's index for its action.
    pub(super) outcomes: [(Outcome, u16); Self::MAX_CONJUNCTIONS],
    /// How the agent moves and which bit says that the way is clear, if visited cells are read.
    pub(super) motion: Option<(Moves, usize)>,
    pub(super) row_width: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Column {
    pub byte: usize,
    pub survivors: [u64; 256],
}

/// Atoms, each with the value that it must have.
type Conjunction<'a> = Vec<(&'a Atom, bool)>;

impl RuleTable {
    /// The most conjunctions that rules may flatten into. Without `or`, that is one for each outcome.
    pub const MAX_CONJUNCTIONS: usize = 64;

    /// Compiles rules. `None` if they flatten into too many conjunctions, or use what the sensor lacks.
    pub fn new(rules: &Decision, sensor: &Sensor) -> Option<Self> {
        let mut flat = Vec::new();
        flatten(rules, &[Vec::new()], &mut flat)?;
        let mut table = Self {
            now: Vec::new(),
            previous: Vec::new(),
            recent: Vec::new(),
            journey: Vec::new(),
            outcomes: [Default::default(); Self::MAX_CONJUNCTIONS],
            motion: None,
            row_width: sensor.width(),
        };
        let mut atoms: Vec<(&Atom, [u64; 2])> = Vec::new();
        for (index, (conjunction, outcome)) in flat.iter().enumerate() {
            let action = (*sensor.actions.get(usize::from(outcome.action))?)?;
            table.outcomes[index] = (*outcome, action.try_into().ok()?);
            for &(atom, wanted) in conjunction {
                let known = atoms.iter().position(|(own, _)| *own == atom).unwrap_or_else(|| {
                    atoms.push((atom, [u64::MAX; 2]));
                    atoms.len() - 1
                });
                atoms[known].1[usize::from(!wanted)] &= !(1 << index);
            }
        }
        atoms.into_iter().try_for_each(|(atom, survivors)| table.add(atom, survivors, sensor))?;
        Some(table)
    }

    fn add(&mut self, atom: &Atom, survivors: [u64; 2], sensor: &Sensor) -> Option<()> {
        match *atom {
            Atom::Now(ref test) | Atom::Previously(ref test) => {
                let bit = sensor.tests().iter().position(|own| own == test)?;
                let columns = if matches!(atom, Atom::Now(_)) { &mut self.now } else { &mut self.previous };
                narrow(columns, bit / 8, survivors, |byte| byte >> (bit % 8) & 1 == 1);
            }
            Atom::Acted { ago: ago @ 1..=limits::RECENT_ACTIONS, action } => {
                narrow(&mut self.recent, usize::from(ago - 1), survivors, |byte| byte == action);
            }
            Atom::Mode(mode) => narrow(&mut self.recent, Recent::MODE_BYTE, survivors, |byte| byte == mode),
            Atom::Acted { .. } | Atom::StepMod { period: 0, .. } => return None,
            Atom::StepAbove(_) | Atom::StepMod { .. } => self.journey.push((atom.clone(), survivors)),
            Atom::Visited(_) => {
                self.motion = Some((sensor.moves?, sensor.tests().len()));
                self.journey.push((atom.clone(), survivors));
            }
        }
        Some(())
    }
}

fn narrow(columns: &mut Vec<Column>, byte: usize, survivors: [u64; 2], holds: impl Fn(u8) -> bool) {
    let index = columns.iter().position(|column| column.byte == byte).unwrap_or_else(|| {
        columns.push(Column { byte, survivors: [u64::MAX; 256] });
        columns.len() - 1
    });
    for (value, entry) in columns[index].survivors.iter_mut().enumerate() {
        *entry &= survivors[usize::from(holds(value as u8))];
    }
}

/// Lists, in order of priority, when each outcome fires, given that one of `context` holds.
fn flatten<'a>(
    decision: &'a Decision,
    context: &[Conjunction<'a>],
    flat: &mut Vec<(Conjunction<'a>, Outcome)>,
) -> Option<()> {
    let (rules, otherwise) = decision.block();
    for rule in rules {
        flatten(&rule.then, &refine(context.to_vec(), &rule.condition, true)?, flat)?;
    }
    flat.extend(context.iter().map(|conjunction| (conjunction.clone(), otherwise)));
    (flat.len() <= RuleTable::MAX_CONJUNCTIONS).then_some(())
}

/// The ways in which one of `context` holds and the condition has the `wanted` value.
fn refine<'a>(
    mut context: Vec<Conjunction<'a>>,
    condition: &'a Condition,
    wanted: bool,
) -> Option<Vec<Conjunction<'a>>> {
    match (condition, wanted) {
        (Condition::Atom(atom), _) => {
            context.iter_mut().for_each(|conjunction| conjunction.push((atom, wanted)));
            Some(context)
        }
        (Condition::Not(inner), _) => refine(context, inner, !wanted),
        (Condition::Named(_, inner), _) => refine(context, inner, wanted),
        (Condition::All(parts), true) | (Condition::Any(parts), false) => {
            parts.iter().try_fold(context, |context, part| refine(context, part, wanted))
        }
        (Condition::All(parts) | Condition::Any(parts), _) => {
            parts.iter().try_fold(Vec::new(), |mut ways, part| {
                ways.extend(refine(context.clone(), part, wanted)?);
                (ways.len() <= RuleTable::MAX_CONJUNCTIONS).then_some(ways)
            })
        }
    }
}
