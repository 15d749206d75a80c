//! What a model is fed, seen through models that echo it.

use retort_envs::{ActionSpace, BoxSpace, DType, Discrete, ObservationSpace, Observations, Space, Spaces};
use retort_oracles::{Oracle, OracleError};

use crate::model::Model;
use crate::support::{array, arrays, assert_close, assert_refused, grid, play};

/// What these inputs get for a view whose element `i` is `i`, facing in direction 2.
fn fed_a_view(size: usize, inputs: &str, width: usize, description: &str) -> Result<Vec<f32>, OracleError> {
    let spaces = grid(size, width);
    let mut episode = Observations::new(&spaces.observation);
    let mut seen = episode.push_blank();
    seen.values::<u8>("image").unwrap().iter_mut().zip(0..).for_each(|(value, index)| *value = index);
    seen.set("direction", 2).unwrap();
    Ok(play(&Model::echo(inputs, width).load(&spaces, description)?, &spaces, &episode)?.scores)
}

/// What these inputs get at each step of an episode that shows [1, 2], [3, 4] and [5, 6].
fn fed_vectors(inputs: &str, width: usize, description: &str) -> Result<Vec<f32>, OracleError> {
    let spaces = array(&[2], width);
    let episode = arrays(&spaces, &[&[1.0, 2.0], &[3.0, 4.0], &[5.0, 6.0]]);
    Ok(play(&Model::echo(inputs, width).load(&spaces, description)?, &spaces, &episode)?.scores)
}

/// The view's elements when the three axes, slowest first, have these lengths and strides.
fn arranged(axes: [(u8, u8); 3]) -> Vec<f32> {
    let [a, b, c] = axes.map(|(len, stride)| (0..len).map(|index| index * stride).collect::<Vec<_>>());
    a.iter()
        .flat_map(|a| b.iter().flat_map(|b| c.iter().map(|c| f32::from(*a + *b + *c))).collect::<Vec<_>>())
        .collect()
}

const X: (u8, u8) = (5, 15);
const Y: (u8, u8) = (5, 3);
const CHANNEL: (u8, u8) = (3, 1);

#[test]
fn an_image_binds_in_any_number_type_and_common_shape() {
    for element in ["uint8", "int8", "int32", "int64", "float16", "float", "double"] {
        let fed = fed_a_view(5, &format!("x {element} N,5,5,3"), 75, "");
        assert_eq!(fed.unwrap(), arranged([X, Y, CHANNEL]), "{element}");
    }
    for shape in ["N,75", "N,25,3", "N,1,5,5,3", "1,5,5,3"] {
        assert_eq!(
            fed_a_view(5, &format!("x float {shape}"), 75, "").unwrap(),
            arranged([X, Y, CHANNEL]),
            "{shape}"
        );
    }
    for shape in ["N,3,5,5", "N,3,25", "1,3,5,5"] {
        assert_eq!(
            fed_a_view(5, &format!("x uint8 {shape}"), 75, "").unwrap(),
            arranged([CHANNEL, X, Y]),
            "{shape}"
        );
    }
}

#[test]
fn a_direction_binds_as_an_index_or_one_hot_in_either_order() {
    assert_eq!(fed_a_view(5, "b int32 N; a float N,75", 76, "").unwrap()[..2], [2.0, 0.0]);
    assert_eq!(fed_a_view(5, "a float N,75; b float N,1", 76, "").unwrap()[75..], [2.0]);
    assert_eq!(
        fed_a_view(5, "a float N,75; agentDir float N,4", 79, "").unwrap()[75..],
        [0.0, 0.0, 1.0, 0.0]
    );
}

#[test]
fn layout_transposition_channels_and_scale_can_be_declared() {
    let fed =
        |inputs, width, spec| fed_a_view(5, inputs, width, &format!("inputs.x = {{ {spec} }}")).unwrap();
    assert_eq!(fed("x float N,5,5,3", 75, "transpose = true"), arranged([Y, X, CHANNEL]));
    assert_eq!(fed("x float N,3,5,5", 75, "transpose = true"), arranged([CHANNEL, Y, X]));
    assert_eq!(fed("x float N,75", 75, "layout = 'channels_first'"), arranged([CHANNEL, X, Y]));
    assert_eq!(fed("x int64 N,5,5", 25, "channels = [0]"), arranged([X, Y, (1, 0)]));
    assert_eq!(fed("x float N,75", 75, "divide_by = 255")[51], 0.2);
    assert_eq!(fed("x float N,h,w,3", 75, "shape = [-1, 5, 5, 3]"), arranged([X, Y, CHANNEL]));
}

#[test]
fn fields_can_be_joined_in_a_declared_order() {
    assert_refused(fed_a_view(5, "x float N,79", 79, ""), &["`x` float32 [N, 79]"]);
    let one_hot = fed_a_view(5, "x float N,79", 79, "inputs.x.from = ['direction', 'image']").unwrap();
    assert_eq!(one_hot[..7], [0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 2.0]);
    assert_eq!(
        fed_a_view(5, "x float N,76", 76, "inputs.x.from = ['image', 'direction']").unwrap()[74..],
        [74.0, 2.0]
    );
}

