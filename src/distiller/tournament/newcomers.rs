//! Where a tournament's entrants come from: rules of every size fitted to the labels, and the leaders' neighbours.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::entrant::{Entrant, Precedent};
use crate::Error;
use crate::distiller::catalogue::Rules;
use crate::distiller::frontier::{Candidate, Frontier};
use crate::distiller::plans::CHAINS;
use crate::distiller::round::{Plan, Round};
use crate::merit::SMOOTH_PRICE;
use crate::seeds::Generator;

/// The prices at which chains fit the labels, so that their rules come in every size.
const PRICES: [f64; CHAINS] = [0.0005, 0.001, 0.0015, 0.002, 0.003, 0.005, 0.01, 0.025];
/// Fitted rules take this share of the room for newcomers, up to so many.
const FITTED_SHARE: f64 = 0.7;
const MOST_FITTED: usize = 16;
pub(super) const LEADERS: usize = 3;
/// A neighbour may agree this much less than its leader.
const SLACK: f64 = 0.03;

/// The rules that fit the labels best at each price, the most faithful first. It lasts from round to round.
pub(super) struct Ladder(pub Vec<Rules>);

impl Ladder {
    pub fn of<'a>(candidates: impl Iterator<Item = &'a Candidate>) -> Self {
        let all = Frontier::from_iter(candidates);
        Self(PRICES.iter().filter_map(|&price| Some(all.best(price)?.rules.clone())).collect())
    }

    /// Up to `room` rules that have not played yet. `ranked` has the leaders first.
    pub fn newcomers(
        &mut self,
        round: &Round<'_>,
        duration: u64,
        ranked: &[Entrant],
        room: usize,
        rng: &mut Generator,
    ) -> Result<Vec<Entrant>, Error> {
        let is_stateless = |entrant: &&Entrant| round.catalogue.modes_used(&entrant.candidate.rules) == 1;
        let leaders: Vec<&Entrant> = ranked.iter().filter(is_stateless).take(LEADERS).collect();
        let fitted = self.climb(round, duration, &leaders, rng)?;

        let (mut found, mut chain) =
            (Vec::new(), round.chain(round.typical, SMOOTH_PRICE / 10.0, rng.random()));
        let admit = |found: &mut Vec<Entrant>, new: Candidate, precedent: Precedent| {
            let mut known = ranked.iter().chain(&*found);
            if new.size <= round.max_tests && known.all(|known| known.candidate.rules != new.rules) {
                found.push(Entrant::new(new, precedent));
            }
        };
        let as_precedent = |leader: &&Entrant| Precedent {
            lead: leader.likely_lead(),
            agreement: chain.editor.agreement(&leader.candidate.rules),
        };
        let precedents: Vec<Precedent> = leaders.iter().map(as_precedent).collect();
        for candidate in fitted {
            if found.len() < MOST_FITTED.min((room as f64 * FITTED_SHARE).ceil() as usize) {
                admit(&mut found, candidate, precedents.first().copied().unwrap_or(Precedent::ORACLE));
            }
        }
        for (leader, &precedent) in leaders.iter().zip(&precedents).cycle().take(50 * room) {
            if found.len() >= room {
                break;
            }
            let Some(rules) = chain.editor.propose(&leader.candidate.rules) else { continue };
            let neighbour = chain.judge(rules, None)?;
            // One that agrees exactly as often most likely acts alike, so it must at least be shorter.
            if neighbour.agreement >= precedent.agreement - SLACK
                && (neighbour.agreement != precedent.agreement || neighbour.size < leader.candidate.size)
            {
                admit(&mut found, neighbour, precedent);
            }
        }
        Ok(found)
    }

    /// Anneals a chain at each price. Gives the new rungs, and then each chain's own best, in a random order.
    fn climb(
        &mut self,
        round: &Round<'_>,
        duration: u64,
        leaders: &[&Entrant],
        rng: &mut Generator,
    ) -> Result<Vec<Candidate>, Error> {
        let plans: [Plan<'_>; CHAINS] = std::array::from_fn(|rung| {
            let start = match rng.random_range(0..5) {
                0 => leaders.choose(rng).map(|leader| &leader.candidate.rules),
                1 => None,
                _ => self.0.get((rung + rng.random_range(0..3)).clamp(1, CHAINS) - 1),
            };
            let start = start.or(round.catalogue.start.as_ref());
            Plan { start, price: PRICES[rung], heat: 1.0, is_focused: false, seed: rng.random() }
        });
        let findings = round.explore(&plans, duration)?;
        let mut all = round.judge(&Vec::from_iter(&self.0), &mut 0)?;
        all.extend(findings.iter().flat_map(|found| found.frontier.candidates()).cloned());
        *self = Self::of(all.iter());

        let rungs = self.0.iter().filter_map(|rules| all.iter().find(|candidate| candidate.rules == *rules));
        let own_bests = findings.iter().zip(PRICES).filter_map(|(found, price)| found.frontier.best(price));
        let mut lists: [Vec<Candidate>; 2] = [rungs.cloned().collect(), own_bests.cloned().collect()];
        lists.iter_mut().for_each(|list| list.shuffle(rng));
        Ok(lists.concat())
    }
}
