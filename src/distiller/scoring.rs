//! What a candidate is charged for playing worse than the oracle, and when that is clear early.

use std::ops::ControlFlow;

use retort_envs::EnvSpec;

use crate::check::Outcome;
use crate::merit::{loss_charge, return_scale};
use crate::{Estimate, Seeds};

/// The standard errors by which a candidate may trail before it leaves a race.
const BENEFIT_OF_DOUBT: f64 = 0.4;
/// Before any level has differed, one might: by this share of the oracle's return.
const UNSEEN_DIFFERENCE: f64 = 0.25;
const LEVELS_BETWEEN_LOOKS: usize = 16;
/// A glance takes in one level of this many.
const GLANCE: usize = 8;

/// Levels, and what is expected of a candidate on them.
#[derive(Clone)]
pub(super) struct Standard {
    levels: Vec<Level>,
    /// One for each environment of a mixture.
    parts: Vec<Part>,
    is_paired: bool,
    /// The agreement given up for falling short by the whole of the oracle's return.
    weight: f64,
}

#[derive(Clone, Copy)]
struct Level {
    seed: u64,
    part: usize,
    reward: f64,
    must_solve: bool,
}

#[derive(Clone, Copy)]
struct Part {
    mean_return: f64,
    /// The size of return against which a shortfall is measured.
    scale: f64,
    failure_rate: f64,
}

impl Standard {
    /// The oracle's own result on each level. A copy of the oracle is charged nothing.
    pub fn paired(env: &EnvSpec, oracle: &[Outcome], weight: f64) -> Self {
        let part = |index| {
            let own = || oracle.iter().filter(move |run| env.part_of(run.seed) == index);
            let mean = |figure: fn(&Outcome) -> f64| own().map(figure).collect::<Estimate>().mean();
            Part {
                mean_return: mean(|run| run.reward),
                scale: return_scale(own().map(|run| run.reward)),
                failure_rate: mean(|run| f64::from(run.solved != Some(true))),
            }
        };
        let level = |run: &Outcome| Level {
            seed: run.seed,
            part: env.part_of(run.seed),
            reward: run.reward,
            must_solve: run.solved == Some(true),
        };
        Self {
            levels: oracle.iter().map(level).collect(),
            parts: (0..env.parts().len()).map(part).collect(),
            is_paired: true,
            weight,
        }
    }

    /// The oracle's averages, on levels that it has not played.
    pub fn on_average(&self, env: &EnvSpec, seeds: Seeds<'_>) -> Self {
        let level = |seed| Level {
            seed,
            part: env.part_of(seed),
            reward: self.parts[env.part_of(seed)].mean_return,
            must_solve: true,
        };
        Self {
            levels: (0..).map_while(|index| seeds.get(index)).map(level).collect(),
            parts: self.parts.clone(),
            is_paired: false,
            weight: self.weight,
        }
    }

    pub fn seeds(&self) -> Vec<u64> {
        self.levels.iter().map(|level| level.seed).collect()
    }

    pub fn truncate(&mut self, count: usize) {
        self.levels.truncate(count);
    }

    /// The charge for losing each unit of return on one level of a part, times the number of levels.
    fn slope(&self, part: usize) -> f64 {
        Some(self.parts[part].scale).filter(|&scale| scale > 0.0).map_or(0.0, |scale| self.weight / scale)
    }

    fn loss_charge(&self, lost_share: f64) -> f64 {
        self.weight * loss_charge(lost_share)
    }
}

/// How a candidate did.
#[derive(Clone, Default)]
pub(super) struct Trial {
    levels: Vec<Option<Played>>,
    /// For each part, how steeply the charge rises with a unit of return lost, and with a level lost.
    slopes: Vec<(f64, f64)>,
    /// The level from which a race against it starts. That moves on, as it was lucky on the levels that let it in.
    race_from: usize,
    /// The return that it could lose on each level, and still fall short in no part.
    spare_return: f64,
    pub mean_return: f64,
    /// Whether its return is below the oracle's in any part.
    pub falls_short: bool,
    /// What its shortfall and its lost levels cost, in agreement.
    pub charge: f64,
}

