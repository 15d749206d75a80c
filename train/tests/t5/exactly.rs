use retort_neural::{Constraint, Token};

/// Allows any of the first `legal` tokens, for a fixed length.
#[derive(Clone)]
pub struct Exactly {
    pub left: usize,
    pub legal: Token,
}

impl Constraint for Exactly {
    fn legal(&self, tokens: &mut Vec<Token>) {
        tokens.extend(0..self.legal);
    }

    fn push(&mut self, _: Token) {
        self.left -= 1;
    }

    fn is_complete(&self) -> bool {
        self.left == 0
    }
}
