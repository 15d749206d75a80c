//! From text to tokens and back.

use std::collections::HashMap;

use crate::error::require;
use crate::{NeuralError, Token};

/// A model's vocabulary: a list of words, or the tokenizer of a Hugging Face checkpoint.
///
/// ```
/// use retort_neural::Tokenizer;
///
/// let mut tokenizer = Tokenizer::from_words(["<start>", "if", "wall"])?;
/// assert_eq!(tokenizer.add_word("f0")?, 3);
/// assert_eq!(tokenizer.encode("if f0  wall")?, [1, 3, 2]);
/// assert_eq!(tokenizer.decode(&[2, 3])?, "wall f0");
/// assert!(tokenizer.encode("goal").is_err());
/// # Ok::<(), retort_neural::NeuralError>(())
/// ```
#[derive(Clone)]
pub struct Tokenizer(Kind);

#[derive(Clone)]
enum Kind {
    Words(Vec<String>, HashMap<String, Token>),
    #[cfg(feature = "pretrained")]
    Pretrained(String, std::sync::Arc<tokenizers::Tokenizer>),
}

/// What a model's folder holds of a tokenizer.
pub(crate) enum Stored<'a> {
    Words(&'a [String]),
    #[cfg_attr(not(feature = "pretrained"), expect(dead_code))]
    Json(&'a str),
}

impl Tokenizer {
    /// A vocabulary in which each word's token is its place in the list. Text is split at white space.
    pub fn from_words<W: AsRef<str>>(words: impl IntoIterator<Item = W>) -> Result<Self, NeuralError> {
        let mut tokenizer = Self(Kind::Words(Vec::new(), HashMap::new()));
        for (place, word) in words.into_iter().enumerate() {
            let is_new = tokenizer.add_word(word.as_ref())? as usize == place;
            require(is_new, format_args!("the word `{}` is listed twice", word.as_ref()))?;
        }
        Ok(tokenizer)
    }

    /// Reads the text of a Hugging Face `tokenizer.json`. It needs the `pretrained` feature.
    pub fn from_json(json: String) -> Result<Self, NeuralError> {
        #[cfg(feature = "pretrained")]
        return match tokenizers::from_str(&json) {
            Ok(tokenizer) => Ok(Self(Kind::Pretrained(json, tokenizer.into()))),
            Err(error) => Err(refusal(error)),
        };
        #[cfg(not(feature = "pretrained"))]
        {
            drop(json);
            Err(refusal("this build cannot read Hugging Face's: build it with `--features pretrained`"))
        }
    }

    /// How many tokens it has. A model may have more.
    pub fn size(&self) -> usize {
        match &self.0 {
            Kind::Words(words, _) => words.len(),
            #[cfg(feature = "pretrained")]
            Kind::Pretrained(_, tokenizer) => tokenizer.get_vocab_size(true),
        }
    }

    /// The token that is spelt exactly so, such as `</s>`.
    pub fn token(&self, word: &str) -> Option<Token> {
        match &self.0 {
            Kind::Words(_, tokens) => tokens.get(word).copied(),
            #[cfg(feature = "pretrained")]
            Kind::Pretrained(_, tokenizer) => tokenizer.token_to_id(word),
        }
    }

    /// Gives a word the next token, unless it has one. A Hugging Face tokenizer spells new words in pieces,
    /// and refuses this.
    pub fn add_word(&mut self, word: &str) -> Result<Token, NeuralError> {
        let is_word = !word.is_empty() && !word.contains(char::is_whitespace);
        require(is_word, format_args!("`{word}` is not one word"))?;
        match &mut self.0 {
            Kind::Words(words, tokens) => Ok(*tokens.entry(word.into()).or_insert_with(|| {
                words.push(word.into());
                words.len() as Token - 1
            })),
            #[cfg(feature = "pretrained")]
            Kind::Pretrained(..) => Err(refusal("Hugging Face's cannot be given new words")),
        }
    }

    /// The tokens of some text, with nothing added and nothing cut.
    pub fn encode(&self, text: &str) -> Result<Vec<Token>, NeuralError> {
        self.tokens_of(text, false)
    }

    /// As [`encode`](Self::encode), between the start and end marks that a Hugging Face checkpoint expects.
    pub fn encode_prompt(&self, text: &str) -> Result<Vec<Token>, NeuralError> {
        self.tokens_of(text, true)
    }

    #[cfg_attr(not(feature = "pretrained"), expect(unused_variables))]
    fn tokens_of(&self, text: &str, is_marked: bool) -> Result<Vec<Token>, NeuralError> {
        match &self.0 {
            Kind::Words(..) => (text.split_whitespace())
                .map(|word| self.token(word).ok_or_else(|| refusal(format_args!("it has no word `{word}`"))))
                .collect(),
            #[cfg(feature = "pretrained")]
            Kind::Pretrained(_, tokenizer) => {
                let options = tokenizers::EncodeOptions::default().with_add_special_tokens(is_marked);
                let encoded = tokenizer.encode(text, &options.without_truncation().without_padding());
                Ok(encoded.wait().map_err(refusal)?.iter().flat_map(|part| part.ids()).copied().collect())
            }
        }
    }

    /// The text of some tokens, without a checkpoint's marks.
    pub fn decode(&self, tokens: &[Token]) -> Result<String, NeuralError> {
        match &self.0 {
            Kind::Words(words, _) => {
                let word = |&token: &Token| {
                    let word = words.get(token as usize).map(String::as_str);
                    word.ok_or_else(|| refusal(format_args!("it has no token {token}")))
                };
                Ok(tokens.iter().map(word).collect::<Result<Vec<_>, _>>()?.join(" "))
            }
            #[cfg(feature = "pretrained")]
            Kind::Pretrained(_, tokenizer) => tokenizer.decode(tokens, &Default::default()).map_err(refusal),
        }
    }

    pub(crate) fn stored(&self) -> Stored<'_> {
        match &self.0 {
            Kind::Words(words, _) => Stored::Words(words),
            #[cfg(feature = "pretrained")]
            Kind::Pretrained(json, _) => Stored::Json(json),
        }
    }
}

impl std::fmt::Debug for Tokenizer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Tokenizer of {} tokens", self.size())
    }
}

fn refusal(fault: impl std::fmt::Display) -> NeuralError {
    NeuralError::Input(format!("the tokenizer: {fault}"))
}
