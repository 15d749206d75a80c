use std::path::Path;

use retort_rl::{Attempt, Curriculum, Error, Exact, Learned, Lesson, Progress};
use tempfile::TempDir;

use super::*;

/// Solves exactly, and has for a model the size of the grammar at each lesson.
#[derive(Default)]
struct Pupil(Vec<u8>);

impl Method for Pupil {
    fn name(&self) -> &str {
        "pupil"
    }

    fn settings(&self) -> String {
        String::new()
    }

    fn solve(&self, tasks: &[Task], grammar: &Grammar, runner: &Runner) -> Result<Vec<Attempt>, Error> {
        assert_eq!(
            self.0.last(),
            Some(&(grammar.productions().len() as u8)),
            "it solves under the grammar it was taught"
        );
        Exact::default().solve(tasks, grammar, runner)
    }

    fn train(&mut self, lesson: &Lesson<'_>, runner: &Runner) -> Result<(), Error> {
        let (grammar, dsl) = (lesson.grammar, lesson.grammar.dsl());
        assert_eq!((self.0.len(), lesson.solved.is_empty()), (lesson.round, lesson.round == 0));
        for (task, body) in lesson.solved {
            assert!(grammar.sequence(body).is_some() && dsl.imitates(body, &dsl.steps(&task.steps)));
        }
        assert_eq!(Dreams { count: 3, ..lesson.dreams }.generate(grammar, lesson.mazes, runner)?.len(), 3);
        self.0.push(grammar.productions().len() as u8);
        Ok(())
    }

    fn save(&self, folder: &Path) -> Result<(), Error> {
        std::fs::create_dir_all(folder).and_then(|()| std::fs::write(folder.join("model"), &self.0)).unwrap();
        Ok(())
    }

    fn load(&mut self, folder: &Path) -> Result<(), Error> {
        self.0 = std::fs::read(folder.join("model")).unwrap();
        Ok(())
    }
}

fn learn(folder: &Path, runner: &Runner, change: impl Fn(&mut Curriculum<'_>)) -> Result<Learned, Error> {
    let (maze, episodes) = (env(SMALL_MAZE), walks(12));
    let mut plan = Curriculum::new(&maze, &episodes[..8], &episodes[8..]);
    (plan.cut.min_return, plan.max_length) = (None, 8);
    change(&mut plan);
    let mut learned = plan.run(&mut Pupil::default(), folder, runner)?;
    learned.rounds.iter_mut().for_each(|round| round.score.seconds = 0.0);
    learned.scores.iter_mut().for_each(|(_, score)| score.seconds = 0.0);
    Ok(learned)
}

#[test]
fn a_run_that_is_stopped_at_every_save_ends_as_an_unbroken_one() {
    let folders = [(); 2].map(|()| TempDir::new().unwrap());
    let unbroken = learn(folders[0].path(), &Runner::new().threads(1), |_| {}).unwrap();
    assert_eq!(unbroken.rounds.iter().map(|round| round.length.unwrap()).collect::<Vec<_>>(), [5, 6, 7, 8]);
    let mut stops = 0;
    let resumed = loop {
        let runner = Runner::new();
        let stop = runner.stop().clone();
        match learn(folders[1].path(), &runner.on_progress(move |_: &Progress<'_>| stop.request()), |_| {}) {
            Err(Error::Stopped) => stops += 1,
            other => break other.unwrap(),
        }
    };
    assert_eq!((stops, resumed), (8, unbroken));
    let error = learn(folders[1].path(), &Runner::new(), |plan| plan.cut.grows_uniform = false).unwrap_err();
    assert!(error.to_string().contains("differs in its growth of uniform tasks"), "{error}");
}

#[test]
fn learning_stops_at_the_first_round_that_adds_no_function() {
    let (folder, runner) = (TempDir::new().unwrap(), Runner::new());
    let full = learn(folder.path(), &runner, |plan| (plan.max_length, plan.growth) = (30, 100)).unwrap();
    let (last, earlier) = full.rounds.split_last().unwrap();
    assert!(last.new_functions == 0 && last.length < Some(30), "{last:?}");
    assert!(!earlier.is_empty() && earlier.iter().all(|round| round.new_functions > 0));
    let whole = learn(folder.path(), &runner, |plan| plan.lengthens = false).unwrap();
    assert_eq!((whole.name.as_str(), whole.rounds[0].length), ("pupil-no-curriculum", None));
    let bare = learn(folder.path(), &runner, |plan| plan.learns_library = false).unwrap();
    assert_eq!((bare.rounds.len(), bare.library.functions().len()), (1, 0));
}

#[test]
fn a_stored_checkpoint_opens_and_another_version_does_not() {
    let (folder, sample) = (TempDir::new().unwrap(), include_str!("samples/checkpoint.json"));
    let load = |text: &str| {
        std::fs::write(folder.path().join("checkpoint.json"), text).unwrap();
        Learned::load(folder.path())
    };
    let learned = load(sample).unwrap().unwrap();
    assert_eq!((learned.name.as_str(), learned.memory, learned.curriculum), ("exact", false, true));
    assert_eq!((learned.rounds[0].length, learned.rounds[0].score.tasks), (Some(5), 7));
    assert_eq!((learned.whole().unwrap().mean_tests, learned.library.functions().len()), (Some(5.0), 3));
    // Nothing in it is lost.
    assert_eq!(serde_json::json!(learned), sample.parse::<serde_json::Value>().unwrap());
    assert!(
        load(&sample.replacen("\"format\":1", "\"format\":2", 1))
            .unwrap_err()
            .to_string()
            .contains("version 2")
    );
    assert!(load(&sample[..100]).unwrap_err().to_string().contains("not a checkpoint"));
}
