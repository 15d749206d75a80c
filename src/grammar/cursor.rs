use retort_policies::Type;

use super::{Grammar, ProductionId};

/// A program being written from left to right. Any run of legal productions ends in a well-typed program.
///
/// ```
/// use retort_rl::{Dsl, Grammar, envs};
///
/// let maze = envs::make("MultiGrid-PerfectMazeSmall-v0", &[])?;
/// let grammar = Grammar::new(Dsl::new(maze.spaces(), [])?);
/// let mut cursor = grammar.cursor(4);
/// while let Some(production) = cursor.legal().last() {
///     cursor.push(production);
/// }
/// assert_eq!(grammar.program(&cursor.finish().unwrap()).unwrap().depth(), 4);
/// # Ok::<(), retort_rl::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cursor<'a> {
    grammar: &'a Grammar,
    /// The type of each hole and the levels that it may take, the next one last.
    holes: Vec<(Type, usize)>,
    sequence: Vec<ProductionId>,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(grammar: &'a Grammar, depth: usize) -> Self {
        Self { grammar, holes: vec![(Type::Action, depth.max(1))], sequence: Vec::new() }
    }

    /// The type of the next hole, or `None` once the program is whole.
    pub fn hole(&self) -> Option<Type> {
        self.holes.last().map(|&(hole, _)| hole)
    }

    /// The productions that fit the next hole and can be finished within the depth.
    pub fn legal(&self) -> impl Iterator<Item = ProductionId> + Clone + use<'a> {
        let grammar = self.grammar;
        let (ids, depth) =
            self.holes.last().map_or((&[][..], 0), |&(hole, depth)| (grammar.legal(hole), depth));
        ids.iter().copied().filter(move |&id| grammar[id].least_depth <= depth)
    }

    /// Fills the next hole. If the production is not legal there, it does nothing and returns false.
    pub fn push(&mut self, id: ProductionId) -> bool {
        let Some(production) = self.grammar.productions().get(usize::from(id)) else { return false };
        let fits = |&mut (hole, depth): &mut (Type, usize)| {
            production.result == hole && production.least_depth <= depth
        };
        let Some((_, depth)) = self.holes.pop_if(fits) else { return false };
        self.holes.extend(production.parameters.iter().rev().map(|&hole| (hole, depth - 1)));
        self.sequence.push(id);
        true
    }

    /// The productions so far.
    pub fn sequence(&self) -> &[ProductionId] {
        &self.sequence
    }

    /// The productions, if no hole is left.
    pub fn finish(self) -> Option<Vec<ProductionId>> {
        self.holes.is_empty().then_some(self.sequence)
    }
}
