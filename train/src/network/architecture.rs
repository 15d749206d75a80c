use serde::{Deserialize, Serialize};

use super::features::{Coding, Features};
use super::layers::{Activation, Dense, Layout, Linear};
use crate::TrainError;
use crate::error::require;

/// The shape of a network. Each ends in an LSTM, and an actor and a critic of 32 tanh units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Architecture {
    /// A dense layer of 64 ReLUs, and an LSTM of 64.
    Small,
    /// The ACCEL paper's: 16 filters of 3x3 on the view, the direction embedded in 5, and an LSTM of 256.
    Published,
}

/// One way from the features to the LSTM: a layer applied to each of several patches of them.
///
/// A convolution has a patch for each position, and a dense layer has one in all.
#[derive(Clone, Debug)]
pub(super) struct Branch {
    /// The features in each patch, end to end.
    pub patches: Vec<usize>,
    pub layer: Dense,
    pub to_gates: Linear,
}

impl Branch {
    /// Whether its patches are just the `width` features, in order.
    pub fn is_whole(&self, width: usize) -> bool {
        self.patches.iter().copied().eq(0..width)
    }

    /// Copies the patches out of rows of `width` features.
    pub fn gather(&self, features: &[f32], width: usize, patches: &mut [f32]) {
        if self.is_whole(width) {
            return patches.copy_from_slice(features);
        }
        for (row, patches) in features.chunks_exact(width).zip(patches.chunks_exact_mut(self.patches.len())) {
            patches.iter_mut().zip(&self.patches).for_each(|(to, &from)| *to = row[from]);
        }
    }
}

const FILTER_SIDE: usize = 3;

impl Architecture {
    pub(super) fn units(self) -> usize {
        match self {
            Self::Small => 64,
            Self::Published => 256,
        }
    }

    pub(super) fn branches(
        self,
        features: &Features,
        layout: &mut Layout,
    ) -> Result<Vec<Branch>, TrainError> {
        let mut branch = |patches: Vec<usize>, width: usize, outputs: usize, activation: Activation| Branch {
            layer: layout.dense(width, outputs, 2f32.sqrt(), activation),
            to_gates: layout.linear(patches.len() / width * outputs, 4 * self.units(), 1.0),
            patches,
        };
        if self == Self::Small {
            return Ok(vec![branch((0..features.width).collect(), features.width, 64, Activation::Relu)]);
        }
        let (mut branches, mut others, mut start) = (Vec::new(), Vec::new(), 0);
        for (_, coding) in &features.parts {
            if let Coding::Planes { side, planes, .. } = coding {
                let width = planes.len() * FILTER_SIDE * FILTER_SIDE;
                branches.push(branch(
                    filter_patches(start, *side, planes.len()),
                    width,
                    16,
                    Activation::Relu,
                ));
            } else {
                others.extend(start..start + coding.width());
            }
            start += coding.width();
        }
        require(!branches.is_empty(), "the published network needs a view of a grid")?;
        if let width @ 1.. = others.len() {
            branches.push(branch(others, width, 5, Activation::Identity));
        }
        Ok(branches)
    }
}

/// For each position of a filter inside the view, the features under it.
fn filter_patches(start: usize, side: usize, planes: usize) -> Vec<usize> {
    let square = move |len: usize| (0..len * len).map(move |at| at / len * side + at % len);
    let under = move |corner: usize| {
        (0..planes)
            .flat_map(move |plane| square(FILTER_SIDE).map(move |cell| plane * side * side + corner + cell))
    };
    square(side + 1 - FILTER_SIDE).flat_map(under).map(|feature| start + feature).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_filter_covers_a_square_of_every_plane() {
        let patches = super::filter_patches(100, 5, 2);
        let patches: Vec<_> = patches.chunks(18).collect();
        assert_eq!(patches.len(), 9);
        assert_eq!(patches[0][..9], [100, 101, 102, 105, 106, 107, 110, 111, 112]);
        assert_eq!(patches[5][9..], [132, 133, 134, 137, 138, 139, 142, 143, 144]);
    }
}
