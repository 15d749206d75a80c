//! Whether two programs act alike: a proof by the simplifier's prover, or else a history on which they part.

use super::history::History;
use super::prover::Prover;
use super::unroll::first_difference;
use crate::{Atom, Decision, Outcome, PolicyError, Program, Test};

/// The solver's steps for each try at a proof, and for a history.
const BUDGET: u64 = 20_000_000;
const MOST_CONFLICTS: u32 = 20_000;

/// What [`Program::compare`] found.
#[derive(Clone, Debug, PartialEq)]
pub enum Comparison {
    /// They take the same actions on every sequence of observations that their vocabularies describe.
    Same,
    /// They part on the last step of this history, which the interpreter has confirmed.
    Differ(Box<History>),
    /// There is neither a proof nor a history.
    Undecided,
}

impl Program {
    /// Decides whether two programs always take the same action, when each remembers its own.
    ///
    /// Their vocabularies are matched by name. Work is bounded, and ends early once `is_stopped` says so.
    ///
    /// ```
    /// # use retort_policies::{Comparison, Notation, Program, Vocabulary};
    /// # let maze = retort_envs::make("MultiGrid-PerfectMazeSmall-v0", &[])?;
    /// let parse = |rules: &str| Program::parse(rules, Notation::Rules, &Vocabulary::of(maze.spaces())?);
    /// let first = parse("if wall ahead -> left \n otherwise -> forward")?;
    /// let swapped = parse("if not wall ahead -> forward \n otherwise -> left")?;
    /// assert_eq!(first.compare(&swapped, || false)?, Comparison::Same);
    ///
    /// let tiring = parse("if wall ahead or step > 9 -> left \n otherwise -> forward")?;
    /// let Comparison::Differ(history) = first.compare(&tiring, || false)? else { panic!() };
    /// assert_eq!(history.observations.len(), 11);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn compare(&self, other: &Self, is_stopped: impl Fn() -> bool) -> Result<Comparison, PolicyError> {
        let programs = self.beside(other)?;
        let (atoms, mut indices) = (programs.each_ref().map(|program| program.rules().atoms()).concat(), 0..);
        let rules =
            programs.each_ref().map(|program| program.rules().map(|_| indices.next().unwrap_or_default()));
        let ago = |atom: &&Atom| if let Atom::Acted { ago, .. } = atom { *ago } else { 0 };
        // Following more of their own actions proves more, and multiplies the states.
        let mut depths = vec![0, 1, atoms.iter().map(ago).fold(1, u8::max)];
        depths.dedup();

        let prover =
            || Prover::new(programs[0].vocabulary(), &atoms, BUDGET).patient(MOST_CONFLICTS, &is_stopped);
        if depths
            .into_iter()
            .any(|recalled| matches!(prover().may_differ(&rules[0], &rules[1], recalled), Ok(false)))
        {
            return Ok(Comparison::Same);
        }
        let history = first_difference(prover(), &rules, &programs);
        Ok(history.map_or(Comparison::Undecided, |history| Comparison::Differ(Box::new(history))))
    }

    /// This program and another, both in a vocabulary that has the names of both.
    fn beside(&self, other: &Self) -> Result<[Self; 2], PolicyError> {
        let (mut both, theirs) = (self.vocabulary().clone(), other.vocabulary());
        let actions = both.add_actions(theirs.actions());
        let features = theirs
            .features()
            .iter()
            .map(|feature| both.add_feature(feature))
            .collect::<Result<Vec<_>, _>>()?;
        both.add_view(theirs)?;
        both.check()?;
        let rules = other.rules().map(|atom| {
            let mut atom = atom.clone();
            match &mut atom {
                Atom::Acted { action, .. } => *action = actions[usize::from(*action)],
                Atom::Now(test) | Atom::Previously(test) | Atom::Ever(test) => match test {
                    Test::Is { feature, .. } => *feature = features[*feature],
                    Test::Above { terms, .. } => {
                        terms.iter_mut().for_each(|term| term.feature = features[term.feature])
                    }
                    Test::Sees(..) | Test::SameKind(..) => {}
                },
                _ => {}
            }
            atom
        });
        let rules: Decision = rules
            .map_outcomes(&|outcome| Outcome { action: actions[usize::from(outcome.action)], ..outcome });
        Ok([
            Self::new(both.clone(), self.rules().clone(), &self.modes()[1..])?,
            Self::new(both, rules, &other.modes()[1..])?,
        ])
    }
}
