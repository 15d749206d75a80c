//! A trained T5 as a folder of files.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::{fmt, io};

use retort_envs::input;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::tokenizer::Stored;
use crate::{NeuralError, Shape, Tokenizer};

const FORMAT: u64 = 1;
const MANIFEST: &str = "model.json";
const GRAPHS: [&str; 2] = ["encoder.onnx", "decoder.onnx"];
const SHAPE: &str = "shape";
const TOKENIZER: &str = "tokenizer.json";
const MAX_GRAPH_BYTES: u64 = 2 << 30;
const MAX_JSON_BYTES: u64 = 64 << 20;

/// A T5 that is ready to be sampled from: its encoder and its decoder's step in ONNX, and its tokenizer.
#[derive(Clone)]
pub struct T5Model {
    shape: Shape,
    tokenizer: Tokenizer,
    graphs: [Vec<u8>; 2],
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    format: u64,
    shape: Shape,
    /// The CRC-32 of the shape and of every other file, which also tells when they are not of one model.
    checksums: BTreeMap<String, u32>,
    /// Without them, there is a `tokenizer.json`.
    words: Option<Vec<String>>,
}

impl T5Model {
    /// For `retort-train`, which writes the graphs.
    #[doc(hidden)]
    pub fn new(shape: Shape, tokenizer: Tokenizer, graphs: [Vec<u8>; 2]) -> Result<Self, NeuralError> {
        shape.check()?;
        let (named, known) = (tokenizer.size(), shape.tokens);
        require(
            named <= known,
            format_args!("the tokenizer has {named} tokens, and the model only {known}"),
        )?;
        Ok(Self { shape, tokenizer, graphs })
    }

    /// Reads a folder that holds a model's [`files`](Self::files).
    pub fn load(folder: &Path) -> Result<Self, NeuralError> {
        let limit = |name: &str| if GRAPHS.contains(&name) { MAX_GRAPH_BYTES } else { MAX_JSON_BYTES };
        Self::read(folder, |name| input::read(&folder.join(name), limit(name)))
    }

    /// Reads [`files`](Self::files) that are in memory, such as those built into a program.
    pub fn from_files(files: &[(&str, impl AsRef<[u8]>)]) -> Result<Self, NeuralError> {
        Self::read(Path::new(""), |name| {
            let found = files.iter().find(|(own, _)| *own == name);
            found.map(|(_, bytes)| bytes.as_ref().to_vec()).ok_or(io::ErrorKind::NotFound.into())
        })
    }

    fn read(folder: &Path, open: impl Fn(&str) -> io::Result<Vec<u8>>) -> Result<Self, NeuralError> {
        let fault = |name: &str, fault: &dyn fmt::Display| NeuralError::File {
            path: folder.join(name),
            fault: fault.to_string(),
        };
        let open = |name: &str| open(name).map_err(|error| fault(name, &error));
        let manifest = Manifest::parse(&open(MANIFEST)?).map_err(|error| fault(MANIFEST, &error))?;
        if manifest.checksums.get(SHAPE) != Some(&shape_checksum(&manifest.shape)) {
            return Err(fault(MANIFEST, &"its shape has been changed, and is not that of the graphs"));
        }
        let checked = |name: &str| match open(name)? {
            bytes if manifest.checksums.get(name) == Some(&checksum(name, &bytes)) => Ok(bytes),
            _ => Err(fault(name, &"it is damaged, or belongs to another model")),
        };
        let tokenizer = match &manifest.words {
            Some(words) => Tokenizer::from_words(words),
            None => Tokenizer::from_json(
                input::text(&checked(TOKENIZER)?).map_err(|error| fault(TOKENIZER, &error))?,
            ),
        };
        let graphs = [checked(GRAPHS[0])?, checked(GRAPHS[1])?];
        let model = tokenizer.and_then(|tokenizer| Self::new(manifest.shape, tokenizer, graphs));
        model.map_err(|error| fault(MANIFEST, &error))
    }

    /// The name and contents of each file of its folder. A folder that mixes two models' files is refused.
    pub fn files(&self) -> Vec<(&'static str, Cow<'_, [u8]>)> {
        let mut files = Vec::from_iter(GRAPHS.into_iter().zip(self.graphs().map(Cow::from)));
        let mut words = None;
        match self.tokenizer.stored() {
            Stored::Words(list) => words = Some(list.to_vec()),
            Stored::Json(json) => files.push((TOKENIZER, json.as_bytes().into())),
        }
        let checksums = files.iter().map(|(name, bytes)| (name.to_string(), checksum(name, bytes)));
        let checksums = checksums.chain([(SHAPE.into(), shape_checksum(&self.shape))]).collect();
        let manifest = Manifest { format: FORMAT, shape: self.shape.clone(), checksums, words };
        files.push((MANIFEST, format!("{:#}\n", serde_json::json!(manifest)).into_bytes().into()));
        files
    }

    /// Its sizes.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Its tokenizer.
    pub fn tokenizer(&self) -> &Tokenizer {
        &self.tokenizer
    }

    /// The encoder and the decoder's step, as ONNX files.
    pub fn graphs(&self) -> [&[u8]; 2] {
        self.graphs.each_ref().map(Vec::as_slice)
    }
}

/// Git may change the ends of a text file's lines, so those do not count.
fn checksum(name: &str, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    match name {
        TOKENIZER => bytes.split(|&byte| byte == b'\r').for_each(|part| hasher.update(part)),
        _ => hasher.update(bytes),
    }
    hasher.finalize()
}

fn shape_checksum(shape: &Shape) -> u32 {
    crc32fast::hash(&serde_json::to_vec(shape).unwrap_or_default())
}

impl Manifest {
    fn parse(bytes: &[u8]) -> Result<Self, String> {
        let text = input::text(bytes).map_err(|error| error.to_string())?;
        let value: serde_json::Value = serde_json::from_str(&text).map_err(|error| error.to_string())?;
        match value["format"].as_u64() {
            Some(FORMAT) => serde_json::from_value(value).map_err(|error| error.to_string()),
            Some(other) => Err(format!("it has format {other}, and this version of Retort reads {FORMAT}")),
            None => Err("it does not describe a model of Retort's".into()),
        }
    }
}

impl fmt::Debug for T5Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("T5Model").field("shape", &self.shape).finish_non_exhaustive()
    }
}
