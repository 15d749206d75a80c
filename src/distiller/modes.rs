//! Following the modes of rules through a sample of whole episodes.

use retort_policies::Outcome;

use super::bits;
use super::catalogue::Rules;
use super::sample::{Sample, StepSet};

/// Which mode rules are in at each step of a sample that is in order, and which they had better be in next.
pub(super) struct Course {
    /// For each mode, the steps taken in it.
    pub in_mode: Vec<StepSet>,
    /// The steps that the rules get right.
    pub right: StepSet,
    /// For each mode, the steps after which it leads to a mistake that another mode avoids.
    pub unwanted: Vec<StepSet>,
}

/// What rules would do at each step if they were in one mode.
struct Supposed {
    right: StepSet,
    /// For each mode, the steps after which it is the next.
    next: Vec<StepSet>,
}

impl Course {
    /// `modes` counts those that the rules use, and `starts` are the first steps of the sample's episodes.
    pub fn of(rules: &Rules, modes: usize, sample: &Sample, starts: &[u64]) -> Self {
        let [none, all] = [0, u64::MAX].map(|word| vec![word; starts.len()]);
        let set_if = |holds: bool| if holds { &all[..] } else { &none[..] };
        let suppose = |mode: usize| {
            let in_mode: Vec<&[u64]> = (0..modes).map(|other| set_if(other == mode)).collect();
            let leads_to = |next: usize| {
                let is_next = |outcome: Outcome| set_if(outcome.mode.map_or(mode, usize::from) == next);
                sample.run(rules, true, &in_mode, &is_next)
            };
            Supposed {
                right: sample.run(rules, true, &in_mode, &|outcome| sample.labelled(outcome.action)),
                next: (0..modes).map(leads_to).collect(),
            }
        };
        let supposed: Vec<Supposed> = (0..modes).map(suppose).collect();
        let (in_mode, mut right) = (forwards(&supposed, starts), none.clone());
        in_mode.iter().zip(&supposed).for_each(|(steps, there)| bits::blend(&mut right, steps, &there.right));
        Self { in_mode, right, unwanted: backwards(&supposed, starts) }
    }

    /// The steps on which similar rules, whose hole has this value, act rightly and go on in a wanted mode.
    pub fn right_steps(&self, rules: &Rules, hole: bool, sample: &Sample) -> StepSet {
        let mut unwanted_if_kept = Sample::all_steps();
        for (steps, unwanted) in self.in_mode.iter().zip(&self.unwanted) {
            bits::blend(&mut unwanted_if_kept, steps, unwanted);
        }
        let in_mode: Vec<&[u64]> = self.in_mode.iter().map(Vec::as_slice).collect();
        let unwanted = |outcome: Outcome| {
            &outcome.mode.and_then(|mode| self.unwanted.get(usize::from(mode))).unwrap_or(&unwanted_if_kept)[..]
        };
        let mut right = sample.run(rules, hole, &in_mode, &|outcome| sample.labelled(outcome.action));
        bits::keep(&mut right, &sample.run(rules, hole, &in_mode, &unwanted), false);
        right
    }
}

fn forwards(supposed: &[Supposed], starts: &[u64]) -> Vec<StepSet> {
    let mut in_mode = vec![vec![0; starts.len()]; supposed.len()];
    in_mode[0].copy_from_slice(starts);
    for (time, start) in starts.iter().enumerate().skip(1) {
        for (mode, there) in supposed.iter().enumerate() {
            let going_on = in_mode[mode][time - 1] & !start;
            in_mode
                .iter_mut()
                .zip(&there.next)
                .for_each(|(steps, next)| steps[time] |= going_on & next[time - 1]);
        }
    }
    in_mode
}

/// A mode is judged by the next step of the episode on which some modes are right and others wrong.
fn backwards(supposed: &[Supposed], starts: &[u64]) -> Vec<StepSet> {
    let mut unwanted = vec![vec![0; starts.len()]; supposed.len()];
    for (time, start) in starts.iter().enumerate().skip(1).rev() {
        let (some_right, mut all_unwanted) =
            (supposed.iter().fold(0, |some, there| some | there.right[time]), u64::MAX);
        let matters = some_right & supposed.iter().fold(0, |some, there| some | !there.right[time]);
        for (mode, there) in supposed.iter().enumerate() {
            let later =
                there.next.iter().zip(&unwanted).fold(0, |some, (next, bad)| some | next[time] & bad[time]);
            unwanted[mode][time - 1] = (matters & !there.right[time] | !matters & later) & !start;
            all_unwanted &= unwanted[mode][time - 1];
        }
        unwanted.iter_mut().for_each(|steps| steps[time - 1] &= !all_unwanted);
    }
    unwanted
}
