//! What must hold of every program that parses, in either notation.

use std::sync::LazyLock;

use retort_rl::envs::EnvSpec;
use retort_rl::policies::{CallGraph, Expr, Listing, Notation, PolicyFile, Program, Sensor, Vocabulary};

use crate::{env, play, samples, seed};

/// One with a view and a mission, and one with numbers.
static WORLDS: LazyLock<[(EnvSpec, Vocabulary); 2]> = LazyLock::new(|| {
    ["MiniGrid-Fetch-5x5-N2-v0", "CartPole-v1"].map(env).map(|env| {
        let vocabulary = Vocabulary::of(env.spaces()).unwrap();
        (env, vocabulary)
    })
});

const GRID_RULES: &str = "let gap = not (wall 1-2 right or same ahead as 2 left) and last action forward
    if gap and visited 1 left to 1 right or previously second target in view left -> right, set mode \"a b\"
    if mode is not \"a b\" and step mod 4 is 1 or step >= 3 or action 2 steps ago left:
        if ever red key carried or direction is east -> pickup
        otherwise -> left
    otherwise -> forward";

/// Seeds the corpus with whole files, and with programs alone.
pub fn seed_corpus(notation: Notation) {
    let (grid, pole) = (&WORLDS[0].1, &WORLDS[1].1);
    let ([first, second], [left, right]) =
        ([0, 1].map(|at| &pole.features()[at].name), [0, 1].map(|at| &pole.actions()[at]));
    let sums =
        format!("if {first} - 0.5 * {second} <= -1e-3 or {second} > 0 -> {left}\notherwise -> {right}");
    let files =
        samples("policies/programs", "policy").into_iter().map(|bytes| String::from_utf8(bytes).unwrap());
    for (text, vocabulary) in files.map(|text| (text, grid)).chain([(GRID_RULES.into(), grid), (sums, pole)])
    {
        let program = Program::parse(&text, Notation::Rules, vocabulary).unwrap();
        seed(program.to_file_text(notation).unwrap());
        seed(if notation == Notation::Rules { program.to_string() } else { program.to_lisp() });
    }
}

pub fn check(text: &str, notation: Notation) {
    let parse = |(_, vocabulary): &(_, Vocabulary)| PolicyFile::parse(text, notation, vocabulary).ok();
    let Some(file) = WORLDS.iter().find_map(parse) else { return };
    let (program, played) = (file.program(), actions(file.program()));
    for notation in [Notation::Rules, Notation::Lisp] {
        let printed = program.to_file_text(notation).unwrap();
        let again =
            PolicyFile::parse(&printed, notation, None).unwrap_or_else(|error| panic!("{error}\n{printed}"));
        let again = again.program();
        assert_eq!((again.vocabulary(), again.size()), (program.vocabulary(), program.size()), "{printed}");
        assert_eq!(actions(again), played, "{printed}");
        assert!(notation == Notation::Lisp || again.to_file_text(notation).unwrap() == printed, "{printed}");
    }
    assert!(program.to_python().contains("class Policy") && program.to_rust().contains("struct Policy"));
    assert!(!program.to_onnx().is_empty() && !Listing::new(program).lines().is_empty());
    drop((notation == Notation::Lisp).then(|| CallGraph::of(program, file.text())));
    drop(Expr::of(program));
    WORLDS.iter().for_each(|(env, _)| drop(Sensor::for_program(program, env.spaces())));
    // The proofs for larger programs would take most of the time.
    if program.size() <= 8 {
        let simple = program.simplified();
        assert!(simple.size() <= program.size());
        for (own, original) in actions(&simple).into_iter().zip(played) {
            assert!(original.is_none() || own == original, "{simple}");
        }
    }
}

/// Its first actions in each environment in which it can run.
fn actions(program: &Program) -> [Option<Vec<usize>>; 2] {
    WORLDS.each_ref().map(|(env, _)| {
        Some(play(program, env, 8).ok()?.into_iter().map(|(_, choices)| choices.actions[0]).collect())
    })
}
