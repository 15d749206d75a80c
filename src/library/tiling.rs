//! Rewrites programs with the calls that leave the fewest symbols, by dynamic programming.

use std::sync::Arc;

use retort_policies::{Expr, Function, Head};

use super::corpus::{Corpus, HeadId, Node, NodeId};

/// A function, as a head to call and a body to match.
#[derive(Clone, Copy)]
struct Tile {
    call: HeadId,
    body: NodeId,
}

pub(super) struct Tiling {
    corpus: Corpus,
    tiles: Vec<Tile>,
    /// For each node, its fewest symbols and the call or plain node that gives them.
    best: Vec<(u32, Node)>,
}

impl Tiling {
    pub fn new(corpus: Corpus, functions: &[Arc<Function>]) -> Self {
        Self::of(corpus, functions.iter().map(|function| (&function.body, function)))
    }

    /// One function, whose body is written with the calls that the corpus already makes.
    pub fn with_one(corpus: Corpus, body: &Expr, function: &Arc<Function>) -> Self {
        Self::of(corpus, [(body, function)])
    }

    fn of<'a>(
        mut corpus: Corpus,
        functions: impl IntoIterator<Item = (&'a Expr, &'a Arc<Function>)>,
    ) -> Self {
        let tile = |(body, function): (&Expr, &Arc<Function>)| Tile {
            call: corpus.head(&Head::Function(function.clone())),
            body: corpus.add(body),
        };
        let tiles = functions.into_iter().map(tile).collect();
        let mut tiling = Self { best: Vec::with_capacity(corpus.nodes.len()), corpus, tiles };
        let mut by_head = vec![Vec::new(); tiling.corpus.heads.len()];
        tiling
            .tiles
            .iter()
            .for_each(|&tile| by_head[tiling.corpus.nodes[tile.body as usize].head as usize].push(tile));
        for id in 0..tiling.corpus.nodes.len() {
            let best = tiling.cheapest(id as NodeId, by_head[tiling.corpus.nodes[id].head as usize].iter());
            tiling.best.push(best);
        }
        tiling
    }

    fn cheapest<'a>(&self, id: NodeId, tiles: impl Iterator<Item = &'a Tile>) -> (u32, Node) {
        let priced = |node: Node| {
            (1 + node.children().iter().map(|&child| self.best[child as usize].0).sum::<u32>(), node)
        };
        let calls = tiles.filter_map(|tile| {
            Some(priced(Node::new(tile.call, self.corpus.matching(tile.body, id)?.into_iter().flatten())))
        });
        calls.fold(
            priced(self.corpus.nodes[id as usize]),
            |best, call| if call.0 < best.0 { call } else { best },
        )
    }

    /// The symbols in the rewritten programs.
    pub fn symbols(&self) -> u64 {
        self.corpus.programs.iter().map(|&program| u64::from(self.best[program as usize].0)).sum()
    }

    /// The rewritten programs.
    pub fn rewritten(&self) -> Corpus {
        self.copied(self.corpus.programs.iter().map(|&program| self.best[program as usize].1))
    }

    pub fn programs(&self) -> Vec<Expr> {
        terms(&self.rewritten())
    }

    /// Each function's body, rewritten with the others.
    pub fn definitions(&self) -> Vec<Expr> {
        terms(&self.copied(self.defining()))
    }

    fn defining(&self) -> impl Iterator<Item = Node> {
        self.tiles
            .iter()
            .map(|own| self.cheapest(own.body, self.tiles.iter().filter(|other| other.call != own.call)).1)
    }

    fn copied(&self, roots: impl Iterator<Item = Node>) -> Corpus {
        let (mut copy, mut copies) = (self.corpus.emptied(), vec![None; self.best.len()]);
        copy.programs = roots.map(|root| self.copy(root, &mut copy, &mut copies)).collect();
        copy
    }

    fn copy(&self, node: Node, to: &mut Corpus, copies: &mut [Option<NodeId>]) -> NodeId {
        let children = node.children().iter().map(|&child| {
            let copy =
                copies[child as usize].unwrap_or_else(|| self.copy(self.best[child as usize].1, to, copies));
            *copies[child as usize].insert(copy)
        });
        let node = Node::new(node.head, children);
        to.intern(node)
    }

    /// The functions that nothing calls or, if there are none, the one that pays least, if it does not pay at all.
    pub fn idle(&self) -> Vec<Arc<Function>> {
        let programs = self.corpus.programs.iter().map(|&program| self.best[program as usize].1);
        let all = self.copied(self.defining().chain(programs));
        let (mut gains, mut shapes) = (vec![None; all.heads.len()], vec![None; all.heads.len()]);
        for (tile, &definition) in self.tiles.iter().zip(&all.programs) {
            let mut parameters = Vec::new();
            all.term(definition).walk(&mut |term| {
                parameters.extend(if let Head::Parameter(at) = term.head { Some(at) } else { None })
            });
            shapes[tile.call as usize] = Some((i64::from(all.sizes[definition as usize]), parameters));
        }
        for ((node, &size), count) in all.nodes.iter().zip(&all.sizes).zip(all.occurrences()) {
            let Some((defined, parameters)) = &shapes[node.head as usize] else { continue };
            let arguments =
                parameters.iter().map(|&at| i64::from(all.sizes[node.children()[at] as usize]) - 1);
            let saved = defined + arguments.sum::<i64>() - i64::from(size);
            *gains[node.head as usize].get_or_insert(-defined) += saved * i64::from(count);
        }
        let gain = |tile: &&Tile| gains[tile.call as usize];
        let mut idle: Vec<&Tile> = self.tiles.iter().filter(|tile| gain(tile).is_none()).collect();
        if idle.is_empty() {
            idle.extend(self.tiles.iter().min_by_key(gain).filter(|tile| gain(tile) <= Some(0)));
        }
        let heads = idle.into_iter().map(|tile| &all.heads[tile.call as usize]);
        heads
            .filter_map(
                |head| if let Head::Function(function) = head { Some(function.clone()) } else { None },
            )
            .collect()
    }
}

fn terms(corpus: &Corpus) -> Vec<Expr> {
    corpus.programs.iter().map(|&program| corpus.term(program)).collect()
}
