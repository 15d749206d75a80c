//! DreamCoder (Ellis et al., 2021): enumeration under weights that a network gives each task.

use std::path::Path;

use retort_neural::Recognizer;
use retort_policies::{Expr, Program};

use super::questionnaire::Questionnaire;
use super::{files, no_model, other_language};
use crate::{
    Attempt, Enumeration, Error, Functions, Grammar, Lesson, Method, Problem, Runner, Steps, Synthesizer,
    Task,
};

/// An [`Enumeration`] for each task alone, under the weights that a recognition network gives to its productions.
///
/// The network learns from dreams and from solved tasks, and runs on the CPU. The productions are those of its own
/// library, whatever functions the grammar has.
///
/// ```
/// use retort_rl::policies::{Notation, Program, Vocabulary};
/// use retort_rl::{DreamCoder, Method, Player, Problem, Rollout, Runner, Seeds, Synthesizer, envs};
///
/// let (maze, runner) = (envs::make("MultiGrid-PerfectMazeSmall-v0", &[])?, Runner::new());
/// let rules = "if wall ahead -> left \n otherwise -> forward";
/// let agent = Program::parse(rules, Notation::Rules, &Vocabulary::of(maze.spaces())?)?;
/// let rollout = Rollout::new(&maze, Player::greedy(&agent)).keep_observations();
/// let episodes = rollout.play(Seeds::new(0, 2)?, &runner, Clone::clone)?;
///
/// let mut dreamcoder = DreamCoder::default();
/// dreamcoder.load_shipped()?;
/// let found = dreamcoder.synthesize(&Problem::new(&episodes, agent.vocabulary()), &runner)?;
/// assert_eq!(found.iter().map(Program::size).min(), Some(1));
/// # Ok::<(), retort_rl::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct DreamCoder {
    /// The search, and its work for each task.
    pub search: Enumeration,
    /// The network in ONNX, and the library that it was trained with.
    pub(super) trained: Option<(Vec<u8>, Functions)>,
}

impl DreamCoder {
    fn find(&self, tasks: &[Steps], plain: &Grammar, runner: &Runner) -> Result<Vec<Vec<Expr>>, Error> {
        let (onnx, library) = self.trained.as_ref().ok_or_else(|| no_model(self.name()))?;
        let (grammar, mut network) = (plain.with_functions(library.functions()), Recognizer::new(onnx)?);
        let questions = Questionnaire::new(&grammar);
        let sizes =
            [features(&questions, &Steps::new(grammar.dsl().side(), 0)).len(), grammar.productions().len()];
        if sizes != [network.features(), network.productions()] {
            let (features, productions) = (network.features(), network.productions());
            return Err(other_language(format_args!(
                "it has {features} features and {productions} productions"
            )));
        }
        let mut guided = Vec::new();
        for steps in tasks.iter().map(Steps::consistent) {
            runner.go_on()?;
            let weights =
                steps.as_ref().map(|steps| network.log_weights(&features(&questions, steps))).transpose()?;
            guided.push(steps.zip(weights));
        }
        runner.map(&guided, |task| {
            let Some((steps, weights)) = task else { return Ok(Vec::new()) };
            let weighted = grammar.weighted(&Vec::from_iter(weights.iter().copied().map(f64::from)))?;
            let found = self.search.search(&[steps.iter().collect()], &weighted, runner);
            runner.go_on().map(|()| found.concat())
        })
    }
}

/// For each action, its share of the steps, and from -1 to 1 how often each test holds on them.
pub(super) fn features(questions: &Questionnaire<'_>, steps: &Steps) -> Vec<f32> {
    let width = 1 + questions.tests.len();
    let mut counts = vec![0.0; width * questions.grammar.dsl().actions().len()];
    for step in steps.iter() {
        let row = &mut counts[width * questions.action(step)..];
        row[0] += 1.0;
        questions.answers(step).for_each(|test| row[1 + test] += 1.0);
    }
    for row in counts.chunks_exact_mut(width).filter(|row| row[0] > 0.0) {
        let taken = row[0];
        row.iter_mut().for_each(|count| *count = 2.0 * *count / taken - 1.0);
        row[0] = taken / steps.len() as f32;
    }
    counts
}

impl Method for DreamCoder {
    fn name(&self) -> &str {
        "dreamcoder"
    }

    fn settings(&self) -> String {
        self.search.settings()
    }

    fn solve(&self, tasks: &[Task], grammar: &Grammar, runner: &Runner) -> Result<Vec<Attempt>, Error> {
        let found = self.find(&Task::all_steps(tasks, grammar.dsl()), grammar, runner)?;
        Ok(found.into_iter().map(|programs| Attempt { programs, proved_smallest: false }).collect())
    }

    #[cfg_attr(not(feature = "train"), expect(unused_variables))]
    fn train(&mut self, lesson: &Lesson<'_>, runner: &Runner) -> Result<(), Error> {
        #[cfg(feature = "train")]
        return self.learn(lesson, runner);
        #[cfg(not(feature = "train"))]
        Err(Error::cannot_train())
    }

    fn save(&self, folder: &Path) -> Result<(), Error> {
        let (onnx, library) = self.trained.as_ref().ok_or_else(|| no_model(self.name()))?;
        files::save(folder, library, &[(files::RECOGNIZER, onnx)])
    }

    fn load_shipped(&mut self) -> Result<(), Error> {
        self.trained = Some((files::DREAMCODER[1].1.to_vec(), files::shipped_library(files::DREAMCODER)?));
        Ok(())
    }

    fn load(&mut self, folder: &Path) -> Result<(), Error> {
        let path = folder.join(files::RECOGNIZER);
        let onnx = retort_envs::input::read(&path, files::MAX_RECOGNIZER_BYTES)
            .map_err(|error| Error::unreadable(&path, error))?;
        Recognizer::new(&onnx).map_err(|error| Error::unreadable(&path, error))?;
        self.trained = Some((onnx, Functions::load(folder.join(files::LIBRARY))?));
        Ok(())
    }
}

impl Synthesizer for DreamCoder {
    /// The likeliest programs for all the examples together. The problem's effort multiplies its own.
    fn synthesize(&self, problem: &Problem<'_>, runner: &Runner) -> Result<Vec<Program>, Error> {
        let grammar = Grammar::new(problem.dsl()?);
        let scaled = Self {
            search: Enumeration { effort: self.search.effort * problem.budget.effort },
            ..self.clone()
        };
        match scaled.find(&[problem.steps(grammar.dsl())], &grammar, runner) {
            Err(Error::Stopped) => Ok(Vec::new()),
            found => Ok(problem.within_budget(&found?.concat())),
        }
    }
}
