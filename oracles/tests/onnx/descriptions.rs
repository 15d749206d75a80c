//! The description file itself.

use std::fs;

use retort_oracles::{OnnxOracle, Oracle, OracleError, ScoreKind};

use crate::model::Model;
use crate::support::{assert_refused, fixture, grid, maze};

fn model() -> Model {
    let nodes = "flat = Flatten x; scores = Mul flat gain.1";
    Model::new("x float N,3,5,5; gain.1 float N,1", nodes, "scores float N,75")
}

/// Loads a description that lies beside the model.
fn load(name: &str, text: &str) -> Result<OnnxOracle, OracleError> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("agent.onnx"), model().bytes()).unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    OnnxOracle::load(&folder.path().join(name), &grid(5, 75))
}

#[test]
fn a_byte_order_mark_crlf_and_letter_case_change_nothing() {
    let plain = "model = 'agent.onnx'\n[inputs.x]\nfrom = 'image'\nlayout = 'channels_first'\n\
                 [inputs.'gain.1']\nfrom = 'episode_mask'\n[output]\nname = 'scores'\nkind = 'q_values'\n";
    let mut typed = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
    for value in ["image", "channels_first", "episode_mask", "scores", "q_values"] {
        typed = typed.replace(value, &value.to_uppercase());
    }
    let (plain, typed) = (load("a.toml", plain).unwrap(), load("A.TOML", &typed).unwrap());
    assert_eq!(typed.wiring(), plain.wiring());
    assert_eq!(typed.score_kind(), Some(ScoreKind::Values));
}

#[test]
fn the_stored_description_binds_and_reproduces_its_trace() {
    let oracle = OnnxOracle::load(&fixture("accel.toml"), &maze()).unwrap();
    let wiring = oracle.wiring().unwrap();
    let prepared =
        "[channel, x, y], channels [0, 1, 2], divided by 10, normalised, 1 frames on the first axis";
    assert!(wiring.confirmed && wiring.lines[0].contains(prepared), "{wiring:?}");
    assert_eq!(oracle.score_kind(), Some(ScoreKind::Probabilities));
}

#[test]
fn the_printed_description_works_once_filled_in() {
    let spaces = crate::support::array(&[5, 5, 3], 75);
    let Err(OracleError::Unbound { template, .. }) = model().load(&spaces, "") else { panic!("it bound") };
    let template = template.replace("\"obs\"", "\"image\"");
    assert_refused(load("agent.toml", &template), &["agent.toml", "`from` names `?`"]);
    let lines = load("agent.toml", &template.replace("from = \"?\"", "constant = 2"))
        .unwrap()
        .wiring()
        .unwrap()
        .lines;
    assert_eq!(lines[1], "input `gain.1` float32 [N, 1] <- constant, 2");
}

#[test]
fn mistakes_are_named() {
    assert_refused(load("a.toml", ""), &["a.toml", "missing field `model`"]);
    assert_refused(load("a.toml", "model = 'other.onnx'"), &["cannot read", "other.onnx"]);
    for (text, part) in [
        ("format = 2\nnew = 1", "format version 2"),
        ("modle = 1", "unknown field `modle`"),
        ("trace = 'absent.jsonl'", "absent.jsonl"),
        ("trace_tolerance = 5", "from 0 to 0.1"),
        ("[inputs.x", "line 2"),
        ("inputs.x.scale = 10", "unknown field `scale`"),
        ("inputs.y.from = 'image'", "no input `y`"),
        ("inputs.x.from = 'picture'", "`picture`"),
        ("inputs.x.from = []", "empty `from`"),
        ("inputs.x.layout = 'nchw'", "expected `channels_last` or `channels_first`"),
        ("inputs.x = { from = 'image', layout = 'channels_last' }", "does not fit"),
        ("inputs.x = { from = 'image', constant = 1 }", "only one of"),
        ("inputs.x = { from = 'image', channels = [3] }", "no channel 3"),
        ("inputs.x.initial = 1", "`initial` is for a state"),
        ("inputs.x.state = 'nothing'", "no output `nothing`"),
        ("inputs.x.divide_by = 0", "above 0"),
        ("inputs.x.divide_by = nan", "not a finite number"),
        ("inputs.x.constant = [1, 2]", "has 2 numbers and needs 1 or 75"),
        ("inputs.x.shape = [-1, 3, 7, 7]", "cannot have the `shape`"),
        ("inputs.x.shape = [99999999999, 3, 5, 5]", "more than"),
        ("inputs.x.normalise = { mean = 0 }", "either `std`"),
        ("inputs.x.normalise = { mean = 0, variance = -1 }", "above 0"),
        ("inputs.x.stack = { depth = 4 }", "missing field `axis`"),
        ("inputs.x.stack = { depth = 99999999999, axis = 'last', padding = 'zeros' }", "from 1 to 1024"),
        ("inputs.'gain.1' = { constant = 1, divide_by = 2 }", "only an observation"),
        ("output.kind = 'action'", "no output holds"),
        ("output.actions = ['0', '0']", "twice"),
        ("output.actions = ['jump']", "no action `jump`"),
    ] {
        assert_refused(load("a.toml", &format!("model = 'agent.onnx'\n{text}")), &[part]);
    }
}
