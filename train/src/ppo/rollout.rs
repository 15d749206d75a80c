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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advantages_stop_at_an_episodes_end_and_lean_on_the_value_after_the_rollout() {
        let mut rollout = Rollout { starts: vec![false; 4 * TEAM], ..Rollout::default() };
        rollout.rows.resize(3 * TEAM, Row { value: 1.0, ..Row::default() });
        // Lane 0 ends an episode at its second step, with a reward of 5.
        (rollout.rows[TEAM].reward, rollout.starts[2 * TEAM]) = (5.0, true);
        rollout.estimate_advantages(&[8.0; TEAM], 0.5, 0.5);
        let advantages = |lane| Vec::from_iter(rollout.lane(lane).map(|row| row.advantage));
        assert_eq!(advantages(0), [0.5, 4.0, 3.0]);
        assert_eq!(advantages(1), [-0.4375, 0.25, 3.0]);
    }
}
