//! Libraries as TOML.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use retort_envs::input;
use retort_policies::{Function, Head, Type, Vocabulary};
use serde::{Deserialize, Serialize};

use super::Functions;
use crate::Error;

const FORMAT: i64 = 1;
const MOST_BYTES: u64 = 4 << 20;
/// The most symbols in all the functions together.
const MOST_SYMBOLS: usize = 200_000;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    format: i64,
    #[serde(default)]
    function: Vec<Entry>,
    #[serde(default)]
    uses: BTreeMap<String, BTreeMap<String, u64>>,
    vocabulary: Vocabulary,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    lisp: String,
}

#[derive(Deserialize)]
struct Versioned {
    format: i64,
}

impl Functions {
    /// Reads a library file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        (input::read_text(path, MOST_BYTES).map_err(|error| error.to_string()))
            .and_then(|text| Self::parse(&text))
            .map_err(|fault| Error::Unreadable { path: path.into(), fault })
    }

    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        if text.len() as u64 > MOST_BYTES {
            return Err("a library is at most 4 MiB".into());
        }
        let not_one = |error: toml::de::Error| {
            let hint = error.span().map(|span| input::lookalike(text, span.start)).unwrap_or_default();
            format!("not a library: {}{hint}", error.to_string().trim_end())
        };
        let Versioned { format } = toml::from_str(text).map_err(not_one)?;
        if format != FORMAT {
            return Err(format!(
                "the library has format version {format}, but this release reads version {FORMAT}"
            ));
        }
        let Stored { function, uses, vocabulary, .. } = toml::from_str(text).map_err(not_one)?;
        vocabulary.check().map_err(|error| error.to_string())?;
        let (mut library, mut symbols) = (Self { vocabulary, functions: Vec::new(), uses }, 0);
        for entry in function {
            let function =
                library.read(&entry).map_err(|fault| format!("function {:?}: {fault}", entry.name))?;
            symbols += function.body.symbols();
            library.functions.push(Arc::new(function));
            if library.functions.len() > Self::MAX_COUNT || symbols > MOST_SYMBOLS {
                return Err(format!(
                    "a library has at most {} functions and {MOST_SYMBOLS} symbols",
                    Self::MAX_COUNT
                ));
            }
        }
        Ok(library)
    }

    fn read(&self, Entry { name, lisp }: &Entry) -> Result<Function, String> {
        let function = Function::read(name, lisp, &self.vocabulary).map_err(|error| error.to_string())?;
        let uses_all = Type::ALL
            .into_iter()
            .any(|result| function.parameters(result).is_some_and(|types| !types.contains(&None)));
        if !(1..=100).contains(&name.chars().count()) || name.chars().any(char::is_control) {
            Err("a name is 1 to 100 letters on one line".into())
        } else if self.functions.iter().any(|other| other.name == *name) {
            Err("another function has that name".into())
        } else if function.arity > Self::MAX_ARITY
            || !uses_all
            || !matches!(function.body.head, Head::Primitive(_))
        {
            Err(format!("expected a call that uses each of at most {} parameters", Self::MAX_ARITY))
        } else {
            Ok(function)
        }
    }

    /// The text of a file that [`load`](Self::load) reads back.
    pub fn to_file_text(&self) -> Result<String, Error> {
        let entry =
            |function: &Arc<Function>| Entry { name: function.name.clone(), lisp: function.to_lisp() };
        let stored = Stored {
            format: FORMAT,
            function: self.functions.iter().map(entry).collect(),
            uses: self.uses.clone(),
            vocabulary: self.vocabulary.clone(),
        };
        toml::to_string(&stored).map_err(|error| Error::Setting(error.to_string()))
    }
}
