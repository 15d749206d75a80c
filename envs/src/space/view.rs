use serde::{Deserialize, Serialize};

/// A square of cells in front of the agent, as a `u8` array indexed `[x][y][channel]`.
///
/// `x` runs from the agent's left to its right and `y` from the farthest row to its own, so the agent is
/// at `[size / 2][size - 1]`. That cell shows what it carries.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ViewSpace {
    /// The side of the square, an odd number.
    pub size: usize,
    /// The properties of a cell. The first is the kind of object.
    pub channels: Vec<Channel>,
    /// How the agent moves, if its path can be told from its views and actions.
    pub motion: Option<Motion>,
}

/// One property of a cell.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Channel {
    /// The property's name, such as `colour`.
    pub name: String,
    /// The word for each value, from 0.
    pub words: Vec<String>,
}

/// What dead reckoning needs to know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Motion {
    /// The name of the action that turns a quarter to the left.
    pub left: String,
    /// The name of the action that turns a quarter to the right.
    pub right: String,
    /// The name of the action that moves one cell ahead.
    pub forward: String,
    /// What the agent can walk onto, in the channels' words, such as `open door`.
    pub passable: Vec<String>,
}

impl ViewSpace {
    /// The longest side that a view may have.
    pub const MAX_SIZE: usize = 31;

    /// Farama MiniGrid's encoding.
    pub fn minigrid(size: usize) -> Self {
        let channel = |name: &str, words: &str| Channel {
            name: name.into(),
            words: words.split(' ').map(String::from).collect(),
        };
        let channels = vec![
            channel("kind", "unseen empty wall floor door key ball box goal lava"),
            channel("colour", "red green blue purple yellow grey"),
            channel("state", "open closed locked"),
        ];
        let passable = ["empty", "floor", "goal", "lava", "open door"].map(String::from).to_vec();
        let motion =
            Motion { left: "left".into(), right: "right".into(), forward: "forward".into(), passable };
        Self { size, channels, motion: Some(motion) }
    }

    /// Whether the side is odd, from 3 to [`MAX_SIZE`](Self::MAX_SIZE), and there is a channel.
    pub fn is_valid(&self) -> bool {
        self.size % 2 == 1 && (3..=Self::MAX_SIZE).contains(&self.size) && !self.channels.is_empty()
    }
}
