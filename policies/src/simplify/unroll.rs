//! Bounded model checking: one copy of the circuit for each step, until two programs can part.

use batsat::Lit;
use foldhash::HashMap;

use super::history::History;
use super::prover::{Prover, Rules};
use super::situation::{Moment, Situation};
use super::witness;
use crate::run::clock_holds;
use crate::{Atom, Program, Region, Test, limits};

const MOST_STEPS: u32 = 4096;
/// The solver slows down as the circuit grows.
const MOST_WIRES: u32 = 150_000;
/// How often one step is tried again, after a case whose sums no numbers were found for.
const RETRIES: usize = 256;
/// A visited cell is forgotten once it is this far beyond those asked about, so a long detour is not found.
const TRAIL_MARGIN: i8 = 2;

/// What the programs remember, as wires. Until they part, they have taken the same actions.
struct Past {
    /// For each step, a wire for each action.
    actions: Vec<Vec<Lit>>,
    /// For each program, a wire for each mode.
    modes: [Vec<Lit>; 2],
    /// For each atom, its wire on the last step.
    atoms: Vec<Option<Lit>>,
    /// The cells left behind, as seen from the agent.
    trail: HashMap<(i8, i8), Lit>,
}

/// The shortest history found on which the programs part. `rules` are theirs, over the prover's atoms.
pub(super) fn first_difference(
    mut prover: Prover<'_>,
    rules: &[Rules; 2],
    programs: &[Program; 2],
) -> Option<History> {
    let (atoms, owned_by_first) = (prover.atoms, rules[0].atoms().len());
    let start = Vec::from_iter((0..limits::MODES).map(|mode| prover.situation.circuit.constant(mode == 0)));
    let mut past = Past {
        actions: Vec::new(),
        modes: [start.clone(), start],
        atoms: vec![None; atoms.len()],
        trail: HashMap::default(),
    };
    let has_memory = atoms.iter().any(|atom| !matches!(atom, Atom::Now(_)));
    let regions =
        atoms.iter().filter_map(|atom| if let Atom::Visited(region) = atom { Some(region) } else { None });
    let reach = regions.map(|region| region.far.max(-region.left).max(region.right) + TRAIL_MARGIN).max();
    for step in 0..if has_memory { MOST_STEPS } else { 1 } {
        for (index, atom) in atoms.iter().enumerate() {
            (!prover.is_spent() && prover.situation.circuit.size() < MOST_WIRES).then_some(())?;
            let program = usize::from(index >= owned_by_first);
            past.atoms[index] = Some(past.wire(atom, index, program, step, &mut prover.situation));
        }
        prover.wires.clone_from(&past.atoms);
        let [ours, theirs] = [0, 1].map(|program| prover.effect(&rules[program], None));
        let alike = prover.situation.circuit.equal(&ours.action, &theirs.action);
        for _ in 0..RETRIES {
            if prover.is_spent() || !prover.situation.circuit.is_possible(&[!alike]).ok()? {
                break;
            }
            match witness::observations(&prover.situation, step) {
                Ok(Some(seen)) => match History::confirmed(programs, seen) {
                    None => break,
                    history => return history,
                },
                Ok(None) => return None,
                Err(thresholds) => {
                    let circuit = &mut prover.situation.circuit;
                    let together = circuit.all(thresholds);
                    circuit.imply(together, circuit.constant(false));
                }
            }
        }
        let circuit = &mut prover.situation.circuit;
        for (modes, set) in past.modes.iter_mut().zip([ours.next_mode, theirs.next_mode]) {
            let is_set = circuit.any(set.iter().copied());
            modes.iter_mut().zip(set).for_each(|(mode, set)| *mode = circuit.choose(is_set, set, *mode));
        }
        if let Some(reach) = reach {
            past.follow(&ours.action, step, reach, &mut prover.situation)?;
        }
        past.actions.push(ours.action);
    }
    None
}

impl Past {
    fn wire(
        &self,
        atom: &Atom,
        index: usize,
        program: usize,
        step: u32,
        situation: &mut Situation<'_>,
    ) -> Lit {
        let never = situation.circuit.constant(false);
        match atom {
            Atom::Now(test) => situation.test(test, Moment::At(step)),
            Atom::Previously(test) => situation.test(test, Moment::At(step.saturating_sub(1))),
            Atom::Ever(test) => {
                let now = situation.test(test, Moment::At(step));
                situation.circuit.any([now, self.atoms[index].unwrap_or(never)])
            }
            Atom::Acted { ago, action } => step
                .checked_sub((*ago).into())
                .map_or(never, |then| self.actions[then as usize][usize::from(*action)]),
            Atom::Mode(mode) => self.modes[program][usize::from(*mode)],
            Atom::Visited(region) => {
                situation.circuit.any(region.cells().map(|cell| self.stood_on(cell, never)))
            }
            Atom::StepAbove(_) | Atom::StepMod { .. } => situation.circuit.constant(clock_holds(atom, step)),
        }
    }

    fn stood_on(&self, cell: (i8, i8), never: Lit) -> Lit {
        if cell == (0, 0) { !never } else { self.trail.get(&cell).copied().unwrap_or(never) }
    }

    /// Turns or shifts the trail as the action moves the agent.
    fn follow(&mut self, action: &[Lit], step: u32, reach: i8, situation: &mut Situation<'_>) -> Option<()> {
        let movement = situation.vocabulary.movement()?;
        let [left, right, forward] = movement.actions.map(|own| action[usize::from(own)]);
        let ahead = movement.passable.iter().map(|&thing| Test::Sees(thing, Region::AHEAD));
        let clear = Vec::from_iter(ahead.map(|test| situation.test(&test, Moment::At(step))));
        let circuit = &mut situation.circuit;
        let (never, is_clear) = (circuit.constant(false), circuit.any(clear));
        let moves = circuit.all([forward, is_clear]);
        let mut trail = HashMap::default();
        for (ahead, aside) in (Region { near: -reach, far: reach, left: -reach, right: reach }).cells() {
            let sources = [(left, (aside, -ahead)), (right, (-aside, ahead)), (moves, (ahead + 1, aside))];
            let wire =
                sources.into_iter().fold(self.stood_on((ahead, aside), never), |wire, (taken, source)| {
                    circuit.choose(taken, self.stood_on(source, never), wire)
                });
            trail.insert((ahead, aside), wire);
        }
        self.trail = trail;
        Some(())
    }
}
