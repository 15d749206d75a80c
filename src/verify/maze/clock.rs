//! What a program can tell of the number of steps.

use retort_policies::Atom;

/// Thresholds below this are kept in the machine's states, which saves a question on every later step.
const EARLY: u32 = 8;

#[derive(Clone, Copy)]
pub(super) struct Clock {
    /// From this step on, every early threshold has been passed.
    pub early: u32,
    /// From this step on, every other threshold has been passed.
    settles: u32,
    /// All remainders repeat after this many steps. It is past any step limit if they repeat later.
    period: u32,
}

impl Clock {
    pub fn of(atoms: &[&Atom]) -> Self {
        atoms.iter().fold(Self { early: 0, settles: 0, period: 1 }, |clock, atom| match **atom {
            Atom::StepAbove(count @ ..EARLY) => Self { early: clock.early.max(count + 1), ..clock },
            Atom::StepAbove(count) => Self { settles: clock.settles.max(count.saturating_add(1)), ..clock },
            Atom::StepMod { period, .. } if !clock.period.is_multiple_of(period) => {
                Self { period: clock.period.saturating_mul(period), ..clock }
            }
            _ => clock,
        })
    }

    /// Equal for two steps only if all remainders are.
    #[inline]
    pub fn phase(self, steps: u32) -> u32 {
        if self.period == 1 { 0 } else { steps % self.period }
    }

    /// Whether the clock gives the same answers from these two steps on, for ever.
    pub fn repeats(self, earlier: u32, later: u32) -> bool {
        earlier >= self.settles && self.phase(earlier) == self.phase(later)
    }
}
