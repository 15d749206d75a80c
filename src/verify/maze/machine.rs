//! A program in a maze with a given start and goal, as a graph of questions that is built as it is walked.
//!
//! A state is the agent's pose and all of its memory but the clock and the visited squares. From each state hangs
//! a tree that asks only for what the next step depends on, and whose leaves lead to other states.

use foldhash::HashMap;
use retort_envs::{Level, MiniGrid};

use super::lattice::{Lattice, Pose, Squares};
use super::moment::{Moment, Question, Rules, State};
use super::sight::Sight;
use crate::Error;

#[derive(Clone, Copy)]
pub(super) enum Node {
    /// Leads to a node for no and one for yes.
    Ask(Question, [u32; 2]),
    /// One step, which enters a square or none.
    Step { enters: Squares, next: u32 },
    /// The step onto the goal.
    Arrive,
    /// Not worked out yet.
    Pending { state: u32 },
}

pub(super) struct Machine<'a> {
    pub rules: &'a Rules,
    /// With every gap open.
    pub level: Level,
    pub nodes: Vec<Node>,
    /// For each node but a state's first, the question that leads to it.
    parents: Vec<Option<u32>>,
    states: Vec<State>,
    first_nodes: HashMap<State, u32>,
    pub lattice: &'a Lattice,
    grid: MiniGrid,
}

impl<'a> Machine<'a> {
    /// Episodes start at node 0.
    pub fn new(rules: &'a Rules, lattice: &'a Lattice, grid: MiniGrid, level: Level) -> Self {
        let pose = Pose { point: (level.start().0 as i8, level.start().1 as i8), direction: 0 };
        let (nodes, parents, states, first_nodes) = Default::default();
        let mut machine = Self { rules, level, nodes, parents, states, first_nodes, lattice, grid };
        machine.first_node(State::at(pose));
        machine
    }

    /// Works out a pending node of this state.
    pub fn build(&mut self, node: u32, state: u32) -> Result<(), Error> {
        let (mut answers, mut child) = (Vec::new(), node);
        while let Some(parent) = self.parents[child as usize] {
            if let Node::Ask(question, [_, yes]) = self.nodes[parent as usize] {
                answers.push((question, child == yes));
            }
            child = parent;
        }
        let own = self.states[state as usize].clone();
        let sights = self.sights(&own, &answers)?;
        let (rules, lattice, level, start) =
            (self.rules, self.lattice, &self.level, self.states[0].pose.point);
        self.nodes[node as usize] =
            match (Moment { rules, lattice, level, start, state: own, answers, sights }).step() {
                Err(question) => Node::Ask(question, [(); 2].map(|()| self.pending(state, Some(node)))),
                Ok(None) => Node::Arrive,
                Ok(Some((enters, next))) => Node::Step { enters, next: self.first_node(next) },
            };
        Ok(())
    }

    fn sights(&mut self, state: &State, answers: &[(Question, bool)]) -> Result<Vec<Sight>, Error> {
        let underfoot = self.lattice.gap_at(state.pose.point) | self.lattice.gap_at(state.previous.point);
        let (mut walls, mut unknown) = (0, self.lattice.all() & !underfoot);
        for &(question, is_open) in answers {
            if let Question::Open(gap) = question {
                (walls, unknown) = (if is_open { walls } else { walls | gap }, unknown & !gap);
            }
        }
        let poses =
            std::iter::once(state.pose).chain(Some(state.previous).filter(|&pose| pose != state.pose));
        poses
            .map(|pose| Sight::new((&mut self.grid, &self.level, self.lattice), pose, walls, unknown))
            .collect()
    }

    fn first_node(&mut self, state: State) -> u32 {
        self.first_nodes.get(&state).copied().unwrap_or_else(|| {
            let node = self.pending(self.states.len() as u32, None);
            self.states.push(state.clone());
            self.first_nodes.insert(state, node);
            node
        })
    }

    fn pending(&mut self, state: u32, parent: Option<u32>) -> u32 {
        self.nodes.push(Node::Pending { state });
        self.parents.push(parent);
        self.nodes.len() as u32 - 1
    }
}
