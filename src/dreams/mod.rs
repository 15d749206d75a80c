//! Random programs, and what they do in the training mazes: the data that a model is trained on.

mod drawer;
mod unrest;

use std::convert::identity;

use foldhash::HashSet;
use rand::RngExt;
use retort_envs::{Env, EnvSpec, Observations};
use retort_policies::Expr;

use drawer::Drawer;
use unrest::Unrest;

use crate::grammar::Columns;
use crate::seeds::{Generator, Purpose, fingerprint, generator};
use crate::{Dsl, Error, Grammar, ProductionId, Runner, Steps};

/// The paper's Figure 2.
const MAZES: &str = "PerfectMazeSmall PerfectMazeMedium PerfectMazeLarge PerfectMazeXL NineRooms NineRoomsFewerDoors \
    SixteenRooms SixteenRoomsFewerDoors Labyrinth Labyrinth2 SmallCorridor LargeCorridor Maze Maze2 Maze3";
/// Dreams are made in lots of this many, each with a generator of its own.
const LOT: usize = 1024;
/// The lots drawn at once.
const LOTS: usize = 16;
/// The grammar is taken to be exhausted once so many draws have each added fewer programs than this.
const FRUITLESS_DRAWS: usize = 16;
const FRUITFUL: usize = 64;

/// The chance that a restless dream starts a new episode before the last has ended.
const NEW_MAZE: f64 = 0.125;

/// One training example.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dream {
    /// The program's productions. [`Grammar::program`] gives the term.
    pub program: Vec<ProductionId>,
    /// What it saw and did. [`Dsl::prompt`] gives the paper's text.
    pub steps: Steps,
}

/// How training examples are made. The defaults are the paper's.
///
/// ```
/// use retort_rl::{Dreams, Dsl, Grammar, Runner};
///
/// let mazes = Dreams::mazes()?;
/// let grammar = Grammar::new(Dsl::new(mazes.spaces(), [])?);
/// let dreams = Dreams { count: 10, ..Dreams::default() }.generate(&grammar, &mazes, &Runner::new())?;
/// let program = grammar.program(&dreams[0].program).unwrap();
/// assert!(grammar.dsl().imitates(&program, &dreams[0].steps));
/// # Ok::<(), retort_rl::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dreams {
    /// How many.
    pub count: usize,
    /// The most levels in a program.
    pub depth: usize,
    /// The fewest and the most steps that one is run for. Reaching the goal ends it early.
    pub steps: (usize, usize),
    /// Whether to leave out programs with a condition that is always the same or an `if` that makes no difference,
    /// and those that mean the same as an earlier one.
    pub distinct: bool,
    /// Whether the program is overruled by a random action wherever a view comes again, and now and then elsewhere, so
    /// that it gets about the maze as an agent does. Each view is kept once, with the last action taken on it, and
    /// one dream mostly starts where the last ended. The program then no longer imitates the steps.
    pub restless: bool,
    /// The source of every random choice.
    pub seed: u64,
}

impl Default for Dreams {
    fn default() -> Self {
        Self { count: 50_000, depth: 6, steps: (5, 50), distinct: false, restless: false, seed: 0 }
    }
}

impl Dreams {
    /// The most that are made at once.
    pub const MAX_COUNT: usize = 2_000_000;

    /// The paper's training mazes, as one environment.
    pub fn mazes() -> Result<EnvSpec, Error> {
        let parts = MAZES.split(' ').map(|name| retort_envs::make(&format!("MultiGrid-{name}-v0"), &[]));
        Ok(EnvSpec::mixture(parts.collect::<Result<_, _>>()?)?)
    }

    /// Draws programs from the grammar, and runs each in `mazes` from the start of an episode.
    pub fn generate(&self, grammar: &Grammar, mazes: &EnvSpec, runner: &Runner) -> Result<Vec<Dream>, Error> {
        let mut dreams = Vec::new();
        self.generate_in_lots(grammar, mazes, runner, identity, |lot| {
            dreams.extend(lot);
            Ok(())
        })?;
        Ok(dreams)
    }

