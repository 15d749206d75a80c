//! Splitting a branch's draws among the tokens that may come next.

use rand::RngExt;

pub(crate) type Generator = rand::rngs::Xoshiro256PlusPlus;

/// What falls to one prefix.
#[derive(Clone, Copy)]
pub(crate) struct Share {
    pub count: usize,
    pub log_chance: f64,
    /// Without replacement, sequences race with exponential times at the rates of their chances, and the
    /// first to arrive are the sample (Kool, van Hoof and Welling, 2019). This is the prefix's earliest.
    pub arrival: f64,
}

/// The chances of some choices.
#[derive(Default)]
pub(crate) struct Odds {
    /// In proportion to the chances. The highest is 1.
    weights: Vec<f32>,
    total: f64,
}

impl Odds {
    pub fn set(&mut self, logits: impl Iterator<Item = f32>, temperature: f32) {
        self.weights.clear();
        self.weights.extend(logits);
        let top = self.weights.iter().copied().fold(f32::MIN, f32::max);
        self.weights.iter_mut().for_each(|logit| *logit = ((*logit - top) / temperature).exp());
        self.total = self.weights.iter().copied().map(f64::from).sum();
    }

    /// Makes each of the parent's draws choose on its own, and lists the choices that were made.
    pub fn deal(&self, parent: Share, rng: &mut Generator) -> Vec<(usize, Share)> {
        let mut points = Vec::from_iter((0..parent.count).map(|_| rng.random::<f64>() * self.total));
        points.sort_by(f64::total_cmp);
        let (mut shares, mut rest, mut reached) = (Vec::new(), &points[..], 0.0);
        for (choice, &weight) in self.weights.iter().enumerate() {
            reached += f64::from(weight);
            let count = rest.iter().take_while(|&&point| point < reached).count();
            if count > 0 {
                shares.push((choice, Share { count, ..self.after(parent, choice) }));
                rest = &rest[count..];
            }
        }
        shares
    }

    /// Gives each choice that has a chance its time of arrival. The earliest is the parent's.
    pub fn race(&self, parent: Share, rng: &mut Generator) -> Vec<(usize, Share)> {
        let time = |&weight: &f32| -(1.0 - rng.random::<f64>()).ln() * self.total / f64::from(weight);
        let times = Vec::from_iter(self.weights.iter().map(time));
        let first = times.iter().copied().fold(f64::INFINITY, f64::min);
        let slowness = (-parent.log_chance).exp().min(f64::MAX);
        let share = |(choice, time): (usize, f64)| {
            (
                choice,
                Share { arrival: parent.arrival + (time - first) * slowness, ..self.after(parent, choice) },
            )
        };
        times.into_iter().enumerate().filter(|(_, time)| time.is_finite()).map(share).collect()
    }

    fn after(&self, parent: Share, choice: usize) -> Share {
        Share {
            log_chance: parent.log_chance + (f64::from(self.weights[choice]) / self.total).ln(),
            ..parent
        }
    }
}
