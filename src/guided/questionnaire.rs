//! The plain tests of the paper's language, by which networks are told of steps.

use retort_policies::{Expr, Head, Primitive, Type};

use crate::{Grammar, ProductionId, Step};

/// For each cell and kind, whether the cell holds it. Then for each direction, whether the agent faces it.
pub(super) struct Questionnaire<'a> {
    pub grammar: &'a Grammar,
    /// Each test's productions.
    pub tests: Vec<Vec<ProductionId>>,
    /// The `if` that chooses between actions.
    pub branch: ProductionId,
}

impl<'a> Questionnaire<'a> {
    pub fn new(grammar: &'a Grammar) -> Self {
        let find = |of: Type, head: Head| {
            grammar.legal(of).iter().copied().find(|&id| grammar[id].head == head).unwrap_or_default()
        };
        let call = |of, primitive| find(of, Head::Primitive(primitive));
        let cell = [
            call(Type::Bool, Primitive::EqObj),
            call(Type::Object, Primitive::Get),
            find(Type::Map, Head::Map),
        ];
        let facing = [call(Type::Bool, Primitive::EqDirection), find(Type::Direction, Head::Direction)];
        let mut tests = Vec::new();
        for x in constants(grammar, Type::Number) {
            for y in constants(grammar, Type::Number) {
                tests.extend(constants(grammar, Type::Object).map(|kind| [cell, [x, y, kind]].concat()));
            }
        }
        tests.extend(constants(grammar, Type::Direction).map(|way| [&facing[..], &[way]].concat()));
        Self { grammar, tests, branch: call(Type::Action, Primitive::If) }
    }

    /// The tests that hold on a step: one for each cell whose kind the language knows, and one for the direction.
    pub fn answers(&self, step: Step<'_>) -> impl Iterator<Item = usize> {
        let kinds = self.grammar.dsl().kinds();
        let cells = step.cells.iter().enumerate();
        let sights =
            cells.filter_map(|(cell, kind)| Some(cell * kinds.len() + kinds.binary_search(kind).ok()?));
        sights.chain([self.tests.len() - 4 + usize::from(step.direction % 4)])
    }

    /// The place of a step's action among the language's, which is also its production.
    pub fn action(&self, step: Step<'_>) -> usize {
        self.grammar.dsl().actions().binary_search(&step.action).unwrap_or(0)
    }

    /// A test as a term.
    pub fn term(&self, test: usize) -> Option<Expr> {
        let rule = [&[self.branch], &self.tests[test][..], &[0, 0]].concat();
        self.grammar.program(&rule)?.arguments.into_iter().next()
    }
}

fn constants(grammar: &Grammar, of: Type) -> impl Iterator<Item = ProductionId> {
    grammar.legal(of).iter().copied().filter(|&id| matches!(grammar[id].head, Head::Literal(_)))
}
