//! A greedy decision tree, from which a search starts.

use rand::RngExt;
use retort_policies::{Condition, Decision};

use super::catalogue::{AtomId, Catalogue, Question, Rules};
use super::sample::{Sample, StepSet};
use crate::bits;
use crate::seeds::Generator;

/// The chance that a split does not consider an atom, which makes each tree different.
const DROPOUT: f64 = 0.25;

struct Node {
    steps: StepSet,
    action: u8,
    /// The split that purifies it most, and by how much.
    best_split: Option<(AtomId, f64)>,
    /// Once it is split, its first child. The second follows.
    children: Option<usize>,
}

/// Grows a tree of up to `tests` tests, always splitting where the Gini impurity falls most.
pub(super) fn fit_tree(
    sample: &Sample,
    catalogue: &Catalogue<'_>,
    tests: usize,
    rng: &mut Generator,
) -> Rules {
    let mut nodes = vec![Node::new(Sample::all_steps(), sample, catalogue, rng)];
    for _ in 0..tests {
        let leaves = nodes.iter().enumerate().filter(|(_, node)| node.children.is_none());
        let splits = leaves.filter_map(|(index, node)| Some((index, node.best_split?)));
        let Some((index, (atom, _))) = splits.max_by(|a, b| a.1.1.total_cmp(&b.1.1)) else { break };
        nodes[index].children = Some(nodes.len());
        for side in [true, false] {
            let mut steps = nodes[index].steps.clone();
            bits::keep(&mut steps, sample.column(atom), side);
            nodes.push(Node::new(steps, sample, catalogue, rng));
        }
    }
    rules_from(&nodes, 0)
}

fn rules_from(nodes: &[Node], index: usize) -> Rules {
    match (nodes[index].children, nodes[index].best_split) {
        (Some(first), Some((atom, _))) => Decision::branch(
            Condition::Atom(Question::Listed(atom)),
            rules_from(nodes, first),
            rules_from(nodes, first + 1),
        ),
        _ => Decision::act(nodes[index].action),
    }
}

impl Node {
    fn new(steps: StepSet, sample: &Sample, catalogue: &Catalogue<'_>, rng: &mut Generator) -> Self {
        let (totals, overlaps): (Vec<f64>, Vec<Vec<f64>>) = catalogue
            .actions
            .iter()
            .map(|&action| {
                let mut labelled = steps.clone();
                bits::keep(&mut labelled, sample.labelled(action), true);
                (Sample::share(&labelled), sample.overlaps(&labelled, usize::MAX, 0))
            })
            .unzip();
        let commonest = (0..totals.len()).max_by(|&a, &b| totals[a].total_cmp(&totals[b])).unwrap_or(0);
        let splits = (0..catalogue.costs.len())
            .filter(|&atom| catalogue.costs[atom] < 2.0 && !rng.random_bool(DROPOUT))
            .map(|atom| {
                let inside = || overlaps.iter().map(|shares| shares[atom]);
                let outside = totals.iter().zip(inside()).map(|(total, inside)| total - inside);
                let gain = purity(inside()) + purity(outside) - purity(totals.iter().copied());
                (atom as AtomId, gain * (1.0 - catalogue.costs[atom] / 10.0))
            });
        let best_split = splits.filter(|(_, gain)| *gain > 1e-9).max_by(|a, b| a.1.total_cmp(&b.1));
        Self { steps, action: catalogue.actions[commonest], best_split, children: None }
    }
}

/// The share of steps that guessing labels in these proportions gets right.
fn purity(shares: impl Iterator<Item = f64>) -> f64 {
    let (total, squares) =
        shares.fold((0.0, 0.0), |(total, squares), share| (total + share, squares + share * share));
    if total > 0.0 { squares / total } else { 0.0 }
}
