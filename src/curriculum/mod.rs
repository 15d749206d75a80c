//! The paper's Algorithm 1: solve tasks, learn functions from the solutions, lengthen the tasks, and repeat.

mod checkpoint;
mod figures;
mod graph;
mod plot;
mod svg;

use std::num::NonZeroUsize;
use std::path::Path;

use retort_envs::EnvSpec;
use serde_json::json;

pub use checkpoint::Learned;
use checkpoint::{Checkpoint, Solved};
pub use figures::write_figures;

use crate::seeds::{Purpose, generator};
use crate::{
    Cut, Dreams, Dsl, Episode, Error, Functions, Grammar, Imitation, Lesson, Method, Progress, Round, Runner,
    Seeds, Task,
};

/// The length of the first tasks.
const FIRST_LENGTH: usize = 5;

/// Learns a library for one method, and scores the result on other episodes.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Curriculum<'a> {
    /// The environment of the episodes.
    pub env: &'a EnvSpec,
    /// The episodes to learn from.
    pub training: &'a [Episode],
    /// The episodes to score on.
    pub evaluation: &'a [Episode],
    /// How episodes become tasks. Its length is replaced by each round's.
    pub cut: Cut,
    /// The longest tasks, for learning and for scoring.
    pub max_length: usize,
    /// The most rounds.
    pub max_rounds: usize,
    /// The most that the library grows by in a round. Every function that saves a symbol would be hundreds.
    pub growth: usize,
    /// Whether tasks start short. If not, every round is on whole episodes.
    pub lengthens: bool,
    /// Whether functions are learned. If not, there is one round.
    pub learns_library: bool,
    /// The source of the dreams.
    pub seed: u64,
}

impl<'a> Curriculum<'a> {
    /// The paper's curriculum, up to length 30.
    pub fn new(env: &'a EnvSpec, training: &'a [Episode], evaluation: &'a [Episode]) -> Self {
        let cut = Cut::paper(FIRST_LENGTH);
        Self {
            env,
            training,
            evaluation,
            cut,
            max_length: 30,
            max_rounds: 26,
            growth: 3,
            lengthens: true,
            learns_library: true,
            seed: 0,
        }
    }

