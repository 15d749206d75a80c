//! Several episodes side by side, so that one vector instruction puts a question to all of them.

use bytemuck::cast_slice;

use super::levels::Level;
use super::{Levels, Played, RuleTable};
use crate::run::{Pose, Recent};

pub(super) const LANES: usize = 16;
/// The step at which an episode is first marked, to see whether it comes round again.
const FIRST_MARK: u32 = 8;
/// Levels that take more memory than this are not expected to be in a cache.
const CACHED_BYTES: usize = 16 << 20;

/// One word of every lane's row.
type Word = [u64; LANES];

pub(super) struct Lanes<'a> {
    levels: &'a Levels,
    table: &'a RuleTable,
    rows: Vec<Word>,
    lanes: [Lane; LANES],
    /// For each lane, which cells of its level's map have been stood on.
    maps: [Vec<u8>; LANES],
    /// For each lane, each heading and each cell asked about, how far away that is on the map, and its bit.
    offsets: [[Vec<(i32, u64)>; 4]; LANES],
    reads_clock: bool,
}

#[derive(Clone, Copy, Default)]
struct Lane {
    index: usize,
    level: Level,
    state: u16,
    steps: u32,
    cells_visited: u32,
    /// The next step on which the mark moves up or time runs out.
    alarm: u32,
    mark: Mark,
}

/// What decided an episode's future at an earlier step, as in Brent's test for a cycle.
#[derive(Clone, Copy, Default, PartialEq)]
struct Mark {
    state: u16,
    previous_state: u16,
    recent: u64,
    /// The cells visited and the facts latched. These only grow, so an equal count is an equal memory.
    learned: u32,
    steps: u32,
}

impl<'a> Lanes<'a> {
    pub fn new(levels: &'a Levels, table: &'a RuleTable) -> Self {
        Self {
            levels,
            table,
            rows: vec![[0; LANES]; table.layout.clock + 1],
            lanes: Default::default(),
            maps: Default::default(),
            offsets: Default::default(),
            reads_clock: table.questions.iter().any(|(bits, _)| bits.word == table.layout.clock),
        }
    }

    /// Asks for the first state of a level that will begin soon.
    pub fn expect(&self, index: usize) {
        self.levels.prefetch(self.levels.levels[index].start);
    }

    /// Starts the level at `index` in a lane.
    pub fn begin(&mut self, lane: usize, index: usize) {
        let (level, at, [read, previous, ever]) =
            (self.levels.levels[index], self.table.layout, &self.table.words);
        let is_as_wide = level.map_width == self.lanes[lane].level.map_width;
        self.lanes[lane] = Lane { index, level, alarm: FIRST_MARK.min(level.step_limit), ..Lane::default() };
        self.rows[at.recent][lane] = Recent::START.0;
        if !self.table.trail_cells.is_empty() {
            self.maps[lane].clear();
            self.maps[lane].resize(level.map_cells, 0);
            for (heading, offsets) in (0..).zip(&mut self.offsets[lane]).filter(|_| !is_as_wide) {
                offsets.clear();
                offsets.extend(self.table.trail_cells.iter().map(|&(bit, cell)| {
                    let (x, y) = Pose { position: (0, 0), heading }.cell(cell);
                    (y * level.map_width + x, 1 << bit)
                }));
            }
        }
        read.iter().for_each(|&word| self.rows[word][lane] = self.levels.states[level.start + word]);
        previous.iter().for_each(|&word| self.rows[at.previous + word][lane] = self.rows[word][lane]);
        ever.iter().for_each(|&word| self.rows[at.ever + word][lane] = 0);
    }

    /// Steps the lanes of `live`, a set of bits, until some of their episodes end. Returns those lanes.
    #[inline(always)]
    pub fn advance(&mut self, live: u32, ended: &mut [Played; LANES]) -> u32 {
        let (at, stride, links) =
            (self.table.layout, self.levels.stride(), cast_slice::<u64, u16>(&self.levels.states));
        let outgrows_cache = self.levels.bytes() > CACHED_BYTES;
        loop {
            let mut starts = [0; LANES];
            for (start, lane) in starts.iter_mut().zip(&self.lanes) {
                *start = lane.level.start + usize::from(lane.state) * stride;
            }
            for &word in &self.table.words[0] {
                self.rows[word]
                    .iter_mut()
                    .zip(starts)
                    .for_each(|(row, start)| *row = self.levels.states[start + word]);
            }
            if outgrows_cache {
                self.fetch_ahead(&starts);
            }
            if self.reads_clock {
                self.rows[at.clock]
                    .iter_mut()
                    .zip(&self.lanes)
                    .for_each(|(row, lane)| *row = self.levels.clock[lane.steps as usize]);
            }
            if !self.table.trail_cells.is_empty() {
                for lane in each(live) {
                    self.tread(lane, links[4 * (starts[lane] + at.previous)]);
                }
            }
            let (alive, mut over) = (self.ask(), 0);
            for lane in each(live) {
                let (outcome, action) =
                    self.table.outcomes[alive[lane].trailing_zeros() as usize % RuleTable::MAX_CONJUNCTIONS];
                let recent =
                    Recent(self.rows[at.recent][lane]).in_mode(outcome.mode).after_action(outcome.action).0;
                self.rows[at.recent][lane] = recent;
                let own = &mut self.lanes[lane];
                let next = links[4 * (starts[lane] + at.previous) + 1 + usize::from(action)];
                own.steps += 1;
                let is_due = (next >= own.level.states)
                    | (own.steps == own.alarm)
                    | (next == own.mark.state) & (recent == own.mark.recent);
                if is_due && let Some(played) = self.conclude(lane, next) {
                    (ended[lane], over) = (played, over | 1 << lane);
                } else {
                    self.lanes[lane].state = next;
                }
            }
            if over != 0 {
                return over;
            }
        }
    }

