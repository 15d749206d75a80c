//! From a lesson to a trained T5.

use std::path::Path;
use std::sync::PoisonError;
use std::time::{Duration, Instant};

use retort_neural::{Shape, T5Model, Tokenizer};
use retort_policies::{Head, Type};
use retort_train::{Course, T5, T5Trainer};

use super::phrasebook::{Phrasebook, one_word, parts_of_a_step, test_words, word_for};
use super::questionnaire::Questionnaire;
use super::{Recipe, T5Method, T5Variant};
use crate::output::{make_folder, replace};
use crate::seeds::fingerprint;
use crate::{Error, Grammar, Lesson, Method, Progress, Runner};

/// The work that a kill can lose, unless saving is slow.
const SAVE_EVERY: Duration = Duration::from_secs(30);
/// A compact model's highest rate in the first lesson, and in later ones.
const RATES: [f32; 2] = [2e-2, 4e-3];
/// How many times a course reports its loss.
const REPORTS: u64 = 20;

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
            let saved =
                retort_train::read_checkpoint(path).map_err(|error| Error::unreadable(path, error))?;
            trainer = trainer.resume(&saved).map_err(|error| Error::unreadable(path, error))?;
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
        if let Some(retort_train::Progress { updates, total, loss, .. }) = progress {
            losses.push(loss);
            if updates * REPORTS / total > (updates - 1) * REPORTS / total {
                let (count, sum) = (losses.len() as f32, losses.drain(..).sum::<f32>());
                runner.report(Progress::Trained { updates, total, loss: sum / count });
            }
        }
        if let Some(path) = checkpoint.filter(|_| progress.is_none() || Instant::now() > due) {
            let started = Instant::now();
            path.parent().map(make_folder).transpose()?;
            replace(path, trainer.checkpoint()?)?;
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
