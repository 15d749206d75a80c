//! Exact search: the program with the fewest tests that imitates a task, or a proof that there is none.

mod prover;
mod tables;

use retort_policies::{Atom, Condition, Decision, Expr, Program, limits};

use prover::Prover;
use tables::{Spent, Tables, Work, branch};

use crate::imitation::{Example, Questions};
use crate::{Attempt, Dsl, Episode, Error, Grammar, Method, Problem, Runner, Synthesizer, Task};

/// The looks at a table entry that one core does in about a second.
const WORK_A_SECOND: f64 = 2e9;
/// Once a proof is given up, each part of the task gets this share of its work.
const SHARE_OF_A_PART: u64 = 64;

type Rules = Decision<usize>;

/// Finds a program with the fewest tests that takes every action of a task.
///
/// It looks at all nested rules with `and`, `or` and `not` over the atoms of the paper's language. Past its budget
/// it splits the task greedily, solves the parts exactly, and says that the result is not proved smallest.
///
/// ```
/// use retort_rl::policies::{Notation, Program, Vocabulary};
/// use retort_rl::{Exact, Player, Problem, Rollout, Runner, Seeds, Synthesizer, envs};
///
/// let (maze, runner) = (envs::make("MultiGrid-PerfectMazeSmall-v0", &[])?, Runner::new());
/// let rules = "if wall ahead -> left \n otherwise -> forward";
/// let agent = Program::parse(rules, Notation::Rules, &Vocabulary::of(maze.spaces())?)?;
/// let rollout = Rollout::new(&maze, Player::greedy(&agent)).keep_observations();
/// let episodes = rollout.play(Seeds::new(0, 2)?, &runner, Clone::clone)?;
///
/// let found = Exact::default().synthesize(&Problem::new(&episodes, agent.vocabulary()), &runner)?;
/// assert_eq!(found[0].size(), 1);
/// # Ok::<(), retort_rl::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exact {
    /// Whether programs may also test recent actions, the previous view, `ever` and visited cells. Never the clock.
    pub memory: bool,
    /// The work that a proof may take, where 1 is about a second of one core. Work is counted, not timed.
    pub effort: f64,
}

impl Default for Exact {
    fn default() -> Self {
        Self { memory: false, effort: 1.0 }
    }
}

/// The search for one task.
struct Search<'a> {
    atoms: &'a [Atom],
    runner: &'a Runner,
    work: u64,
}

impl Exact {
    /// The smallest program found, and whether it is proved smallest.
    fn smallest(
        &self,
        episodes: &[Episode],
        questions: &Questions,
        dsl: &Dsl,
        runner: &Runner,
    ) -> Option<(Program, bool)> {
        let (examples, atoms) = (questions.answers(episodes)?, questions.atoms());
        let examples: Vec<&Example> = examples.iter().collect();
        let search = Search { atoms, runner, work: (self.effort * WORK_A_SECOND) as u64 };
        let mut at_least = 0;
        let rules = match search.prove(&examples, search.work, &mut at_least) {
            Ok(rules) => rules,
            Err(Spent) => search.split(&examples, 0)?,
        };
        let program =
            Program::new(dsl.vocabulary().clone(), rules.map(|&atom| atoms[atom].clone()), &[]).ok()?;
        let is_proved = program.size() <= at_least;
        Some((program, is_proved))
    }
}