#[test]
fn what_could_be_meant_in_two_ways_is_not_guessed() {
    assert_refused(fed_a_view(3, "image float N,3,3,3", 27, ""), &["first or last", "`layout`"]);
    let declared = fed_a_view(3, "image float N,3,3,3", 27, "inputs.image.layout = 'channels_first'");
    assert_eq!(declared.unwrap()[..2], [0.0, 3.0]);
    assert_refused(fed_a_view(5, "a float N,75; b float N,75", 150, ""), &["input `a`"]);
    assert_refused(fed_a_view(5, "a float N,75; temperature float N,1", 76, ""), &["input `temperature`"]);
    assert_refused(
        fed_a_view(5, "a float N,75; prev_action int64 N", 76, ""),
        &["from = \"previous_action\""],
    );
    assert_refused(
        fed_a_view(5, "a float N,75; hidden float N,4", 79, ""),
        &["input `hidden`", "next value"],
    );
    assert_refused(fed_a_view(5, "obs float N,4", 4, ""), &["input `obs`"]);
    assert_refused(fed_vectors("obs int64 N,2", 2, ""), &["does not fit"]);
}

#[test]
fn fields_of_one_shape_bind_by_name_alone() {
    let pair = || BoxSpace::new(DType::F32, &[2]).into();
    let observation = ObservationSpace::dict([("position", pair()), ("target", pair())]).unwrap();
    let spaces = Spaces { observation, action: ActionSpace::new(4) };
    let mut episode = Observations::new(&spaces.observation);
    episode.push_blank().values::<f32>("target").unwrap().fill(1.0);
    let oracle = Model::echo("obs_target float N,2; obs_position float N,2", 4).load(&spaces, "").unwrap();
    assert_eq!(play(&oracle, &spaces, &episode).unwrap().scores, [1.0, 1.0, 0.0, 0.0]);
    assert_refused(Model::echo("a float N,2; b float N,2", 4).load(&spaces, ""), &["position float32 [2]"]);
}

#[test]
fn statistics_are_frozen_and_clipped() {
    let fed =
        |spec| fed_vectors("obs float N,2", 2, &format!("inputs.obs.normalise = {{ {spec} }}")).unwrap();
    assert_close(&fed("mean = [1, 4], std = [2, 0.5]"), &[0.0, -4.0, 1.0, 0.0, 2.0, 4.0]);
    assert_close(&fed("mean = [1, 4], variance = [4, 0.25], clip = 1.5"), &[0.0, -1.5, 1.0, 0.0, 1.5, 1.5]);
    assert_close(&fed("mean = 0, variance = 3, epsilon = 1"), &[0.5, 1.0, 1.5, 2.0, 2.5, 3.0]);
}

#[test]
fn statistics_already_in_the_graph_are_not_applied_twice() {
    let model =
        Model::new("obs float N,2", "q = Sub obs mean", "q float N,2").weights("mean", &[2], &[0.1, 4.0]);
    let load =
        |mean| model.load(&array(&[2], 2), &format!("inputs.obs.normalise = {{ mean = {mean}, std = 1 }}"));
    assert_refused(load("[0.1, 4]"), &["twice"]);
    assert!(load("[0.2, 4]").is_ok());
}

#[test]
fn frames_stack_as_in_stable_baselines3() {
    let fed =
        fed_vectors("obs float N,4", 4, "inputs.obs.stack = { depth = 2, axis = 'last', padding = 'zeros' }");
    assert_eq!(fed.unwrap(), [0.0, 0.0, 1.0, 2.0, 1.0, 2.0, 3.0, 4.0, 3.0, 4.0, 5.0, 6.0]);
    let images = "inputs.x.stack = { depth = 2, axis = 'last', padding = 'zeros' }";
    let fed = fed_a_view(5, "x uint8 N,5,5,6", 150, images).unwrap();
    assert_eq!(fed[..12], [0.0, 0.0, 0.0, 0.0, 1.0, 2.0, 0.0, 0.0, 0.0, 3.0, 4.0, 5.0]);
    let fed = fed_a_view(5, "x uint8 N,6,5,5", 150, &images.replace("last", "first")).unwrap();
    assert_eq!(fed, [vec![0.0; 75], arranged([CHANNEL, X, Y])].concat());
}

#[test]
fn frames_stack_as_in_gymnasium() {
    let fed = fed_vectors(
        "obs float N,3,2",
        6,
        "inputs.obs.stack = { depth = 3, axis = 'first', padding = 'repeat' }",
    );
    let expected =
        [[1.0, 2.0, 1.0, 2.0, 1.0, 2.0], [1.0, 2.0, 1.0, 2.0, 3.0, 4.0], [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]];
    assert_eq!(fed.unwrap(), expected.concat());
    assert_refused(fed_vectors("obs float N,3,2", 6, ""), &["# stack = "]);
}

