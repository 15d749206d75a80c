//! One room in which the mission names an object.

use crate::geometry::{MAX_SIDE, Point, is_near};
use crate::keywords::Keywords;
use crate::level::{Cell, Colour, Kind};
use crate::minigrid::Blueprint;
use crate::minigrid::builder::{Builder, PATIENCE};
use crate::minigrid::task::Task;

/// The kinds of loose object, in the order in which Farama draws from them.
pub(super) const LOOSE: [Kind; 3] = [Kind::Key, Kind::Ball, Kind::Box];

/// The number of different loose objects.
const VARIETY: usize = LOOSE.len() * Colour::ALL.len();

/// A random index for [`object`], among the first `kinds` kinds.
pub(super) fn draw_object(level: &mut Builder, kinds: usize) -> usize {
    level.random.below(kinds) * Colour::ALL.len() + level.random.below(Colour::ALL.len())
}

/// The loose objects by index. Missions are listed in the same order.
pub(super) fn object(index: usize) -> Cell {
    Cell::new(LOOSE[index / Colour::ALL.len()], Colour::BY_NAME[index % Colour::ALL.len()])
}

/// A random object that is not among `taken`.
fn draw_new_object(level: &mut Builder, taken: &[usize]) -> usize {
    loop {
        let index = draw_object(level, LOOSE.len());
        if !taken.contains(&index) {
            return index;
        }
    }
}

pub(crate) fn fetch(keywords: &mut Keywords) -> Blueprint {
    const PHRASES: [&str; 5] = ["get a", "go get a", "fetch a", "go fetch a", "you must fetch a"];
    const KINDS: usize = 2;
    let size = keywords.integer("size", 8, 4..=MAX_SIDE);
    let count = keywords.integer("numObjs", 3, 1..=VARIETY as i32) as usize;
    let generate = move |level: &mut Builder| {
        let objects = &mut [0; VARIETY][..count];
        for index in objects.iter_mut() {
            *index = draw_object(level, KINDS);
            level.scatter(object(*index), level.bounds())?;
        }
        level.start_in(level.bounds())?;
        let target = level.random.pick(objects);
        level.world.mission = target * PHRASES.len() + level.random.below(PHRASES.len());
        level.world.set_task(Task::Fetch(object(target)));
        Ok(())
    };
    let targets = (0..KINDS * Colour::ALL.len()).map(object);
    let missions = targets.flat_map(|target| PHRASES.map(|phrase| format!("{phrase} {target}")));
    Blueprint::new((size, size), 5 * size * size, generate).see_through().missions(missions)
}

pub(crate) fn go_to_object(keywords: &mut Keywords) -> Blueprint {
    let size = keywords.integer("size", 6, 4..=MAX_SIDE);
    let count = keywords.integer("numObjs", 2, 1..=VARIETY as i32) as usize;
    let generate = move |level: &mut Builder| {
        let mut objects = [0; VARIETY];
        for placed in 0..count {
            objects[placed] = draw_new_object(level, &objects[..placed]);
            level.scatter(object(objects[placed]), level.bounds())?;
        }
        level.start_in(level.bounds())?;
        level.world.mission = level.random.pick(&objects[..count]);
        level.world.set_task(Task::GoTo(object(level.world.mission)));
        Ok(())
    };
    let missions = (0..VARIETY).map(|index| format!("go to the {}", object(index)));
    Blueprint::new((size, size), 5 * size * size, generate).see_through().missions(missions)
}

pub(crate) fn put_near(keywords: &mut Keywords) -> Blueprint {
    let size = keywords.integer("size", 6, 5..=MAX_SIDE);
    let count = keywords.integer("numObjs", 2, 2..=VARIETY as i32) as usize;
    let generate = move |level: &mut Builder| {
        let (mut objects, mut points) = ([0; VARIETY], [(0, 0); VARIETY]);
        for placed in 0..count {
            objects[placed] = draw_new_object(level, &objects[..placed]);
            let is_apart = |point: Point| points[..placed].iter().all(|&other| !is_near(point, other));
            points[placed] = level.vacancy(level.bounds(), PATIENCE, is_apart)?;
            level.set(points[placed], object(objects[placed]));
        }
        level.start_in(level.bounds())?;
        let moved = level.random.below(count);
        let fixed = level.random.below_except(count, moved);
        let (first, second) = (objects[moved], objects[fixed]);
        level.world.mission = pair_index(VARIETY, first, second);
        level.world.set_task(Task::PutNear { object: object(first), near: points[fixed] });
        Ok(())
    };
    let missions = distinct_pairs(VARIETY)
        .map(|(first, second)| format!("put the {} near the {}", object(first), object(second)));
    Blueprint::new((size, size), 5 * size, generate).see_through().missions(missions)
}

/// Every ordered pair of different numbers below `count`.
pub(super) fn distinct_pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count * count).map(move |at| (at / count, at % count)).filter(|(first, second)| first != second)
}

/// Where [`distinct_pairs`] gives this pair.
pub(super) fn pair_index(count: usize, first: usize, second: usize) -> usize {
    first * (count - 1) + second - usize::from(second > first)
}
