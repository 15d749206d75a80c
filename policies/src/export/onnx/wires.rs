//! Arithmetic and logic on a batch. Every value is a matrix of `float64` or `bool`, with a row for each episode.
//!
//! `float64` holds every count exactly, and adds up a weighted sum as the interpreter does.

use retort_oracles::graph_writer::{Element, GraphWriter};

/// The name of a value in the graph.
pub(super) type Wire = String;

pub(super) struct Wires {
    pub graph: GraphWriter,
    /// The input that holds the memory.
    memory: String,
    /// The next value of each part of the memory, in order.
    next: Vec<Wire>,
    remembered: usize,
}

/// A part of the memory, which must be given its next value with [`Wires::keep`].
#[must_use]
pub(super) struct Slot(usize);

impl Wires {
    pub fn new(memory: &str) -> Self {
        Self {
            graph: GraphWriter::new("retort/program"),
            memory: memory.into(),
            next: Vec::new(),
            remembered: 0,
        }
    }

    pub fn apply(&mut self, operator: &str, inputs: &[&str]) -> Wire {
        self.graph.node(operator, inputs, &[])
    }

    pub fn constant(&mut self, value: impl Into<f64>) -> Wire {
        self.graph.doubles(&[], vec![value.into()])
    }

    /// An operator with a constant on its right.
    pub fn with(&mut self, operator: &str, value: &str, constant: impl Into<f64>) -> Wire {
        let constant = self.constant(constant);
        self.apply(operator, &[value, &constant])
    }

    /// An exact product. Runtimes drop a constant factor that rounds to 0 or 1 in `float32`, so one is hidden.
    pub fn scaled(&mut self, value: &str, factor: f64) -> Wire {
        let mut weight = self.constant(factor);
        if factor != 1.0 && [0.0, 1.0].contains(&(factor as f32)) {
            let never = self.apply("Less", &[value, value]);
            weight = self.choose(&never, value, &weight);
        }
        self.apply("Mul", &[value, &weight])
    }

    /// Joins one or more values from left to right.
    pub fn fold(&mut self, operator: &str, values: impl IntoIterator<Item = Wire>) -> Wire {
        values
            .into_iter()
            .reduce(|first, second| self.apply(operator, &[&first, &second]))
            .unwrap_or_default()
    }

    pub fn choose(&mut self, condition: &str, then: &str, otherwise: &str) -> Wire {
        self.apply("Where", &[condition, then, otherwise])
    }

    pub fn is_within(&mut self, value: &str, low: impl Into<f64>, high: impl Into<f64>) -> Wire {
        let bounds = [self.with("GreaterOrEqual", value, low), self.with("LessOrEqual", value, high)];
        self.fold("And", bounds)
    }

    pub fn as_number(&mut self, value: &str) -> Wire {
        self.graph.cast(value, Element::Double)
    }

    /// The row 0, 1, 2 and so on.
    pub fn places(&mut self, count: usize) -> Wire {
        self.graph.doubles(&[1, count], (0..count).map(|place| place as f64).collect())
    }

    /// Reduces each row to one column.
    pub fn across(&mut self, operator: &str, rows: &str) -> Wire {
        let axes = self.graph.integers(&[1], vec![1]);
        self.apply(operator, &[rows, &axes])
    }

    /// Whether each row has a true element.
    pub fn any(&mut self, rows: &str) -> Wire {
        let numbers = self.as_number(rows);
        let largest = self.across("ReduceMax", &numbers);
        self.with("Greater", &largest, 0)
    }

    /// Sets aside columns of the memory, and gives what they hold: zeros on an episode's first step.
    pub fn recall(&mut self, width: usize) -> (Wire, Slot) {
        let start = self.remembered;
        self.remembered += width;
        let [start, end, axis] =
            [start, self.remembered, 1].map(|at| self.graph.integers(&[1], vec![at as i64]));
        self.next.push(Wire::new());
        (self.graph.node("Slice", &[&self.memory, &start, &end, &axis], &[]), Slot(self.next.len() - 1))
    }

    pub fn keep(&mut self, slot: Slot, numbers: Wire) {
        self.next[slot.0] = numbers;
    }

    /// What a flag was a step ago.
    pub fn delay(&mut self, flag: &str) -> Wire {
        let ((before, slot), now) = (self.recall(1), self.as_number(flag));
        self.keep(slot, now);
        self.with("Greater", &before, 0)
    }

    /// Declares the memory's input, and this output for its next value.
    pub fn declare_memory(&mut self, output: &str) {
        let (shape, next) = ([None, Some(self.remembered)], self.graph.join(&self.next));
        self.graph.input(&self.memory, Element::Double, &shape);
        self.graph.output(&next, output, Element::Double, Some(&shape));
    }
}
