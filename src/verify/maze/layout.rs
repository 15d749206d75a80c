//! A maze with some gaps undecided, and the number of ways to finish it.
//!
//! A maze is perfect when its open gaps close no ring of rooms and its walls close no ring of pillars. So a gap
//! between joined rooms must be a wall, one between joined pillars must be open, and any other can be either.

use super::lattice::{Gaps, Lattice, each};

/// The rooms of the largest lattice, and its pillars.
const ROOMS: usize = 25;
const PILLARS: usize = 17;

/// For each room or pillar, the lowest one that it is joined to. The padding lets it be updated as a vector.
pub(super) type Labels = [u8; 32];

#[derive(Clone)]
pub(super) struct Layout {
    pub open: Gaps,
    /// The gaps that can still go either way.
    pub undecided: Gaps,
    rooms: Groups<ROOMS>,
    pillars: Groups<PILLARS>,
}

#[derive(Clone)]
struct Groups<const N: usize> {
    labels: Labels,
    /// For each label, the gaps that lead out of its group.
    exits: [Gaps; N],
}

impl<const N: usize> Groups<N> {
    fn apart(ends: impl Iterator<Item = [u8; 2]>) -> Self {
        let mut exits = [0; N];
        for (gap, ends) in ends.enumerate() {
            ends.iter().for_each(|&end| exits[usize::from(end)] |= 1 << gap);
        }
        Self { labels: std::array::from_fn(|own| own as u8), exits }
    }

    /// Joins two groups, and returns the gaps between them.
    #[inline(always)]
    fn join(&mut self, ends: [u8; 2]) -> Gaps {
        let [first, second] = ends.map(|end| self.labels[usize::from(end) % 32]);
        let (kept, lost) = (first.min(second), first.max(second));
        self.labels = self.labels.map(|label| if label == lost { kept } else { label });
        let (own, other) = (self.exits[usize::from(kept)], self.exits[usize::from(lost)]);
        self.exits[usize::from(kept)] = own ^ other;
        own & other
    }
}

impl Layout {
    pub fn undecided(lattice: &Lattice) -> Self {
        let rooms = Groups::apart(lattice.gaps.iter().map(|gap| gap.rooms));
        let pillars = Groups::apart(lattice.gaps.iter().map(|gap| gap.pillars));
        Self { open: 0, undecided: lattice.all(), rooms, pillars }
    }

    /// Which rooms are joined. With the undecided gaps, that settles the ways to finish.
    pub fn joined_rooms(&self) -> &Labels {
        &self.rooms.labels
    }

    /// Decides an undecided gap, and those that it forces.
    ///
    /// A forced wall is the only link between its pillars, so joining them could force nothing more.
    #[inline(always)]
    pub fn decide(&mut self, gap: usize, is_open: bool, lattice: &Lattice) {
        if is_open {
            self.open |= 1 << gap;
            self.undecided &= !self.rooms.join(lattice.gaps[gap].rooms);
        } else {
            let between = self.pillars.join(lattice.gaps[gap].pillars) & self.undecided;
            let forced = between & !(1 << gap);
            each(forced).for_each(|gap| _ = self.rooms.join(lattice.gaps[gap].rooms));
            (self.open, self.undecided) = (self.open | forced, self.undecided & !between);
        }
    }

    /// The walls of one way to finish.
    pub fn example(&self, lattice: &Lattice) -> Gaps {
        let mut layout = self.clone();
        while let Some(gap) = each(layout.undecided).next() {
            layout.decide(gap, true, lattice);
        }
        lattice.all() & !layout.open
    }

    /// The number of ways to finish: by Kirchhoff's theorem, a determinant over the groups of rooms.
    #[inline]
    pub fn count(&self, lattice: &Lattice) -> u64 {
        if self.undecided == 0 { 1 } else { self.spanning_trees(lattice) }
    }

    fn spanning_trees(&self, lattice: &Lattice) -> u64 {
        let ends = each(self.undecided).flat_map(|gap| lattice.gaps[gap].rooms);
        let groups = ends.fold(0, |groups, room| groups | 1 << self.rooms.labels[usize::from(room)]);
        let (mut exits, mut count) = ([0; ROOMS], 0);
        for group in each(groups).skip(1) {
            exits[count] = self.rooms.exits[group] & self.undecided;
            count += 1;
        }
        if count <= 4 { determinant::<4>(&exits[..count]) } else { determinant::<ROOMS>(&exits[..count]) }
    }
}

/// Bareiss's elimination of the Laplacian, which stays in whole numbers. No entry exceeds the number of mazes.
fn determinant<const N: usize>(exits: &[Gaps]) -> u64 {
    let (mut rows, mut last_pivot) = ([[0_i64; N]; N], 1);
    for (index, own) in exits.iter().enumerate() {
        let (done, row) = rows.split_at_mut(index);
        let row = &mut row[0];
        row.iter_mut()
            .zip(&exits[..index])
            .for_each(|(entry, other)| *entry = -i64::from((own & other).count_ones()));
        row[index] = own.count_ones().into();
        last_pivot = 1;
        for (step, pivot) in done.iter().enumerate().map(|(step, earlier)| (step, earlier[step])) {
            for column in step + 1..=index {
                let above = done.get(column).map_or(row[step], |earlier| earlier[step]);
                row[column] = (row[column] * pivot - row[step] * above) / last_pivot;
            }
            last_pivot = pivot;
        }
        last_pivot = row[index];
    }
    last_pivot as u64
}
