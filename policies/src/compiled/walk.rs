//! The closed loop of compiled rules on levels made beforehand: the hot path of search.

use std::hint::black_box;
use std::ops::{ControlFlow, Range};

use super::table::Column;
use super::{Levels, RuleTable};
use crate::run::{Recent, Trail, journey_holds};

/// Episodes take turns, so that the processor overlaps their chains of dependent loads.
const LANES: usize = 8;
/// The step at which an episode is first marked, to see whether it comes round again.
const FIRST_MARK: u32 = 8;
/// An episode that lasts this long will go on to see much of its level.
const WARM_AFTER: u32 = 2 * FIRST_MARK;
const CACHE_LINE: usize = 64;

/// How one episode went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Played {
    /// The index of its level.
    pub level: usize,
    /// Its return.
    pub reward: f64,
    /// Whether it ended in success.
    pub solved: bool,
    /// The steps executed. An episode caught in a loop is stopped early, as its end is certain.
    pub steps: u32,
}

/// Everything that decides an episode's future, the clock and the path apart.
#[derive(Clone, Copy, PartialEq)]
struct Situation {
    state: u32,
    recent: Recent,
    /// The conjunctions that the previous observation leaves possible.
    survivors: u64,
}

#[derive(Clone, Copy)]
struct Lane {
    now: Situation,
    mark: Situation,
    steps: u32,
    /// The next step on which the mark moves up or time runs out.
    alarm: u32,
    step_limit: u32,
    level: usize,
}

impl Levels {
    /// Plays the rules on a range of the levels, reporting episodes as they end until told to stop.
    ///
    /// The table must come from the sensor that read the levels. `None` if it plainly does not, or if
    /// it takes an action that was left out.
    pub fn play(
        &self,
        table: &RuleTable,
        levels: Range<usize>,
        report: impl FnMut(Played) -> ControlFlow<()>,
    ) -> Option<ControlFlow<()>> {
        let offered = table.outcomes.iter().all(|&(_, action)| usize::from(action) < self.actions);
        let levels = levels.start..levels.end.min(self.len());
        (offered && table.row_width == self.row_width).then(|| match table.journey.is_empty() {
            true => self.walk::<false>(table, levels, report),
            false => self.walk::<true>(table, levels, report),
        })
    }

    fn walk<const JOURNEY: bool>(
        &self,
        table: &RuleTable,
        mut waiting: Range<usize>,
        mut report: impl FnMut(Played) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut lanes: Vec<Lane> =
            waiting.by_ref().take(LANES).map(|level| self.begin(table, level)).collect();
        let mut trails = vec![Trail::default(); if JOURNEY { LANES } else { 0 }];
        while !lanes.is_empty() {
            let (index, played) = self.advance::<JOURNEY>(table, &mut lanes, &mut trails);
            report(played)?;
            lanes.swap_remove(index);
            lanes.extend(waiting.next().map(|level| self.begin(table, level)));
            if JOURNEY {
                trails.swap_remove(index);
                trails.resize(lanes.len(), Trail::default());
            }
        }
        ControlFlow::Continue(())
    }

    fn begin(&self, table: &RuleTable, level: usize) -> Lane {
        let (state, step_limit) = (self.levels[level].start, self.levels[level].step_limit);
        let row = &self.rows[self.states[state as usize] as usize..];
        let now = Situation { state, recent: Recent::START, survivors: survivors(&table.previous, row) };
        Lane { now, mark: now, steps: 0, alarm: FIRST_MARK.min(step_limit), step_limit, level }
    }

    /// Steps the lanes in turn until one's episode ends.
    #[inline(never)]
    fn advance<const JOURNEY: bool>(
        &self,
        table: &RuleTable,
        lanes: &mut [Lane],
        trails: &mut [Trail],
    ) -> (usize, Played) {
        let (states, rows) = (self.states.as_slice(), self.rows.as_slice());
        loop {
            for (index, lane) in lanes.iter_mut().enumerate() {
                let Situation { state, recent, survivors: mut alive } = lane.now;
                let row = &rows[states[state as usize] as usize..];
                alive &= survivors(&table.now, row);
                alive = table.recent.iter().fold(alive, |alive, column| {
                    alive & column.survivors[usize::from(recent.byte(column.byte))]
                });
                if JOURNEY {
                    for (atom, survivors) in &table.journey {
                        alive &= survivors[usize::from(journey_holds(atom, lane.steps, &trails[index]))];
                    }
                }
                let (outcome, action) =
                    table.outcomes[alive.trailing_zeros() as usize % RuleTable::MAX_CONJUNCTIONS];
                if JOURNEY && let Some((moves, clear)) = table.motion {
                    trails[index].follow(moves, action.into(), || row[clear / 8] >> (clear % 8) & 1 == 1);
                }
                let state = states[state as usize + 1 + usize::from(action)];
                let recent = recent.in_mode(outcome.mode).after_action(outcome.action);
                lane.now = Situation { state, recent, survivors: survivors(&table.previous, row) };
                lane.steps += 1;
                let looping = !JOURNEY && (recent == lane.mark.recent) & (state == lane.mark.state);
                if (looping | (state >= Self::ENDED) | (lane.steps == lane.alarm))
                    && let Some(played) = self.conclude::<JOURNEY>(lane)
                {
                    return (index, played);
                }
            }
        }
    }

    /// Ends the lane's episode if it is over. Otherwise moves its mark up when due, as in Brent's cycle test.
    #[cold]
    fn conclude<const JOURNEY: bool>(&self, lane: &mut Lane) -> Option<Played> {
        let failed = Played { level: lane.level, reward: 0.0, solved: false, steps: lane.steps };
        if let Some(ending) = lane.now.state.checked_sub(Self::ENDED) {
            let ending = self.endings[ending as usize];
            return Some(Played {
                reward: ending.reward_after(lane.steps, lane.step_limit),
                solved: ending.success,
                ..failed
            });
        }
        if lane.steps == lane.step_limit || !JOURNEY && lane.now == lane.mark {
            return Some(failed);
        }
        if lane.steps == lane.alarm {
            if lane.steps == WARM_AFTER {
                self.warm(lane.level);
            }
            (lane.mark, lane.alarm) = (lane.now, lane.alarm.saturating_mul(2).min(lane.step_limit));
        }
        None
    }

    /// Reads a level's states in order. That streams them into the cache, where walking would miss on each.
    fn warm(&self, level: usize) {
        let end = self.levels.get(level + 1).map_or(self.states.len(), |next| next.start as usize);
        let states = &self.states[self.levels[level].start as usize..end];
        black_box(states.iter().step_by(CACHE_LINE / size_of::<u32>()).fold(0, |all, word| all ^ word));
    }
}

#[inline(always)]
fn survivors(columns: &[Column], row: &[u8]) -> u64 {
    columns.iter().fold(u64::MAX, |alive, column| alive & column.survivors[usize::from(row[column.byte])])
}
