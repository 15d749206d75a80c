//! Drawing many sequences for one prompt, as a tree of their prefixes.

use rand::SeedableRng;
use retort_oracles::{Device, Engine, Runtime};

use crate::decoding::{Decoding, Prefix};
use crate::error::require;
use crate::odds::{Generator, Odds, Share};
use crate::{Constraint, MAX_SEQUENCE, NeuralError, Shape, T5Model, Token};

const MAX_SAMPLES: usize = 4096;

/// How to draw.
#[derive(Clone, Debug)]
pub struct Draw {
    /// How many sequences to draw: 100 by default, and 4,096 at most.
    pub samples: usize,
    /// Whether to draw without replacement, so that no sequence comes twice.
    pub distinct: bool,
    /// What logits are divided by.
    pub temperature: f32,
    /// The length at which a sequence that is not complete is given up.
    pub max_tokens: usize,
    /// The source of every random choice.
    pub seed: u64,
}

/// A complete sequence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// Its tokens, the forced ones included.
    pub tokens: Vec<Token>,
    /// How many of the draws gave it.
    pub count: usize,
    /// The natural logarithm of its chance, under the constraint and at the temperature.
    pub log_chance: f64,
}

/// A [`T5Model`] loaded on a device. Threads that work on different prompts each make their own.
pub struct Sampler {
    shape: Shape,
    runtime: &'static Runtime,
    engines: [Engine; 2],
}

/// The draws that have a prefix in common.
#[derive(Clone)]
struct Branch<C> {
    constraint: C,
    prefix: Prefix,
    share: Share,
}

impl Default for Draw {
    fn default() -> Self {
        Self { samples: 100, distinct: false, temperature: 1.0, max_tokens: 256, seed: 0 }
    }
}

impl Sampler {
    /// Loads a model. ONNX Runtime splits each step among `threads`; the embedded backend uses one.
    pub fn new(model: &T5Model, device: Device, threads: usize) -> Result<Self, NeuralError> {
        let [encoder, decoder] = model.graphs();
        let runtime = Runtime::for_model(device, (encoder.len() + decoder.len()) as u64)?;
        let open = |graph| Engine::open(runtime, graph, threads).map_err(NeuralError::Network);
        Ok(Self { shape: model.shape().clone(), runtime, engines: [open(encoder)?, open(decoder)?] })
    }

    /// The runtime and the device that it really runs on.
    pub fn runtime(&self) -> &'static Runtime {
        self.runtime
    }

    /// Draws sequences that obey the constraint, and lists each once, likeliest first.
    ///
    /// Draws that meet a dead end or the limit on length are left out. `is_stopped` is asked at each step.
    pub fn draw<C: Constraint>(
        &mut self,
        prompt: &[Token],
        constraint: C,
        draw: &Draw,
        is_stopped: impl Fn() -> bool,
    ) -> Result<Vec<Sample>, NeuralError> {
        draw.check()?;
        let mut decoding = Decoding::start(&self.shape, &mut self.engines, prompt)?;
        let mut rng = Generator::seed_from_u64(draw.seed);
        let share =
            Share { count: if draw.distinct { 1 } else { draw.samples }, log_chance: 0.0, arrival: 0.0 };
        let mut open = vec![Branch { constraint, prefix: Prefix::default(), share }];
        let (mut complete, mut choices) = (Vec::new(), Vec::new());
        let mut columns = vec![0; self.shape.tokens];
        while !is_stopped() {
            let mut waiting = Vec::new();
            for mut branch in open.drain(..) {
                choices.resize_with(choices.len().max(waiting.len() + 1), Vec::new);
                if branch.reach_choice(&mut choices[waiting.len()], &self.shape, draw)? {
                    waiting.push(branch);
                } else if branch.constraint.is_complete() {
                    complete.push(branch);
                }
            }
            if waiting.is_empty() {
                complete.sort_by(|one, other| other.share.log_chance.total_cmp(&one.share.log_chance));
                return Ok(complete.into_iter().map(Branch::into_sample).collect());
            }
            let candidates = number_candidates(&choices[..waiting.len()], &mut columns);
            let mut prefixes = Vec::from_iter(waiting.iter_mut().map(|branch| &mut branch.prefix));
            let rows = decoding.step(&mut prefixes, &candidates)?.chunks_exact(candidates.len());

            let (mut children, mut odds) = (Vec::new(), Odds::default());
            for (parent, (row, legal)) in rows.zip(&choices).enumerate() {
                odds.set(legal.iter().map(|&token| row[columns[token as usize]]), draw.temperature);
                let split = if draw.distinct { Odds::race } else { Odds::deal };
                let shares = split(&odds, waiting[parent].share, &mut rng);
                children.extend(shares.into_iter().map(|(choice, share)| (parent, legal[choice], share)));
            }
            if draw.distinct {
                keep_earliest(&mut children, &mut complete, draw.samples);
            }
            for (parent, token, share) in children {
                open.push(Branch { share, ..waiting[parent].clone() }.then(token));
            }
        }
        Err(NeuralError::Stopped)
    }

    /// The logits of the whole vocabulary before each token of an answer, row after row.
    pub fn logits(&mut self, prompt: &[Token], answer: &[Token]) -> Result<Vec<f32>, NeuralError> {
        self.shape.check_sequence(answer)?;
        let mut decoding = Decoding::start(&self.shape, &mut self.engines, prompt)?;
        let (mut prefix, mut logits) = (Prefix::default(), Vec::new());
        let all = Vec::from_iter(0..self.shape.tokens as i32);
        for &token in answer {
            logits.extend(decoding.step(&mut [&mut prefix], &all)?);
            prefix.tokens.push(token);
        }
        Ok(logits)
    }
}