    /// The same dreams, a lot at a time. `finish` works on any thread, and `take` gets its results in order.
    pub(crate) fn generate_in_lots<T: Send>(
        &self,
        grammar: &Grammar,
        mazes: &EnvSpec,
        runner: &Runner,
        finish: impl Fn(Vec<Dream>) -> T + Sync,
        take: impl FnMut(T) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let seeing = Dsl::new(mazes.spaces(), [])?;
        if seeing.side() != grammar.dsl().side() || mazes.spaces().action != grammar.dsl().spaces().action {
            return Err(Error::Setting(format!(
                "{mazes} has another view or other actions than the grammar"
            )));
        }
        let programs = self.programs(grammar, runner)?;
        let lots: Vec<(usize, &[Vec<ProductionId>])> = programs.chunks(LOT).enumerate().collect();
        let dream_lot = |&(lot, programs): &(usize, &[Vec<ProductionId>])| {
            runner.go_on()?;
            let (mut env, mut rng) = (mazes.make()?, self.generator(2 * lot + 1));
            let mut is_over = true;
            let dream = |program: &Vec<ProductionId>| {
                let body = grammar.program(program).ok_or(Error::NoProgram)?;
                let steps = self.run(&body, &seeing, &mut *env, &mut is_over, &mut rng)?;
                Ok(Dream { program: program.clone(), steps })
            };
            programs.iter().map(dream).collect::<Result<_, Error>>().map(&finish)
        };
        runner.map_in_turn(&lots, dream_lot, take)
    }

    /// The programs alone.
    pub fn programs(&self, grammar: &Grammar, runner: &Runner) -> Result<Vec<Vec<ProductionId>>, Error> {
        let (fewest, most) = self.steps;
        if self.count > Self::MAX_COUNT
            || !(1..=16).contains(&self.depth)
            || ![1, fewest, most, 1000].is_sorted()
        {
            let limits = "have a depth of 1 to 16, and take 1 to 1000 steps";
            return Err(Error::Setting(format!("dreams number up to {}, {limits}", Self::MAX_COUNT)));
        }
        let chances: Vec<f64> = grammar.productions().iter().map(|one| one.log_probability.exp()).collect();
        let probes = Columns::random(grammar.dsl().side(), grammar.dsl().kinds(), 4);
        let (mut programs, mut meanings, mut lots, mut fruitless) =
            (Vec::new(), HashSet::default(), 0..LOTS, 0);
        while programs.len() < self.count {
            let drawn = runner.map(&lots.clone().collect::<Vec<_>>(), |lot| {
                let (probes, rng) = (self.distinct.then_some(&probes), self.generator(2 * lot));
                let mut drawer = Drawer::new(grammar, &chances, probes, rng);
                let draw = |_| runner.go_on().map(|()| drawer.program(self.depth)).transpose();
                (0..LOT).filter_map(draw).collect::<Result<Vec<_>, Error>>()
            })?;
            let (before, fresh) = (programs.len(), drawn.into_iter().flatten());
            programs.extend(
                fresh.filter(|(_, meaning)| !self.distinct || meanings.insert(*meaning)).map(|one| one.0),
            );
            (lots, fruitless) =
                (lots.end..lots.end + LOTS, fruitless + usize::from(programs.len() < before + FRUITFUL));
            if fruitless == FRUITLESS_DRAWS && programs.len() < self.count {
                return Err(Error::Setting(format!(
                    "the grammar gives only about {before} such programs at this depth"
                )));
            }
        }
        programs.truncate(self.count);
        Ok(programs)
    }

    fn generator(&self, stream: usize) -> Generator {
        generator(Purpose::Dreams, fingerprint((self.seed, stream as u64)))
    }

    fn run(
        &self,
        program: &Expr,
        dsl: &Dsl,
        env: &mut dyn Env,
        is_over: &mut bool,
        rng: &mut Generator,
    ) -> Result<Steps, Error> {
        let length = rng.random_range(self.steps.0..=self.steps.1);
        let (mut steps, mut seen) =
            (Steps::new(dsl.side(), length), Observations::new(env.observation_space()));
        seen.push_blank();
        if !self.restless || *is_over || rng.random_bool(NEW_MAZE) {
            env.reset(rng.random::<u64>() | 1 << 63)?;
        }
        let mut unrest = self.restless.then(|| Unrest::new(dsl, rng));
        for _ in 0..length {
            env.observe(&mut seen.at_mut(0))?;
            let action = dsl.record(seen.at(0), &mut steps, |step| {
                let overruling = unrest.as_mut().and_then(|unrest| unrest.action(step, rng));
                overruling.or_else(|| dsl.act(program, step)).unwrap_or(0)
            });
            *is_over = env.step(action.into())?.is_last();
            if *is_over {
                break;
            }
        }
        Ok(if self.restless { steps.distinct().0 } else { steps })
    }
}
