//! Simplification by meaning: try each cut, and keep those that provably change no action.

mod circuit;
mod compare;
mod cuts;
mod history;
mod prover;
mod situation;
mod unroll;
mod witness;

pub use compare::Comparison;
use cuts::{cut_rules, map_settings};
pub use history::History;
use prover::{Prover, Rules};

use crate::{Atom, Decision, Program};

/// The solver's steps that one program may take.
const BUDGET: u64 = 10_000_000;

impl Program {
    /// The same policy with no dead rule, no test that cannot change an action, and no mode that is never read.
    ///
    /// It takes the same actions on every sequence of observations that the vocabulary describes, also while it
    /// shadows another's run, and it is never larger. Work is bounded, so a program of many hundreds of tests may
    /// keep some that it could lose.
    ///
    /// ```
    /// # use retort_policies::{Notation, Program, Vocabulary};
    /// # let maze = retort_envs::make("MultiGrid-PerfectMazeSmall-v0", &[])?;
    /// let rules = "if goal ahead and goal in view and not wall ahead -> forward \n otherwise -> left";
    /// let program = Program::parse(rules, Notation::Rules, &Vocabulary::of(maze.spaces())?)?;
    /// assert_eq!((program.size(), program.simplified().size()), (3, 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn simplified(&self) -> Self {
        let (atoms, mut indices) = (self.rules().atoms(), 0..);
        let mut rules = self.rules().map(|_| indices.next().unwrap_or_default());
        let mut prover = Prover::new(self.vocabulary(), &atoms, BUDGET);
        let (mut smallest, mut cut, mut lap_kept_one) = (self.clone(), 0, false);
        // A cut that is kept can allow an earlier one, so go round until a whole lap keeps none.
        while !prover.is_spent() {
            match smaller(&rules, self.modes().len(), cut) {
                Some(candidate) if candidate != rules && prover.proves_same(&rules, &candidate) => {
                    (rules, lap_kept_one) = (candidate, true);
                    smallest = self.with_rules(&rules.map(|&atom| atoms[atom].clone())).unwrap_or(smallest);
                }
                Some(_) => cut += 1,
                None if lap_kept_one => (cut, lap_kept_one) = (0, false),
                None => break,
            }
        }
        smallest
    }

    /// The program with other rules, and only the modes that they set. `None` if they test any other.
    fn with_rules(&self, rules: &Decision) -> Option<Self> {
        let outcomes = rules.outcomes();
        let is_set = |mode: &u8| *mode == 0 || outcomes.iter().any(|outcome| outcome.mode == Some(*mode));
        let kept: Vec<u8> = (0..self.modes().len() as u8).filter(is_set).collect();
        let renumbered = |mode: u8| kept.binary_search(&mode).ok().map(|index| index as u8);
        let rules = map_settings(rules, &renumbered).try_map(&mut |atom| match *atom {
            Atom::Mode(mode) => renumbered(mode).map(Atom::Mode).ok_or(()),
            _ => Ok(atom.clone()),
        });
        let names: Vec<String> =
            kept[1..].iter().map(|&mode| self.modes()[usize::from(mode)].clone()).collect();
        let program = Self::new(self.vocabulary().clone(), rules.ok()?, &names).ok()?;
        Some(program.with_source(self.source().map(String::from)))
    }
}

/// Cut number `cut`. The first ones take out a whole mode, whose settings may be needless only all together.
fn smaller(rules: &Rules, modes: usize, cut: usize) -> Option<Rules> {
    match cut.checked_sub(modes) {
        None => Some(map_settings(rules, &|mode| Some(mode).filter(|&mode| usize::from(mode) != cut))),
        Some(mut cut) => cut_rules(rules, &mut cut),
    }
}
