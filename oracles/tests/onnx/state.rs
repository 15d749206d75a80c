//! Recurrent state.

use retort_oracles::{Oracle, OracleError, Runtime};

use crate::model::Model;
use crate::support::{array, arrays, assert_close, assert_refused, play};

#[test]
fn a_flag_that_means_the_opposite_of_its_name_is_caught() {
    let nodes = "kept = Mul h done; h_out = Add kept obs; q = Relu h_out";
    let model =
        Model::new("obs float N,2; h float N,2; done float N,1", nodes, "q float N,2; h_out float N,2");
    assert_refused(model.load(&array(&[2], 2), ""), &["`done`", "from = \"episode_mask\""]);
    assert!(model.load(&array(&[2], 2), "inputs.done.from = 'episode_mask'").is_ok());
}

/// The first score at each of three steps, for a model that adds its state `h` to the observation.
fn counted(model: Model, description: &str) -> Result<Vec<f32>, OracleError> {
    let spaces = array(&[2], 2);
    let choices = play(&model.load(&spaces, description)?, &spaces, &arrays(&spaces, &[&[0.0; 2][..]; 3]))?;
    Ok(choices.scores.into_iter().step_by(2).collect())
}

#[test]
fn state_may_be_an_integer_and_start_anywhere() {
    let nodes = "next_h = Add h one; wide = Cast h to=1; q = Add obs wide";
    let model = || {
        Model::new("obs float N,2; h int64 N,1", nodes, "q float N,2; next_h int64 N,1").integers("one", &[1])
    };
    assert_eq!(counted(model(), "").unwrap(), [0.0, 1.0, 2.0]);
    assert_eq!(counted(model(), "inputs.h.initial = 5").unwrap(), [5.0, 6.0, 7.0]);
}

#[test]
fn state_is_not_paired_by_order_when_outputs_outnumber_it() {
    let nodes = "a = Neg z; b = Exp z; sum = ReduceMax z axes=1,; q = Add obs sum";
    let model = || Model::new("obs float N,2; z float N,5", nodes, "q float N,2; a float N,5; b float N,5");
    assert_refused(counted(model(), ""), &["input `z`"]);
    assert_close(&counted(model(), "inputs.z.state = 'b'").unwrap(), &[0.0, 1.0, std::f32::consts::E]);
}

#[test]
fn a_recurrent_layer_exported_without_its_state_is_refused() {
    let model = Model::new("obs float 1,N,2", "y q = RNN obs w w hidden_size=2", "q float 1,N,2");
    let model = model.weights("w", &[1, 2, 2], &[1.0, 0.0, 0.0, 1.0]);
    assert_refused(model.load(&array(&[2], 2), ""), &["its RNN has no state"]);
    assert!(model.load(&array(&[2], 2), "stateless = true").is_ok());
}

#[test]
fn an_lstm_that_returns_its_states_in_the_other_order_is_not_crossed() {
    let fused = "y u v = LSTM obs w r _ _ a b hidden_size=3";
    let plain = "gate = Sigmoid a; kept = Mul gate b; v = Add kept gate; u = Tanh v";
    for cell in [fused, plain] {
        let nodes = format!("{cell}; sum = ReduceMax u axes=2,; q = Add obs sum");
        let states = |first, second| format!("{first} float 1,1,3; {second} float 1,1,3");
        let (inputs, outputs) = (
            format!("obs float 1,1,2; {}", states("a", "b")),
            format!("q float 1,1,2; {}", states("v", "u")),
        );
        let model = Model::new(&inputs, &nodes, &outputs).weights("w", &[1, 12, 2], &[0.1; 24]).weights(
            "r",
            &[1, 12, 3],
            &[0.1; 36],
        );
        let lines = model.load(&array(&[2], 2), "").unwrap().wiring().unwrap().lines;
        assert!(lines[1].contains("the last `u`") && lines[2].contains("the last `v`"), "{lines:?}");
    }
}

#[test]
fn an_lstm_over_stacked_frames_is_not_taken_for_one_step() {
    let nodes = "frames = Transpose obs perm=1,0,2; y q = LSTM frames w w _ _ start start hidden_size=2";
    let model = Model::new("obs float 1,2,2", nodes, "q float 1,1,2").weights("w", &[1, 8, 2], &[0.5; 16]);
    let description =
        "stateless = true\ninputs.obs.stack = { depth = 2, axis = 'first', padding = 'repeat' }";
    let spaces = array(&[2], 2);
    let oracle = model.weights("start", &[1, 1, 2], &[0.0; 2]).load(&spaces, description).unwrap();
    let (mut h, mut c) = (0f32, 0f32);
    for _ in 0..2 {
        let gate = 1.0 / (1.0 + (-1.0 - h).exp());
        c = gate * (c + (1.0 + h).tanh());
        h = gate * c.tanh();
    }
    assert_close(&play(&oracle, &spaces, &arrays(&spaces, &[&[1.0, 1.0]])).unwrap().scores, &[h, h]);
}

#[test]
fn a_recurrent_attribute_that_the_embedded_backend_ignores_is_refused() {
    let nodes = "q h_out c_out = LSTM obs w w _ _ h c hidden_size=2 input_forget=1";
    let model = Model::new(
        "obs float 1,N,2; h float 1,N,2; c float 1,N,2",
        nodes,
        "q float 1,1,N,2; h_out float 1,N,2; c_out float 1,N,2",
    );
    let outcome = model.weights("w", &[1, 8, 2], &[0.5; 16]).load(&array(&[2], 2), "");
    match Runtime::get().unwrap().library() {
        Some(_) => assert!(outcome.is_ok()),
        None => assert_refused(outcome, &["`input_forget`", "ORT_DYLIB_PATH"]),
    }
}
