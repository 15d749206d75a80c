//! The closed loop of compiled rules on levels made beforehand: the hot path of search.

use std::ops::ControlFlow;

use multiversion::multiversion;

use super::lanes::{LANES, Lanes, each};
use super::{Levels, Played, RuleTable};

impl Levels {
    /// Plays the rules on the levels at these indices, reporting episodes as they end until told to stop.
    ///
    /// The table must come from the sensor that read the levels. `None` if it plainly does not, or if
    /// it takes an action that was left out.
    pub fn play(
        &self,
        table: &RuleTable,
        levels: impl IntoIterator<Item = usize>,
        mut report: impl FnMut(Played) -> ControlFlow<()>,
    ) -> Option<ControlFlow<()>> {
        let offered = table.outcomes.iter().all(|&(_, action)| usize::from(action) < self.actions);
        let mut levels = levels.into_iter().filter(|&level| level < self.len());
        (offered && table.layout == self.layout).then(|| walk(self, table, &mut levels, &mut report))
    }
}

#[multiversion(targets("x86_64+avx512f+bmi1+bmi2", "x86_64+avx2+bmi1+bmi2"))]
fn walk(
    levels: &Levels,
    table: &RuleTable,
    waiting: &mut dyn Iterator<Item = usize>,
    report: &mut dyn FnMut(Played) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let (mut lanes, mut waiting) = (Lanes::new(levels, table), waiting.peekable());
    let (mut live, mut free, mut ended) = (0, u32::MAX >> (32 - LANES), [Played::default(); LANES]);
    loop {
        for (lane, level) in each(free).zip(&mut waiting) {
            lanes.begin(lane, level);
            live |= 1 << lane;
        }
        if let Some(&next) = waiting.peek() {
            lanes.expect(next);
        }
        if live == 0 {
            return ControlFlow::Continue(());
        }
        free = lanes.advance(live, &mut ended);
        live &= !free;
        each(free).try_for_each(|lane| report(ended[lane]))?;
    }
}
