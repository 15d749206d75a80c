use super::Type::{self, Action, Bool, Direction, Map, Name, Number, Object, Sum};

/// A built-in function of the Lisp.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Primitive {
    /// `if`: one of two values of any type.
    If,
    /// `not`.
    Not,
    /// `and`.
    And,
    /// `or`.
    Or,
    /// `get`: the object in a cell.
    Get,
    /// `eq-obj?`.
    EqObj,
    /// `eq-direction?`.
    EqDirection,
    /// `sees?`: whether a rectangle holds a thing.
    Sees,
    /// `visited?`.
    Visited,
    /// `previously`.
    Previously,
    /// `ever`.
    Ever,
    /// `acted?`.
    Acted,
    /// `mode?`.
    InMode,
    /// `set-mode`.
    SetMode,
    /// `step-above?`.
    StepAbove,
    /// `step-mod?`.
    StepMod,
    /// `action`: an action by its quoted name.
    NamedAction,
    /// `is?`: whether a feature has a label.
    Is,
    /// `times`: one term of a sum.
    Times,
    /// `plus`.
    Plus,
    /// `above?`.
    Above,
    /// `at-least?`.
    AtLeast,
}

/// Each primitive's name, then its argument types followed by its result. `if` is typed where it is used.
pub(super) const PRIMITIVES: [(Primitive, &str, &[Type]); 22] = [
    (Primitive::If, "if", &[Bool, Action, Action, Action]),
    (Primitive::Not, "not", &[Bool, Bool]),
    (Primitive::And, "and", &[Bool, Bool, Bool]),
    (Primitive::Or, "or", &[Bool, Bool, Bool]),
    (Primitive::Get, "get", &[Map, Number, Number, Object]),
    (Primitive::EqObj, "eq-obj?", &[Object, Object, Bool]),
    (Primitive::EqDirection, "eq-direction?", &[Direction, Direction, Bool]),
    (Primitive::Sees, "sees?", &[Map, Object, Number, Number, Number, Number, Bool]),
    (Primitive::Visited, "visited?", &[Number, Number, Number, Number, Bool]),
    (Primitive::Previously, "previously", &[Bool, Bool]),
    (Primitive::Ever, "ever", &[Bool, Bool]),
    (Primitive::Acted, "acted?", &[Number, Action, Bool]),
    (Primitive::InMode, "mode?", &[Name, Bool]),
    (Primitive::SetMode, "set-mode", &[Name, Action, Action]),
    (Primitive::StepAbove, "step-above?", &[Number, Bool]),
    (Primitive::StepMod, "step-mod?", &[Number, Number, Bool]),
    (Primitive::NamedAction, "action", &[Name, Action]),
    (Primitive::Is, "is?", &[Name, Name, Bool]),
    (Primitive::Times, "times", &[Number, Name, Sum]),
    (Primitive::Plus, "plus", &[Sum, Sum, Sum]),
    (Primitive::Above, "above?", &[Sum, Number, Bool]),
    (Primitive::AtLeast, "at-least?", &[Sum, Number, Bool]),
];

impl Primitive {
    /// How it is written.
    pub fn name(self) -> &'static str {
        PRIMITIVES[self as usize].1
    }

    pub(super) fn signature(self) -> &'static [Type] {
        PRIMITIVES[self as usize].2
    }

    /// The types of its arguments where it gives `result`, or `None` if it never does.
    pub fn parameters(self, result: Type) -> Option<Vec<Type>> {
        match self.signature().split_last() {
            _ if self == Self::If => Some(vec![Bool, result, result]),
            Some((&own, parameters)) if own == result => Some(parameters.to_vec()),
            _ => None,
        }
    }

    /// How many arguments it takes.
    pub fn arity(self) -> usize {
        self.signature().len() - 1
    }
}
