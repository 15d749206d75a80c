/// How one episode went.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Played {
    /// The index of its level.
    pub level: usize,
    /// Its return.
    pub reward: f64,
    /// Whether it ended in success.
    pub solved: bool,
    /// The steps executed. An episode caught in a loop is stopped early, as its end is certain.
    pub steps: u32,
}
