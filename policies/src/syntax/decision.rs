use super::{Atom, Condition};

/// The rules of a program. A list of rules is a chain of `otherwise` branches.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Decision<A = Atom> {
    /// Act.
    Act(Outcome),
    /// Ask first.
    If(Box<Branch<A>>),
}

/// One rule, and the rules after it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Branch<A = Atom> {
    /// The question.
    pub condition: Condition<A>,
    /// What to do if it holds.
    pub then: Decision<A>,
    /// What to do if it does not.
    pub otherwise: Decision<A>,
}

/// What a rule does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Outcome {
    /// The action, as an index into the vocabulary.
    pub action: u8,
    /// The mode to be in from the next step on, if it changes.
    pub mode: Option<u8>,
}

impl<A> Decision<A> {
    /// Take this action and keep the mode.
    pub fn act(action: u8) -> Self {
        Self::Act(Outcome { action, mode: None })
    }

    /// Choose between two decisions.
    pub fn branch(condition: Condition<A>, then: Self, otherwise: Self) -> Self {
        Self::If(Box::new(Branch { condition, then, otherwise }))
    }

    /// The outcome of the rule that fires.
    pub fn decide(&self, mut atom_holds: impl FnMut(&A) -> bool) -> Outcome {
        let mut decision = self;
        loop {
            match decision {
                Self::Act(outcome) => return *outcome,
                Self::If(rule) if rule.condition.holds(&mut atom_holds) => decision = &rule.then,
                Self::If(rule) => decision = &rule.otherwise,
            }
        }
    }

    /// Visits itself and every decision inside it, in reading order.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        if let Self::If(rule) = self {
            rule.then.walk(visit);
            rule.otherwise.walk(visit);
        }
    }

    /// The rules of this block in order, and the outcome of its `otherwise`.
    pub fn block(&self) -> (Vec<&Branch<A>>, Outcome) {
        let (mut rules, mut decision) = (Vec::new(), self);
        loop {
            match decision {
                Self::Act(outcome) => return (rules, *outcome),
                Self::If(rule) => {
                    rules.push(&**rule);
                    decision = &rule.otherwise;
                }
            }
        }
    }

    /// Every occurrence of an atom, in reading order.
    pub fn atoms(&self) -> Vec<&A> {
        let mut atoms = Vec::new();
        self.walk(&mut |decision| {
            if let Self::If(rule) = decision {
                rule.condition.for_each_atom(&mut |atom| atoms.push(atom));
            }
        });
        atoms
    }

    /// The outcome of every rule, in reading order.
    pub fn outcomes(&self) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        self.walk(&mut |decision| {
            if let Self::Act(outcome) = decision {
                outcomes.push(*outcome);
            }
        });
        outcomes
    }

    /// The same rules over other atoms.
    pub fn try_map<B, E>(&self, convert: &mut impl FnMut(&A) -> Result<B, E>) -> Result<Decision<B>, E> {
        Ok(match self {
            Self::Act(outcome) => Decision::Act(*outcome),
            Self::If(rule) => Decision::branch(
                rule.condition.try_map(convert)?,
                rule.then.try_map(convert)?,
                rule.otherwise.try_map(convert)?,
            ),
        })
    }

    /// The same rules with other outcomes.
    pub(crate) fn map_outcomes(&self, change: &impl Fn(Outcome) -> Outcome) -> Self
    where
        A: Clone,
    {
        match self {
            Self::Act(outcome) => Self::Act(change(*outcome)),
            Self::If(rule) => Self::branch(
                rule.condition.clone(),
                rule.then.map_outcomes(change),
                rule.otherwise.map_outcomes(change),
            ),
        }
    }

    /// The same rules over other atoms, when the conversion cannot fail.
    pub fn map<B>(&self, mut convert: impl FnMut(&A) -> B) -> Decision<B> {
        let Ok(mapped) = self.try_map(&mut |atom| Ok::<B, std::convert::Infallible>(convert(atom)));
        mapped
    }
}

impl Decision {
    /// The tests in it: every occurrence of an atom, and one for each rule that sets a mode.
    pub fn size(&self) -> usize {
        let modes_set = self.outcomes().iter().filter(|outcome| outcome.mode.is_some()).count();
        self.atoms().into_iter().map(Atom::size).sum::<usize>() + modes_set
    }
}