#[derive(Clone, Copy)]
struct Played {
    reward: f32,
    lost: bool,
}

/// When a trial can be given up.
#[derive(Clone, Copy)]
pub(super) struct Race<'a> {
    /// The most that the candidate may be charged.
    pub allowed: f64,
    /// A similar program's trial, from which the rest of this one is foreseen.
    pub rival: Option<&'a Trial>,
    /// Whether it is enough to see the candidate keep up, on the first few levels, with a rival that is charged nothing.
    pub may_glance: bool,
}

/// Why a trial was cut short.
#[derive(Clone, Copy, Debug)]
pub(super) enum EarlyEnd {
    FellBehind,
    KeptUp,
}

/// A trial under way. Levels may end in any order.
pub(super) struct Scorer<'a> {
    standard: &'a Standard,
    race: Option<Race<'a>>,
    levels: Vec<Option<Played>>,
    lost: usize,
    first: usize,
    /// Quick episodes end first, so only an unbroken run of levels from the first is a fair sample.
    compared: usize,
    /// The sum over those levels of the charge saved against the rival, and the sum of its squares.
    saved: (f64, f64),
}

impl<'a> Scorer<'a> {
    pub fn new(standard: &'a Standard, race: Option<Race<'a>>) -> Self {
        let first = race.and_then(|race| race.rival).map_or(0, |rival| rival.race_from);
        Self {
            standard,
            race,
            first,
            levels: vec![None; standard.levels.len()],
            lost: 0,
            compared: 0,
            saved: (0.0, 0.0),
        }
    }

    /// The order in which to play the levels.
    pub fn order(&self) -> impl Iterator<Item = usize> + use<> {
        (self.first..self.levels.len()).chain(0..self.first)
    }

    /// Takes in one level's result, and says whether to go on.
    pub fn note(&mut self, level: usize, reward: f64, solved: bool) -> ControlFlow<EarlyEnd> {
        let lost = !solved && self.standard.levels[level].must_solve;
        self.levels[level] = Some(Played { reward: reward as f32, lost });
        self.lost += usize::from(lost);
        let Some(Race { allowed, rival, may_glance }) = self.race else { return ControlFlow::Continue(()) };
        let least_charge = || {
            self.standard.loss_charge(self.lost as f64 / self.levels.len() as f64)
                / self.standard.parts.len() as f64
        };
        if lost && self.standard.is_paired && least_charge() > allowed {
            return ControlFlow::Break(EarlyEnd::FellBehind);
        }
        match rival {
            Some(rival) if rival.charge > 0.0 => self.race(rival, allowed),
            Some(rival) if may_glance => self.glance(rival),
            _ => ControlFlow::Continue(()),
        }
    }

    fn glance(&mut self, rival: &Trial) -> ControlFlow<EarlyEnd> {
        let wanted = (self.levels.len() / GLANCE).max(LEVELS_BETWEEN_LOOKS);
        let known = self.levels.iter().take(wanted).skip(self.compared).take_while(|own| own.is_some());
        let fresh = known.count();
        self.compared += fresh;
        if fresh == 0 || self.compared < wanted {
            return ControlFlow::Continue(());
        }
        let pairs = self.levels[..wanted].iter().flatten().zip(rival.levels.iter().flatten());
        let lead: f32 = pairs.clone().map(|(own, other)| own.reward - other.reward).sum();
        let spare = rival.spare_return * (wanted / self.standard.parts.len()) as f64;
        match f64::from(lead) >= -spare && pairs.into_iter().all(|(own, other)| own.lost <= other.lost) {
            true => ControlFlow::Break(EarlyEnd::KeptUp),
            false => ControlFlow::Continue(()),
        }
    }

    fn race(&mut self, rival: &Trial, allowed: f64) -> ControlFlow<EarlyEnd> {
        for level in self.order().skip(self.compared) {
            let Some((own, other)) = self.levels[level].zip(rival.levels[level]) else { break };
            let (per_reward, per_level) = rival.slopes[self.standard.levels[level].part];
            let saved = per_reward * f64::from(own.reward - other.reward)
                + per_level * (f64::from(other.lost) - f64::from(own.lost));
            self.saved = (self.saved.0 + saved, self.saved.1 + saved * saved);
            self.compared += 1;
            if self.compared.is_multiple_of(LEVELS_BETWEEN_LOOKS)
                && rival.charge - self.hopeful_saving() > allowed
            {
                return ControlFlow::Break(EarlyEnd::FellBehind);
            }
        }
        ControlFlow::Continue(())
    }

