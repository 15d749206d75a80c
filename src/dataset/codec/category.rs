//! A discrete value, predicted to move round its circle as far as it did the last time that the same action was
//! taken. A direction and a mission then give nothing but zeros.

use crate::dataset::wire::{Malformed, Stream};

#[derive(Clone)]
pub struct CategoryCoder {
    count: usize,
    /// The last stride under each action.
    strides: Vec<usize>,
}

impl CategoryCoder {
    pub fn new(count: usize) -> Self {
        Self { count, strides: Vec::new() }
    }

    /// Forgets the last episode. The table covers only the actions of this one, as a space may be very large.
    fn restart(&mut self, actions: &[usize]) {
        self.strides.clear();
        self.strides.resize(actions.iter().copied().max().map_or(0, |highest| highest + 1), 0);
    }

    /// `sum` modulo the count, for a sum of less than twice the count.
    #[inline]
    fn wrap(&self, sum: usize) -> usize {
        sum.min(sum.wrapping_sub(self.count))
    }

    /// `None` if a value is out of range.
    pub fn encode(
        &mut self,
        values: impl Iterator<Item = u64>,
        actions: &[usize],
        out: &mut Stream,
    ) -> Option<()> {
        self.restart(actions);
        let count = self.count;
        let mut values = values.map(|value| (value < count as u64).then_some(value as usize));
        let mut previous = values.next()??;
        out.put_varint(previous as u64);
        for (value, &action) in values.zip(actions) {
            let value = value?;
            let stride = self.wrap(value + count - previous);
            out.put_varint(self.wrap(stride + count - self.strides[action]) as u64);
            (self.strides[action], previous) = (stride, value);
        }
        Some(())
    }

    pub fn decode<'a>(
        &mut self,
        mut places: impl Iterator<Item = &'a mut u64>,
        actions: &[usize],
        from: &mut Stream,
    ) -> Result<(), Malformed> {
        self.restart(actions);
        let mut value = from.below(self.count)?;
        *places.next().ok_or(Malformed)? = value as u64;
        for (place, &action) in places.zip(actions) {
            let stride = self.wrap(self.strides[action] + from.below(self.count)?);
            (self.strides[action], value) = (stride, self.wrap(value + stride));
            *place = value as u64;
        }
        Ok(())
    }
}
