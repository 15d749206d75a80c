//! An agent's description, bound to a small model, and after a NUL its trace.

#![no_main]

use retort_fuzz::{MAZE, file, play, seed};
use retort_rl::oracles::graph_writer::{Element, GraphWriter};
use retort_rl::oracles::{OnnxOracle, Oracle};
use serde_json::json;

const PLAIN: &str =
    "model = 'a'\ninputs.x.from = 'image'\ninputs.y.from = 'direction'\noutput.kind = 'q_values'\n";
const SEEDS: [&str; 6] = [
    "model = 'a'\n[inputs.x]\nfrom = 'image'\ntranspose = true\nlayout = 'channels_first'\ndivide_by = 10",
    "model = 'a'\nstateless = true\n[inputs.x]\nfrom = 'image'\nchannels = [0]\n\
     stack = { depth = 3, axis = 'first', padding = 'repeat' }\nnormalise = { mean = 1, std = 2, clip = 5 }",
    "model = 'a'\ninputs.y = { from = 'previous_action', initial = 1 }\ninputs.h = { state = 'h_out', initial = [1, 2, 3] }",
    "model = 'a'\ninputs.x = { from = 'mission', words = ['goal'] }\ninputs.y = { constant = 2, shape = [-1, 4] }",
    "model = 'a'\ninputs.y = { from = ['direction'], normalise = { mean = [0, 1, 2, 3], variance = 2, epsilon = 0.1 } }",
    "model = 'a'\ninputs.y.from = 'episode_start'\n[output]\nname = 'q'\nkind = 'logits'\nactions = ['toggle', 'left', 'done']",
];

/// A fixed batch, so that loading makes one session.
fn model() -> Vec<u8> {
    let mut graph = GraphWriter::new("a");
    let mut columns = |name: &str, width: usize| {
        let input = graph.input(name, Element::Float, &[Some(1), Some(width)]);
        if width == 3 { input } else { graph.columns(&input, &[0, 1, 3]) }
    };
    let [x, y, h] = [columns("x", 75), columns("y", 4), columns("h", 3)];
    let sum = graph.node("Sum", &[&x, &y, &h], &[]);
    for name in ["q", "h_out"] {
        graph.output(&sum, name, Element::Float, Some(&[Some(1), Some(3)]));
    }
    graph.into_model(17, &[])
}

fn seed_corpus() {
    file("a", model());
    SEEDS.into_iter().for_each(seed);
    let oracle = OnnxOracle::load(&file("agent.toml", PLAIN), MAZE.spaces()).unwrap();
    let lines = play(&oracle, &MAZE, 10).unwrap().into_iter().map(|(seen, choices)| {
        let field = |name| seen.at(0).bytes(MAZE.spaces().observation.field(name).unwrap());
        let observation = json!({"image": field("image"), "direction": field("direction")[0]});
        json!({"observation": observation, "scores": choices.scores[..3], "action": choices.actions[0]})
            .to_string()
    });
    let traced = format!("{PLAIN}trace = 't'\ntrace_tolerance = 0.01\0{}", Vec::from_iter(lines).join("\n"));
    assert!(load(traced.as_bytes()).unwrap().wiring().unwrap().confirmed);
    seed(traced);
}

fn load(input: &[u8]) -> Option<OnnxOracle> {
    let mut parts = input.splitn(2, |&byte| byte == 0);
    // No path may lead out of the folder.
    let description = parts.next().filter(|text| !text.contains(&b'/') && !text.contains(&b'\\'))?;
    file("t", parts.next().unwrap_or_default());
    OnnxOracle::load(&file("agent.toml", description), MAZE.spaces()).ok()
}

libfuzzer_sys::fuzz_target!(init: seed_corpus(), |input: &[u8]| {
    // A description can make the model's numbers overflow, which is an error.
    if let Some(oracle) = load(input) && let Ok(played) = play(&oracle, &MAZE, 3) {
        assert!(played.iter().flat_map(|(_, choices)| &choices.scores).all(|score| !score.is_nan()));
    }
});
