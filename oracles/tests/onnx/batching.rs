//! An episode's answers must not depend on its slot, its company or its thread.

use retort_envs::{Env, Observations};
use retort_oracles::{Choices, Cue, OnnxOracle, Oracle, Turn};

use crate::model::Model;
use crate::support::{MAZE, array, arrays, assert_close, assert_refused, fixture, grid, maze, play};

#[derive(Clone, Debug, Default, PartialEq)]
struct Episode {
    scores: Vec<f32>,
    is_solved: bool,
}

/// Plays mazes `0..count` with up to `slots` in flight. Episode `i` is cut after `limit(i)` steps.
fn rollout(oracle: &dyn Oracle, count: usize, slots: usize, limit: fn(usize) -> usize) -> Vec<Episode> {
    let spec = retort_envs::make(MAZE, &[]).unwrap();
    let mut actor = oracle.actor(spec.spaces(), slots).unwrap();
    let mut episodes = vec![Episode::default(); count];
    let mut flying: Vec<(Turn, usize, Box<dyn Env>)> = Vec::new();
    let (mut waiting, mut free): (_, Vec<usize>) = (0..count, (0..slots).collect());
    loop {
        while let Some(slot) = free.pop() {
            let Some(index) = waiting.next() else { break };
            let mut env = spec.make().unwrap();
            env.reset(index as u64).unwrap();
            flying.push((Turn { slot, cue: Cue::Start { seed: index as u64 } }, index, env));
        }
        if flying.is_empty() {
            return episodes;
        }
        let (mut seen, mut choices) = (Observations::new(&spec.spaces().observation), Choices::default());
        flying.iter().for_each(|(_, _, env)| env.observe(&mut seen.push_blank()).unwrap());
        actor.act(&flying.iter().map(|(turn, ..)| *turn).collect::<Vec<_>>(), &seen, &mut choices).unwrap();
        let mut answers = choices.actions.into_iter().zip(choices.scores.chunks(7));
        flying.retain_mut(|(turn, index, env)| {
            let ((action, scores), episode) = (answers.next().unwrap(), &mut episodes[*index]);
            let step = env.step(action).unwrap();
            episode.scores.extend(scores);
            episode.is_solved = step.reward > 0.0;
            turn.cue = Cue::After { action };
            let is_over = step.is_last() || episode.scores.len() == 7 * limit(*index);
            free.extend(is_over.then_some(turn.slot));
            !is_over
        });
    }
}

fn short(index: usize) -> usize {
    2 + index % 5
}

#[test]
fn the_built_in_agent_solves_mazes() {
    let oracle = OnnxOracle::accel(&maze()).unwrap();
    assert_eq!((oracle.name().as_str(), oracle.wiring()), ("accel", None));
    let episodes = rollout(&oracle, 200, oracle.batch_size(), |_| 1000);
    assert!(episodes.iter().filter(|episode| episode.is_solved).count() >= 195);
}

#[test]
fn the_built_in_agent_says_what_it_needs() {
    assert_refused(OnnxOracle::accel(&grid(7, 3)), &["agent_view_size=5", "[7, 7, 3]"]);
    let oracle = OnnxOracle::accel(&maze()).unwrap();
    assert_refused(oracle.actor(&array(&[4], 2), 1).map(drop), &["was loaded for", "obs float32 [4]"]);
}

#[test]
fn answers_are_the_same_bits_in_any_batch_and_on_any_thread() {
    let files = ["accel_dynamo.onnx", "accel_unnamed_batch_32.onnx", "sequence.onnx", "cell.onnx"];
    let oracles = files.iter().map(|name| OnnxOracle::load(&fixture(name), &maze()));
    for oracle in oracles.chain([OnnxOracle::accel(&maze())]).map(Result::unwrap) {
        let full = rollout(&oracle, 300, oracle.batch_size(), short);
        assert!(full.iter().any(|episode| episode.scores[..7] != full[0].scores[..7]));
        std::thread::scope(|scope| {
            for (count, slots) in [(20, 1), (60, 7), (100, 45), (300, 300)] {
                let (oracle, full) = (&oracle, &full);
                scope.spawn(move || {
                    assert!(rollout(oracle, count, slots, short) == full[..count], "{oracle:?}, {slots}")
                });
            }
        });
    }
}