impl Draw {
    fn check(&self) -> Result<(), NeuralError> {
        let rule = format_args!("the samples must number 1 to {MAX_SAMPLES}, not {}", self.samples);
        require((1..=MAX_SAMPLES).contains(&self.samples), rule)?;
        require(
            self.max_tokens <= MAX_SEQUENCE,
            format_args!("an answer has at most {MAX_SEQUENCE} tokens"),
        )?;
        require(self.temperature.is_normal() && self.temperature > 0.0, "the temperature must be above 0")
    }
}

impl<C: Constraint> Branch<C> {
    /// Takes forced tokens, for which no network is needed, and says whether a choice among `legal` follows.
    fn reach_choice(
        &mut self,
        legal: &mut Vec<Token>,
        shape: &Shape,
        draw: &Draw,
    ) -> Result<bool, NeuralError> {
        while !self.constraint.is_complete() && self.prefix.tokens.len() < draw.max_tokens {
            legal.clear();
            self.constraint.legal(legal);
            shape.check_tokens(legal)?;
            let [forced] = legal[..] else { return Ok(!legal.is_empty()) };
            self.push(forced);
        }
        Ok(false)
    }

    fn push(&mut self, token: Token) {
        self.constraint.push(token);
        self.prefix.tokens.push(token);
    }

    fn then(mut self, token: Token) -> Self {
        self.push(token);
        self
    }

    fn into_sample(self) -> Sample {
        Sample { tokens: self.prefix.tokens, count: self.share.count, log_chance: self.share.log_chance }
    }
}

/// Lists the tokens that are legal in some branch, and notes each one's place in the list.
fn number_candidates(choices: &[Vec<Token>], columns: &mut [usize]) -> Vec<i32> {
    let mut candidates = Vec::new();
    for &token in choices.iter().flatten() {
        let column = &mut columns[token as usize];
        if candidates.get(*column) != Some(&(token as i32)) {
            *column = candidates.len();
            candidates.push(token as i32);
        }
    }
    candidates
}

fn keep_earliest<C>(children: &mut Vec<(usize, Token, Share)>, complete: &mut Vec<Branch<C>>, count: usize) {
    let shares = children.iter().map(|child| child.2).chain(complete.iter().map(|branch| branch.share));
    let mut arrivals = Vec::from_iter(shares.map(|share| share.arrival));
    if arrivals.len() > count {
        let too_late = *arrivals.select_nth_unstable_by(count, f64::total_cmp).1;
        children.retain(|child| child.2.arrival < too_late);
        complete.retain(|branch| branch.share.arrival < too_late);
    }
}