impl Search<'_> {
    /// Solves a few examples exactly, and adds one that the solution gets wrong, until there is none.
    ///
    /// What some examples need, all need. So `at_least` holds even when the work runs out.
    fn prove(&self, examples: &[&Example], work: u64, at_least: &mut usize) -> Result<Rules, Spent> {
        let mut work = Work { left: work, stop: self.runner.stop() };
        let (mut rules, mut core) =
            (Decision::act(examples.first().map_or(0, |first| first.action)), Vec::new());
        core.extend(examples.first());
        loop {
            work.spend(8 * examples.len())?;
            let is_wrong =
                |example: &&&Example| rules.decide(|&atom| example.holds(atom)).action != example.action;
            let Some(wrong) = examples.iter().find(is_wrong) else { return Ok(rules) };
            if core.len() == 64 {
                return Err(Spent);
            }
            core.push(*wrong);
            let mut prover = Prover::new(Tables::new(self.atoms, &core, &mut work)?, *at_least);
            rules = loop {
                match prover.rules(*at_least)? {
                    Some(rules) => break rules,
                    None => *at_least += 1,
                }
            };
        }
    }

    /// Splits on the atom that lowers the Gini impurity most for its size, and solves each side.
    fn split(&self, examples: &[&Example], depth: usize) -> Option<Rules> {
        if depth >= limits::DEPTH || self.runner.stop().is_requested() {
            return None;
        }
        let actions = usize::from(examples.iter().map(|example| example.action).max()?) + 1;
        let purity = |counts: &[f64]| {
            counts.iter().map(|count| count * count).sum::<f64>() / counts.iter().sum::<f64>()
        };
        let count = |side: &dyn Fn(&Example) -> bool| {
            let mut counts = vec![0.0; 2 * actions];
            examples
                .iter()
                .for_each(|one| counts[actions * usize::from(side(one)) + usize::from(one.action)] += 1.0);
            counts
        };
        let before = purity(&count(&|_| true));
        let gains = self.atoms.iter().enumerate().map(|(index, atom)| {
            let after: f64 = count(&|example| example.holds(index)).chunks(actions).map(purity).sum();
            (index, (after - before) / atom.size() as f64)
        });
        // An atom that leaves one side empty has a gain of 0/0.
        let Some((atom, _)) = gains.filter(|(_, gain)| !gain.is_nan()).min_by(|a, b| b.1.total_cmp(&a.1))
        else {
            return Some(Decision::act(examples[0].action));
        };
        let solve = |side: bool| {
            let part: Vec<&Example> =
                examples.iter().copied().filter(|one| one.holds(atom) == side).collect();
            match part.iter().all(|example| example.action == part[0].action) {
                true => Some(Decision::act(part[0].action)),
                false => (self.prove(&part, self.work / SHARE_OF_A_PART, &mut 0).ok())
                    .or_else(|| self.split(&part, depth + 1)),
            }
        };
        Some(branch(Condition::Atom(atom), solve(true)?, solve(false)?))
    }
}

impl Method for Exact {
    fn name(&self) -> &str {
        if self.memory { "exact-memory" } else { "exact" }
    }

    fn settings(&self) -> String {
        format!("effort {}", self.effort)
    }

    fn uses_memory(&self) -> bool {
        self.memory
    }

    fn solve(&self, tasks: &[Task], grammar: &Grammar, runner: &Runner) -> Result<Vec<Attempt>, Error> {
        let questions = Questions::new(grammar.dsl(), self.memory)?;
        runner.map(tasks, |task| {
            let found = self.smallest(std::slice::from_ref(&task.steps), &questions, grammar.dsl(), runner);
            runner.go_on()?;
            let Some((program, proved_smallest)) = found else { return Ok(Attempt::default()) };
            Ok(Attempt { programs: vec![Expr::of(&program)?], proved_smallest })
        })
    }
}

impl Synthesizer for Exact {
    /// One program for all the examples together, or none. The problem's effort multiplies its own.
    fn synthesize(&self, problem: &Problem<'_>, runner: &Runner) -> Result<Vec<Program>, Error> {
        let dsl = problem.dsl()?;
        let exact = Self { effort: self.effort * problem.budget.effort, ..*self };
        let found = exact.smallest(problem.examples, &Questions::new(&dsl, self.memory)?, &dsl, runner);
        Ok(found
            .into_iter()
            .map(|found| found.0)
            .filter(|found| found.size() <= problem.budget.max_tests)
            .collect())
    }
}
