//! Programs in the Lisp of Eberhardinger, Maucher and Maghsudi (NeSy 2023, CC BY 4.0).

use retort_envs::Observations;
use retort_policies::{Notation, Program};

use crate::support::*;

fn lisp(text: &str) -> Program {
    parse_in(maze().spaces(), text, Notation::Lisp).unwrap_or_else(|error| panic!("{text}: {error}"))
}

/// Whether the program takes each action of a prompt: 25 cells and a direction, then the action's name.
fn imitates(program: &Program, prompt: &str) -> bool {
    let (env, words): (_, Vec<&str>) = (maze(), prompt.split(' ').collect());
    let mut seen = Observations::new(&env.spaces().observation);
    for digits in words.iter().step_by(2).map(|word| word.as_bytes()) {
        let mut out = seen.push_blank();
        (0..25).for_each(|cell| {
            out.values::<u8>("image").unwrap()[3 * (cell / 5 * 5 + 4 - cell % 5)] = digits[cell] - b'0'
        });
        out.set("direction", digits[25] - b'0').unwrap();
    }
    let taken = actions_on(program, env.spaces(), &seen)
        .into_iter()
        .map(|action| env.spaces().action.labels()[action].as_str());
    taken.eq(words.iter().skip(1).step_by(2).copied())
}

#[test]
fn the_program_of_figure_4() {
    let program = lisp(
        "(lambda (lambda (#(lambda (lambda (#(lambda (lambda (if (not (eq-obj? $0 $1)) forward-action left-action)))
         (#(lambda (get $0 2 1)) $0) (get $0 3 $1)))) 2 $1)))",
    );
    assert_eq!(program, rules("if not same 2 ahead 1 right as ahead -> forward \n otherwise -> left"));
}

#[test]
fn the_prompt_of_appendix_c() {
    let prompt = "22222222221222212222122220 left 12222222221222222222222223 left 11121121221211122222222222 left \
                  22222222221111122122111211 forward 22222222221111121222112111 forward";
    let at = |x: u8, y: u8| {
        lisp(&format!(
            "(lambda (lambda (if (eq-obj? (get $1 {x} {y}) wall-obj) left-action forward-action)))"
        ))
    };
    assert!(imitates(&at(2, 1), prompt) && !imitates(&at(1, 2), prompt));
}

#[test]
fn functions_are_curried_and_if_takes_any_type() {
    for (body, condition) in [
        ("(eq-obj? (#(lambda (get $0 2)) $1 3) wall-obj)", "wall 3 ahead"),
        ("(#(lambda (eq-obj? goal-obj ($0 1))) (get $1 0))", "goal 1 ahead 2 left"),
        ("(eq-obj? (get (if (eq-direction? $0 direction-2) $1 $1) 1 0) empty-obj)", "empty left"),
        ("(eq-obj? (get $1 (if (eq-direction? direction-0 direction-1) 0 3) 0) wall-obj)", "wall right"),
        (
            "(eq-obj? (if (eq-direction? $0 direction-3) wall-obj (get $1 2 1)) empty-obj)",
            "direction is not north and empty ahead",
        ),
        (
            "((if (eq-direction? $0 direction-1) (eq-obj? wall-obj) (eq-obj? goal-obj)) (get $1 2 1))",
            "(direction is south and wall ahead) or (direction is not south and goal ahead)",
        ),
    ] {
        let program = lisp(&format!("(lambda (lambda (if {body} left-action right-action)))"));
        assert_eq!(program, rules(&format!("if {condition} -> left \n otherwise -> right")), "{body}");
    }
}

#[test]
#[ignore = "needs PAPER_DATA, a folder with found_programs.txt and windows.jsonl from the authors' notebooks"]
fn the_authors_own_programs() {
    let read = |name: &str| {
        std::fs::read_to_string(std::path::Path::new(&std::env::var("PAPER_DATA").unwrap()).join(name))
            .unwrap()
    };
    assert_eq!(read("found_programs.txt").lines().map(lisp).collect::<Vec<_>>().len(), 104);
    let windows: Vec<serde_json::Value> =
        read("windows.jsonl").lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(windows.len(), 4);
    for window in windows {
        assert!(
            imitates(&lisp(window["program"].as_str().unwrap()), window["prompt"].as_str().unwrap()),
            "{window}"
        );
    }
}