#[test]
fn a_batch_fixed_at_1_or_32_gives_the_same_answers() {
    let scores = |name| {
        let episodes = rollout(&OnnxOracle::load(&fixture(name), &maze()).unwrap(), 40, 40, short);
        episodes.into_iter().flat_map(|episode| episode.scores).collect::<Vec<_>>()
    };
    let free = scores("accel_torchscript.onnx");
    assert_close(&scores("accel_unnamed_batch_1.onnx"), &free);
    assert_close(&scores("accel_unnamed_batch_32.onnx"), &free);
}

#[test]
fn a_slot_left_out_keeps_its_memory() {
    let spaces = array(&[2], 2);
    let model = Model::new(
        "obs float N,2; h float N,2",
        "h_out = Add h obs; q = Relu h_out",
        "q float N,2; h_out float N,2",
    );
    let oracle = model.load(&spaces, "").unwrap();
    let mut actor = oracle.actor(&spaces, 2).unwrap();
    let mut total = |slot, cue, value| {
        let mut choices = Choices::default();
        actor
            .act(&[Turn { slot, cue }], &arrays(&spaces, &[&[value, 0.0]]), &mut choices)
            .map(|()| choices.scores[0])
    };
    let (start, after) = (Cue::Start { seed: 0 }, Cue::After { action: 0 });
    let turns = [(0, start, 1.0), (1, start, 10.0), (1, after, 10.0), (0, after, 1.0), (1, start, 5.0)];
    assert_eq!(turns.map(|(slot, cue, value)| total(slot, cue, value).unwrap()), [1.0, 10.0, 20.0, 2.0, 5.0]);
    assert_refused(total(2, start, 0.0), &["slot 2", "2 slots"]);
}

#[test]
fn the_batch_axis_is_found_when_another_has_its_length() {
    // The state is [feature, batch], and both are 4.
    let nodes = "x = Transpose obs; h_out = Add h x; q = Transpose h_out";
    let model = Model::new("obs float 4,4; h float 4,4", nodes, "q float 4,4; h_out float 4,4");
    let spaces = array(&[4], 4);
    let oracle = model.load(&spaces, "").unwrap();
    assert_eq!(oracle.batch_size(), 4);
    let episode = arrays(&spaces, &[&[1.0, 2.0, 3.0, 4.0], &[1.0; 4]]);
    assert_eq!(play(&oracle, &spaces, &episode).unwrap().scores[4..], [2.0, 3.0, 4.0, 5.0]);
}

#[test]
fn a_model_that_mixes_its_rows_is_run_alone_or_refused() {
    let spaces = array(&[2], 2);
    let mixing = |batch| {
        let nodes = "mean = ReduceMean obs axes=0,; q = Add obs mean";
        Model::new(&format!("obs float {batch},2"), nodes, &format!("q float {batch},2")).load(&spaces, "")
    };
    let alone = mixing("N").unwrap();
    assert_eq!(alone.batch_size(), 1);
    assert_eq!(play(&alone, &spaces, &arrays(&spaces, &[&[1.0, 2.0]])).unwrap().scores, [2.0, 4.0]);
    assert_refused(mixing("32"), &["fixed at 32", "depends on the others"]);
}

#[test]
fn a_batch_of_1_baked_into_a_free_model_is_respected() {
    let spaces = array(&[2], 2);
    let model = Model::new("obs float N,2", "q = Reshape obs to", "q float N,2").integers("to", &[1, 2]);
    let oracle = model.load(&spaces, "").unwrap();
    assert_eq!(oracle.batch_size(), 1);
    assert_eq!(play(&oracle, &spaces, &arrays(&spaces, &[&[1.0, 2.0]])).unwrap().actions, [1]);
}

#[test]
fn a_bare_run_counts_its_rows() {
    let oracle = OnnxOracle::load(&fixture("accel_unnamed_batch_32.onnx"), &maze()).unwrap();
    assert_eq!(oracle.run_bare(3).unwrap(), 96);
}
