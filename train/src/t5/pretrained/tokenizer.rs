//! A checkpoint's tokenizer.

use retort_neural::Tokenizer;
use serde_json::{Map, Value, json};

use super::Source;

pub(super) fn load(source: &Source<'_>) -> Result<Tokenizer, String> {
    let json = match source.text("tokenizer.json")? {
        Some(json) => json,
        None => match (source.text("vocab.json")?, source.text("merges.txt")?) {
            (Some(vocabulary), Some(merges)) => byte_level(&vocabulary, &merges)?.to_string(),
            _ => return Err("it has neither tokenizer.json nor vocab.json with merges.txt".into()),
        },
    };
    Tokenizer::from_json(json).map_err(|error| error.to_string())
}

/// The `tokenizer.json` of RoBERTa's byte-level pairs, which CodeT5 uses.
fn byte_level(vocabulary: &str, merges: &str) -> Result<Value, String> {
    let vocabulary: Map<String, Value> =
        serde_json::from_str(vocabulary).map_err(|error| format!("vocab.json: {error}"))?;
    let merges =
        merges.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("#version"));
    let mark = |word: &str| {
        vocabulary.get(word).map(|token| json!([word, token])).ok_or(format!("vocab.json lacks {word}"))
    };
    let special = |word: &str| {
        let token = vocabulary.get(word)?;
        Some(json!({
            "id": token, "content": word, "special": true,
            "single_word": false, "lstrip": false, "rstrip": false, "normalized": false,
        }))
    };
    let bytes =
        json!({ "type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true, "use_regex": true });
    Ok(json!({
        "version": "1.0",
        "added_tokens": Vec::from_iter(["<pad>", "<s>", "</s>", "<unk>", "<mask>"].into_iter().filter_map(special)),
        "pre_tokenizer": bytes,
        "decoder": bytes,
        "post_processor": {
            "type": "RobertaProcessing", "cls": mark("<s>")?, "sep": mark("</s>")?,
            "trim_offsets": true, "add_prefix_space": false,
        },
        "model": { "type": "BPE", "vocab": vocabulary, "merges": Vec::from_iter(merges) },
    }))
}
