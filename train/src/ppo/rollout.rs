use super::TEAM;
use crate::math::Floats;
use crate::network::State;

/// What a team played for one update. Rows are ordered by step and then by lane.
#[derive(Default)]
pub(crate) struct Rollout {
    /// The network's state before the first step.
    pub first_state: State,
    pub features: Floats,
    /// Whether each row begins an episode. It has one more step than the others.
    pub starts: Vec<bool>,
    pub rows: Vec<Row>,
    /// The return of each episode that ended.
    pub returns: Vec<f64>,
}

/// One step of one lane.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Row {
    pub action: usize,
    pub log_chance: f32,
    pub value: f32,
    pub reward: f32,
    pub advantage: f32,
}

impl Rollout {
    pub fn lane(&self, lane: usize) -> impl ExactSizeIterator<Item = &Row> {
        self.rows[lane..].iter().step_by(TEAM)
    }

    /// Generalised advantage estimation, given the values of the step after the last.
    ///
    /// Running out of time ends an episode as any other end does: a recurrent critic can count.
    pub fn estimate_advantages(&mut self, next_values: &[f32], discount: f32, lambda: f32) {
        let mut next: Vec<Row> = next_values.iter().map(|&value| Row { value, ..Row::default() }).collect();
        for (at, row) in self.rows.iter_mut().enumerate().rev() {
            let (next, discount) =
                (&mut next[at % TEAM], if self.starts[at + TEAM] { 0.0 } else { discount });
            row.advantage = row.reward + discount * (next.value + lambda * next.advantage) - row.value;
            *next = *row;
        }
    }
}