#[test]
fn statistics_apply_to_a_frame_or_to_a_stack_by_their_length() {
    let first = |mean| {
        let stack = "stack = { depth = 2, axis = 'last', padding = 'zeros' }";
        let description = format!("[inputs.obs]\n{stack}\nnormalise = {{ mean = {mean}, std = 1 }}");
        fed_vectors("obs float N,4", 4, &description).unwrap()[..4].to_vec()
    };
    assert_eq!(first("[1, 1]"), [0.0, 0.0, 0.0, 1.0]);
    assert_eq!(first("[1, 1, 1, 1]"), [-1.0, -1.0, 0.0, 1.0]);
}

/// What the input after the observation gets at each step.
fn fed_second(input: &str, width: usize, spec: &str) -> Vec<f32> {
    let fed = fed_vectors(&format!("obs float N,2; {input}"), 2 + width, spec).unwrap();
    fed.chunks(2 + width).flat_map(|step| &step[2..]).copied().collect()
}

#[test]
fn the_previous_action_is_the_one_really_taken() {
    assert_eq!(
        fed_second("a int64 N", 1, "inputs.a = { from = 'previous_action', initial = -1 }"),
        [-1.0, 0.0, 1.0]
    );
    let one_hot = "inputs.a.from = 'previous_action'";
    let spaces = array(&[3], 3);
    let model = Model::new("obs float N,3; a float N,3", "q = Add obs a", "q float N,3");
    let fed = |spec: &str| {
        play(&model.load(&spaces, spec).unwrap(), &spaces, &arrays(&spaces, &[&[0.0; 3][..]; 3])).unwrap()
    };
    assert_eq!(fed(one_hot).scores, [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
    assert_eq!(fed(&format!("{one_hot}\ninputs.a.initial = 2")).actions, [2, 0, 1]);
}

#[test]
fn flags_and_constants_are_fed() {
    assert_eq!(fed_second("episode_starts bool N", 1, ""), [1.0, 0.0, 0.0]);
    assert_eq!(fed_second("masks float N,1", 1, ""), [0.0, 1.0, 1.0]);
    assert_eq!(fed_second("x float N", 1, "inputs.x.from = 'episode_start'"), [1.0, 0.0, 0.0]);
    assert_eq!(fed_second("text int64 N,2", 2, "inputs.text.constant = [7, 9]"), [7.0, 9.0].repeat(3));
}

#[test]
fn a_constant_needs_no_batch_axis() {
    let spaces = array(&[2], 2);
    let model = Model::new("obs float N,2; gain float", "q = Mul obs gain", "q float N,2");
    let oracle = model.load(&spaces, "inputs.gain.constant = 3").unwrap();
    assert!(oracle.batch_size() > 1);
    assert_eq!(play(&oracle, &spaces, &arrays(&spaces, &[&[1.0, 2.0]])).unwrap().scores, [3.0, 6.0]);
}

#[test]
fn an_input_that_only_the_critic_reads_need_not_bind() {
    let model = Model::new(
        "obs float N,2; secret float N,1",
        "q = Relu obs; value = Neg secret",
        "q float N,2; value float N,1",
    );
    let lines = model.load(&array(&[2], 2), "").unwrap().wiring().unwrap().lines;
    assert_eq!(lines[1], "input `secret` float32 [N, 1] is not needed");
}

#[test]
fn a_value_past_an_embedding_is_an_error_at_the_step_that_shows_it() {
    let spaces = array(&[1], 2);
    let model = Model::new("obs float N", "index = Cast obs to=7; q = Gather table index", "q float N,2");
    let oracle = model.weights("table", &[2, 2], &[0.0, 1.0, 1.0, 0.0]).load(&spaces, "").unwrap();
    assert_refused(play(&oracle, &spaces, &arrays(&spaces, &[&[9.0]])), &["agent.onnx", "bounds"]);
    assert_eq!(play(&oracle, &spaces, &arrays(&spaces, &[&[0.0], &[1.0]])).unwrap().actions, [1, 0]);
}

#[test]
fn a_sentence_is_fed_as_numbered_words() {
    let mission = Space::Text(Discrete::named(["wait", "Key, then door"]));
    let spaces = Spaces {
        observation: ObservationSpace::dict([("mission", mission)]).unwrap(),
        action: ActionSpace::new(5),
    };
    let mut episode = Observations::new(&spaces.observation);
    episode.push_blank().set("mission", 1).unwrap();
    let words = "inputs.a = { from = 'mission', words = ['door', 'key'] }";
    let oracle = Model::echo("a int64 N,5", 5).load(&spaces, words).unwrap();
    assert_eq!(play(&oracle, &spaces, &episode).unwrap().scores, [2.0, 0.0, 0.0, 1.0, 0.0]);
    assert_refused(
        Model::echo("a int64 N,3; b float N,2", 5).load(&spaces, words),
        &["too few for \"Key, then door\""],
    );
    assert_refused(fed_vectors("a float N,2", 2, "inputs.a = { from = 'obs', words = [] }"), &["text field"]);
}