    /// Asks for every state that a lane may be in next, which then arrives while this step is worked out.
    #[inline(always)]
    fn fetch_ahead(&self, starts: &[usize; LANES]) {
        let Levels { states, layout, actions, .. } = self.levels;
        let (stride, links) = (self.levels.stride(), cast_slice::<u64, u16>(states));
        for (lane, start) in self.lanes.iter().zip(starts) {
            for &next in &links[4 * (start + layout.previous) + 1..][..*actions] {
                self.levels.prefetch(lane.level.start + usize::from(next) * stride);
            }
        }
    }

    /// Marks the cell that a lane stands on, and reads those asked about.
    #[inline(always)]
    fn tread(&mut self, lane: usize, spot: u16) {
        let (cell, heading, map) = (i32::from(spot / 4), usize::from(spot % 4), &mut self.maps[lane]);
        self.lanes[lane].cells_visited += u32::from(1 - std::mem::replace(&mut map[cell as usize], 1));
        let mut word = 0;
        for &(offset, bit) in &self.offsets[lane][heading] {
            word |= bit * u64::from(map[(cell + offset) as usize]);
        }
        self.rows[self.table.layout.visited][lane] = word;
    }

    /// The conjunctions that hold in each lane. It also moves the facts on into memory.
    #[inline(always)]
    fn ask(&mut self) -> Word {
        let (at, [_, previous, ever]) = (self.table.layout, &self.table.words);
        for &word in ever {
            let now = self.rows[word];
            self.rows[at.ever + word].iter_mut().zip(now).for_each(|(ever, now)| *ever |= now);
        }
        let mut alive = [u64::MAX; LANES];
        for &(bits, [if_no, if_yes]) in &self.table.questions {
            for (alive, word) in alive.iter_mut().zip(&self.rows[bits.word]) {
                *alive &= if (word ^ bits.flip) & bits.mask == 0 { if_no } else { if_yes };
            }
        }
        previous.iter().for_each(|&word| self.rows[at.previous + word] = self.rows[word]);
        alive
    }

    /// Ends a lane's episode if it is over or is certain to loop for good. Otherwise moves its mark up when due.
    #[cold]
    fn conclude(&mut self, lane: usize, next: u16) -> Option<Played> {
        let (table, own) = (self.table, &mut self.lanes[lane]);
        let failed = Played { level: own.index, reward: 0.0, solved: false, steps: own.steps };
        if let Some(ending) = next.checked_sub(own.level.states) {
            let ending = self.levels.endings[own.level.first_ending + usize::from(ending)];
            return Some(Played {
                reward: ending.reward_after(own.steps, own.level.step_limit),
                solved: ending.success,
                ..failed
            });
        }
        let latched: u32 =
            table.words[2].iter().map(|word| self.rows[table.layout.ever + word][lane].count_ones()).sum();
        let recent = self.rows[table.layout.recent][lane];
        let here = Mark {
            state: next,
            previous_state: own.state,
            recent,
            learned: own.cells_visited + latched,
            steps: own.steps,
        };
        let Mark { steps: marked, .. } = own.mark;
        let clock_repeats =
            marked >= table.clock_settles.max(1) && (own.steps - marked).is_multiple_of(table.clock_period);
        if own.steps == own.level.step_limit || clock_repeats && own.mark == (Mark { steps: marked, ..here })
        {
            return Some(failed);
        }
        if own.steps == own.alarm {
            (own.mark, own.alarm) = (here, own.alarm.saturating_mul(2).min(own.level.step_limit));
        }
        None
    }
}

/// The lanes in a set.
#[inline(always)]
pub(super) fn each(mut set: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (set != 0).then(|| set.trailing_zeros() as usize % LANES)?;
        set &= set - 1;
        Some(lane)
    })
}
