//! From a lesson to DreamCoder's recognition network.

use std::sync::Arc;

use retort_policies::Type;
use retort_train::{Choice, Course, RecognizerTrainer};

use super::DreamCoder;
use super::dreamcoder::features;
use super::questionnaire::Questionnaire;
use super::rehearsal::rewritten;
use crate::{Dream, Dreams, Error, Lesson, Runner};

/// DreamCoder's dreams in a lesson, and the units in a layer of its network.
const RECOGNIZER_DREAMS: usize = 20_000;
const RECOGNIZER_UNITS: usize = 128;
/// How many times each solved task stands among those dreams.
const REPLAYS: usize = 4;

impl DreamCoder {
    /// Trains a network from nothing, on short dreams and on solved tasks.
    pub(super) fn learn(&mut self, lesson: &Lesson<'_>, runner: &Runner) -> Result<(), Error> {
        let (grammar, questions) = (lesson.grammar, Questionnaire::new(lesson.grammar));
        let dreams = Dreams { count: RECOGNIZER_DREAMS, steps: (5, 15), restless: true, ..lesson.dreams };
        let dreams = rewritten(dreams, lesson.library, lesson, runner)?;
        let solved = Vec::from_iter(lesson.solved.iter().filter_map(|(task, body)| {
            Some(Dream {
                program: grammar.sequence(body)?,
                steps: grammar.dsl().steps(&task.steps).consistent()?,
            })
        }));
        let legal: [Arc<[usize]>; Type::ALL.len()] =
            Type::ALL.map(|hole| grammar.legal(hole).iter().map(|&id| usize::from(id)).collect());
        let lessons = Vec::from_iter(
            dreams.iter().chain(solved.iter().cycle().take(REPLAYS * solved.len())).map(|dream| {
                let choice = |&id| Choice {
                    legal: legal[grammar[id].result as usize].clone(),
                    chosen: usize::from(id),
                    count: 1.0,
                };
                retort_train::Lesson {
                    features: features(&questions, &dream.steps),
                    choices: dream.program.iter().map(choice).collect(),
                }
            }),
        );
        let course = Course { epochs: 3, batch: 64, seed: lesson.dreams.seed, ..Course::default() };
        let mut trainer =
            RecognizerTrainer::new(&lessons, grammar.productions().len(), RECOGNIZER_UNITS, course)?;
        while trainer.advance()?.is_some() {
            runner.go_on()?;
        }
        self.trained = Some((trainer.to_onnx(), lesson.library.clone()));
        Ok(())
    }
}
