//! Every perfect maze of a size, with each wall decided only once the program's action depends on it.
//!
//! A maze is a [`Lattice`] of rooms with a gap between neighbours, and each gap is open or a wall. The program
//! becomes a [`Machine`](machine::Machine) of questions about gaps. A [`Walk`] follows it through a partly
//! decided [`Layout`](layout::Layout), and forks where both answers leave a perfect maze possible.

mod clock;
mod lattice;
mod layout;
mod machine;
mod memo;
mod moment;
mod sight;
mod walk;

use retort_envs::{Env, MiniGrid, Spaces};
use retort_policies::Program;

use super::schedule::Schedule;
use super::survey::{Scope, Survey};
use crate::Error;
use crate::findings::CORNER_PAIRS;
use lattice::Lattice;
use layout::Layout;
use machine::Machine;
use moment::Rules;
use walk::Walk;

/// The next size has 3 x 10^13 layouts.
pub(crate) const LARGEST_SIZE: usize = 11;

pub(super) fn survey(
    grid: &MiniGrid,
    spaces: &Spaces,
    program: &Program,
    schedule: Schedule<'_>,
) -> Result<Survey, Error> {
    let size = grid.perfect_maze_size().unwrap_or_default();
    let (lattice, rules) = (Lattice::new(size), Rules::new(program, spaces)?);
    // Jobs share no results, so smaller ones mean more work in all.
    let given_forks = if size == LARGEST_SIZE { 2 } else { 0 };
    let tally = schedule.run(CORNER_PAIRS << given_forks, |job| {
        let (pair, answers) = (job.index % CORNER_PAIRS, job.index / CORNER_PAIRS);
        let level = lattice.open_level(pair, grid.level().map(|level| level.settings))?;
        let machine = Machine::new(&rules, &lattice, grid.clone(), level);
        Walk::new(machine, job).run(answers, given_forks)
    })?;
    Ok(Survey { scope: Scope::Mazes(Layout::undecided(&lattice).count(&lattice)), tally })
}
