//! Where each chain of a round starts. There are always eight, so results do not depend on the threads.

use rand::RngExt;

use super::frontier::{Candidate, Frontier};
use super::round::{DEAREST, Plan};
use crate::seeds::Generator;

pub(super) const CHAINS: usize = 8;
/// Until each share of the budget is spent: how many lineages go on, and how many chains start afresh.
const WINNOWING: [(f64, usize, usize); 4] = [(0.06, 6, 2), (0.25, 4, 0), (0.55, 2, 0), (f64::INFINITY, 1, 0)];

/// A hard task has deeper valleys, so its early rounds are this much hotter.
const EARLY_HEAT: f64 = 6.0;

/// Half of the chains start afresh and half from the best so far. The odd prices fill in the frontier.
pub(super) fn broad<'a>(
    known: &'a Frontier,
    price: f64,
    may_restart: bool,
    rng: &mut Generator,
) -> Vec<Plan<'a>> {
    let prices: [f64; CHAINS] = [1.0, 1.0, 1.0, 4.0, 1.0, 1.0, 1.0, 0.4];
    let plan = |(index, factor): (usize, f64)| {
        let faithful = known.nearly_exact(price).filter(|_| index % 2 == 0);
        let start = faithful.or(known.best(factor * price)).filter(|_| index >= CHAINS / 2 || !may_restart);
        // The chains at odd prices stay with typical steps, in case no exact program exists.
        Plan {
            start: start.map(|start| &start.rules),
            price: factor * price,
            heat: 1.0,
            is_focused: factor == 1.0,
            seed: rng.random(),
        }
    };
    prices.into_iter().enumerate().map(plan).collect()
}

/// For a hard task: the chains carry on from the best of the last round's, ever fewer as the budget runs out.
pub(super) fn deep<'a>(
    known: &'a Frontier,
    lineages: &'a [Candidate],
    price: f64,
    spent: f64,
    may_restart: bool,
    rng: &mut Generator,
) -> Vec<Plan<'a>> {
    let mut ranked: Vec<&Candidate> = lineages.iter().collect();
    ranked.sort_by(|first, second| second.score(price).total_cmp(&first.score(price)));
    let (_, kept, fresh) = WINNOWING.into_iter().find(|(until, ..)| spent < *until).unwrap_or_default();
    let starts = ranked.into_iter().take(kept).cycle().map(|start| Some(&start.rules));
    let starts = std::iter::repeat_n(None, if may_restart { fresh } else { 0 }).chain(starts);
    let heat = 1.0 + EARLY_HEAT * (1.0 - spent).powi(2);
    let mut plans: Vec<Plan<'a>> = starts
        .take(CHAINS - 1)
        .map(|start| Plan { start, price, heat, is_focused: false, seed: rng.random() })
        .collect();
    // One chain works at a higher price, so that the frontier's small programs improve too.
    let price = price * DEAREST.powf(rng.random_range(0.3..1.0));
    plans.push(Plan {
        start: known.best(price).map(|start| &start.rules),
        price,
        heat: 1.0,
        is_focused: false,
        seed: rng.random(),
    });
    plans
}
