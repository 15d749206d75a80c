use std::ops::Not;

use super::Atom;

/// Atoms joined by `not`, `and` and `or`. Search uses the same tree with numbered atoms.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Condition<A = Atom> {
    /// One atom.
    Atom(A),
    /// The opposite of a condition.
    Not(Box<Self>),
    /// Every one of two or more conditions.
    All(Vec<Self>),
    /// At least one of two or more conditions.
    Any(Vec<Self>),
    /// A library function: a condition with a name.
    Named(String, Box<Self>),
}

impl<A> Condition<A> {
    /// Both conditions, as one flat list.
    pub fn and(self, other: Self) -> Self {
        let parts = |condition| if let Self::All(parts) = condition { parts } else { vec![condition] };
        Self::All(parts(self).into_iter().chain(parts(other)).collect())
    }

    /// Either condition, as one flat list.
    pub fn or(self, other: Self) -> Self {
        let parts = |condition| if let Self::Any(parts) = condition { parts } else { vec![condition] };
        Self::Any(parts(self).into_iter().chain(parts(other)).collect())
    }

    /// The conditions directly inside it.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Atom(_) => &[],
            Self::Not(inner) | Self::Named(_, inner) => std::slice::from_ref(inner),
            Self::All(parts) | Self::Any(parts) => parts,
        }
    }

    /// Its value, asking about atoms from left to right and only as far as needed.
    pub fn holds(&self, atom_holds: &mut impl FnMut(&A) -> bool) -> bool {
        match self {
            Self::Atom(atom) => atom_holds(atom),
            Self::Not(inner) => !inner.holds(atom_holds),
            Self::All(parts) => parts.iter().all(|part| part.holds(atom_holds)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(atom_holds)),
            Self::Named(_, inner) => inner.holds(atom_holds),
        }
    }

    /// Visits every occurrence of an atom, in reading order.
    pub fn for_each_atom<'a>(&'a self, visit: &mut impl FnMut(&'a A)) {
        match self {
            Self::Atom(atom) => visit(atom),
            _ => self.parts().iter().for_each(|part| part.for_each_atom(visit)),
        }
    }

    /// The same condition over other atoms.
    pub fn try_map<B, E>(&self, convert: &mut impl FnMut(&A) -> Result<B, E>) -> Result<Condition<B>, E> {
        let mut each =
            |parts: &[Self]| parts.iter().map(|part| part.try_map(convert)).collect::<Result<_, E>>();
        Ok(match self {
            Self::All(parts) => Condition::All(each(parts)?),
            Self::Any(parts) => Condition::Any(each(parts)?),
            Self::Atom(atom) => Condition::Atom(convert(atom)?),
            Self::Not(inner) => Condition::Not(Box::new(inner.try_map(convert)?)),
            Self::Named(name, inner) => Condition::Named(name.clone(), Box::new(inner.try_map(convert)?)),
        })
    }

    /// How deep its operators nest: 0 for an atom.
    pub(crate) fn nesting(&self) -> usize {
        self.parts().iter().map(|part| part.nesting() + 1).max().unwrap_or(0)
    }
}

impl Condition {
    /// The tests in it.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.for_each_atom(&mut |atom| size += atom.size());
        size
    }

    /// The same question about the previous observation. `None` if it already reads memory.
    pub(crate) fn previously(&self) -> Option<Self> {
        match self {
            Self::Atom(Atom::Now(test)) => Some(Self::Atom(Atom::Previously(test.clone()))),
            Self::Atom(_) => None,
            Self::Not(inner) => Some(!inner.previously()?),
            Self::Named(_, inner) => inner.previously(),
            Self::All(parts) => parts.iter().map(Self::previously).reduce(|a, b| Some(a?.and(b?)))?,
            Self::Any(parts) => parts.iter().map(Self::previously).reduce(|a, b| Some(a?.or(b?)))?,
        }
    }
}

impl<A> Not for Condition<A> {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }
}
