//! What a T5 learns from.

use std::collections::HashMap;
use std::sync::Arc;

use retort_neural::{Constraint, Shape, Token};

use crate::TrainError;
use crate::error::require;

/// Prompts and their answers, with the tokens that were legal at each place of an answer.
///
/// The loss is that of choosing among the legal tokens alone, so a forced token costs nothing.
#[derive(Clone, Debug, Default)]
pub struct Examples {
    list: Vec<Example>,
    /// Each set of legal tokens, once and in order.
    sets: Vec<Arc<[Token]>>,
    places: HashMap<Arc<[Token]>, u32>,
}

#[derive(Clone, Debug)]
pub(super) struct Example {
    pub prompt: Box<[Token]>,
    pub answer: Box<[Token]>,
    sets: Box<[u32]>,
}

/// Some examples, and the tokens that are legal anywhere in them.
pub(super) struct Batch<'a> {
    source: &'a Examples,
    pub examples: Vec<&'a Example>,
}

impl Examples {
    /// Adds an example whose answer obeys the constraint and completes it.
    pub fn push(
        &mut self,
        prompt: &[Token],
        answer: &[Token],
        mut constraint: impl Constraint,
    ) -> Result<(), TrainError> {
        let mut masks = Vec::new();
        for (place, &token) in answer.iter().enumerate() {
            let mut legal = Vec::new();
            if !constraint.is_complete() {
                constraint.legal(&mut legal);
            }
            check_legal(token, place, &legal)?;
            constraint.push(token);
            masks.push(legal);
        }
        require(constraint.is_complete(), "an answer ends before it is complete")?;
        self.push_masked(prompt, answer, masks)
    }

    /// Adds an example with a list of the legal tokens for each place of its answer.
    pub fn push_masked(
        &mut self,
        prompt: &[Token],
        answer: &[Token],
        legal: Vec<impl AsRef<[Token]>>,
    ) -> Result<(), TrainError> {
        require(legal.len() == answer.len(), "an answer needs one set of legal tokens for each of its own")?;
        let mut sets = Vec::new();
        for (place, (&token, legal)) in answer.iter().zip(&legal).enumerate() {
            let mut legal = legal.as_ref().to_vec();
            check_legal(token, place, &legal)?;
            legal.sort_unstable();
            legal.dedup();
            sets.push(self.places.get(&legal[..]).copied().unwrap_or_else(|| self.add_set(legal.into())));
        }
        self.list.push(Example { prompt: prompt.into(), answer: answer.into(), sets: sets.into() });
        Ok(())
    }

    fn add_set(&mut self, set: Arc<[Token]>) -> u32 {
        let place = self.sets.len() as u32;
        self.places.insert(set.clone(), place);
        self.sets.push(set);
        place
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(super) fn check(&self, shape: &Shape) -> Result<(), TrainError> {
        for Example { prompt, answer, .. } in &self.list {
            shape.check_prompt(prompt)?;
            shape.check_sequence(answer)?;
        }
        Ok(self.sets.iter().try_for_each(|set| shape.check_tokens(set))?)
    }

    pub(super) fn checksum(&self) -> u32 {
        let own = self.list.iter().flat_map(|example| [&*example.prompt, &example.answer, &example.sets]);
        let mut digest = crc32fast::Hasher::new();
        for list in own.chain(self.sets.iter().map(|set| &**set)) {
            digest.update(&Vec::from_iter(
                list.iter().chain([&u32::MAX]).flat_map(|number| number.to_le_bytes()),
            ));
        }
        digest.finalize()
    }

    pub(super) fn prompt_len(&self, place: usize) -> usize {
        self.list[place].prompt.len()
    }

    pub(super) fn batch(&self, places: impl IntoIterator<Item = usize>) -> Batch<'_> {
        Batch { source: self, examples: places.into_iter().map(|place| &self.list[place]).collect() }
    }
}

fn check_legal(token: Token, place: usize, legal: &[Token]) -> Result<(), TrainError> {
    require(legal.contains(&token), format_args!("token {token} is not legal at place {place} of an answer"))
}

impl Example {
    /// What the decoder reads before each token of the answer.
    pub fn decoder_input(&self, start: Token) -> impl Iterator<Item = Token> {
        [start].into_iter().chain(self.answer.iter().copied()).take(self.answer.len())
    }

    pub fn tokens(&self, shape: &Shape) -> usize {
        self.prompt.len() / shape.parts + self.answer.len()
    }
}

impl<'a> Batch<'a> {
    pub fn part(&self, examples: &[&'a Example]) -> Self {
        Self { source: self.source, examples: examples.into() }
    }

    /// Each token of an answer, with those that were legal in its place.
    pub fn choices(&self, example: &'a Example) -> impl Iterator<Item = (Token, &'a [Token])> + use<'a> {
        let sets = &self.source.sets;
        example.answer.iter().copied().zip(example.sets.iter().map(|&set| &*sets[set as usize]))
    }

    /// The weight of each choice in the mean loss. A forced token is no choice.
    pub fn choice_weight(&self) -> f32 {
        let choices = self.examples.iter().flat_map(|example| self.choices(example));
        (choices.filter(|(_, legal)| legal.len() > 1).count().max(1) as f32).recip()
    }

    /// In order, the tokens that are legal somewhere, and these others.
    pub fn candidates(&self, others: impl IntoIterator<Item = Token>) -> Vec<Token> {
        let in_order = |mut list: Vec<u32>| {
            list.sort_unstable();
            list.dedup();
            list
        };
        let sets = in_order(self.examples.iter().flat_map(|example| &example.sets).copied().collect());
        in_order(
            sets.iter().flat_map(|&set| &*self.source.sets[set as usize]).copied().chain(others).collect(),
        )
    }
}

/// For each token of a vocabulary, its place among the candidates, or their number if it is not one.
pub(super) fn columns(candidates: &[Token], tokens: usize) -> Vec<usize> {
    let mut columns = vec![candidates.len(); tokens];
    candidates.iter().enumerate().for_each(|(column, &token)| columns[token as usize] = column);
    columns
}
