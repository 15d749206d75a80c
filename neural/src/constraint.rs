use crate::Token;

/// A sequence being written, which knows what may come next. It is cloned where sequences part.
///
/// Training and sampling take the same constraint, so a model spends nothing on what the constraint decides.
///
/// ```
/// use retort_neural::{Constraint, Token};
///
/// /// Binary trees in prefix order: token 1 is a leaf and 2 a fork.
/// #[derive(Clone)]
/// struct Tree { holes: usize }
///
/// impl Constraint for Tree {
///     fn legal(&self, tokens: &mut Vec<Token>) { tokens.extend([1, 2]) }
///     fn push(&mut self, token: Token) { self.holes = self.holes + 2 * usize::from(token == 2) - 1 }
///     fn is_complete(&self) -> bool { self.holes == 0 }
/// }
///
/// let mut tree = Tree { holes: 1 };
/// [2, 1, 1].into_iter().for_each(|token| tree.push(token));
/// assert!(tree.is_complete());
/// ```
pub trait Constraint: Clone {
    /// Adds each token that may come next, once, to an empty list. With none, the sequence is given up.
    fn legal(&self, tokens: &mut Vec<Token>);

    /// Appends a legal token.
    fn push(&mut self, token: Token);

    /// Whether the sequence has ended.
    fn is_complete(&self) -> bool;
}

/// Allows any of the first tokens of a vocabulary, until an end token.
#[derive(Clone, Debug)]
pub struct UntilEnd {
    tokens: usize,
    end: Token,
    has_ended: bool,
}

impl UntilEnd {
    /// Allows the tokens below `tokens`.
    pub fn new(tokens: usize, end: Token) -> Self {
        Self { tokens, end, has_ended: false }
    }
}

impl Constraint for UntilEnd {
    fn legal(&self, tokens: &mut Vec<Token>) {
        tokens.extend(0..self.tokens as Token);
    }

    fn push(&mut self, token: Token) {
        self.has_ended = token == self.end;
    }

    fn is_complete(&self) -> bool {
        self.has_ended
    }
}
