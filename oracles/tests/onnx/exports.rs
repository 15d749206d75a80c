//! PyTorch's exports, held to traces that PyTorch computed.

use std::assert_matches;
use std::fs;

use retort_oracles::{OnnxOracle, Oracle, OracleError};
use serde_json::Value;

use crate::support::{assert_refused, describe, fixture, maze, quoted};

fn traced(model: &str, trace: &str, rest: &str) -> Result<OnnxOracle, OracleError> {
    describe(&fixture(model), &format!("trace = {}\n{rest}", quoted(&fixture(trace))), &maze())
}

macro_rules! binds_alone {
    ($($test:ident: $model:literal, $trace:literal, batch [$batch:pat];)*) => {$(
        #[test]
        fn $test() {
            let oracle = traced($model, $trace, "").unwrap_or_else(|error| panic!("{error}"));
            assert!(oracle.wiring().unwrap().confirmed);
            assert_matches!(oracle.batch_size(), $batch, "{oracle:?}");
        }
    )*};
}

binds_alone! {
    the_torchscript_exporter: "accel_torchscript.onnx", "accel.jsonl", batch [33..];
    the_dynamo_exporter_with_weights_beside_it: "accel_dynamo.onnx", "accel.jsonl", batch [33..];
    no_names_and_a_batch_of_1: "accel_unnamed_batch_1.onnx", "accel.jsonl", batch [1];
    no_names_and_a_batch_of_32: "accel_unnamed_batch_32.onnx", "accel.jsonl", batch [32];
    channels_first_a_mask_and_swapped_state_outputs: "accel_masked.onnx", "accel.jsonl", batch [33..];
    a_free_time_axis_embeddings_and_two_layers: "sequence.onnx", "sequence.jsonl", batch [33..];
    a_flat_image_and_state_as_wide_as_the_direction: "cell.onnx", "cell.jsonl", batch [33..];
}

#[test]
fn without_a_trace_the_wiring_is_listed_and_unconfirmed() {
    let oracle = OnnxOracle::load(&fixture("accel_unscaled.onnx"), &maze()).unwrap();
    let wiring = oracle.wiring().unwrap();
    assert!(!wiring.confirmed);
    assert_eq!(oracle.name(), "accel_unscaled.onnx");
    assert_eq!(wiring.lines.len(), 7);
    assert_eq!(wiring.lines[0], "input `obs` float32 [batch, 3, 5, 5] <- image as [channel, x, y], unscaled");
    assert_eq!(wiring.lines[1], "input `dir` float32 [batch, 4] <- direction, one-hot");
    assert!(wiring.lines[3].ends_with("<- the last `cn`, at first 0"));
}

#[test]
fn a_trace_tells_the_right_wiring_from_wrong_ones() {
    let load = |rest| traced("accel_unscaled.onnx", "accel.jsonl", rest);
    assert!(load("inputs.obs.divide_by = 10").unwrap().wiring().unwrap().confirmed);
    let first_step = ["accel.jsonl", "line 1 (step 0", "the model gives"];
    assert_refused(load(""), &first_step);
    assert_refused(load("inputs.obs.divide_by = 255"), &first_step);
    assert_refused(load("inputs.obs = { divide_by = 10, transpose = true }"), &first_step);
    let crossed = "inputs = { obs.divide_by = 10, h0.state = 'cn', c0.state = 'hn' }";
    assert_refused(load(crossed), &["line 2 (step 1"]);
}

#[test]
fn scaling_twice_is_refused() {
    for model in ["accel_torchscript.onnx", "accel_dynamo.onnx"] {
        assert_refused(traced(model, "accel.jsonl", "inputs.image.divide_by = 10"), &["holds integers"]);
    }
    assert_refused(traced("accel_masked.onnx", "accel.jsonl", "inputs.image.divide_by = 10"), &["twice"]);
}

fn with_edited_trace(edit: impl Fn(&mut Vec<Value>)) -> Result<OnnxOracle, OracleError> {
    let text = fs::read_to_string(fixture("accel.jsonl")).unwrap();
    let mut steps = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    edit(&mut steps);
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, steps.iter().map(|step| format!("{step}\r\n")).collect::<String>()).unwrap();
    describe(&fixture("accel_torchscript.onnx"), &format!("trace = {}", quoted(file.path())), &maze())
}

#[test]
fn a_trace_fails_at_its_first_differing_step() {
    assert_refused(with_edited_trace(|steps| steps[8]["scores"][2] = 5.into()), &["line 9 (step 2"]);
    assert_refused(with_edited_trace(|steps| steps[6]["episode_start"] = false.into()), &["line 7 (step 6"]);
    let wrong_action = |steps: &mut Vec<Value>| {
        steps[3]["scores"] = Value::Null;
        steps[3]["action"] = ((steps[3]["action"].as_u64().unwrap() + 1) % 7).into();
    };
    assert_refused(with_edited_trace(wrong_action), &["line 4", "the model's best is"]);
}

#[test]
fn a_malformed_or_short_trace_confirms_nothing() {
    assert_refused(with_edited_trace(Vec::clear), &["0 steps confirm nothing"]);
    assert_refused(with_edited_trace(|steps| steps.truncate(3)), &["3 steps confirm nothing"]);
    assert_refused(with_edited_trace(|steps| *steps = vec![steps[0].clone(); 20]), &["not all the same"]);
    assert_refused(
        with_edited_trace(|steps| steps[1]["logits"] = 1.into()),
        &["line 2", "unknown field `logits`"],
    );
    assert_refused(with_edited_trace(|steps| steps[1]["action"] = 7.into()), &["line 2", "no action 7"]);
    let scaled = |steps: &mut Vec<Value>| steps[0]["observation"]["image"][0][0][0] = 0.1.into();
    assert_refused(with_edited_trace(scaled), &["line 1", "image uint8 [5, 5, 3]"]);
}

#[test]
fn the_manual_shows_the_recipe_that_made_the_fixtures() {
    let manual = include_str!("../../../docs/agents.md").replace('\r', "");
    let recipe = include_str!("../fixtures/recipe.py").replace('\r', "");
    let functions: Vec<&str> = recipe.split("\n\n\n").skip(1).collect();
    assert_eq!(functions.len(), 2);
    functions.iter().for_each(|function| assert!(manual.contains(function.trim_end()), "{function}"));
}
