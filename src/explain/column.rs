use std::hash::Hash;
use std::ops::Index;

use foldhash::HashMap;
use serde::Serialize;

/// Distinct values, numbered as they are first met. In JSON it is their list.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub(super) struct Table<T> {
    pub values: Vec<T>,
    #[serde(skip)]
    numbers: HashMap<T, usize>,
}

/// A value for each step. Episodes repeat themselves, so each distinct one is kept once.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Column<T> {
    pub table: Table<T>,
    pub at: Vec<usize>,
}

impl<T: Clone + Eq + Hash> Table<T> {
    pub fn new() -> Self {
        Self { values: Vec::new(), numbers: HashMap::default() }
    }

    pub fn number(&mut self, value: T) -> usize {
        *self.numbers.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() - 1
        })
    }
}

impl<T: Clone + Eq + Hash> Column<T> {
    pub fn new() -> Self {
        Self { table: Table::new(), at: Vec::new() }
    }

    pub fn push(&mut self, value: T) {
        self.at.push(self.table.number(value));
    }
}

impl<T> Column<T> {
    pub fn get(&self, step: usize) -> Option<&T> {
        self.at.get(step).map(|&number| &self.table.values[number])
    }
}

impl<T> Index<usize> for Column<T> {
    type Output = T;

    fn index(&self, step: usize) -> &T {
        &self.table.values[self.at[step]]
    }
}
