//! Actions, logits, probabilities and Q-values.

use retort_envs::{ActionSpace, Spaces};
use retort_oracles::{Choices, Oracle, OracleError, ScoreKind};

use crate::model::Model;
use crate::support::{array, arrays, assert_close, assert_refused, play};

/// Three numbers, and four actions of which agents often know three.
fn spaces() -> Spaces {
    Spaces { action: ActionSpace::named(["a", "b", "c", "d"]).with_basic(3), ..array(&[3], 0) }
}

fn answer(
    nodes: &str,
    outputs: &str,
    spec: &str,
    seen: [f32; 3],
) -> Result<(Option<ScoreKind>, Choices), OracleError> {
    let oracle = Model::new("obs float N,3", nodes, outputs).load(&spaces(), spec)?;
    Ok((oracle.score_kind(), play(&oracle, &spaces(), &arrays(&spaces(), &[&seen]))?))
}

#[test]
fn logits_and_probabilities_give_the_same_distribution_whatever_their_names() {
    let named =
        [("logits", "Identity"), ("out", "Identity"), ("log_probs", "LogSoftmax"), ("probs", "Softmax")];
    for (name, operator) in named.into_iter().chain([("out", "Softmax"), ("logits", "Softmax")]) {
        let seen = [1f32, 5.0, 2.0].map(f32::ln);
        let (kind, choices) =
            answer(&format!("{name} = {operator} obs"), &format!("{name} float N,3"), "", seen).unwrap();
        assert_eq!((kind, &choices.actions[..]), (Some(ScoreKind::Probabilities), &[1][..]));
        assert_close(&choices.scores, &[0.125, 0.625, 0.25, 0.0]);
    }
}

#[test]
fn q_values_are_kept_as_they_are() {
    for (name, spec) in [("q_values", ""), ("out", "output.kind = 'q_values'")] {
        let (kind, choices) =
            answer(&format!("{name} = Neg obs"), &format!("{name} float N,3"), spec, [3.0, 2.0, 1.0])
                .unwrap();
        assert_eq!(kind, Some(ScoreKind::Values));
        assert_eq!(choices, Choices { actions: vec![2], scores: vec![-3.0, -2.0, -1.0, f32::NEG_INFINITY] });
    }
}

#[test]
fn an_action_is_found_beside_a_value_and_a_log_probability() {
    let nodes = "v = ReduceMax obs axes=1,; x = ArgMax obs axis=1 keepdims=0; log_prob = Neg v";
    let given = answer(nodes, "v float N,1; x int64 N; log_prob float N,1", "", [0.0, 0.0, 1.0]).unwrap();
    assert_eq!(given, (None, Choices { actions: vec![2], scores: Vec::new() }));
}

#[test]
fn an_action_outside_the_space_is_an_error() {
    let highest = |seen| answer("action = ReduceMax obs axes=1,", "action float N,1", "", [seen; 3]);
    assert_eq!(highest(3.0).unwrap().1.actions, [3]);
    for seen in [4.0, -1.0, 0.5] {
        assert_refused(highest(seen), &[&format!("gave {seen}, which is not an action from 0 to 3")]);
    }
}

#[test]
fn scores_are_preferred_to_a_sampled_action_which_alone_is_refused() {
    let nodes = "logits = Identity obs; action = Multinomial obs";
    assert_eq!(
        answer(nodes, "action int32 N,1; logits float N,3", "", [0.0, 1.0, 0.0]).unwrap().1.actions,
        [1]
    );
    assert_refused(answer(nodes, "action int32 N,1", "", [0.0; 3]), &["at random", "export the logits"]);
}

#[test]
fn ties_go_to_the_lowest_action_in_the_environments_order() {
    let best = |spec, seen| answer("q = Identity obs", "q float N,3", spec, seen).unwrap().1;
    assert_eq!(best("", [0.0, 1.0, 1.0]).actions, [1]);
    assert_eq!(best("", [-0.0, 0.0, 0.0]).actions, [0]);
    let reordered = best("output.actions = ['d', 'C', 'a']", [1.0, 1.0, 0.0]);
    assert_eq!(reordered, Choices { actions: vec![2], scores: vec![0.0, f32::NEG_INFINITY, 1.0, 1.0] });
}

#[test]
fn a_masked_logit_has_no_chance() {
    let (_, choices) =
        answer("logits = Identity obs", "logits float N,3", "", [f32::NEG_INFINITY, 1e30, 1e30]).unwrap();
    assert_eq!(choices.scores, [0.0, 0.5, 0.5, 0.0]);
}

#[test]
fn nan_is_an_error_wherever_it_appears() {
    assert_refused(
        answer("q = Div obs obs", "q float N,3", "", [1.0, 0.0, 1.0]),
        &["agent.onnx", "NaN among"],
    );
    assert_refused(answer("q = Identity obs", "q float N,3", "", [f32::INFINITY; 3]), &["not finite"]);
    assert_refused(answer("q = Relu obs", "q float N,3", "", [f32::NAN; 3]), &["observation", "NaN"]);

    let weighted = Model::new("obs float N,3", "x = Mul obs w; q = Relu x", "q float N,3");
    assert_refused(weighted.weights("w", &[3], &[1.0, f32::NAN, 1.0]).load(&spaces(), ""), &["`w` hold NaN"]);

    let recurrent = Model::new(
        "obs float N,3; h float N,3",
        "q = Max obs h; h_out = Div obs obs",
        "q float N,3; h_out float N,3",
    );
    let oracle = recurrent.load(&spaces(), "").unwrap();
    assert!(play(&oracle, &spaces(), &arrays(&spaces(), &[&[1.0; 3]])).is_ok());
    assert_refused(play(&oracle, &spaces(), &arrays(&spaces(), &[&[0.0; 3]])), &["NaN as the next `h`"]);
}

#[test]
fn probabilities_must_be_a_distribution() {
    assert_refused(answer("probs = Relu obs", "probs float N,3", "", [1.0; 3]), &["do not add up to 1"]);
}

#[test]
fn an_output_that_is_unclear_or_of_another_width_is_refused() {
    let two = |spec| answer("x = Relu obs; y = Neg obs", "x float N,3; y float N,3", spec, [1.0, 0.0, 2.0]);
    assert_refused(two(""), &["several outputs"]);
    assert_eq!(two("output.name = 'y'").unwrap().1.actions, [1]);
    assert_refused(two("output.name = 'z'"), &["no output `z`"]);
    let wide = answer("logits = Concat obs obs axis=1", "logits float N,6", "", [0.0; 3]);
    assert_refused(wide, &["scores for 3 or 4 actions", "`logits` float32 [N, 6]"]);
}

#[test]
fn an_output_of_open_or_stale_shape_is_measured() {
    for declared in ["out float a,b", "out float 2,3"] {
        assert_eq!(answer("out = Relu obs", declared, "", [0.0, 1.0, 0.0]).unwrap().1.actions, [1]);
    }
}
