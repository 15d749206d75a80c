//! The encoder and the decoder's step, as `retort-neural` runs them and docs/t5.md describes them.

use retort_oracles::graph_writer::Axis::{Fixed, Free};

use super::writer::Writer;
use crate::t5::T5;
use crate::t5::network::{Network, Op, Reach, Side, Value};

const BY_HEAD: [i64; 3] = [1, 0, 2];
const BY_HEAD_TRANSPOSED: [i64; 3] = [1, 2, 0];

pub(in crate::t5) fn export(t5: &T5) -> [Vec<u8>; 2] {
    [encoder(t5), decoder(t5)]
}

fn encoder(t5: &T5) -> Vec<u8> {
    let (network, mut writer) = (&t5.network, Writer::new("encoder", &t5.network, Some(&t5.weights)));
    let has_parts = network.shape.parts > 1;
    let tokens =
        writer.indices("tokens", &[Free("L"), Fixed(network.shape.parts)][..1 + usize::from(has_parts)]);
    let buckets = writer.indices("buckets", &[Free("L"), Free("L")]);
    let bias = writer.position_bias(Side::Prompt, &buckets);
    for (value, &op) in network.ops.iter().enumerate().take(network.first_of_answer) {
        writer.values[value] = match op {
            Op::Embed(_) => {
                let parts = embed(&mut writer, &tokens);
                writer.sum_parts(parts)
            }
            Op::Attend(_, [queries, keys, values]) => {
                let [queries, values] =
                    [queries, values].map(|input| split_heads(&mut writer, input, BY_HEAD));
                let keys = split_heads(&mut writer, keys, BY_HEAD_TRANSPOSED);
                let [_, result] = writer.attend([&queries, &keys, &values], Some(&bias));
                join_heads(&mut writer, &result)
            }
            _ => writer.row_wise(value),
        };
    }
    for (layer, [keys, values]) in memories(network).enumerate() {
        split_heads(&mut writer, keys, BY_HEAD_TRANSPOSED);
        writer.output_last(&format!("prompt_keys_{layer}"));
        split_heads(&mut writer, values, BY_HEAD);
        writer.output_last(&format!("prompt_values_{layer}"));
    }
    writer.finish()
}

fn decoder(t5: &T5) -> Vec<u8> {
    let (network, mut writer) = (&t5.network, Writer::new("decoder", &t5.network, Some(&t5.weights)));
    let (heads, head_width) = (network.shape.heads, network.shape.head_width);
    let tokens = writer.indices("tokens", &[Free("N")]);
    let history = writer.indices("history", &[Free("N"), Free("T")]);
    let mask = writer.floats("mask", &[Fixed(1), Free("N"), Fixed(1), Free("T")]);
    let buckets = writer.indices("buckets", &[Free("T")]);
    let asked = writer.indices("asked", &[Free("R")]);
    let candidates = writer.indices("candidates", &[Free("C")]);
    for (layer, [keys, values]) in memories(network).enumerate() {
        writer.values[keys] =
            writer.floats(&format!("prompt_keys_{layer}"), &[Fixed(heads), Fixed(head_width), Free("L")]);
        writer.values[values] =
            writer.floats(&format!("prompt_values_{layer}"), &[Fixed(heads), Free("L"), Fixed(head_width)]);
    }
    let bias = writer.position_bias(Side::Answer, &buckets);
    let bias = writer.graph.reshape(&bias, &[heads as i64, 1, 1, -1]);
    let bias = writer.apply("Add", [&bias, &mask]);

    let mut layer = 0;
    for (value, &op) in network.ops.iter().enumerate().skip(network.first_of_answer) {
        writer.values[value] = match op {
            Op::Embed(_) => embed(&mut writer, &tokens),
            Op::Attend(Reach::Across, [queries, keys, values]) => {
                let queries = split_heads(&mut writer, queries, BY_HEAD);
                let [keys, values] = [keys, values].map(|input| writer.values[input].clone());
                let [_, result] = writer.attend([&queries, &keys, &values], None);
                join_heads(&mut writer, &result)
            }
            Op::Attend(Reach::Within(_), [queries, keys, values]) => {
                let [keys, values] = [("keys", keys), ("values", values)]
                    .map(|(kind, new)| recall(&mut writer, &format!("{kind}_{layer}"), new, &history));
                let keys = writer.transpose(&keys, &[0, 1, 3, 2]);
                let queries = split_heads(&mut writer, queries, BY_HEAD);
                let queries = writer.graph.reshape(&queries, &[heads as i64, -1, 1, head_width as i64]);
                let [_, result] = writer.attend([&queries, &keys, &values], Some(&bias));
                let result = writer.graph.reshape(&result, &[heads as i64, -1, head_width as i64]);
                layer += 1;
                join_heads(&mut writer, &result)
            }
            _ => writer.row_wise(value),
        };
    }
    let (hidden, head) = (writer.values[network.ops.len() - 1].clone(), writer.parameter(network.head));
    let (hidden, head) = (writer.gather(&hidden, &asked, 0), writer.gather(&head, &candidates, 0));
    writer.logits(&hidden, &head);
    writer.output_last("logits");
    writer.graph.put_last_output_first();
    writer.finish()
}

/// For each layer of the decoder, the prompt's keys and values.
fn memories(network: &Network) -> impl Iterator<Item = [Value; 2]> {
    network.ops.iter().filter_map(|op| match *op {
        Op::Attend(Reach::Across, [_, keys, values]) => Some([keys, values]),
        _ => None,
    })
}

fn embed(writer: &mut Writer<'_>, tokens: &str) -> String {
    let table = writer.parameter(writer.network.embedding);
    writer.gather(&table, tokens, 0)
}

/// Appends the new rows to a cache, and picks each token's history from it.
fn recall(writer: &mut Writer<'_>, cache: &str, new: Value, history: &str) -> String {
    let shape = &writer.network.shape;
    let past =
        writer.floats(&format!("past_{cache}"), &[Fixed(shape.heads), Free("M"), Fixed(shape.head_width)]);
    let new = split_heads(writer, new, BY_HEAD);
    writer.graph.join(&[past, new]);
    let all = writer.output_last(cache);
    writer.gather(&all, history, 1)
}

fn split_heads(writer: &mut Writer<'_>, value: Value, order: [i64; 3]) -> String {
    let shape = &writer.network.shape;
    let split =
        writer.graph.reshape(&writer.values[value], &[-1, shape.heads as i64, shape.head_width as i64]);
    writer.transpose(&split, &order)
}

fn join_heads(writer: &mut Writer<'_>, value: &str) -> String {
    let by_token = writer.transpose(value, &BY_HEAD);
    writer.graph.reshape(&by_token, &[-1, writer.network.inner() as i64])
}
