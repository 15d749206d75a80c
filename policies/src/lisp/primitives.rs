use super::types::Base::{self, Action, Bool, Direction, Map, Name, Number, Object, Sum};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Primitive {
    If,
    Not,
    And,
    Or,
    Get,
    EqObj,
    EqDirection,
    Sees,
    Visited,
    Previously,
    Ever,
    Acted,
    InMode,
    SetMode,
    StepAbove,
    StepMod,
    NamedAction,
    Is,
    Times,
    Plus,
    Above,
    AtLeast,
}

/// Each primitive's name, then its argument types followed by its result. `if` is typed where it is used.
pub(super) const PRIMITIVES: [(Primitive, &str, &[Base]); 22] = [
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
    pub fn name(self) -> &'static str {
        PRIMITIVES[self as usize].1
    }

    pub fn signature(self) -> &'static [Base] {
        PRIMITIVES[self as usize].2
    }

    pub fn arity(self) -> usize {
        self.signature().len() - 1
    }
}
