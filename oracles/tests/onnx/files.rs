//! Missing, damaged and mismatched models.

use std::assert_matches;
use std::fs;

use retort_oracles::{OnnxOracle, Oracle, OracleError};
use tract_onnx::pb::{StringStringEntryProto, TensorProto};

use crate::model::Model;
use crate::support::{array, assert_refused, fixture, grid, maze};

fn load(bytes: &[u8]) -> Result<OnnxOracle, OracleError> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("agent.onnx"), bytes).unwrap();
    OnnxOracle::load(&folder.path().join("agent.onnx"), &maze())
}

#[test]
fn a_file_that_is_not_a_model_is_named_with_the_cause() {
    assert_matches!(OnnxOracle::load(&fixture("absent.onnx"), &maze()), Err(OracleError::Read { .. }));
    assert_refused(OnnxOracle::load(&fixture("absent.onnx"), &maze()), &["cannot read", "absent.onnx"]);
    assert_refused(OnnxOracle::load(&fixture(""), &maze()), &["not a regular file"]);
    assert_refused(load(b""), &["agent.onnx", "empty"]);
    assert_refused(load(b"<html>Not found</html>"), &["agent.onnx", "not an ONNX model"]);
    assert_refused(load(b"PK\x03\x04 policy.pth"), &["zip archive"]);
    assert_refused(load(b"version https://git-lfs.github.com/spec/v1\n"), &["git lfs pull"]);
}

#[test]
fn a_model_cut_anywhere_is_called_truncated() {
    let whole = fs::read(fixture("accel_torchscript.onnx")).unwrap();
    for len in (1..whole.len()).step_by(whole.len() / 200).chain(whole.len() - 8..whole.len()) {
        assert_refused(load(&whole[..len]), &["agent.onnx", "truncated"]);
    }
}

#[test]
fn weights_beside_a_model_must_be_there_and_whole() {
    let folder = tempfile::tempdir().unwrap();
    let (model, data) = (folder.path().join("copy.ONNX"), folder.path().join("accel_dynamo.onnx.data"));
    fs::copy(fixture("accel_dynamo.onnx"), &model).unwrap();
    assert_refused(
        OnnxOracle::load(&model, &maze()),
        &["copy.ONNX", "accel_dynamo.onnx.data", "cannot be read"],
    );
    let weights = fs::read(fixture("accel_dynamo.onnx.data")).unwrap();
    fs::write(&data, &weights[..weights.len() - 1]).unwrap();
    assert_refused(OnnxOracle::load(&model, &maze()), &["accel_dynamo.onnx.data", "truncated"]);
    fs::write(&data, weights).unwrap();
    assert_eq!(OnnxOracle::load(&model, &maze()).unwrap().name(), "copy.ONNX");
}

fn weighted(edit: impl Fn(&mut TensorProto)) -> Result<OnnxOracle, OracleError> {
    let mut model =
        Model::new("obs float N,2", "q = Mul obs w", "q float N,2").weights("w", &[2], &[1.0, 2.0]);
    edit(&mut model.0.initializer[0]);
    model.load(&array(&[2], 2), "")
}

#[test]
fn weights_are_read_only_from_the_models_folder() {
    let outside = weighted(|weights| {
        weights.data_location = Some(1);
        weights.external_data =
            vec![StringStringEntryProto { key: "location".into(), value: "../w.data".into() }];
    });
    assert_refused(outside, &["outside the model's folder"]);
}

#[test]
fn absurd_sizes_are_refused_before_anything_is_allocated() {
    assert_refused(weighted(|weights| weights.dims = vec![1 << 40, 1 << 40]), &["past 2 GB"]);
    assert_refused(weighted(|weights| weights.dims = vec![1 << 20]), &["need 4194304 bytes and have 8"]);
    assert_refused(
        Model::echo("obs float 4000000000,4000000000", 2).load(&array(&[2], 2), ""),
        &["more than"],
    );
}

#[test]
fn a_graph_that_cannot_run_is_an_error() {
    let load = |nodes| Model::new("obs float N,2", nodes, "q float N,2").load(&array(&[2], 2), "");
    assert_refused(load("x = Relu obs"), &["agent.onnx", "nothing computes `q`"]);
    assert_refused(load("q = Add obs x"), &["nothing computes `x`"]);
    assert_refused(load("q = Frobnicate obs"), &["agent.onnx", "Frobnicate"]);
    assert_refused(load("q = Transpose obs perm=0,7"), &["agent.onnx"]);
    assert_refused(load("q = Concat obs obs axis=1"), &["`q` float32 [N, 4]"]);
    assert!(load("q = Relu x; x = Neg obs").is_ok());
}

#[test]
fn a_model_for_another_environment_lists_both_sides() {
    let parts =
        ["accel_torchscript.onnx", "`image` uint8 [N, 5, 5, 3]", "image uint8 [7, 7, 3]", "[inputs.h_in]"];
    assert_refused(OnnxOracle::load(&fixture("accel_torchscript.onnx"), &grid(7, 7)), &parts);
    assert_refused(
        OnnxOracle::load(&fixture("accel_unnamed_batch_32.onnx"), &grid(7, 7)),
        &["[32, 5, 5, 3]"],
    );
    assert_refused(
        OnnxOracle::load(&fixture("accel_torchscript.onnx"), &array(&[4], 2)),
        &["obs float32 [4]"],
    );
}
