//! Boolean gates on top of a SAT solver, with a meter for the work done.

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};
use foldhash::HashMap;

/// Equal gates are built once, so programs that share rules share their wires.
pub(super) struct Circuit {
    solver: Solver<ConflictCap>,
    gates: HashMap<Vec<Lit>, Lit>,
    truth: Lit,
    wires_joined: u64,
}

/// The solver gave up on a question.
pub(super) struct TooHard;

/// Stops a search that has met too many dead ends. It counts them, so results do not depend on the clock.
struct ConflictCap {
    met: u32,
    most: u32,
}

impl Callbacks for ConflictCap {
    fn on_start(&mut self) {
        self.met = 0;
    }

    fn on_new_clause(&mut self, _: &[Lit], _: ClauseKind) {
        self.met = self.met.saturating_add(1);
    }

    fn stop(&self) -> bool {
        self.met > self.most
    }
}

impl Circuit {
    pub fn new() -> Self {
        let mut solver = Solver::new(SolverOpts::default(), ConflictCap { met: 0, most: 2000 });
        let truth = Lit::new(solver.new_var_default(), true);
        solver.add_clause_reuse(&mut vec![truth]);
        Self { solver, gates: HashMap::default(), truth, wires_joined: 0 }
    }

    /// Lets one question meet this many dead ends.
    pub fn allow_conflicts(&mut self, most: u32) {
        self.solver.cb_mut().most = most;
    }

    /// The inputs and gates in it.
    pub fn size(&self) -> u32 {
        self.solver.num_vars()
    }

    /// The steps spent on building and solving so far.
    pub fn work(&self) -> u64 {
        self.wires_joined + self.solver.num_propagations()
    }

    pub fn constant(&self, value: bool) -> Lit {
        self.truth ^ !value
    }

    pub fn input(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    /// Rules out every case in which the premise holds and the conclusion does not.
    pub fn imply(&mut self, premise: Lit, conclusion: Lit) {
        self.wires_joined += 2;
        self.solver.add_clause_reuse(&mut vec![!premise, conclusion]);
    }

    pub fn all(&mut self, wires: impl IntoIterator<Item = Lit>) -> Lit {
        let mut wires: Vec<Lit> = wires.into_iter().collect();
        self.wires_joined += wires.len() as u64;
        wires.retain(|&wire| wire != self.truth);
        wires.sort_unstable();
        wires.dedup();
        if wires.contains(&!self.truth) || wires.windows(2).any(|pair| pair[0] == !pair[1]) {
            return !self.truth;
        }
        match wires[..] {
            [] => self.truth,
            [only] => only,
            _ => self.gates.get(&wires).copied().unwrap_or_else(|| self.new_gate(wires)),
        }
    }

    fn new_gate(&mut self, wires: Vec<Lit>) -> Lit {
        let gate = self.input();
        wires.iter().for_each(|&wire| self.imply(gate, wire));
        self.solver.add_clause_reuse(&mut wires.iter().map(|&wire| !wire).chain([gate]).collect());
        self.gates.insert(wires, gate);
        gate
    }

    pub fn any(&mut self, wires: impl IntoIterator<Item = Lit>) -> Lit {
        !self.all(wires.into_iter().map(|wire| !wire))
    }

    pub fn choose(&mut self, condition: Lit, then: Lit, otherwise: Lit) -> Lit {
        let cases = [self.all([condition, then]), self.all([!condition, otherwise])];
        self.any(cases)
    }

    /// The bits, lowest first, of an unknown number below `count`.
    pub fn number(&mut self, count: u64) -> Vec<Lit> {
        let (largest, mut too_large) = (count.saturating_sub(1), !self.truth);
        let bits: Vec<Lit> = (0..u64::BITS - largest.leading_zeros()).map(|_| self.input()).collect();
        for (place, &bit) in bits.iter().enumerate() {
            let both = [bit, too_large];
            too_large = if largest >> place & 1 == 1 { self.all(both) } else { self.any(both) };
        }
        self.imply(too_large, !self.truth);
        bits
    }

    /// Whether a number has this value, which must be in its range.
    pub fn is(&mut self, number: &[Lit], value: u64) -> Lit {
        self.all(number.iter().enumerate().map(|(place, &bit)| bit ^ (value >> place & 1 == 0)))
    }

    /// Whether two rows of wires carry the same values.
    pub fn equal(&mut self, first: &[Lit], second: &[Lit]) -> Lit {
        let alike: Vec<Lit> = first.iter().zip(second).map(|(&a, &b)| self.choose(a, b, !b)).collect();
        self.all(alike)
    }

    /// A wire's value in the case that [`is_possible`](Self::is_possible) last found.
    pub fn is_true(&self, wire: Lit) -> bool {
        self.solver.value_lit(wire) == lbool::TRUE
    }

    /// Whether some case makes all these wires true.
    pub fn is_possible(&mut self, wires: &[Lit]) -> Result<bool, TooHard> {
        if wires.contains(&!self.truth) {
            return Ok(false);
        }
        let answer = self.solver.solve_limited(wires);
        if answer == lbool::UNDEF { Err(TooHard) } else { Ok(answer == lbool::TRUE) }
    }
}
