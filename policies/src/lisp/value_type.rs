/// The type of a value of the Lisp.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    /// What a program gives.
    Action,
    /// A truth value.
    Bool,
    /// The way that the agent faces.
    Direction,
    /// The view.
    Map,
    /// Quoted text.
    Name,
    /// A coordinate, a count, a weight or a threshold.
    Number,
    /// What a cell holds.
    Object,
    /// A weighted sum of features.
    Sum,
}

impl Type {
    /// Every type. Its place here is `type as usize`.
    pub const ALL: [Self; 8] = [
        Self::Action,
        Self::Bool,
        Self::Direction,
        Self::Map,
        Self::Name,
        Self::Number,
        Self::Object,
        Self::Sum,
    ];
}
