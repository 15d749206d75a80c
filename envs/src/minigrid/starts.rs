//! Every start that a generator can draw, found by steering its draws through each of their values.

use crate::random::Script;

/// One way in which a reset can go. [`MiniGrid::reset_to_start`](super::MiniGrid::reset_to_start) takes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Start(pub(super) Box<[u32]>);

/// Runs `draw` with every script, depth first. `None` if that takes more than `most_runs`, or never ends.
pub(super) fn every_start(
    most_runs: usize,
    mut draw: impl FnMut(Vec<u32>) -> Option<Script>,
) -> Option<Vec<Start>> {
    let (mut starts, mut values) = (Vec::new(), Vec::new());
    for _ in 0..most_runs {
        let script = draw(values)?;
        if !script.is_rejected {
            starts.push(Start(script.values.as_slice().into()));
        }
        values = script.values;
        let Some(last) = values.iter().zip(&script.counts).rposition(|(value, count)| value + 1 < *count)
        else {
            return Some(starts);
        };
        values.truncate(last + 1);
        values[last] += 1;
    }
    None
}
