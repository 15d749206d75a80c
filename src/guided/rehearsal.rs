//! From dreams to what a network is trained on.

use retort_policies::Expr;
use retort_train::Examples;

use super::Recipe;
use super::draft::Draft;
use super::phrasebook::{Phrasebook, saves_words};
use super::questionnaire::Questionnaire;
use super::relabel::Relabeller;
use crate::seeds::fingerprint;
use crate::{Dream, Dreams, Error, Functions, Lesson, Runner};

/// The dreams that are held at once, before they become examples.
const NIGHT: usize = 1 << 15;
/// The dreams that one thread rewrites together.
const LOT: usize = 2048;

impl Recipe {
    pub(super) fn examples(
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
pub(super) fn rewritten(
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
