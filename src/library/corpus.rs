//! Programs stored so that equal subterms are one node.

use std::sync::Arc;

use foldhash::HashMap;
use retort_policies::{Expr, Head};

use super::canonical::is_commutative;
use crate::grammar::MAX_ARITY;

pub(super) type NodeId = u32;
pub(super) type HeadId = u32;
/// The node that each parameter stands for.
pub(super) type Bindings = [Option<NodeId>; MAX_ARITY];

/// The most arguments of any head.
const WIDEST: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub head: HeadId,
    count: u8,
    children: [NodeId; WIDEST],
}

impl Node {
    pub fn new(head: HeadId, children: impl IntoIterator<Item = NodeId>) -> Self {
        let mut node = Self { head, count: 0, children: [0; WIDEST] };
        for (slot, child) in node.children.iter_mut().zip(children) {
            (*slot, node.count) = (child, node.count + 1);
        }
        node
    }

    pub fn children(&self) -> &[NodeId] {
        &self.children[..self.count.into()]
    }
}

/// A head as a key, which spares hashing a function's whole body.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    Function(usize),
    Other(Head),
}

impl Identity {
    pub fn of(head: &Head) -> Self {
        match head {
            Head::Function(function) => Self::Function(Arc::as_ptr(function).addr()),
            other => Self::Other(other.clone()),
        }
    }
}

/// A node's children come before it. The first heads are the parameters, so a function's body is a node too.
#[derive(Clone)]
pub(super) struct Corpus {
    pub heads: Vec<Head>,
    pub nodes: Vec<Node>,
    /// The symbols in each node's term.
    pub sizes: Vec<u32>,
    pub programs: Vec<NodeId>,
    head_ids: HashMap<Identity, HeadId>,
    node_ids: HashMap<Node, NodeId>,
}

impl Corpus {
    pub fn of(programs: impl IntoIterator<Item = Expr>) -> Self {
        let (head_ids, node_ids) = Default::default();
        let mut corpus = Self {
            heads: Vec::new(),
            nodes: Vec::new(),
            sizes: Vec::new(),
            programs: Vec::new(),
            head_ids,
            node_ids,
        };
        for parameter in 0..MAX_ARITY {
            corpus.head(&Head::Parameter(parameter));
        }
        corpus.programs = programs.into_iter().map(|program| corpus.add(&program)).collect();
        corpus
    }

    /// No programs, and the same heads.
    pub fn emptied(&self) -> Self {
        let mut empty = Self { heads: self.heads.clone(), head_ids: self.head_ids.clone(), ..Self::of([]) };
        empty.node_ids.reserve(self.nodes.len());
        empty
    }

    pub fn head(&mut self, head: &Head) -> HeadId {
        *self.head_ids.entry(Identity::of(head)).or_insert_with(|| {
            self.heads.push(head.clone());
            self.heads.len() as HeadId - 1
        })
    }

    pub fn add(&mut self, term: &Expr) -> NodeId {
        let node = Node::new(self.head(&term.head), term.arguments.iter().map(|part| self.add(part)));
        self.intern(node)
    }

    pub fn intern(&mut self, node: Node) -> NodeId {
        *self.node_ids.entry(node).or_insert_with(|| {
            self.sizes.push(1 + node.children().iter().map(|&child| self.sizes[child as usize]).sum::<u32>());
            self.nodes.push(node);
            self.nodes.len() as NodeId - 1
        })
    }

    pub fn term(&self, id: NodeId) -> Expr {
        let node = &self.nodes[id as usize];
        let arguments = node.children().iter().map(|&child| self.term(child)).collect();
        Expr { head: self.heads[node.head as usize].clone(), arguments }
    }

    /// How often each node occurs in the programs.
    pub fn occurrences(&self) -> Vec<u32> {
        let mut counts = vec![0; self.nodes.len()];
        self.programs.iter().for_each(|&program| counts[program as usize] += 1);
        for (id, node) in self.nodes.iter().enumerate().rev() {
            node.children().iter().for_each(|&child| counts[child as usize] += counts[id]);
        }
        counts
    }

    /// What the parameters must be for a function's body to be this node, up to the order of operands.
    pub fn matching(&self, body: NodeId, node: NodeId) -> Option<Bindings> {
        self.bind(body, node, Bindings::default())
    }

    fn bind(&self, pattern: NodeId, id: NodeId, mut bindings: Bindings) -> Option<Bindings> {
        let (wanted, found) = (&self.nodes[pattern as usize], &self.nodes[id as usize]);
        if let Some(parameter) = bindings.get_mut(wanted.head as usize) {
            return (*parameter.get_or_insert(id) == id).then_some(bindings);
        } else if wanted.head != found.head || self.sizes[pattern as usize] > self.sizes[id as usize] {
            return None;
        }
        let bind_all = |children: &[NodeId]| {
            wanted
                .children()
                .iter()
                .zip(children)
                .try_fold(bindings, |so_far, (&own, &other)| self.bind(own, other, so_far))
        };
        bind_all(found.children()).or_else(|| match *found.children() {
            [first, second] if is_commutative(&self.heads[found.head as usize]) => bind_all(&[second, first]),
            _ => None,
        })
    }
}
