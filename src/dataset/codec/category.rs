//! A discrete value, predicted to move round its circle as far as it did the last time that the same action was
//! taken. A direction and a mission then give little but zeros.

use crate::dataset::wire::{Malformed, Stream};

/// The last stride under each action. It covers little more than the actions taken, as a space may be huge.
fn strides_for(actions: &[usize]) -> Vec<usize> {
    vec![0; actions.iter().fold(0, |all, action| all | action) + 1]
}

/// `sum` modulo `count`, for a sum of less than twice the count.
#[inline]
fn wrap(sum: usize, count: usize) -> usize {
    sum.min(sum.wrapping_sub(count))
}

/// `None` if a value is not less than `count`.
pub fn encode(
    values: impl Iterator<Item = u64>,
    count: usize,
    actions: &[usize],
    out: &mut Stream,
) -> Option<()> {
    let values = Vec::from_iter(values);
    let mut strides = strides_for(actions);
    out.put_varint(*values.first().filter(|_| values.iter().all(|&value| value < count as u64))?);
    let codes = values.array_windows().zip(actions).map(|(&[previous, value], &action)| {
        let stride = wrap(value as usize + count - previous as usize, count);
        wrap(stride + count - std::mem::replace(&mut strides[action], stride), count)
    });
    out.put_all_below(codes, count);
    Some(())
}

pub fn decode<'a>(
    mut places: impl Iterator<Item = &'a mut u64>,
    count: usize,
    actions: &[usize],
    from: &mut Stream,
) -> Result<(), Malformed> {
    let (mut value, mut strides) = (from.below(count)?, strides_for(actions));
    *places.next().ok_or(Malformed)? = value as u64;
    // A mission never changes.
    if from.rest().get(..actions.len()).is_some_and(|codes| codes.iter().fold(0, |all, code| all | code) == 0)
    {
        places.for_each(|place| *place = value as u64);
        return from.take(actions.len()).map(drop);
    }
    for ((place, code), &action) in places.zip(from.all_below(actions.len(), count)?).zip(actions) {
        if code != 0 {
            strides[action] = wrap(strides[action] + code, count);
        }
        value = wrap(value + strides[action], count);
        *place = value as u64;
    }
    Ok(())
}
