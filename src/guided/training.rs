//! From a lesson to a trained network.

use std::path::Path;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use retort_neural::{Shape, T5Model, Tokenizer};
use retort_policies::{Expr, Head, Type};
use retort_train::{Choice, Course, Examples, RecognizerTrainer, T5, T5Trainer};

use super::draft::Draft;
use super::dreamcoder::features;
use super::phrasebook::{Phrasebook, one_word, parts_of_a_step, saves_words, test_words, word_for};
use super::questionnaire::Questionnaire;
use super::relabel::Relabeller;
use super::{DreamCoder, Recipe, T5Method, T5Variant, files};
use crate::grammar::fingerprint;
use crate::{Dream, Dreams, Error, Functions, Grammar, Lesson, Method, OutputFile, Progress, Runner};

/// The dreams that are held at once, before they become examples.
const NIGHT: usize = 1 << 15;
/// The dreams that one thread rewrites together.
const LOT: usize = 2048;
/// The work that a kill can lose, unless saving is slow.
const SAVE_EVERY: Duration = Duration::from_secs(30);
/// A compact model's highest rate in the first lesson, and in later ones.
const RATES: [f32; 2] = [2e-2, 4e-3];
/// How many times a course reports its loss.
const REPORTS: u64 = 20;
/// DreamCoder's dreams in a lesson, and the units in a layer of its network.
const RECOGNIZER_DREAMS: usize = 20_000;
const RECOGNIZER_UNITS: usize = 128;
/// How many times each solved task stands among those dreams.
const REPLAYS: usize = 4;

impl T5Method {
    pub(super) fn learn(&mut self, lesson: &Lesson<'_>, runner: &Runner) -> Result<(), Error> {
        let model = match (lesson.round, self.trained.as_ref()) {
            _ if self.variant == T5Variant::Untrained => {
                let (t5, tokenizer) = self.recipe.start(lesson, runner)?;
                t5.export(tokenizer)?
            }
            (1.., Some((model, _))) => {
                let (mut t5, mut tokenizer) = (T5::from_model(model)?, model.tokenizer().clone());
                add_functions(&mut t5, &mut tokenizer, lesson.grammar)?;
                self.fit(t5, tokenizer, false, lesson, runner)?
            }
            _ => {
                let (productions, mazes) = (lesson.grammar.productions(), lesson.mazes);
                let key =
                    fingerprint(format!("{} {:?} {productions:?} {mazes}", self.settings(), lesson.dreams));
                let mut first = self.first.lock().unwrap_or_else(PoisonError::into_inner);
                let model = match first.take_if(|(known, _)| *known == key) {
                    Some((_, model)) => model,
                    None => {
                        let (t5, tokenizer) = self.recipe.start(lesson, runner)?;
                        self.fit(t5, tokenizer, true, lesson, runner)?
                    }
                };
                first.insert((key, model)).1.clone()
            }
        };
        self.adopt(model, lesson.library.clone())
    }

    fn fit(
        &self,
        t5: T5,
        tokenizer: Tokenizer,
        is_first: bool,
        lesson: &Lesson<'_>,
        runner: &Runner,
    ) -> Result<T5Model, Error> {
        // An absent GPU is refused before the dreams are made.
        retort_oracles::Runtime::on(self.device)?;
        let (parts, stage) = (t5.shape().parts, usize::from(!is_first));
        let examples = self.recipe.examples(
            self.recipe.dreams[stage],
            &Phrasebook::new(lesson.grammar, &tokenizer, parts)?,
            parts,
            lesson,
            runner,
        )?;
        let usual = match parts {
            1 => Course::fine_tuning(),
            _ => Course { batch: 128, learning_rate: RATES[stage], ..Course::compact() },
        };
        let course = Course { epochs: self.recipe.epochs[stage], seed: lesson.dreams.seed, ..usual };
        let mut trainer = T5Trainer::new(t5, &examples, course, self.device, runner.thread_count())?;
        if let Some(path) = lesson.checkpoint.filter(|path| path.exists()) {
            let unreadable = |fault: String| Error::Unreadable { path: path.into(), fault };
            let saved = std::fs::read(path).map_err(|error| unreadable(error.to_string()))?;
            trainer = trainer.resume(&saved).map_err(|error| unreadable(error.to_string()))?;
        }
        runner.report(Progress::Placed(&trainer.placement()));
        follow(&mut trainer, lesson.checkpoint, runner)?;
        Ok(trainer.t5()?.export(tokenizer)?)
    }
}

/// Makes every update of a course, with reports, and with a checkpoint now and then and when it is stopped.
fn follow(trainer: &mut T5Trainer<'_>, checkpoint: Option<&Path>, runner: &Runner) -> Result<(), Error> {
    let (mut due, mut losses) = (Instant::now() + SAVE_EVERY, Vec::new());
    while !trainer.is_finished() {
        let progress = trainer.advance(|| runner.stop().is_requested())?;
        if let Some(retort_train::Progress { updates, total, loss }) = progress {
            losses.push(loss);
            if updates * REPORTS / total > (updates - 1) * REPORTS / total {
                let (count, sum) = (losses.len() as f32, losses.drain(..).sum::<f32>());
                runner.report(Progress::Trained { updates, total, loss: sum / count });
            }
        }
        if let Some(path) = checkpoint.filter(|_| progress.is_none() || Instant::now() > due) {
            let started = Instant::now();
            path.parent().map(files::make_folder).transpose()?;
            OutputFile::replacing(path)?.write(&trainer.checkpoint()?)?;
            due = Instant::now() + SAVE_EVERY.max(20 * started.elapsed());
        }
        progress.ok_or(Error::Stopped)?;
    }
    Ok(())
}

