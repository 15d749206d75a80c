use foldhash::HashMap;
use retort_envs::{Ending, LevelGraph};

use super::Sensor;

/// Levels made beforehand, on which compiled rules run without the environment.
#[derive(Clone, Debug, Default)]
pub struct Levels {
    pub(super) levels: Vec<Level>,
    /// For each state, where its row starts and then, for each action, the offset of the next state.
    /// From [`Self::ENDED`] on, an offset is instead an index into `endings`.
    pub(super) states: Vec<u32>,
    /// The sensor's row for each distinct observation.
    pub(super) rows: Vec<u8>,
    pub(super) endings: Vec<Ending>,
    pub(super) row_width: usize,
    pub(super) actions: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Level {
    pub start: u32,
    pub step_limit: u32,
}

impl Levels {
    pub(super) const ENDED: u32 = 1 << 31;

    /// Reads every state of the graphs with the sensor, keeping the first `actions` actions of each.
    ///
    /// `None` if a graph is missing or malformed, or if the tables would pass 2 GiB.
    pub fn new(
        sensor: &Sensor,
        actions: usize,
        graphs: impl IntoIterator<Item = Option<LevelGraph>>,
    ) -> Option<Self> {
        let mut levels = Self { row_width: sensor.width(), actions, ..Self::default() };
        let mut row_starts: HashMap<Box<[u64]>, u32> = HashMap::default();
        let offset = |index: usize| u32::try_from(index).ok().filter(|&offset| offset < Self::ENDED);
        for graph in graphs {
            let graph = graph?;
            let count = graph.observations.len();
            let offered = graph.next.len().checked_div(count).filter(|&offered| offered >= actions.max(1))?;
            let (start, first_ending) = (levels.states.len(), levels.endings.len());
            levels.levels.push(Level { start: offset(start)?, step_limit: graph.step_limit.max(1) });
            for (observation, next) in graph.observations.iter().zip(graph.next.chunks(offered)) {
                let row = match row_starts.get(observation.words()) {
                    Some(&row) => row,
                    None => {
                        let row = offset(levels.rows.len())?;
                        sensor.read(observation, &mut levels.rows);
                        row_starts.insert(observation.words().into(), row);
                        row
                    }
                };
                levels.states.push(row);
                for &next in &next[..actions] {
                    levels.states.push(match (next as usize).checked_sub(count) {
                        None => offset(start + next as usize * (actions + 1))?,
                        Some(ending) if ending < graph.endings.len() => {
                            Self::ENDED + offset(first_ending + ending)?
                        }
                        Some(_) => return None,
                    });
                }
            }
            levels.endings.extend(graph.endings);
        }
        Some(levels)
    }

    /// The number of levels.
    pub fn len(&self) -> usize {
        self.levels.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.levels.is_empty()
    }

    /// The memory that the tables take.
    pub fn bytes(&self) -> usize {
        size_of_val(self.states.as_slice()) + self.rows.len()
    }
}
