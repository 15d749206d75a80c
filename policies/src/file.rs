//! Policy files: the program, a line of `---`, then its format version and vocabulary in TOML.

use std::path::Path;

use retort_envs::input;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{PolicyError, Position, Program, Vocabulary, limits, lisp, text};

const FORMAT: i64 = 1;
const SEPARATOR: &str = "---";

/// The two ways to write a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// Rule text, in `.policy` files.
    Rules,
    /// The Lisp of the LibT5 paper, in `.lisp` files.
    Lisp,
}

impl Notation {
    /// The notation that a file's extension stands for.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "policy" => Some(Self::Rules),
            "lisp" => Some(Self::Lisp),
            _ => None,
        }
    }

    /// What starts each line of the footer. In Lisp it is a comment, so other readers pass over it.
    fn footer_prefix(self) -> &'static str {
        match self {
            Self::Rules => "",
            Self::Lisp => ";",
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Footer {
    format: i64,
    distilled_from: Option<String>,
    vocabulary: Vocabulary,
}

#[derive(Deserialize)]
struct Versioned {
    format: i64,
}

/// A program with the text that it was read from, which keeps its comments and its Lisp's functions.
#[derive(Clone, Debug, PartialEq)]
pub struct PolicyFile {
    program: Program,
    notation: Notation,
    text: String,
}

impl From<Program> for PolicyFile {
    fn from(program: Program) -> Self {
        Self { text: program.to_string(), notation: Notation::Rules, program }
    }
}

impl PolicyFile {
    /// As [`Program::load`]. Without a fallback, the file must store its vocabulary.
    pub fn load<'a>(
        path: impl AsRef<Path>,
        fallback: impl Into<Option<&'a Vocabulary>>,
    ) -> Result<Self, PolicyError> {
        let (path, fallback) = (path.as_ref(), fallback.into());
        let read = || {
            let notation = Notation::of(path).ok_or(PolicyError::Extension)?;
            Self::parse(&input::read_text(path, limits::FILE_BYTES as u64)?, notation, fallback)
        };
        read().map_err(|cause| PolicyError::File { path: path.into(), cause: Box::new(cause) })
    }

    /// As [`Program::parse`]. Without a fallback, the text must store its vocabulary.
    pub fn parse<'a>(
        text: &str,
        notation: Notation,
        fallback: impl Into<Option<&'a Vocabulary>>,
    ) -> Result<Self, PolicyError> {
        if text.len() > limits::FILE_BYTES {
            return Err(PolicyError::Program("the text is longer than the limit of 1 MiB".into()));
        }
        let text = input::plain(text);
        let lines: Vec<&str> = text.lines().collect();
        let prefix = notation.footer_prefix();
        let split = lines.iter().position(|line| line.trim().trim_start_matches(prefix).trim() == SEPARATOR);
        let (vocabulary, source) = match split {
            Some(split) => {
                read_footer(&lines, split, prefix).map(|footer| (footer.vocabulary, footer.distilled_from))?
            }
            None => {
                let unknown =
                    || PolicyError::Vocabulary("the text stores none, so it needs an environment".into());
                (fallback.into().ok_or_else(unknown)?.clone(), None)
            }
        };
        let body = lines[..split.unwrap_or(lines.len())].join("\n");
        let (rules, modes) = match notation {
            Notation::Rules => text::parse(&body, &vocabulary)?,
            Notation::Lisp => lisp::parse(&body, &vocabulary)?,
        };
        Ok(Self {
            program: Program::new(vocabulary, rules, &modes)?.with_source(source),
            notation,
            text: body,
        })
    }

    /// What it means.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// What it is written in.
    pub fn notation(&self) -> Notation {
        self.notation
    }

    /// The program as it was written, without the vocabulary after it.
    pub fn text(&self) -> &str {
        &self.text
    }
}

impl Program {
    /// Reads a `.policy` or `.lisp` file. `fallback` is the vocabulary of a file that stores none.
    pub fn load(path: impl AsRef<Path>, fallback: &Vocabulary) -> Result<Self, PolicyError> {
        PolicyFile::load(path, fallback).map(|file| file.program)
    }

    /// Parses and type-checks the text of a file. `fallback` is the vocabulary of a text that stores none.
    pub fn parse(text: &str, notation: Notation, fallback: &Vocabulary) -> Result<Self, PolicyError> {
        PolicyFile::parse(text, notation, fallback).map(|file| file.program)
    }

    /// The text of a file that [`parse`](Self::parse) reads back, vocabulary included.
    pub fn to_file_text(&self, notation: Notation) -> Result<String, PolicyError> {
        let footer = Footer {
            format: FORMAT,
            distilled_from: self.source().map(String::from),
            vocabulary: self.vocabulary().clone(),
        };
        let footer = toml::to_string(&footer).map_err(|error| PolicyError::Vocabulary(error.to_string()))?;
        let body = match notation {
            Notation::Rules => self.to_string(),
            Notation::Lisp => self.to_lisp(),
        };
        let prefix = notation.footer_prefix();
        Ok([SEPARATOR]
            .into_iter()
            .chain(footer.lines())
            .fold(body + "\n\n", |text, line| text + prefix + line + "\n"))
    }
}

fn read_footer(lines: &[&str], separator: usize, prefix: &str) -> Result<Footer, PolicyError> {
    // Blank lines stand in for the program, so that TOML's places are the file's.
    let kept =
        lines[separator + 1..].iter().map(|line| line.split_once(prefix).map_or(*line, |(_, rest)| rest));
    let toml = "\n".repeat(separator + 1) + &kept.collect::<Vec<_>>().join("\n");
    let Versioned { format } = read_toml(&toml, separator)?;
    if format != FORMAT {
        return Err(PolicyError::Version(format));
    }
    let footer: Footer = read_toml(&toml, separator)?;
    footer.vocabulary.check().map(|()| footer)
}

fn read_toml<T: DeserializeOwned>(toml: &str, separator: usize) -> Result<T, PolicyError> {
    toml::from_str(toml).map_err(|error| {
        let start = error.span().map_or(0, |span| span.start).max(separator);
        let at = Position::after(toml.get(..start).unwrap_or(toml));
        at.error(format!(
            "in the settings after `{SEPARATOR}`: {}{}",
            error.message(),
            input::lookalike(toml, start)
        ))
    })
}
