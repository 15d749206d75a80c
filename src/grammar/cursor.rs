use retort_policies::{Expr, Type};

use super::{Grammar, ProductionId};

/// A program being written from left to right. Any run of legal productions ends in a well-typed program.
#[derive(Clone, Debug)]
pub(crate) struct Cursor<'a> {
    grammar: &'a Grammar,
    /// The type of each hole, the next one last.
    holes: Vec<Type>,
    sequence: Vec<ProductionId>,
}

impl<'a> Cursor<'a> {
    pub fn new(grammar: &'a Grammar) -> Self {
        Self { grammar, holes: vec![Type::Action], sequence: Vec::new() }
    }

    /// The type of the next hole, or `None` once the program is whole.
    pub fn hole(&self) -> Option<Type> {
        self.holes.last().copied()
    }

    /// Fills the next hole. If the production is not legal there, it does nothing and returns false.
    pub fn push(&mut self, id: ProductionId) -> bool {
        let Some(production) = self.grammar.productions().get(usize::from(id)) else { return false };
        if self.holes.pop_if(|hole| *hole == production.result).is_none() {
            return false;
        }
        self.holes.extend(production.parameters.iter().rev());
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

impl Grammar {
    /// A program's productions in reading order. `None` if the grammar does not derive it.
    pub fn sequence(&self, program: &Expr) -> Option<Vec<ProductionId>> {
        let (mut terms, mut cursor) = (Vec::new(), Cursor::new(self));
        program.walk(&mut |term| terms.push(term));
        for term in terms {
            let id = *self.legal(cursor.hole()?).iter().find(|&&id| self[id].head == term.head)?;
            (self[id].parameters.len() == term.arguments.len() && cursor.push(id)).then_some(())?;
        }
        cursor.finish()
    }
}
