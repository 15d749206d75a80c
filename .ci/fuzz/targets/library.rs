//! Library files, and the curriculum's checkpoints, which start with `{`.

#![no_main]

use std::sync::LazyLock;

use retort_fuzz::{MAZE, file, samples, scratch, seed};
use retort_rl::policies::{Expr, Notation, Program, Vocabulary};
use retort_rl::{Dsl, Functions, Grammar, Learned, Library, write_figures};

const RULES: &str = "if wall left and wall right -> forward \n if wall ahead -> right \n otherwise -> left";

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(Dsl::new(MAZE.spaces(), []).unwrap()));
static PROGRAM: LazyLock<Program> = LazyLock::new(|| {
    Program::parse(RULES, Notation::Rules, &Vocabulary::of(MAZE.spaces()).unwrap()).unwrap()
});

fn seed_corpus() {
    let folder = "tests/retort/paper/samples";
    [samples(folder, "toml"), samples(folder, "json"), samples("models/codet5", "toml")]
        .concat()
        .iter()
        .for_each(seed);
}

fn check(library: &Functions) {
    assert_eq!(&Functions::load(file("again.toml", library.to_file_text().unwrap())).unwrap(), library);
    assert_eq!(library.definitions().len(), library.functions().len());
    let body = Expr::of(&PROGRAM).unwrap();
    let compressed = library.compress(std::slice::from_ref(&body)).remove(0);
    assert!(compressed.symbols() <= body.symbols());
    assert_eq!(library.rewrite(&PROGRAM).unwrap().size(), PROGRAM.size());
    drop(library.grammar(&GRAMMAR));
}

libfuzzer_sys::fuzz_target!(init: seed_corpus(), |input: &[u8]| {
    if input.starts_with(b"{") {
        file("runs/run/checkpoint.json", input);
        if let Ok(Some(learned)) = Learned::load(&scratch("runs/run")) {
            write_figures(&scratch("runs"), &learned).unwrap();
        }
    } else if let Ok(library) = Functions::load(file("library.toml", input)) {
        check(&library);
    }
});
