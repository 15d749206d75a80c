use std::sync::Arc;

/// The integers from 0, each with a label: Gymnasium's `Discrete`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Discrete {
    labels: Arc<[String]>,
}

impl Discrete {
    /// `count` values, each labelled with its own number.
    pub fn new(count: usize) -> Self {
        Self::named((0..count).map(|value| value.to_string()))
    }

    /// One value for each label.
    pub fn named(labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { labels: labels.into_iter().map(Into::into).collect() }
    }

    /// The number of values.
    pub fn count(&self) -> usize {
        self.labels.len()
    }

    /// The label of each value.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// Whether the labels say more than the numbers do.
    pub fn is_named(&self) -> bool {
        self.labels.iter().enumerate().any(|(value, label)| label.parse() != Ok(value))
    }
}
