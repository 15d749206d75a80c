//! Running a T5's two graphs on one prompt.
//!
//! The cache has one row for each token that the decoder has read, in whichever sequence, and a sequence lists
//! its rows. So sequences share the rows of a common prefix, and each can be fed any number of tokens a step.

use retort_oracles::{Engine, Feed, Held};

use crate::{NeuralError, Shape, Token};

/// Added to a score, it leaves no attention.
const HIDDEN: f32 = -1e9;

/// A sequence, and how far the decoder has read it.
#[derive(Clone, Default)]
pub(crate) struct Prefix {
    pub tokens: Vec<Token>,
    /// The cache's rows for the start token and then for `tokens`, as far as they have been read.
    rows: Vec<i32>,
}

pub(crate) struct Decoding<'a> {
    shape: &'a Shape,
    decoder: &'a mut Engine,
    /// The prompt's keys and values for each layer, which all sequences attend to.
    prompt: Vec<Held>,
    /// The last step's outputs: its logits, then each layer's keys and values.
    outputs: Vec<Held>,
    cached: usize,
}

impl<'a> Decoding<'a> {
    pub fn start(
        shape: &'a Shape,
        [encoder, decoder]: &'a mut [Engine; 2],
        prompt: &[Token],
    ) -> Result<Self, NeuralError> {
        shape.check_prompt(prompt)?;
        let (len, tokens) =
            (prompt.len() / shape.parts, Vec::from_iter(prompt.iter().map(|&token| token as i32)));
        let buckets = shape.encoder_buckets(len);
        let axes = &[len, shape.parts][..1 + usize::from(shape.parts > 1)];
        let inputs = [Feed::Indices(axes, &tokens), Feed::Indices(&[len, len], &buckets)];
        let prompt = encoder.run(&inputs, 0).map_err(NeuralError::Network)?;
        // Row 0 is padding, which also spares the devices an empty tensor.
        Ok(Self { shape, decoder, prompt, outputs: Vec::new(), cached: 1 })
    }

    /// Reads what is new in each prefix, and gives for each a row with the logits of the candidates.
    pub fn step(&mut self, prefixes: &mut [&mut Prefix], candidates: &[i32]) -> Result<&[f32], NeuralError> {
        let span = prefixes.iter().map(|prefix| prefix.tokens.len() + 1).max().unwrap_or(1);
        let (mut tokens, mut history, mut last) = (Vec::new(), Vec::new(), Vec::new());
        for Prefix { tokens: sequence, rows } in prefixes.iter_mut().map(|prefix| &mut **prefix) {
            for &token in [self.shape.start].iter().chain(&*sequence).skip(rows.len()) {
                rows.push((self.cached + tokens.len()) as i32);
                tokens.push(token as i32);
                // Nearest first, so that a column is one distance in every row.
                history.extend(rows.iter().rev());
                history.resize(tokens.len() * span, 0);
            }
            last.push(tokens.len() as i32 - 1);
        }
        let mask = Vec::from_iter(history.iter().map(|&row| if row == 0 { HIDDEN } else { 0.0 }));
        let buckets = Vec::from_iter((0..span).map(|distance| self.shape.decoder_bucket(distance) as i32));

        let [new, spanned, asked, offered] =
            [tokens.len(), span, last.len(), candidates.len()].map(|len| [len]);
        let (table, mask_shape) = ([new[0], span], [1, new[0], 1, span]);
        let blank_shape = [self.shape.heads, 1, self.shape.head_width];
        let blank = vec![0.0; blank_shape.iter().product()];
        let mut inputs = vec![
            Feed::Indices(&new, &tokens),
            Feed::Indices(&table, &history),
            Feed::Floats(&mask_shape, &mask),
            Feed::Indices(&spanned, &buckets),
            Feed::Indices(&asked, &last),
            Feed::Indices(&offered, candidates),
        ];
        inputs.extend(self.prompt.iter().map(Feed::Held));
        let past = |index| self.outputs.get(index).map_or(Feed::Floats(&blank_shape, &blank), Feed::Held);
        inputs.extend((1..=2 * self.shape.decoder_layers).map(past));
        self.outputs = self.decoder.run(&inputs, 1).map_err(NeuralError::Network)?;
        self.cached += tokens.len();

        let logits = self.outputs[0].floats().map_err(NeuralError::Network)?;
        let is_sound = logits.iter().fold(true, |is_sound, logit| is_sound & logit.is_finite());
        if !is_sound || logits.len() != last.len() * candidates.len() {
            return Err(NeuralError::Network("it did not give a finite logit for each token".into()));
        }
        Ok(logits)
    }
}
