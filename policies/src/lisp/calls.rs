//! What each primitive means, given arguments that the observation no longer chooses between.

use super::Constant::{Direction, Name, Number, Thing};
use super::reduce::Reducer;
use super::value::Value;
use super::value::Value::{Act, Cell, Constant, Facing, Holds, Known, Sum};
use super::{DIRECTION, Primitive};
use crate::vocabulary::find_name;
use crate::{Atom, Condition, Outcome, PolicyError, Position, Region, Test, Weighted, limits};

impl<'t> Reducer<'t> {
    pub(super) fn call(
        &mut self,
        primitive: Primitive,
        arguments: &[Value<'t>],
        at: Position,
    ) -> Result<Value<'t>, PolicyError> {
        Ok(match (primitive, arguments) {
            (Primitive::Not, [Known(holds)]) => Known(!holds),
            (Primitive::Not, [Holds(condition)]) => Holds(!condition.clone()),
            (Primitive::And, [Holds(first), Holds(second)]) => Holds(first.clone().and(second.clone())),
            (Primitive::Or, [Holds(first), Holds(second)]) => Holds(first.clone().or(second.clone())),
            (Primitive::And | Primitive::Or, [Known(holds), other] | [other, Known(holds)]) => {
                if *holds == (primitive == Primitive::Or) { Known(*holds) } else { other.clone() }
            }
            (Primitive::Previously, [Known(holds)]) => Known(*holds),
            (Primitive::Previously, [Holds(condition)]) => Holds(
                condition
                    .previously()
                    .ok_or_else(|| at.error("expected a test of the observation, found one of memory"))?,
            ),
            (Primitive::Get, [_, x, y]) => Cell(self.region([x, y, x, y], at)?),
            (Primitive::EqObj, [Constant(Thing(first)), Constant(Thing(second))]) => Known(first == second),
            (Primitive::EqDirection, [Constant(first), Constant(second)]) => Known(first == second),
            (Primitive::EqDirection, [Facing, Facing]) => Known(true),
            (Primitive::SetMode, [Constant(Name(mode)), Act(outcome)]) => {
                Act(Outcome { mode: Some(self.modes.set(mode, at)?), ..*outcome })
            }
            (Primitive::NamedAction, [Constant(Name(name))]) => {
                let action =
                    self.vocabulary.action_named(name).ok_or_else(|| unknown("an action", name, at))?;
                Act(Outcome { action, mode: None })
            }
            (Primitive::Times, [Constant(Number(weight)), Constant(Name(name))]) => {
                Sum(vec![Weighted { weight: *weight, feature: self.feature(name, at)? }])
            }
            (Primitive::Plus, [Sum(first), Sum(second)]) => Sum([first.as_slice(), second].concat()),
            _ => {
                let atom = self.atom(primitive, arguments, at)?;
                self.vocabulary.check_atom(&atom, limits::MODES).map_err(|fault| at.error(fault))?;
                Holds(Condition::Atom(atom))
            }
        })
    }

    fn atom(
        &mut self,
        primitive: Primitive,
        arguments: &[Value<'t>],
        at: Position,
    ) -> Result<Atom, PolicyError> {
        Ok(match (primitive, arguments) {
            (Primitive::Ever, [Holds(Condition::Atom(Atom::Now(test)))]) => Atom::Ever(test.clone()),
            (Primitive::Ever, _) => return Err(at.error("expected one test of the observation")),
            (Primitive::Visited, [a, b, c, d]) => Atom::Visited(self.region([a, b, c, d], at)?),
            (Primitive::Acted, [ago, Act(outcome)]) => {
                Atom::Acted { ago: whole(ago, at)?, action: outcome.action }
            }
            (Primitive::InMode, [Constant(Name(mode))]) => Atom::Mode(self.modes.tested(mode, at)?),
            (Primitive::StepAbove, [count]) => Atom::StepAbove(whole(count, at)?),
            (Primitive::StepMod, [period, phase]) => {
                Atom::StepMod { period: whole(period, at)?, phase: whole(phase, at)? }
            }
            _ => Atom::Now(self.test(primitive, arguments, at)?),
        })
    }

    fn test(&self, primitive: Primitive, arguments: &[Value<'t>], at: Position) -> Result<Test, PolicyError> {
        Ok(match (primitive, arguments) {
            (
                Primitive::EqObj,
                [Cell(cell), Constant(Thing(thing))] | [Constant(Thing(thing)), Cell(cell)],
            ) => Test::Sees(*thing, *cell),
            (Primitive::EqObj, [Cell(first), Cell(second)]) => Test::SameKind(*first, *second),
            (
                Primitive::EqDirection,
                [Facing, Constant(Direction(value))] | [Constant(Direction(value)), Facing],
            ) => Test::Is { feature: self.feature(DIRECTION, at)?, value: *value },
            (Primitive::Sees, [_, Constant(Thing(thing)), a, b, c, d]) => {
                Test::Sees(*thing, self.region([a, b, c, d], at)?)
            }
            (Primitive::Sees, _) => {
                return Err(at.error("expected an object constant, such as `goal-obj`, found a cell"));
            }
            (Primitive::Is, [Constant(Name(name)), Constant(Name(label))]) => {
                let feature = self.feature(name, at)?;
                let value = find_name(&self.vocabulary.features()[feature].labels, label);
                Test::Is {
                    feature,
                    value: value.ok_or_else(|| unknown("one of the feature's labels", label, at))?,
                }
            }
            (Primitive::Above | Primitive::AtLeast, [Sum(terms), Constant(Number(threshold))]) => {
                Test::Above {
                    terms: terms.clone(),
                    threshold: *threshold,
                    inclusive: primitive == Primitive::AtLeast,
                }
            }
            _ => return Err(self.ill_typed()),
        })
    }

    fn feature(&self, name: &str, at: Position) -> Result<usize, PolicyError> {
        self.vocabulary.feature_named(name).ok_or_else(|| unknown("a feature", name, at))
    }

    /// The rectangle between two corners, each as the paper's x, from the view's left, and y, ahead.
    fn region(&self, corners: [&Value<'t>; 4], at: Position) -> Result<Region, PolicyError> {
        let size = self.vocabulary.view().ok_or_else(|| at.error("this vocabulary has no view"))?.cells.size;
        let [left, near, right, far] = corners.map(|value| match whole::<i8>(value, at) {
            Ok(coordinate) if (0..size as i8).contains(&coordinate) => Ok(coordinate),
            _ => Err(at.error(format!("expected coordinates from 0 to {}", size - 1))),
        });
        let middle = Region::view(size).right;
        Ok(Region { near: near?, far: far?, left: left? - middle, right: right? - middle })
    }
}

fn unknown(what: &str, name: &str, at: Position) -> PolicyError {
    at.error(format!("expected {what}, found {name:?}"))
}

fn whole<T: TryFrom<i64>>(value: &Value<'_>, at: Position) -> Result<T, PolicyError> {
    let found = match value {
        Constant(Number(number)) if number.fract() == 0.0 => T::try_from(*number as i64).ok(),
        _ => None,
    };
    found.ok_or_else(|| at.error("expected a small whole number"))
}
