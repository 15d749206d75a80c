//! Hugging Face checkpoints.

mod config;
mod hub;
mod source;
mod tokenizer;
mod weights;

use std::path::Path;

use hub::Hub;
use retort_neural::Tokenizer;
use source::Source;

use super::T5;
use crate::TrainError;

impl T5 {
    /// Loads a Hugging Face checkpoint from a folder, or by a name such as `Salesforce/codet5-small`.
    ///
    /// Downloads are kept in `retort` under `HF_HOME`. `on_download` hears each file's name and its bytes so far,
    /// and stops the download by returning `false`.
    pub fn pretrained(
        name: &str,
        on_download: &dyn Fn(&str, u64) -> bool,
    ) -> Result<(Self, Tokenizer), TrainError> {
        let fail = |fault: String| TrainError::Pretrained { name: name.into(), fault };
        let source = match Path::new(name) {
            folder if folder.is_dir() => Source::Folder(folder),
            _ => Source::Hub(Hub::new(name, on_download).map_err(fail)?),
        };
        let config = source.text("config.json").and_then(|text| text.ok_or("it has no config.json".into()));
        let mut shape = config.and_then(|text| config::shape(&text)).map_err(fail)?;
        let tokenizer = tokenizer::load(&source).map_err(fail)?;
        if tokenizer.size() > shape.tokens {
            return Err(fail(format!(
                "its tokenizer has {} tokens, and its model {}",
                tokenizer.size(),
                shape.tokens
            )));
        }
        let mut stored = weights::load(&source).map_err(fail)?;
        // Configurations disagree on how to say that the head is a matrix of its own, but the weights show it.
        shape.is_tied =
            stored.get("lm_head.weight").is_none_or(|head| Some(head) == stored.get("shared.weight"));
        let t5 = Self::filled(&shape, |parameter, values| {
            let (name, dims) = (&parameter.name, &parameter.dims);
            match stored.remove(name) {
                Some(tensor) if tensor.dims != *dims => Err(fail(format!(
                    "`{name}` has the shape {:?}, and config.json implies {dims:?}",
                    tensor.dims
                ))),
                Some(tensor) if tensor.values.iter().all(|value| value.is_finite()) => {
                    values.copy_from_slice(&tensor.values);
                    Ok(())
                }
                Some(_) => Err(fail(format!("`{name}` holds numbers that are not finite"))),
                None => Err(fail(format!("its weights lack `{name}`"))),
            }
        })?;
        Ok((t5, tokenizer))
    }
}
