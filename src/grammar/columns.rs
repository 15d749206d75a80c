//! Terms evaluated on many steps at once. A value is a column of bits for each of its binary digits, end to end.

use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};
use retort_policies::{Expr, Head, Literal, Primitive, Type};

use super::{Dsl, Step};
use crate::bits::blend;
use crate::seeds::{Purpose, fingerprint, generator};

pub(crate) struct Columns {
    /// The words in one column.
    pub words: usize,
    side: usize,
    /// The binary digits of each type.
    digits: [usize; Type::ALL.len()],
    cells: Vec<Vec<u64>>,
    direction: Vec<u64>,
}

impl Columns {
    /// The steps, a bit each, followed by repeats up to a whole word.
    pub fn of(dsl: &Dsl, steps: &[Step<'_>]) -> Self {
        let needs = |values: &[u8]| values.last().map_or(0, |&most| 8 - most.leading_zeros() as usize).max(1);
        let mut columns = Self::blank(dsl.side(), steps.len().div_ceil(64), |of| match of {
            Type::Action => needs(dsl.actions()),
            Type::Object => needs(dsl.kinds()),
            Type::Direction => 2,
            _ => needs(&[dsl.side() as u8]),
        });
        let each = || steps.iter().cycle();
        columns.direction = columns.spread(Type::Direction, each().map(|step| step.direction));
        let cell = |cell: usize| columns.spread(Type::Object, each().map(|step| step.cells[cell]));
        columns.cells = (0..dsl.side() * dsl.side()).map(cell).collect();
        columns
    }

    /// Random views of these objects, always the same ones, on which terms of different meanings almost surely differ.
    pub fn random(side: usize, objects: &[u8], words: usize) -> Self {
        let (mut columns, mut rng) = (Self::blank(side, words, |_| 8), generator(Purpose::Probes, 0));
        columns.direction =
            columns.spread(Type::Direction, std::iter::repeat_with(|| rng.random_range(0..4)));
        let mut objects = std::iter::repeat_with(|| objects.choose(&mut rng).copied().unwrap_or(0));
        columns.cells = (0..side * side).map(|_| columns.spread(Type::Object, objects.by_ref())).collect();
        columns
    }

    fn blank(side: usize, words: usize, digits: impl Fn(Type) -> usize) -> Self {
        let digits = Type::ALL.map(|of| match of {
            Type::Map => 0,
            Type::Bool => 1,
            other => digits(other),
        });
        Self { words, side, digits, cells: Vec::new(), direction: Vec::new() }
    }

    /// The value that has the first of these numbers on the first step, and so on.
    pub fn spread(&self, of: Type, numbers: impl Iterator<Item = u8>) -> Vec<u64> {
        let mut value = vec![0; self.digits[of as usize] * self.words];
        for (step, number) in (0..64 * self.words).zip(numbers) {
            for (digit, column) in value.chunks_exact_mut(self.words).enumerate() {
                column[step / 64] |= u64::from(number >> digit & 1) << (step % 64);
            }
        }
        value
    }

    /// The number that stands for a constant.
    pub fn number(literal: &Literal) -> u8 {
        literal.index.unwrap_or_else(|| fingerprint(&literal.word) as u8 | 0x80)
    }

    pub fn evaluate(&self, term: &Expr, parameters: &[&[u64]]) -> Vec<u64> {
        if let Head::Parameter(index) = term.head {
            return parameters[index].to_vec();
        }
        let values: Vec<Vec<u64>> =
            term.arguments.iter().map(|part| self.evaluate(part, parameters)).collect();
        self.apply(&term.head, &values.iter().map(Vec::as_slice).collect::<Vec<_>>())
    }

    pub fn apply(&self, head: &Head, arguments: &[&[u64]]) -> Vec<u64> {
        let joined = |first: &[u64], second: &[u64], join: fn(u64, u64) -> u64| {
            first.iter().zip(second).map(|(&first, &second)| join(first, second)).collect()
        };
        match (head, arguments) {
            (Head::Function(function), _) => self.evaluate(&function.body, arguments),
            (Head::Literal(literal), _) => self.constant(literal.of, Self::number(literal)),
            (Head::Direction, _) => self.direction.clone(),
            (Head::Map | Head::Parameter(_), _) => Vec::new(),
            (Head::Primitive(Primitive::Not), [inner]) => inner.iter().map(|word| !word).collect(),
            (Head::Primitive(Primitive::And), [first, second]) => joined(first, second, |a, b| a & b),
            (Head::Primitive(Primitive::Or), [first, second]) => joined(first, second, |a, b| a | b),
            (Head::Primitive(Primitive::EqObj | Primitive::EqDirection), [first, second]) => {
                self.equal(first, second)
            }
            (Head::Primitive(Primitive::If), [condition, then, otherwise]) => {
                let mut value = otherwise.to_vec();
                self.choose(&mut value, condition, then);
                value
            }
            (Head::Primitive(Primitive::Get), [_, x, y]) => self.get(x, y),
            // The rest of the language is taken as arbitrary: equal only for equal arguments.
            (Head::Primitive(primitive), _) => {
                let result = Type::ALL.into_iter().find(|&result| primitive.parameters(result).is_some());
                let mut rng = generator(Purpose::Probes, fingerprint((primitive, arguments)));
                (0..result.map_or(0, |of| self.digits[of as usize]) * self.words)
                    .map(|_| rng.next_u64())
                    .collect()
            }
        }
    }

    fn constant(&self, of: Type, number: u8) -> Vec<u64> {
        let mut value = vec![0; self.digits[of as usize] * self.words];
        let columns = value.chunks_exact_mut(self.words).enumerate();
        columns.filter(|(digit, _)| number >> digit & 1 == 1).for_each(|(_, column)| column.fill(u64::MAX));
        value
    }

    /// The steps on which two values are equal.
    pub fn equal(&self, first: &[u64], second: &[u64]) -> Vec<u64> {
        let mut equal = vec![u64::MAX; self.words];
        for (first, second) in first.chunks_exact(self.words).zip(second.chunks_exact(self.words)) {
            equal
                .iter_mut()
                .zip(first)
                .zip(second)
                .for_each(|((word, first), second)| *word &= !(first ^ second));
        }
        equal
    }

    fn choose(&self, value: &mut [u64], steps: &[u64], other: &[u64]) {
        for (column, other) in value.chunks_exact_mut(self.words).zip(other.chunks_exact(self.words)) {
            blend(column, steps, other);
        }
    }

    /// The number that a value has on every step, if it has only one.
    pub fn fixed(&self, value: &[u64]) -> Option<usize> {
        value.chunks_exact(self.words).try_rfold(0, |number, column| {
            let digit = column[0] & 1;
            column.iter().all(|&word| word == digit.wrapping_neg()).then_some(2 * number + digit as usize)
        })
    }

    fn get(&self, x: &[u64], y: &[u64]) -> Vec<u64> {
        if let Some((x, y)) = self.fixed(x).zip(self.fixed(y)).filter(|&(x, y)| x.max(y) < self.side) {
            return self.cells[self.side * x + y].clone();
        }
        let places = |coordinate: &[u64]| -> Vec<(usize, Vec<u64>)> {
            let all =
                (0..self.side).map(|at| (at, self.equal(coordinate, &self.constant(Type::Number, at as u8))));
            all.filter(|(_, steps)| steps.iter().any(|&word| word != 0)).collect()
        };
        let (mut value, rows) = (self.constant(Type::Object, 0), places(y));
        for (x, in_column) in places(x) {
            for (y, in_row) in &rows {
                let steps = self.apply(&Head::Primitive(Primitive::And), &[&in_column, in_row]);
                self.choose(&mut value, &steps, &self.cells[self.side * x + y]);
            }
        }
        value
    }
}
