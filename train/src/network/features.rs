//! From an observation to the numbers that a network reads.

use retort_envs::{Field, Kind, Observation, ObservationSpace, Space};

/// Which properties of a view's cells become inputs.
#[derive(Clone, Copy)]
pub(crate) enum Sight {
    /// All that a maze has.
    WallsAndGoals,
    /// Each value of each channel.
    Everything,
}

/// How one field is encoded.
#[derive(Clone, Debug)]
pub(super) enum Coding {
    /// For each (channel, value), one bit for each cell.
    Planes {
        side: usize,
        channels: usize,
        planes: Vec<(usize, u8)>,
    },
    OneHot(usize),
    Numbers(usize),
}

impl Coding {
    pub fn width(&self) -> usize {
        match self {
            Self::Planes { side, planes, .. } => side * side * planes.len(),
            Self::OneHot(width) | Self::Numbers(width) => *width,
        }
    }
}

/// The encoded fields, end to end.
#[derive(Clone, Debug)]
pub(crate) struct Features {
    pub(super) parts: Vec<(Field, Coding)>,
    pub width: usize,
}

impl Features {
    /// Text is left out, since Gymnasium gives a string where a model would need its index.
    pub fn new(space: &ObservationSpace, sight: Sight) -> Self {
        let coding = |field: &Field| match field.space() {
            Space::Text(_) => None,
            Space::Discrete(values) => Some(Coding::OneHot(values.count())),
            Space::Box(_) => Some(Coding::Numbers(field.elements())),
            Space::View(view) => {
                let planes = match sight {
                    Sight::WallsAndGoals => vec![(0, Kind::Wall as u8), (0, Kind::Goal as u8)],
                    Sight::Everything => (view.channels.iter().enumerate())
                        .flat_map(|(at, channel)| (0..channel.words.len()).map(move |word| (at, word as u8)))
                        .collect(),
                };
                Some(Coding::Planes { side: view.size, channels: view.channels.len(), planes })
            }
        };
        let parts: Vec<_> =
            space.fields().iter().filter_map(|field| Some((field.clone(), coding(field)?))).collect();
        Self { width: parts.iter().map(|(_, coding)| coding.width()).sum(), parts }
    }

    pub fn encode(&self, observation: Observation<'_>, mut row: &mut [f32]) {
        for (field, coding) in &self.parts {
            let (part, rest) = row.split_at_mut(coding.width());
            row = rest;
            match coding {
                Coding::Planes { side, channels, planes } => {
                    let cells = observation.bytes(field);
                    for (bits, &(channel, value)) in part.chunks_exact_mut(side * side).zip(planes) {
                        let cells = bits.iter_mut().zip(cells.chunks_exact(*channels));
                        cells.for_each(|(bit, cell)| *bit = f32::from(cell[channel] == value));
                    }
                }
                Coding::OneHot(_) => {
                    let value = observation.element(field, 0) as usize;
                    part.iter_mut().enumerate().for_each(|(at, bit)| *bit = f32::from(at == value));
                }
                Coding::Numbers(_) => {
                    (0..).zip(part).for_each(|(at, number)| *number = observation.element(field, at) as f32);
                }
            }
        }
    }
}
