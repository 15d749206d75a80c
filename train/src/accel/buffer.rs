//! The levels worth replaying.

use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use retort_envs::Level;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::seeds::Generator;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Entry {
    #[serde(serialize_with = "to_text", deserialize_with = "from_text")]
    pub level: Level,
    /// The highest return yet seen on it.
    pub best_return: f32,
    /// The best return less the critic's mean estimate: how much there is left to learn here.
    pub regret: f32,
    /// The update at which it was last played.
    pub played: u64,
}

fn to_text<S: Serializer>(level: &Level, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&level.to_string())
}

fn from_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Level, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Buffer {
    pub(super) entries: Vec<Entry>,
    /// The parents of the next children.
    pub(super) last_replay: Vec<Entry>,
}

impl Buffer {
    /// Adds the newcomers, and keeps the entries of highest regret.
    pub(super) fn offer(&mut self, newcomers: Vec<Entry>, capacity: usize) {
        self.entries.extend(newcomers);
        self.rank();
        self.entries.truncate(capacity);
    }

    /// Draws indices with replacement. A share of the chance goes by time since the last play, and the
    /// rest by the inverse of rank.
    pub(super) fn draw(&mut self, count: usize, staleness: f64, now: u64, rng: &mut Generator) -> Vec<usize> {
        self.rank();
        let by_rank = (1..=self.entries.len()).map(|rank| 1.0 / rank as f64);
        let by_age = self.entries.iter().map(|entry| now.saturating_sub(entry.played) as f64 + 1.0);
        let (rank_total, age_total): (f64, f64) = (by_rank.clone().sum(), by_age.clone().sum());
        let chances = by_rank
            .zip(by_age)
            .map(|(rank, age)| (1.0 - staleness) * rank / rank_total + staleness * age / age_total);
        WeightedIndex::new(chances).map_or(Vec::new(), |index| index.sample_iter(rng).take(count).collect())
    }

    fn rank(&mut self) {
        self.entries.sort_by(|first, second| second.regret.total_cmp(&first.regret));
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    fn entries(regrets_and_plays: &[(f32, u64)]) -> Vec<Entry> {
        let level = Level::room(5, 5).unwrap();
        let entry = |&(regret, played)| Entry { level: level.clone(), best_return: 1.0, regret, played };
        regrets_and_plays.iter().map(entry).collect()
    }

    #[test]
    fn a_full_buffer_admits_only_levels_of_higher_regret() {
        let mut buffer = Buffer::default();
        buffer.offer(entries(&[(0.2, 0), (0.5, 0), (0.3, 0)]), 3);
        buffer.offer(entries(&[(0.1, 1), (0.4, 1)]), 3);
        assert_eq!(buffer.entries, entries(&[(0.5, 0), (0.4, 1), (0.3, 0)]));
    }

    #[test]
    fn draws_mix_rank_with_staleness() {
        let mut buffer = Buffer { entries: entries(&[(0.1, 2), (0.9, 9), (0.5, 9)]), ..Buffer::default() };
        let drawn = buffer.draw(50_000, 0.3, 9, &mut Generator::seed_from_u64(0));
        for (regret, by_rank, by_age) in
            [(0.9, 6.0 / 11.0, 0.1), (0.5, 3.0 / 11.0, 0.1), (0.1, 2.0 / 11.0, 0.8)]
        {
            let share = drawn.iter().filter(|&&at| buffer.entries[at].regret == regret).count() as f64 / 5e4;
            assert!((share - 0.7 * by_rank - 0.3 * by_age).abs() < 0.01, "regret {regret}: {share}");
        }
    }
}
