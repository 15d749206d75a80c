//! One round of search: several chains, each with its own start, price and sample.

use rand::{RngExt, SeedableRng};
use retort_policies::Decision;

use super::anneal::Chain;
use super::catalogue::{Catalogue, Rules};
use super::edits::Editor;
use super::evidence::Evidence;
use super::frontier::{Candidate, Frontier};
use super::ideas::{Distiller, Idea};
use super::sample::Sample;
use super::tree::fit_tree;
use super::trials::Trials;
use crate::seeds::Generator;
use crate::{Error, Runner};

/// The highest price tried, as a multiple of the usual one.
pub(super) const DEAREST: f64 = 30.0;

pub(super) struct Round<'a> {
    pub distiller: &'a Distiller,
    pub catalogue: &'a Catalogue<'a>,
    pub evidence: &'a Evidence<'a>,
    pub trials: Option<&'a Trials<'a>>,
    pub typical: &'a Sample,
    /// When some candidate is nearly exact, the sample that dwells on its mistakes.
    pub focused: Option<&'a Sample>,
    /// When programs fall short of the oracle, the sample that dwells on where they fail.
    pub aimed: Option<&'a Sample>,
    pub max_tests: usize,
    pub runner: &'a Runner,
    pub is_over: &'a (dyn Fn() -> bool + Sync),
}

/// What one chain is to do.
pub(super) struct Plan<'a> {
    /// `None` to start afresh.
    pub start: Option<&'a Rules>,
    pub price: f64,
    /// The temperature, as a multiple of the usual one for that price.
    pub heat: f64,
    /// Whether to chase exactness on the focused sample, if there is one, and not to run trials.
    pub is_focused: bool,
    pub seed: u64,
}

/// What one chain did.
pub(super) struct Findings {
    /// Its best rules of each size.
    pub frontier: Frontier,
    pub work: u64,
}

impl Round<'_> {
    /// These rules with their figures on this round's sample and trials.
    pub fn judge(&self, rules: &[&Rules], work: &mut u64) -> Result<Vec<Candidate>, Error> {
        let judged = self.runner.map(rules, |&rules| {
            let mut chain = self.chain(self.typical, 0.0, 0);
            let mut candidate = chain.judge(rules.clone(), self.trials)?;
            candidate.exact = candidate.agreement == 1.0 && self.evidence.is_exact(rules);
            Ok((candidate, chain.editor.work))
        })?;
        *work += judged.iter().map(|(_, work)| work).sum::<u64>();
        Ok(judged.into_iter().map(|(candidate, _)| candidate).collect())
    }

    /// Runs a chain for each plan, for `duration` each.
    pub fn explore(&self, plans: &[Plan<'_>], duration: u64) -> Result<Vec<Findings>, Error> {
        self.runner.map(plans, |plan| {
            let focused = self.focused.filter(|_| plan.is_focused);
            let mut chain = self.chain(focused.unwrap_or(self.typical), plan.price, plan.seed);
            let trials = self.trials.filter(|trials| focused.is_none() && !trials.are_dear());
            chain.heat = plan.heat;
            let frontier = match plan.start {
                _ if focused.is_some() => self.shrink_and_regrow(&mut chain, plan.start, duration)?,
                Some(start) => chain.anneal(start.clone(), trials, duration)?,
                None => self.start_afresh(&mut chain, trials, duration)?,
            };
            Ok(Findings { frontier, work: chain.editor.work })
        })
    }

    /// Anneals at a high price, which leaves a compact core, and then at the usual one, which adds the rare rules.
    fn shrink_and_regrow(
        &self,
        chain: &mut Chain<'_>,
        start: Option<&Rules>,
        duration: u64,
    ) -> Result<Frontier, Error> {
        let price = chain.editor.price;
        chain.editor.price *= DEAREST.powf(chain.editor.rng.random());
        let mut found = match start {
            Some(start) => chain.anneal(start.clone(), None, duration / 2)?,
            None => self.start_afresh(chain, None, duration / 2)?,
        };
        let core =
            found.best(std::mem::replace(&mut chain.editor.price, price)).map(|core| core.rules.clone());
        let regrown = core.map(|core| chain.anneal(core, None, duration / 2)).transpose()?;
        regrown.iter().flat_map(Frontier::candidates).for_each(|candidate| found.offer(candidate));
        Ok(found)
    }

    /// Fits a tree and anneals it on labels alone, which is quick, before any trial.
    fn start_afresh(
        &self,
        chain: &mut Chain<'_>,
        trials: Option<&Trials<'_>>,
        duration: u64,
    ) -> Result<Frontier, Error> {
        if !self.distiller.uses(Idea::FittedStarts) {
            return chain.anneal(Decision::act(self.catalogue.actions[0]), trials, duration);
        }
        let Editor { sample, price, ref mut rng, .. } = chain.editor;
        let tree = fit_tree(sample, self.catalogue, rng.random_range(4..=24).min(self.max_tests), rng);
        let tree = chain.editor.without_idle_atoms(tree);
        if trials.is_none() {
            return chain.anneal(tree, None, duration);
        }
        let mut tried = Frontier::default();
        for candidate in chain.anneal(tree.clone(), None, duration / 3)?.undominated() {
            tried.offer(&chain.judge(candidate.rules.clone(), trials)?);
        }
        let start = tried.best(price).map_or(tree, |best| best.rules.clone());
        chain
            .anneal(start, trials, duration - duration / 3)?
            .candidates()
            .for_each(|candidate| tried.offer(candidate));
        Ok(tried)
    }

    pub fn chain<'s>(&'s self, sample: &'s Sample, price: f64, seed: u64) -> Chain<'s> {
        let (rng, is_guided) = (Generator::seed_from_u64(seed), self.distiller.uses(Idea::GuidedEdits));
        let editor = Editor {
            sample,
            aimed: self.aimed,
            guide: sample,
            course: None,
            catalogue: self.catalogue,
            price,
            charge: 0.0,
            is_guided,
            rng,
            work: 0,
        };
        Chain {
            editor,
            heat: 1.0,
            max_tests: self.max_tests,
            races: self.distiller.uses(Idea::Racing),
            runner: self.runner,
            is_over: self.is_over,
        }
    }
}