    /// Seeds for the episodes to learn from, which no seed that a user chooses can meet.
    #[doc(hidden)]
    pub fn training_seeds(seed: u64, count: usize) -> Seeds<'static> {
        Seeds::for_fitting(&mut generator(Purpose::Examples, seed), count)
    }

    /// Runs in a folder of its own inside `folder`, saving after each round, and goes on from what it finds there.
    pub fn run(&self, method: &mut dyn Method, folder: &Path, runner: &Runner) -> Result<Learned, Error> {
        self.check()?;
        let plain = Grammar::new(Dsl::new(self.env.spaces(), self.training)?);
        let mut saved = Checkpoint::open(folder, self.start(method, &plain))?;
        if saved.learned.lessons > 0 {
            method.load(&saved.model_folder())?;
        }
        while !saved
            .learned
            .rounds
            .last()
            .is_some_and(|last| self.ends_with(last, saved.learned.rounds.len()))
        {
            self.train(method, &plain, &mut saved, runner)?;
            self.round(method, &plain, &mut saved, runner)?;
        }
        if saved.learned.rounds.last().is_some_and(|last| last.new_functions > 0) {
            self.train(method, &plain, &mut saved, runner)?;
        }
        let grammar = saved.learned.library.grammar(&plain)?;
        let lengths = (FIRST_LENGTH..=self.max_length).map(Some).chain([None]);
        for length in lengths.skip(saved.learned.scores.len()) {
            let score =
                Imitation::run(method, &self.tasks(self.evaluation, length), &grammar, runner)?.score();
            saved.learned.scores.push((length, score.clone()));
            saved.save()?;
            runner.report(Progress::Evaluated(length, &score));
        }
        Ok(saved.learned)
    }

    fn check(&self) -> Result<(), Error> {
        if !(FIRST_LENGTH..=1000).contains(&self.max_length) {
            Err(Error::Setting(format!("the longest tasks must have {FIRST_LENGTH} to 1000 steps")))
        } else if [self.training, self.evaluation]
            .iter()
            .any(|episodes| self.tasks(episodes, None).is_empty())
        {
            Err(Error::Setting("no episode has the least return: play more episodes, or lower it".into()))
        } else {
            Ok(())
        }
    }

    fn start(&self, method: &dyn Method, plain: &Grammar) -> Learned {
        let unless = |is_on: bool, mark: &'static str| if is_on { "" } else { mark };
        let name = [
            method.name(),
            unless(self.lengthens, "-no-curriculum"),
            unless(self.learns_library, "-no-library"),
        ];
        let checksum = |episodes: &[Episode]| {
            let mut sum = crc32fast::Hasher::new();
            for episode in episodes {
                episode.observations.iter().for_each(|seen| sum.update(bytemuck::cast_slice(seen.words())));
                episode.actions.iter().for_each(|&action| sum.update(&[action as u8]));
            }
            sum.finalize()
        };
        let protocol = json!({
            "environment": self.env.to_string(),
            "training episodes": checksum(self.training),
            "evaluation episodes": checksum(self.evaluation),
            "least return": self.cut.min_return.map(|least| least.to_string()),
            "growth of uniform tasks": self.cut.grows_uniform,
            "longest tasks": self.max_length,
            "seed": self.seed,
        });
        let settings =
            format!("{}, {} rounds, {} functions a round", method.settings(), self.max_rounds, self.growth);
        Learned::new(
            name.concat(),
            method,
            self.lengthens,
            settings,
            protocol,
            Functions::new(plain.dsl().vocabulary().clone()),
        )
    }

    fn ends_with(&self, last: &Round, rounds: usize) -> bool {
        last.new_functions == 0 || rounds >= self.max_rounds || FIRST_LENGTH + rounds > self.max_length
    }

    fn tasks(&self, episodes: &[Episode], length: Option<usize>) -> Vec<Task> {
        Cut { length: length.and_then(NonZeroUsize::new), ..self.cut }.tasks(episodes)
    }

    /// Gives the lesson of the coming round, unless it was given before a kill.
    fn train(
        &self,
        method: &mut dyn Method,
        plain: &Grammar,
        saved: &mut Checkpoint,
        runner: &Runner,
    ) -> Result<(), Error> {
        let (round, library) = (saved.learned.rounds.len(), &saved.learned.library);
        if saved.learned.lessons > round {
            return Ok(());
        }
        let tasks = saved.learned.solved.iter().map(|solved| solved.task(self.training));
        let tasks = tasks
            .collect::<Option<Vec<Task>>>()
            .ok_or_else(|| saved.fault("a solved task is not in the episodes"))?;
        let solved: Vec<_> = tasks.into_iter().zip(library.compress(&saved.programs(plain)?)).collect();
        let mazes = Some(Dreams::mazes()?).filter(|mazes| {
            let side = Dsl::new(mazes.spaces(), []).map(|dsl| dsl.side());
            side.is_ok_and(|side| side == plain.dsl().side())
                && mazes.spaces().action == self.env.spaces().action
        });
        let (grammar, mazes) = (&library.grammar(plain)?, mazes.as_ref().unwrap_or(self.env));
        let (lesson, checkpoint) = (
            Lesson::of_round(round, grammar, library, mazes, self.seed),
            saved.model_folder().join("training.checkpoint"),
        );
        method.train(&Lesson { solved: &solved, checkpoint: Some(&checkpoint), ..lesson }, runner)?;
        saved.save_model(method)
    }

    fn round(
        &self,
        method: &dyn Method,
        plain: &Grammar,
        saved: &mut Checkpoint,
        runner: &Runner,
    ) -> Result<(), Error> {
        let length = self.lengthens.then_some(FIRST_LENGTH + saved.learned.rounds.len());
        let tasks = self.tasks(self.training, length);
        let imitation = Imitation::run(method, &tasks, &saved.learned.library.grammar(plain)?, runner)?;
        for (task, solution) in tasks.iter().zip(&imitation.solutions) {
            if let Some(new) = solution.programs.first().map(|(body, _)| Solved::new(task, body)) {
                saved.learned.solved.retain(|old| !old.is_for_task_of(&new));
                saved.learned.solved.push(new);
            }
        }
        let (mut library, mut new_functions) = (saved.learned.library.clone(), 0);
        if self.learns_library && method.uses_library() {
            let most = library.functions().len().saturating_add(self.growth);
            new_functions = library.learn_from(&saved.programs(plain)?, most, runner)?;
        }
        if new_functions > 0 {
            saved.learned.library = library;
        }
        let round = Round {
            length,
            score: imitation.score(),
            new_functions,
            functions: saved.learned.library.functions().len(),
        };
        saved.learned.rounds.push(round.clone());
        saved.save()?;
        runner.report(Progress::Learned(&round));
        Ok(())
    }
}