impl Recipe {
    /// The weights and the tokenizer before any lesson.
    fn start(&self, lesson: &Lesson<'_>, runner: &Runner) -> Result<(T5, Tokenizer), Error> {
        if let Some(name) = &self.pretrained {
            return pretrained(name, runner);
        }
        let Self { width, .. } = *self;
        if !(16..=1024).contains(&width) || !width.is_multiple_of(16) {
            return Err(Error::Setting(format!(
                "a compact model's width is a multiple of 16 up to 1024, not {width}"
            )));
        }
        let mut tokenizer = Tokenizer::from_words(["<start>"])?;
        let symbols = lesson.grammar.productions().iter().filter_map(|production| word_for(&production.head));
        for word in symbols.chain(test_words(&Questionnaire::new(lesson.grammar))) {
            tokenizer.add_word(&word)?;
        }
        let shape = Shape {
            width,
            heads: width / 16,
            units: 2 * width,
            encoder_layers: 1,
            decoder_layers: 3,
            parts: parts_of_a_step(lesson.grammar),
            ..Shape::compact(tokenizer.size())
        };
        Ok((T5::new(&shape, lesson.dreams.seed)?, tokenizer))
    }

    fn examples(
        &self,
        count: usize,
        book: &Phrasebook<'_>,
        parts: usize,
        lesson: &Lesson<'_>,
        runner: &Runner,
    ) -> Result<Examples, Error> {
        if !(1..=Dreams::MAX_COUNT).contains(&count) {
            return Err(Error::Setting(format!(
                "a lesson has 1 to {} dreams, not {count}",
                Dreams::MAX_COUNT
            )));
        }
        let (library, mut examples) =
            (lesson.library.only(|function| parts == 1 || saves_words(function)), Examples::default());
        for start in (0..count).step_by(NIGHT) {
            let seed = fingerprint((lesson.dreams.seed, start as u64));
            let night = Dreams {
                count: NIGHT.min(count - start),
                seed,
                restless: !self.paper_dreams,
                ..lesson.dreams
            };
            for dream in rewritten(night, &library, lesson, runner)? {
                runner.go_on()?;
                if let Some((steps, answer)) = dream.steps.consistent().zip(book.answer(&dream.program)) {
                    examples.push(&book.prompt(&steps)?, &answer, Draft::new(book, usize::MAX))?;
                }
            }
        }
        Ok(examples)
    }
}

/// Dreams with their programs in terms of these functions. A restless one gets a program that fits its steps.
fn rewritten(
    dreams: Dreams,
    library: &Functions,
    lesson: &Lesson<'_>,
    runner: &Runner,
) -> Result<Vec<Dream>, Error> {
    let (grammar, questions) = (lesson.grammar, Questionnaire::new(lesson.grammar));
    let (dreamt, relabeller) = (dreams.generate(grammar, lesson.mazes, runner)?, Relabeller::new(&questions));
    let lots = runner.map(&Vec::from_iter(dreamt.chunks(LOT)), |lot| {
        runner.go_on()?;
        let mut lot = lot.to_vec();
        if dreams.restless {
            lot.retain_mut(|dream| relabeller.program(&dream.steps).map(|own| dream.program = own).is_some());
        }
        // A program as drawn needs rewriting only if it may call functions that are not among these.
        if library.functions().len() != if dreams.restless { 0 } else { lesson.library.functions().len() } {
            let bodies: Option<Vec<Expr>> = lot.iter().map(|dream| grammar.program(&dream.program)).collect();
            for (dream, body) in lot.iter_mut().zip(library.compress(&bodies.unwrap_or_default())) {
                dream.program = grammar.sequence(&body).unwrap_or(std::mem::take(&mut dream.program));
            }
        }
        Ok(lot)
    })?;
    Ok(lots.into_iter().flatten().collect())
}

/// Gives a compact model a word for each new function, which starts out like the words that it stands for.
fn add_functions(t5: &mut T5, tokenizer: &mut Tokenizer, grammar: &Grammar) -> Result<(), Error> {
    let is_compact = t5.shape().parts > 1;
    for production in grammar.productions().iter().filter(|_| is_compact) {
        let (Head::Function(function), Some(word)) = (&production.head, word_for(&production.head)) else {
            continue;
        };
        if tokenizer.token(&word).is_none() {
            let mut like = Vec::new();
            function.body.walk(&mut |term| {
                let is_test_or_action =
                    term.head.parameters(Type::Bool).or(term.head.parameters(Type::Action)).is_some();
                like.extend(tokenizer.token(&one_word(term)).filter(|_| is_test_or_action));
            });
            t5.add_token(if like.is_empty() { &[0] } else { &like })?;
            tokenizer.add_word(&word)?;
        }
    }
    Ok(())
}

#[cfg(feature = "pretrained")]
fn pretrained(name: &str, runner: &Runner) -> Result<(T5, Tokenizer), Error> {
    let told = std::cell::Cell::new(Instant::now());
    let loaded = T5::pretrained(name, &|file, bytes| {
        if told.get().elapsed() > Duration::from_secs(2) {
            runner.report(Progress::Downloaded(file, bytes));
            told.set(Instant::now());
        }
        !runner.stop().is_requested()
    });
    runner.go_on()?;
    Ok(loaded?)
}

#[cfg(not(feature = "pretrained"))]
fn pretrained(name: &str, _: &Runner) -> Result<(T5, Tokenizer), Error> {
    Err(Error::Setting(format!("this build cannot load `{name}`: build it with `--features pretrained`")))
}

/// A model of the same shape and words that has learned nothing.
pub(super) fn with_random_weights(model: &T5Model) -> Result<T5Model, Error> {
    Ok(T5::new(model.shape(), 0)?.export(model.tokenizer().clone())?)
}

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