    fn hopeful_saving(&self) -> f64 {
        let (seen, unseen) = (self.compared as f64, 1.0 - self.compared as f64 / self.levels.len() as f64);
        let spread = (self.saved.1 + (UNSEEN_DIFFERENCE * self.standard.weight).powi(2)).sqrt();
        (self.saved.0 + BENEFIT_OF_DOUBT * spread * unseen.sqrt()) / seen
    }

    pub fn finish(self) -> Trial {
        let Standard { levels, parts, is_paired, .. } = self.standard;
        let loss_charge = |share| self.standard.loss_charge(share);
        let played = || self.levels.iter().flatten().zip(levels);
        let mut trial = Trial {
            mean_return: played().map(|(own, _)| f64::from(own.reward)).sum::<f64>() / levels.len() as f64,
            spare_return: f64::INFINITY,
            ..Trial::default()
        };
        for (index, part) in parts.iter().enumerate() {
            let (mut count, mut lead, mut squares, mut lost) = (0.0, 0.0, 0.0, 0.0);
            for (own, level) in played().filter(|(_, level)| level.part == index) {
                let own_lead = f64::from(own.reward - level.reward as f32);
                (count, lead, squares, lost) =
                    (count + 1.0, lead + own_lead, squares + own_lead * own_lead, lost + f64::from(own.lost));
            }
            let count = f64::max(count, 1.0);
            // Asking for a standard error to spare keeps a near tie on the right side for unseen levels.
            let spare = (lead - (squares - lead * lead / count).max(0.0).sqrt()) / count;
            let shortfall = (-spare).max(0.0);
            trial.spare_return = trial.spare_return.min(spare);
            let lost_share = (lost / count - if *is_paired { 0.0 } else { part.failure_rate }).max(0.0);
            trial.charge +=
                (self.standard.slope(index) * shortfall + loss_charge(lost_share)) / parts.len() as f64;
            trial.falls_short |= shortfall > 0.0;
            let per_level = (loss_charge(lost_share + 1.0 / count) - loss_charge(lost_share)) * count;
            trial.slopes.push((
                f64::from(shortfall > 0.0) * self.standard.slope(index),
                f64::from(lost_share > 0.0) * per_level,
            ));
        }
        let race_from =
            if trial.falls_short { (self.first + levels.len() * 5 / 13) % levels.len() } else { 0 };
        Trial { levels: self.levels, race_from, ..trial }
    }
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use super::*;

    /// How many of 400 levels a candidate plays in a glance at a rival that leads the oracle by 0.1, and why no more.
    fn glanced(reward: f64, lost_level: Option<usize>) -> Option<(usize, EarlyEnd)> {
        let env = retort_envs::make("MultiGrid-PerfectMazeSmall-v0", &[]).unwrap();
        let oracle = Vec::from_iter((0..400).map(|seed| Outcome {
            seed,
            start: seed,
            steps: 9,
            reward: 0.5,
            solved: Some(true),
        }));
        let standard = Standard::paired(&env, &oracle, 1.0);
        let mut rival = Scorer::new(&standard, None);
        assert!((0..400).all(|level| rival.note(level, 0.6, true).is_continue()));
        let rival = rival.finish();
        let mut scorer =
            Scorer::new(&standard, Some(Race { allowed: 0.001, rival: Some(&rival), may_glance: true }));
        (0..400).find_map(|level| {
            Some((level + 1, scorer.note(level, reward, lost_level != Some(level)).break_value()?))
        })
    }

    #[test]
    fn a_glance_passes_only_a_candidate_that_keeps_up() {
        assert_matches!(glanced(0.55, None), Some((50, EarlyEnd::KeptUp)));
        assert_matches!(glanced(0.6, Some(20)), Some((21, EarlyEnd::FellBehind)));
        assert!(glanced(0.45, None).is_none());
    }
}
