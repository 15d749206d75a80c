//! One round of search: several chains, each with its own start, price and sample.

use rand::{RngExt, SeedableRng};

use super::anneal::Chain;
use super::catalogue::{Catalogue, Rules};
use super::edits::Editor;
use super::evidence::Evidence;
use super::frontier::Frontier;
use super::sample::Sample;
use super::tree::fit_tree;
use super::trials::Trials;
use crate::merit::PRICE;
use crate::seeds::Generator;
use crate::{Error, Runner};

/// Each chain's price as a multiple of the usual one, and whether it starts afresh from a tree.
/// The odd prices fill in the frontier. The list is fixed, so results do not depend on the threads.
const CHAINS: [(f64, bool); 8] = [
    (1.0, true),
    (1.0, true),
    (1.0, true),
    (4.0, true),
    (1.0, false),
    (1.0, false),
    (1.0, false),
    (0.4, false),
];

pub(super) struct Round<'a> {
    pub catalogue: &'a Catalogue<'a>,
    pub evidence: &'a Evidence<'a>,
    pub trials: Option<&'a Trials<'a>>,
    pub typical: &'a Sample,
    /// When some candidate is nearly exact, the sample that dwells on its mistakes.
    pub focused: Option<&'a Sample>,
    pub max_tests: usize,
    pub runner: &'a Runner,
    pub is_over: &'a (dyn Fn() -> bool + Sync),
}

impl Round<'_> {
    /// The frontier of these rules, judged on this round's sample and trials, and the work that took.
    pub fn judge(&self, rules: &[&Rules]) -> Result<(Frontier, u64), Error> {
        let judged = self.runner.map(rules, |&rules| {
            let mut chain = self.chain(self.typical, PRICE, 0);
            let mut candidate = chain.judge(rules.clone(), self.trials)?;
            candidate.exact = candidate.agreement == 1.0 && self.evidence.is_exact(rules);
            Ok((candidate, chain.editor.work))
        })?;
        let mut frontier = Frontier::default();
        judged
            .iter()
            .filter(|(candidate, _)| candidate.size <= self.max_tests)
            .for_each(|(candidate, _)| frontier.offer(candidate));
        Ok((frontier, judged.iter().map(|(_, work)| work).sum()))
    }

    /// Runs the chains for `duration` each. Returns the rules that they found, and the work that took.
    pub fn explore(
        &self,
        known: &Frontier,
        duration: u64,
        rng: &mut Generator,
    ) -> Result<(Vec<Rules>, u64), Error> {
        let plans: Vec<_> =
            CHAINS.into_iter().enumerate().map(|(index, plan)| (index, plan, rng.random::<u64>())).collect();
        let results = self.runner.map(&plans, |&(index, (price, is_fresh), seed)| {
            // One chain of each kind stays with typical steps, in case no exact program exists.
            let focused = self.focused.filter(|_| index % 4 != 3);
            let mut chain = self.chain(focused.unwrap_or(self.typical), price * PRICE, seed);
            let start = if focused.is_some() && index % 2 == 0 {
                known.most_faithful()
            } else {
                known.best(price * PRICE)
            };
            let trials = self.trials.filter(|_| focused.is_none());
            let found = match start.filter(|_| !is_fresh) {
                Some(start) => chain.anneal(start.rules.clone(), trials, duration)?,
                None => self.start_afresh(&mut chain, trials, duration)?,
            };
            let worthy = found.undominated().into_iter().map(|candidate| candidate.rules.clone());
            Ok((worthy.collect::<Vec<Rules>>(), chain.editor.work))
        })?;
        let work = results.iter().map(|(_, work)| work).sum();
        Ok((results.into_iter().flat_map(|(rules, _)| rules).collect(), work))
    }

    /// Fits a tree and anneals it on labels alone, which is quick, before any trial.
    fn start_afresh(
        &self,
        chain: &mut Chain<'_>,
        trials: Option<&Trials<'_>>,
        duration: u64,
    ) -> Result<Frontier, Error> {
        let Editor { sample, price, ref mut rng, .. } = chain.editor;
        let tree = fit_tree(sample, self.catalogue, rng.random_range(4..=24).min(self.max_tests), rng);
        let tree = chain.editor.without_idle_atoms(tree);
        if trials.is_none() {
            return chain.anneal(tree, None, duration);
        }
        let fitted = chain.anneal(tree.clone(), None, duration / 3)?;
        let mut tried = Frontier::default();
        for candidate in fitted.undominated() {
            tried.offer(&chain.judge(candidate.rules.clone(), trials)?);
        }
        let start = tried.best(price).map_or(tree, |best| best.rules.clone());
        chain
            .anneal(start, trials, duration - duration / 3)?
            .candidates()
            .for_each(|candidate| tried.offer(candidate));
        Ok(tried)
    }

    fn chain<'s>(&'s self, sample: &'s Sample, price: f64, seed: u64) -> Chain<'s> {
        let editor =
            Editor { sample, catalogue: self.catalogue, price, rng: Generator::seed_from_u64(seed), work: 0 };
        Chain { editor, max_tests: self.max_tests, runner: self.runner, is_over: self.is_over }
    }
}
