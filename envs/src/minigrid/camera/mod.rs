//! What the agent sees, in Farama's encoding.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod plain;

use super::world::World;
use crate::level::Settings;

/// The agent's field of view, with the fastest code that this processor has for it.
#[derive(Clone, Copy)]
pub(crate) struct Camera {
    size: usize,
    see_through_walls: bool,
    #[cfg(target_arch = "x86_64")]
    avx2: Option<avx2::Kernel>,
}

impl Camera {
    pub fn new(Settings { agent_view_size: size, see_through_walls, .. }: Settings) -> Self {
        Self {
            size,
            see_through_walls,
            #[cfg(target_arch = "x86_64")]
            avx2: avx2::Kernel::detect(size, see_through_walls),
        }
    }

    /// Fills `image`, which is the image's bytes and then zeros to the end of a word.
    #[inline]
    pub fn shoot(&self, world: &World, image: &mut [u64]) {
        #[cfg(target_arch = "x86_64")]
        if let Some(kernel) = self.avx2 {
            return kernel.shoot(world, image);
        }
        plain::shoot(self.size, self.see_through_walls, world, image);
    }

    /// The places that the agent sees, in the margin too.
    pub fn seen_places(self, world: &World) -> impl Iterator<Item = usize> {
        let frame = plain::Frame::new(self.size, world);
        let visible = frame.visible(self.see_through_walls);
        let cells = (0..self.size).flat_map(move |x| (0..self.size).map(move |y| (x, y)));
        cells.filter(move |&(x, y)| visible[y] >> x & 1 == 1).map(move |(x, y)| frame.place(x, y))
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;
    use crate::level::Cell;
    use crate::minigrid::grid::Grid;
    use crate::random::Random;

    #[test]
    fn the_vector_kernel_equals_the_plain_one_in_every_pose() {
        let (mut random, cells) = (Random::new(0), Vec::from_iter(Cell::all()));
        for round in 0..120 {
            let (size, see_through_walls) = ([3, 5, 7][round % 3], round % 2 == 0);
            let camera = Camera::new(Settings { agent_view_size: size, max_steps: 1, see_through_walls });
            assert_eq!(camera.avx2.is_some(), is_x86_feature_detected!("avx2"));
            let mut world = World::new(Grid::new(random.between(3, 12), random.between(3, 12), size - 1));
            let points = Vec::from_iter(world.grid.bounds().points());
            points.iter().for_each(|&point| world.grid.set(point, random.pick(&cells)));
            for (point, direction) in points.iter().flat_map(|&point| (0..4).map(move |way| (point, way))) {
                (world.agent, world.direction) = (world.grid.place(point), direction);
                world.carrying = random.pick(&cells);
                let mut fast = vec![u64::MAX; (size * size * 3).div_ceil(8)];
                let mut expected = fast.clone();
                camera.shoot(&world, &mut fast);
                plain::shoot(size, see_through_walls, &world, &mut expected);
                assert_eq!(fast, expected, "round {round}, at {point:?} facing {direction}");
            }
        }
    }
}
