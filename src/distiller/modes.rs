//! Following the modes of rules through a sample of whole episodes.

use std::array::from_fn;

use retort_policies::{Outcome, limits};

use super::catalogue::Rules;
use super::sample::{Sample, StepSet};
use crate::bits;

/// Which mode rules are in at each step of a sample that is in order, and which they had better be in next.
pub(super) struct Course {
    /// For each mode, the steps taken in it.
    pub in_mode: Vec<StepSet>,
    /// The rules that it follows.
    pub rules: Rules,
    /// For each mode, the steps after which it leads to a mistake that another mode avoids.
    pub unwanted: Vec<StepSet>,
}

/// What rules would do at each step if they were in one mode.
struct Supposed {
    right: StepSet,
    /// For each mode, the steps after which it is the next.
    next: Vec<StepSet>,
}

/// Calls a function whose lists have a fixed length, so that they stay in registers.
macro_rules! for_modes {
    ($function:ident($supposed:expr, $starts:expr)) => {
        match $supposed.len() {
            2 => $function::<2>($supposed, $starts),
            3 => $function::<3>($supposed, $starts),
            _ => $function::<{ limits::MODES }>($supposed, $starts),
        }
    };
}

impl Course {
    /// `modes` counts those that the rules use, and `starts` are the first steps of the sample's episodes.
    pub fn of(rules: &Rules, modes: usize, sample: &Sample, starts: &[u64]) -> Self {
        let supposed = Supposed::for_each_mode(rules, modes, sample);
        let [in_mode, unwanted] =
            [for_modes!(forwards(&supposed, starts)), for_modes!(backwards(&supposed, starts))];
        Self { rules: rules.clone(), in_mode, unwanted }
    }

    /// The steps that the rules get right.
    pub fn right_steps_of(rules: &Rules, modes: usize, sample: &Sample, starts: &[u64]) -> StepSet {
        let (supposed, mut right) = (Supposed::for_each_mode(rules, modes, sample), Sample::all_steps());
        for (steps, there) in for_modes!(forwards(&supposed, starts)).iter().zip(&supposed) {
            bits::blend(&mut right, steps, &there.right);
        }
        right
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

impl Supposed {
    fn for_each_mode(rules: &Rules, modes: usize, sample: &Sample) -> Vec<Self> {
        let set_if = |holds: bool| Sample::constant(holds);
        let outcomes = rules.outcomes();
        let suppose = |mode: usize| {
            let in_mode: Vec<&[u64]> = (0..modes).map(|other| set_if(other == mode)).collect();
            let (mut next, mut stays) = (vec![Vec::new(); modes], Sample::all_steps());
            for (other, steps) in next.iter_mut().enumerate().filter(|(other, _)| *other != mode) {
                let sets = |outcome: Outcome| outcome.mode == Some(other as u8);
                *steps = match outcomes.iter().copied().any(sets) {
                    true => sample.run(rules, true, &in_mode, &|outcome| set_if(sets(outcome))),
                    false => set_if(false).into(),
                };
                bits::keep(&mut stays, steps, false);
            }
            next[mode] = stays;
            Self {
                right: sample.run(rules, true, &in_mode, &|outcome| sample.labelled(outcome.action)),
                next,
            }
        };
        (0..modes).map(suppose).collect()
    }
}

/// For each of `N` modes, where it is right and where it leads to each mode. Unused ones lead nowhere.
fn padded<const N: usize>(supposed: &[Supposed]) -> ([&[u64]; N], [[&[u64]; N]; N]) {
    fn or_none(steps: Option<&StepSet>) -> &[u64] {
        &steps.map_or(Sample::constant(false), |steps| steps)[..Sample::STEPS / 64]
    }
    let next = |from: usize| from_fn(|to| or_none(supposed.get(from).and_then(|there| there.next.get(to))));
    (from_fn(|mode| or_none(supposed.get(mode).map(|there| &there.right))), from_fn(next))
}

fn forwards<const N: usize>(supposed: &[Supposed], starts: &[u64]) -> Vec<StepSet> {
    let (_, next) = padded::<N>(supposed);
    let (mut in_mode, mut now) = (vec![vec![0; starts.len()]; supposed.len()], [0; N]);
    for (time, &start) in starts.iter().enumerate() {
        now = now.map(|steps: u64| steps & !start);
        now[0] |= start;
        in_mode.iter_mut().zip(now).for_each(|(steps, now)| steps[time] = now);
        now = from_fn(|to| (0..N).fold(0, |some, from| some | now[from] & next[from][to][time]));
    }
    in_mode
}

/// A mode is judged by the next step of the episode on which some modes are right and others wrong.
fn backwards<const N: usize>(supposed: &[Supposed], starts: &[u64]) -> Vec<StepSet> {
    let ((right, next), modes) = (padded::<N>(supposed), supposed.len().min(N));
    let (mut unwanted, mut bad) = (vec![vec![0; starts.len()]; modes], [0; N]);
    for (time, start) in starts.iter().enumerate().skip(1).rev() {
        let right = right.map(|steps| steps[time]);
        let matters = right.iter().fold(0, |some, right| some | right)
            & right[..modes].iter().fold(0, |some, right| some | !right);
        let later: [u64; N] =
            from_fn(|from| (0..N).fold(0, |some, to| some | next[from][to][time] & bad[to]));
        bad = from_fn(|mode| (matters & !right[mode] | !matters & later[mode]) & !start);
        let all_bad = bad[..modes].iter().fold(u64::MAX, |all, bad| all & bad);
        bad = bad.map(|bad| bad & !all_bad);
        unwanted.iter_mut().zip(bad).for_each(|(steps, bad)| steps[time - 1] = bad);
    }
    unwanted
}
