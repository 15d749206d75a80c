use std::collections::HashSet;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use retort_rl::policies::{Function, Notation, Outcome, random_rules};
use retort_rl::{Functions, Library, Meanings};

use super::*;

const SAMPLE: &str = include_str!("samples/library.toml");

fn learned(programs: &[Expr]) -> Functions {
    let mut library = Functions::new(plain().dsl().vocabulary().clone());
    library.learn_from(programs, Functions::MAX_COUNT, &Runner::new()).unwrap();
    library
}

fn loaded(text: &str) -> Result<Functions, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Functions::load(&file).map_err(|error| error.to_string())
}

fn symbols(terms: &[Expr]) -> usize {
    terms.iter().map(Expr::symbols).sum()
}

#[test]
fn compression_shortens_programs_and_changes_no_action() {
    let (grammar, mut rng) = (plain(), Xoshiro256PlusPlus::seed_from_u64(2));
    let programs = [random_programs(&grammar, 150, true), random_programs(&grammar, 400, false)].concat();
    let library = learned(&programs);
    let (rewritten, functions) = (library.compress(&programs), library.functions());
    assert!(10 * (symbols(&rewritten) + symbols(&library.definitions())) < 8 * symbols(&programs));
    let views = (0..300)
        .map(|_| (std::array::from_fn(|_| [1, 2, 8, 9][rng.random_range(0..4)]), rng.random_range(0..4), 0));
    let steps = grammar.dsl().steps(&episode_of(views));
    for (before, after) in programs.iter().zip(&rewritten) {
        assert!(
            steps
                .iter()
                .all(|step| grammar.dsl().act(before, step).unwrap()
                    == grammar.dsl().act(after, step).unwrap()),
            "{before}"
        );
    }
    let meanings = Meanings::new(grammar.dsl().vocabulary(), &programs);
    assert_eq!(functions.iter().map(|one| meanings.of(one)).collect::<HashSet<_>>().len(), functions.len());
    assert!(functions.iter().all(|function| function.arity <= 3));
    assert_eq!(loaded(&library.to_file_text().unwrap()).unwrap(), library);
}

#[test]
fn rewriting_programs_with_memory_names_pieces_and_changes_no_action() {
    let (maze, mut rng, episodes) = (env(SMALL_MAZE), Xoshiro256PlusPlus::seed_from_u64(3), walks(3));
    let tests =
        "wall ahead or last action left or previously wall left or goal in view or visited right or step > 9";
    let source = program(&maze, &format!("if {tests} -> left \n otherwise -> left"));
    let (atoms, vocabulary) = (source.rules().atoms(), source.vocabulary());
    let outcome = |rng: &mut Xoshiro256PlusPlus| Outcome { action: rng.random_range(0..3), mode: None };
    let mut draw = |_| random_rules(9, &mut rng, &|rng| (*atoms.choose(rng).unwrap()).clone(), &outcome);
    let programs: Vec<Program> =
        (0..80).map(|index| Program::new(vocabulary.clone(), draw(index), &[]).unwrap()).collect();
    let (mut library, mut named) = (Functions::new(vocabulary.clone()), 0);
    library.learn(&programs[..60]).unwrap();
    for before in &programs {
        let text = library.rewrite(before).unwrap().to_string();
        let compressed = library.compress(&[Expr::of(before).unwrap()])[0].to_program(vocabulary).unwrap();
        for after in [Program::parse(&text, Notation::Rules, vocabulary).unwrap(), compressed] {
            assert_eq!(after.size(), before.size());
            assert!(
                episodes.iter().all(|episode| shadow(&after, episode) == shadow(before, episode)),
                "{text}"
            );
        }
        named += usize::from(text.starts_with("let "));
    }
    assert!(named > 20, "{named}");
}

#[test]
fn spellings_of_one_meaning_become_one_function_which_is_forgotten_once_unused() {
    let spellings = [
        "(if (eq-obj? (get $1 X Y) wall-obj) left-action forward-action)",
        "(if (eq-obj? wall-obj (get $1 X Y)) left-action forward-action)",
        "(#(lambda (if (not $0) forward-action left-action)) (eq-obj? wall-obj (#(lambda (get $0 X)) $1 Y)))",
    ];
    let at = |cell: usize| {
        body(&spellings[cell % 3].replace('X', &(cell / 5).to_string()).replace('Y', &(cell % 5).to_string()))
    };
    let mut library = learned(&[0, 6, 7, 11, 13, 19, 20].map(at));
    assert_eq!(
        library.functions().iter().map(|one| one.name.as_str()).collect::<Vec<_>>(),
        ["left_if_wall_at_else_forward"]
    );
    assert_eq!(library.compress(&[at(11)])[0].to_string(), "(left_if_wall_at_else_forward 2 1)");

    let turning = body("(if (eq-direction? $0 direction-1) right-action left-action)");
    assert_eq!(library.learn_from(&vec![turning; 3], 10, &Runner::new()).unwrap(), 1);
    assert_eq!(
        library.functions().iter().map(|one| one.name.as_str()).collect::<Vec<_>>(),
        ["right_if_facing_south_else_left"]
    );
    let grammar = library.grammar(&plain()).unwrap();
    assert!((grammar.productions().last().unwrap().log_probability - (4.0_f64 / 8.0).ln()).abs() < 1e-9);
}

#[test]
fn meanings_ignore_spelling_and_the_order_of_parameters() {
    let vocabulary = plain().dsl().vocabulary().clone();
    let functions = [
        "#(lambda (lambda (not (or (eq-obj? (get $1 2 $0) wall-obj) (eq-obj? (get $1 0 0) goal-obj)))))",
        "#(lambda (lambda (and (not (eq-obj? goal-obj (get $0 0 0))) (not (eq-obj? wall-obj (get $0 2 $1))))))",
        "#(lambda (get $0))",
        "#(lambda (lambda (lambda (get $2 $0 $1))))",
        "#(lambda (get $0 2))",
        "#(lambda (lambda (get $1 $0 2)))",
    ]
    .map(|lisp| Function::read_closed(lisp, &vocabulary).unwrap());
    let meanings = Meanings::new(&vocabulary, functions.iter().map(|function| &function.body));
    let [a, b, c, d, e, f] = functions.each_ref().map(|function| meanings.of(function));
    assert!(a == b && c == d && e != f && a != c);
}

#[test]
fn a_stored_library_opens_as_people_save_it_and_a_bad_one_says_why() {
    let library = loaded(SAMPLE).unwrap();
    assert_eq!(loaded(&format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"))).unwrap(), library);
    assert_eq!(library.to_file_text().unwrap(), SAMPLE.replace('\r', ""));
    let rules = program(
        &env(SMALL_MAZE),
        "if wall right and empty ahead and wall left -> forward \n otherwise -> left",
    );
    assert!(library.rewrite(&rules).unwrap().to_string().contains("if corridor and empty ahead -> forward"));
    for (from, to, reason) in [
        ("format = 1", "format = 2", "format version 2"),
        ("format = 1", "format", "not a library"),
        ("(and ", "(and (and ", "function \"corridor\""),
        ("\"corridor\"", "\"\"", "a name is"),
        ("size = 5", "size = 4", "odd size"),
    ] {
        let error = loaded(&SAMPLE.replacen(from, to, 1)).unwrap_err();
        assert!(error.contains(reason), "{error}");
    }
}
