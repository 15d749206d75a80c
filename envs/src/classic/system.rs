use crate::keywords::Keywords;
use crate::random::Random;

/// A mechanical system and its task.
pub(super) trait System: Clone + Send + Sync + 'static {
    const ID: &str;
    const SUMMARY: &str;
    const STEP_LIMIT: i32;
    /// The name, lowest value and highest value of each component of the observation.
    const COMPONENTS: &[(&str, f64, f64)];
    const ACTIONS: &[&str];
    /// Whether terminating is the aim. Otherwise the aim is to last until the step limit.
    const AIMS_TO_END: bool;

    fn new(keywords: &mut Keywords) -> Self;

    fn reset(&mut self, random: &mut Random);

    /// Gives the reward, and whether the task has ended.
    fn step(&mut self, action: usize) -> (f64, bool);

    fn observe(&self) -> impl IntoIterator<Item = f64>;

    fn state(&self) -> &[f64];
}
