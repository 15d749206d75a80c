//! The paper's baseline: every program of a grammar, the likeliest first.

mod deriver;

use std::ops::ControlFlow::{Break, Continue};

use retort_policies::{Expr, Program, Type};

use deriver::Deriver;

use crate::grammar::Columns;
use crate::imitation::Questions;
use crate::{Attempt, Error, Grammar, Method, Problem, Runner, Step, Synthesizer, Task};

/// The work that one core does in about a second.
const WORK_A_SECOND: f64 = 1.5e9;
/// One enumeration serves tasks with up to this many steps in all. More would not fit the caches.
const BATCH_STEPS: usize = 2048;

/// Top-down typed enumeration in order of probability, which keeps the likeliest programs for each task.
///
/// Each program is run once, on the steps of all tasks side by side, and the tasks pool their work.
///
/// ```
/// use retort_rl::policies::{Notation, Program, Vocabulary};
/// use retort_rl::{Enumeration, Player, Problem, Rollout, Runner, Seeds, Synthesizer, envs};
///
/// let (maze, runner) = (envs::make("MultiGrid-PerfectMazeSmall-v0", &[])?, Runner::new());
/// let rules = "if wall ahead -> left \n otherwise -> forward";
/// let agent = Program::parse(rules, Notation::Rules, &Vocabulary::of(maze.spaces())?)?;
/// let rollout = Rollout::new(&maze, Player::greedy(&agent)).keep_observations();
/// let episodes = rollout.play(Seeds::new(0, 2)?, &runner, Clone::clone)?;
///
/// let found = Enumeration::default().synthesize(&Problem::new(&episodes, agent.vocabulary()), &runner)?;
/// assert_eq!(found[0].size(), 1);
/// # Ok::<(), retort_rl::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Enumeration {
    /// The work for each solvable task, where 1 is about a second of one core. Work is counted, not timed.
    pub effort: f64,
}

impl Default for Enumeration {
    fn default() -> Self {
        Self { effort: 0.1 }
    }
}

impl Enumeration {
    /// The programs kept for a task, as in the paper.
    pub const KEPT: usize = 5;

    /// The likeliest programs for each task. A task here is any steps, and none may be empty.
    pub(crate) fn search(
        &self,
        tasks: &[Vec<Step<'_>>],
        grammar: &Grammar,
        runner: &Runner,
    ) -> Vec<Vec<Expr>> {
        // Each task is followed by one spare bit, in which a carry shows whether all its steps are right.
        let (mut steps, mut spares) = (Vec::new(), Vec::new());
        for task in tasks {
            steps.extend(task.iter().chain(task.last()));
            spares.push(steps.len() - 1);
        }
        let columns = Columns::of(grammar.dsl(), &steps);
        let wanted = columns.spread(Type::Action, steps.iter().map(|step| step.action));
        let bits = |is_set: &dyn Fn(usize) -> bool| {
            columns.spread(Type::Bool, (0..steps.len()).map(|bit| is_set(bit).into()))
        };
        let is_spare = |bit: usize| spares.binary_search(&bit).is_ok();
        let (inside, mut open) = (bits(&|bit| !is_spare(bit)), bits(&is_spare));

        let (mut found, mut unfinished) = (vec![Vec::new(); tasks.len()], tasks.len());
        let work = (self.effort * WORK_A_SECOND * tasks.len() as f64) as u64;
        let _ = Deriver::new(grammar, &columns, work, runner.stop()).programs(&mut |program| {
            let (right, mut carry) = (columns.equal(&program.value, &wanted), false);
            for (word, ((right, inside), open)) in right.iter().zip(&inside).zip(&mut open).enumerate() {
                let sum;
                (sum, carry) = (!right & inside).carrying_add(*inside, carry);
                let mut solved = !sum & *open;
                while solved != 0 {
                    let bit = solved.trailing_zeros() as usize;
                    let programs = &mut found[spares.partition_point(|&spare| spare < 64 * word + bit)];
                    programs.extend(grammar.program(&program.sequence));
                    if programs.len() == Self::KEPT {
                        (*open, unfinished) = (*open ^ 1 << bit, unfinished - 1);
                    }
                    solved &= solved - 1;
                }
            }
            if unfinished == 0 { Break(()) } else { Continue(()) }
        });
        found
    }
}

impl Method for Enumeration {
    fn name(&self) -> &str {
        "search"
    }

    fn settings(&self) -> String {
        format!("effort {}", self.effort)
    }

    fn solve(&self, tasks: &[Task], grammar: &Grammar, runner: &Runner) -> Result<Vec<Attempt>, Error> {
        let questions = Questions::new(grammar.dsl(), false)?;
        let solvable = runner.map(tasks, |task| {
            let is_solvable =
                task.steps.steps() > 0 && questions.answers(std::slice::from_ref(&task.steps)).is_some();
            runner.go_on().map(|()| is_solvable.then(|| grammar.dsl().steps(&task.steps)))
        })?;
        let (mut batches, mut room) = (Vec::<Vec<Vec<Step<'_>>>>::new(), 0);
        for steps in solvable.iter().flatten() {
            match batches.last_mut() {
                Some(batch) if steps.len() < room => batch.push(steps.iter().collect()),
                _ => {
                    batches.push(vec![steps.iter().collect()]);
                    room = BATCH_STEPS;
                }
            }
            room = room.saturating_sub(steps.len() + 1);
        }
        let found =
            runner.map(&batches, |batch| runner.go_on().map(|()| self.search(batch, grammar, runner)))?;
        runner.go_on()?;
        let mut found = found.into_iter().flatten();
        let programs =
            solvable.iter().map(|steps| steps.as_ref().and_then(|_| found.next()).unwrap_or_default());
        Ok(programs.map(|programs| Attempt { programs, proved_smallest: false }).collect())
    }
}

impl Synthesizer for Enumeration {
    /// The likeliest programs for all the examples together. The problem's effort multiplies its own.
    fn synthesize(&self, problem: &Problem<'_>, runner: &Runner) -> Result<Vec<Program>, Error> {
        let grammar = Grammar::new(problem.dsl()?);
        let (steps, scaled) =
            (problem.steps(grammar.dsl()), Self { effort: self.effort * problem.budget.effort });
        Ok(problem.within_budget(&scaled.search(&[steps.iter().collect()], &grammar, runner).concat()))
    }
}
