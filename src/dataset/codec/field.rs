//! The choice of a coder for each field of an observation.

use bytemuck::cast_slice_mut;
use retort_envs::{ActionSpace, Field, Space};

use super::view::ViewCoder;
use super::{category, planes};
use crate::Episode;
use crate::dataset::wire::{Malformed, Stream};

#[derive(Clone)]
pub enum FieldCoder {
    View(Box<ViewCoder>),
    /// One of this many values.
    Category(usize),
    /// Any array, with elements of this many bytes.
    Planes(usize),
}

impl FieldCoder {
    pub fn new(field: &Field, actions: &ActionSpace) -> Self {
        let special = match field.space() {
            Space::View(view) => ViewCoder::new(view, actions).map(Box::new).map(Self::View),
            Space::Discrete(values) | Space::Text(values) => Some(Self::Category(values.count())),
            Space::Box(_) => None,
        };
        special.unwrap_or(Self::Planes(field.space().dtype().size()))
    }

    pub fn stream_count(&self) -> usize {
        match self {
            Self::View(_) => ViewCoder::STREAMS,
            Self::Category(_) => 1,
            Self::Planes(size) => *size,
        }
    }

    /// The fewest bytes that the field of one observation can be coded in.
    pub fn least_bytes(&self, field: &Field) -> usize {
        if let Self::Planes(_) = self { field.bytes().len() } else { 1 }
    }

    /// `None` if a value is outside the field's space.
    pub fn encode(&mut self, field: &Field, episode: &Episode, streams: &mut [Stream]) -> Option<()> {
        let rows = || episode.observations.iter().map(|observation| observation.bytes(field));
        match self {
            Self::View(coder) => coder.encode(rows(), &episode.actions, streams),
            Self::Category(count) => {
                let word = field.bytes().start / 8;
                let values = episode.observations.iter().map(|observation| observation.words()[word]);
                category::encode(values, *count, &episode.actions, &mut streams[0])
            }
            Self::Planes(_) => {
                planes::encode(rows(), streams);
                Some(())
            }
        }
    }

    /// Fills the field in the episode's observations, which are zeroed.
    pub fn decode(
        &mut self,
        field: &Field,
        episode: &mut Episode,
        streams: &mut [Stream],
    ) -> Result<(), Malformed> {
        let (bytes, width) = (field.bytes(), episode.observations.space().words());
        let rows = episode.observations.as_words_mut().chunks_exact_mut(width);
        if let Self::Category(count) = *self {
            let places = rows.map(|row| &mut row[bytes.start / 8]);
            return category::decode(places, count, &episode.actions, &mut streams[0]);
        }
        let rows = rows.map(|row| &mut cast_slice_mut(row)[bytes.clone()]);
        match self {
            Self::View(coder) => coder.decode(rows, &episode.actions, streams),
            _ => planes::decode(rows, streams),
        }
    }
}
