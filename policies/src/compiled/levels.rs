use bytemuck::cast_slice_mut;
use retort_envs::{Ending, LevelGraph};

use super::Sensor;
use super::sensor::{Layout, any_set};
use crate::run::Pose;

/// Clocks are tabulated, so levels with a longer time limit are not compiled.
const MOST_STEPS: u32 = 1 << 20;

/// Levels made beforehand, on which compiled rules run without the environment.
#[derive(Clone, Debug)]
pub struct Levels {
    pub(super) levels: Vec<Level>,
    /// For each state its facts, and then as `u16`s its spot on the level's map and where each action leads.
    pub(super) states: Vec<u64>,
    pub(super) endings: Vec<Ending>,
    /// The clock word for each number of steps.
    pub(super) clock: Vec<u64>,
    pub(super) layout: Layout,
    pub(super) actions: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Level {
    /// Where its states start.
    pub start: usize,
    /// A link past the last state is to an ending, counted from `first_ending`.
    pub states: u16,
    pub first_ending: usize,
    pub step_limit: u32,
    /// The width of a map of every cell that can be stood on or asked about, and the cells in it.
    /// A spot is four times a cell's index, plus a heading.
    pub map_width: i32,
    pub map_cells: usize,
}

impl Levels {
    /// No levels yet, for rules that take only the environment's first `actions` actions.
    pub fn new(sensor: &Sensor, actions: usize) -> Self {
        Self {
            levels: Vec::new(),
            states: Vec::new(),
            endings: Vec::new(),
            clock: Vec::new(),
            layout: sensor.layout(),
            actions,
        }
    }

    /// Adds a level, reading its states with the sensor given to [`new`](Self::new).
    ///
    /// `None`, and no level, if the graph is malformed, has 65,535 states or more, or cannot be mapped.
    #[must_use]
    pub fn push(&mut self, sensor: &Sensor, graph: &LevelGraph) -> Option<()> {
        let (count, facts, stride) = (graph.observations.len(), sensor.facts.words(), self.stride());
        let offered =
            graph.next.len().checked_div(count).filter(|&offered| offered >= self.actions.max(1))?;
        let links = u16::try_from(count + graph.endings.len()).ok()?;
        let is_sound = sensor.layout() == self.layout && graph.next.iter().all(|&next| next < links.into());
        (is_sound && (1..=MOST_STEPS).contains(&graph.step_limit)).then_some(())?;

        let mut states = vec![0; count * stride];
        for ((state, observation), next) in
            states.chunks_exact_mut(stride).zip(graph.observations.iter()).zip(graph.next.chunks(offered))
        {
            sensor.facts.read(observation, state);
            let links: &mut [u16] = cast_slice_mut(&mut state[facts..]);
            links[1..].iter_mut().zip(&next[..self.actions]).for_each(|(link, &next)| *link = next as u16);
        }
        let (map_width, map_cells) = self.map(sensor, &mut states)?;
        let (start, first_ending, step_limit) = (self.states.len(), self.endings.len(), graph.step_limit);
        self.levels.push(Level {
            start,
            states: count as u16,
            first_ending,
            step_limit,
            map_width,
            map_cells,
        });
        self.states.extend(states);
        self.endings.extend(&graph.endings);
        self.clock.extend((self.clock.len() as u32..=step_limit).map(|steps| sensor.clock_word(steps)));
        Some(())
    }

    /// Lists made with the same sensor and actions, as one. `None` if there are none.
    pub fn joined(lists: Vec<Self>) -> Option<Self> {
        let words = lists.iter().skip(1).map(|list| list.states.len()).sum();
        let mut lists = lists.into_iter();
        let mut all = lists.next()?;
        all.states.reserve_exact(words);
        for other in lists {
            let (states, endings) = (all.states.len(), all.endings.len());
            all.levels.extend(other.levels.iter().map(|level| Level {
                start: level.start + states,
                first_ending: level.first_ending + endings,
                ..*level
            }));
            all.states.extend(other.states);
            all.endings.extend(other.endings);
            all.clock.extend(other.clock.iter().skip(all.clock.len()));
        }
        Some(all)
    }

    /// The number of levels.
    pub fn len(&self) -> usize {
        self.levels.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.levels.is_empty()
    }

    /// The memory that the states take.
    pub fn bytes(&self) -> usize {
        size_of_val(self.states.as_slice())
    }

    /// The words of one state.
    #[inline]
    pub(super) fn stride(&self) -> usize {
        self.layout.previous + (1 + self.actions).div_ceil(4)
    }

    /// Asks the processor for the state that starts at this word, if there is one.
    #[inline(always)]
    #[allow(unsafe_code, unused_variables)]
    pub(super) fn prefetch(&self, start: usize) {
        // It may straddle two cache lines.
        #[cfg(target_arch = "x86_64")]
        for word in [start, start + self.stride() - 1] {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: every x86-64 has SSE, and a prefetch may be given any address.
            unsafe { _mm_prefetch(self.states.as_ptr().wrapping_add(word).cast(), _MM_HINT_T0) };
        }
    }

    /// Gives each state its spot, by dead reckoning from the start. `None` if two paths to a state disagree.
    fn map(&self, sensor: &Sensor, states: &mut [u64]) -> Option<(i32, usize)> {
        let Some((moves, clear)) = &sensor.motion else { return Some((0, 0)) };
        let (facts, stride) = (sensor.facts.words(), self.stride());
        let mut poses: Vec<Option<Pose>> = vec![None; states.len() / stride];
        let mut open = vec![(0, *poses[0].insert(Pose::default()))];
        while let Some((index, pose)) = open.pop() {
            let state = &states[index * stride..][..stride];
            let (is_clear, links): (_, &[u16]) =
                (any_set(clear, state), bytemuck::cast_slice(&state[facts..]));
            for (action, &next) in links[1..=self.actions].iter().enumerate() {
                let after = pose.after(*moves, action, is_clear);
                match poses.get_mut(usize::from(next)) {
                    Some(unknown @ None) => open.push((next.into(), *unknown.insert(after))),
                    Some(Some(known)) if *known != after => return None,
                    _ => {}
                }
            }
        }
        let margin =
            sensor.trail_cells.iter().map(|&(ahead, right)| i32::from(ahead.max(right.abs()))).max()?;
        let extent = |axis: fn(&Pose) -> i32| {
            let (low, high) =
                poses.iter().flatten().map(axis).fold((0, 0), |(low, high), at| (at.min(low), at.max(high)));
            (low - margin, high - low + 2 * margin + 1)
        };
        let ((left, width), (top, height)) = (extent(|pose| pose.position.0), extent(|pose| pose.position.1));
        u16::try_from(width.checked_mul(4 * height)?).ok()?;
        for (state, pose) in states.chunks_exact_mut(stride).zip(poses) {
            let Pose { position: (x, y), heading } = pose.unwrap_or_default();
            cast_slice_mut::<u64, u16>(&mut state[facts..])[0] =
                (4 * ((y - top) * width + x - left)) as u16 + u16::from(heading);
        }
        Some((width, (width * height) as usize))
    }
}
