//! `config.json`.

use retort_neural::{FeedForward, Shape, Token};
use serde::Deserialize;

/// What is left out has the value of T5-small, as in `transformers`.
#[derive(Deserialize)]
struct Config {
    model_type: Option<String>,
    vocab_size: Option<usize>,
    d_model: Option<usize>,
    d_kv: Option<usize>,
    d_ff: Option<usize>,
    num_heads: Option<usize>,
    num_layers: Option<usize>,
    num_decoder_layers: Option<usize>,
    relative_attention_num_buckets: Option<usize>,
    relative_attention_max_distance: Option<usize>,
    layer_norm_epsilon: Option<f32>,
    feed_forward_proj: Option<String>,
    tie_word_embeddings: Option<bool>,
    scale_decoder_outputs: Option<bool>,
    decoder_start_token_id: Option<Token>,
    pad_token_id: Option<Token>,
}

pub(super) fn shape(text: &str) -> Result<Shape, String> {
    let config: Config = serde_json::from_str(text).map_err(|error| format!("config.json: {error}"))?;
    if let Some(other) = config.model_type.filter(|kind| kind != "t5") {
        return Err(format!("it is a `{other}`, not a `t5`"));
    }
    let feed_forward = match config.feed_forward_proj.as_deref() {
        None | Some("relu") => FeedForward::Relu,
        Some("gated-gelu") => FeedForward::GatedGelu,
        Some(other) => {
            return Err(format!("its feed-forward layers are `{other}`, not `relu` or `gated-gelu`"));
        }
    };
    let usual = Shape::small(config.vocab_size.unwrap_or(32128));
    let encoder_layers = config.num_layers.unwrap_or(usual.encoder_layers);
    let shape = Shape {
        width: config.d_model.unwrap_or(usual.width),
        heads: config.num_heads.unwrap_or(usual.heads),
        head_width: config.d_kv.unwrap_or(usual.head_width),
        units: config.d_ff.unwrap_or(usual.units),
        encoder_layers,
        decoder_layers: config.num_decoder_layers.unwrap_or(encoder_layers),
        feed_forward,
        buckets: config.relative_attention_num_buckets.unwrap_or(usual.buckets),
        max_distance: config.relative_attention_max_distance.unwrap_or(usual.max_distance),
        epsilon: config.layer_norm_epsilon.unwrap_or(usual.epsilon),
        scales_logits: config.scale_decoder_outputs.or(config.tie_word_embeddings).unwrap_or(true),
        start: config.decoder_start_token_id.or(config.pad_token_id).unwrap_or(usual.start),
        ..usual
    };
    shape.check().map(|()| shape).map_err(|error| format!("config.json: {error}"))
}
