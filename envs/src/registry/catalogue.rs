//! The table of built-in ids.

use super::Keywords;
use crate::minigrid::Blueprint;
use crate::minigrid::families::mazes;

/// Ids that share a generator.
pub(super) struct Family {
    pub summary: &'static str,
    pub blueprint: fn(&mut Keywords) -> Blueprint,
    /// Each id, with the keywords that set it apart.
    ids: &'static [(&'static str, &'static str)],
}

/// Each id between its family and its preset keywords.
pub(super) fn entries() -> impl Iterator<Item = (&'static Family, &'static str, &'static str)> {
    FAMILIES.iter().flat_map(|family| family.ids.iter().map(move |&(id, presets)| (family, id, presets)))
}

const FAMILIES: &[Family] = &[Family {
    summary: "reach the goal in another corner of a maze with no loops",
    blueprint: mazes::perfect,
    ids: &[
        ("MultiGrid-PerfectMazeSmall-v0", "size=11"),
        ("MultiGrid-PerfectMazeMedium-v0", "size=21"),
        ("MultiGrid-PerfectMazeLarge-v0", "size=51"),
        ("MultiGrid-PerfectMazeXL-v0", "size=101"),
    ],
}];
