use std::fmt;

/// The colour of an object. The values are Farama's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Colour {
    Red,
    Green,
    Blue,
    Purple,
    Yellow,
    Grey,
}

impl Colour {
    /// Every colour, by value.
    pub const ALL: [Self; 6] = [Self::Red, Self::Green, Self::Blue, Self::Purple, Self::Yellow, Self::Grey];

    /// The order in which Farama draws from them.
    pub(crate) const BY_NAME: [Self; 6] =
        [Self::Blue, Self::Green, Self::Grey, Self::Purple, Self::Red, Self::Yellow];
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["red", "green", "blue", "purple", "yellow", "grey"][*self as usize])
    }
}

/// What fills a cell. Up to `Lava`, the values are Farama's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Kind {
    Empty = 1,
    Wall,
    Floor,
    OpenDoor,
    Key,
    Ball,
    Box,
    Goal,
    Lava,
    ClosedDoor,
    LockedDoor,
    /// A grey box that holds a key. The cell's colour is the key's, which the agent cannot see.
    BoxedKey,
}

impl Kind {
    /// Every kind, by value.
    pub const ALL: [Self; 12] = {
        use Kind::*;
        [Empty, Wall, Floor, OpenDoor, Key, Ball, Box, Goal, Lava, ClosedDoor, LockedDoor, BoxedKey]
    };
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Empty => "empty",
            Self::Wall => "wall",
            Self::Floor => "floor",
            Self::OpenDoor => "open door",
            Self::Key => "key",
            Self::Ball => "ball",
            Self::Box => "box",
            Self::Goal => "goal",
            Self::Lava => "lava",
            Self::ClosedDoor => "door",
            Self::LockedDoor => "locked door",
            Self::BoxedKey => "boxed key",
        })
    }
}

/// One square of a grid, packed in a byte: the kind in the low four bits and the colour above them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell(u8);

impl Cell {
    /// Nothing.
    pub const EMPTY: Self = Self::new(Kind::Empty, Colour::Red);
    /// A grey wall.
    pub const WALL: Self = Self::new(Kind::Wall, Colour::Grey);
    /// A green goal.
    pub const GOAL: Self = Self::new(Kind::Goal, Colour::Green);
    /// Lava.
    pub const LAVA: Self = Self::new(Kind::Lava, Colour::Red);

    /// An object of this kind and colour. As in Farama, empty cells and lava are always red.
    pub const fn new(kind: Kind, colour: Colour) -> Self {
        match kind {
            Kind::Empty | Kind::Lava => Self(kind as u8),
            _ => Self(kind as u8 | (colour as u8) << 4),
        }
    }

    /// Every cell. Those that have only one colour come six times.
    pub fn all() -> impl Iterator<Item = Self> {
        Kind::ALL.into_iter().flat_map(|kind| Colour::ALL.map(|colour| Self::new(kind, colour)))
    }

    /// Its kind.
    #[inline]
    pub const fn kind(self) -> Kind {
        Kind::ALL[(self.0 & 15) as usize - 1]
    }

    /// Its colour.
    #[inline]
    pub const fn colour(self) -> Colour {
        Colour::ALL[(self.0 >> 4) as usize]
    }

    /// Farama's three bytes for it: kind, colour and door state.
    pub const fn encode(self) -> [u8; 3] {
        let colour = self.colour() as u8;
        match self.kind() {
            Kind::ClosedDoor => [Kind::OpenDoor as u8, colour, 1],
            Kind::LockedDoor => [Kind::OpenDoor as u8, colour, 2],
            Kind::BoxedKey => [Kind::Box as u8, Colour::Grey as u8, 0],
            kind => [kind as u8, colour, 0],
        }
    }

    /// Whether the agent can walk onto it.
    #[inline]
    pub const fn is_passable(self) -> bool {
        self.is_any(&[Kind::Empty, Kind::Floor, Kind::OpenDoor, Kind::Goal, Kind::Lava])
    }

    /// Whether it hides what is behind it.
    #[inline]
    pub(crate) const fn is_opaque(self) -> bool {
        self.is_any(&[Kind::Wall, Kind::ClosedDoor, Kind::LockedDoor])
    }

    #[inline]
    pub(crate) const fn is_portable(self) -> bool {
        self.is_any(&[Kind::Key, Kind::Ball, Kind::Box, Kind::BoxedKey])
    }

    /// With a constant list, this folds to one bit test.
    #[inline(always)]
    pub(crate) const fn is_any(self, mut kinds: &[Kind]) -> bool {
        let mut set = 0u32;
        while let [kind, rest @ ..] = kinds {
            set |= 1 << *kind as u32;
            kinds = rest;
        }
        set >> (self.0 & 15) & 1 == 1
    }

    #[inline]
    pub(crate) const fn bits(self) -> u8 {
        self.0
    }

    /// `bits` must come from [`bits`](Self::bits).
    #[inline]
    pub(crate) const fn from_bits(bits: u8) -> Self {
        Self(bits)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind() {
            kind @ (Kind::Empty | Kind::Lava) => kind.fmt(f),
            kind => write!(f, "{} {kind}", self.colour()),
        }
    }
}

impl fmt::Debug for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
