use std::assert_matches;
use std::collections::HashSet;

use retort_rl::policies::{Function, Type};
use retort_rl::{Functions, Meanings, envs};

use super::*;

fn with_library() -> Grammar {
    let mut library = Functions::new(plain().dsl().vocabulary().clone());
    library.learn_from(&random_programs(&plain(), 200, true), 10, &Runner::new()).unwrap();
    library.grammar(&plain()).unwrap()
}

#[test]
fn the_plain_grammar_is_table_2() {
    let grammar = plain();
    let words =
        |of| grammar.legal(of).iter().map(|&id| grammar[id].head.to_string()).collect::<Vec<_>>().join(" ");
    assert_eq!(words(Type::Action), "left-action right-action forward-action if");
    assert_eq!(words(Type::Object), "empty-obj wall-obj goal-obj if get");
    assert_eq!(words(Type::Bool), "if eq-direction? eq-obj? not and or");
    assert_eq!(words(Type::Number), "0 1 2 3 4 if");
    assert_eq!(grammar.sequence(&body("(if (acted? 1 left-action) left-action right-action)")), None);
    let sequence =
        grammar.sequence(&body("(if (eq-direction? $0 direction-1) left-action right-action)")).unwrap();
    for broken in [&sequence[..5], &sequence[1..], &[sequence.clone(), vec![0]].concat(), &[u16::MAX]] {
        assert_eq!(grammar.program(broken), None);
    }
    let error = Dsl::new(envs::make("CartPole-v1", &[]).unwrap().spaces(), []).unwrap_err();
    assert!(error.to_string().contains("needs a grid view"));
}

#[test]
fn dreams_do_what_the_interpreter_says_at_any_thread_count() {
    let (grammar, mazes) = (with_library(), Dreams::mazes().unwrap());
    let generate = |threads| {
        Dreams { count: 1100, ..Dreams::default() }
            .generate(&grammar, &mazes, &Runner::new().threads(threads))
            .unwrap()
    };
    let (dreams, mut calls) = (generate(3), 0);
    assert_eq!(dreams, generate(1));
    for dream in &dreams[..400] {
        let body = grammar.program(&dream.program).unwrap();
        assert!(body.depth() <= 6 && (5..=50).contains(&dream.steps.len()));
        assert_eq!(grammar.sequence(&body).as_ref(), Some(&dream.program));
        assert_eq!(Expr::read(&body.to_lisp(), grammar.dsl().vocabulary()).unwrap(), body.inlined());
        // A few are too large for rules.
        let Ok(program) = body.to_program(grammar.dsl().vocabulary()) else { continue };
        let episode = episode_of(
            dream.steps.iter().map(|step| (step.cells.try_into().unwrap(), step.direction, step.action)),
        );
        assert_eq!(shadow(&program, &episode), episode.actions, "{body}");
        calls += usize::from(body != body.inlined());
    }
    assert!(calls > 50, "{calls}");
}

#[test]
fn distinct_dreams_have_no_tautology_and_no_twin() {
    let grammar = plain();
    let count = |distinct: bool| {
        let programs = random_programs(&grammar, 300, distinct);
        let meanings = Meanings::new(grammar.dsl().vocabulary(), &programs);
        let meaning =
            |term: &Expr| meanings.of(&Function { name: String::new(), arity: 0, body: term.clone() });
        let truth = body(
            "(if (eq-obj? wall-obj wall-obj) (if (eq-obj? wall-obj goal-obj) left-action left-action) left-action)",
        );
        let (constants, mut tautologies) =
            ([&truth, &truth.arguments[1]].map(|rule| meaning(&rule.arguments[0])), 0);
        programs.iter().for_each(|program| {
            program.walk(&mut |term| tautologies += usize::from(constants.contains(&meaning(term))))
        });
        (programs.iter().map(meaning).collect::<HashSet<_>>().len(), tautologies)
    };
    assert_eq!(count(true), (300, 0));
    assert_matches!(count(false), (..100, 10..));
    let shallow = Dreams { count: 10, depth: 1, distinct: true, ..Dreams::default() };
    assert!(shallow.programs(&grammar, &Runner::new()).unwrap_err().to_string().contains("only about 3"));
}

#[test]
fn a_prompt_is_the_text_of_appendix_c() {
    let text =
        "22222222221222212222122220 left 12222222221222222222222223 left 22222222221111122122111211 forward";
    let words: Vec<&str> = text.split(' ').collect();
    let steps = words.chunks(2).map(|step| {
        let digit = |place: usize| step[0].as_bytes()[place] - b'0';
        (std::array::from_fn(digit), digit(25), if step[1] == "left" { 0 } else { 2 })
    });
    let dsl = plain().dsl().clone();
    assert_eq!(dsl.prompt(&dsl.steps(&episode_of(steps))), text);
}

#[test]
fn bad_lisp_is_refused_with_its_reason() {
    let doubling = "(#(lambda (and $0 $0)) ".repeat(60) + "(eq-direction? $0 $0)" + &")".repeat(60);
    let twice = "(lambda (lambda ($1 ($1 $0))))";
    for (lisp, reason) in [
        ("(if wall-obj left-action left-action)".into(), "expected type bool"),
        ("(if (not".into(), "expected"),
        ("(not ".repeat(100_000), "levels of nesting"),
        ("((lambda ($0 $0)) (lambda ($0 $0)))".into(), "expected"),
        (format!("(if {doubling} left-action left-action)"), "grows past the limits"),
        (
            format!("(if ({} not (eq-direction? $0 $0)) left-action left-action)", [twice; 5].join(" ")),
            "grows past the limits",
        ),
    ] {
        let error = Expr::read(&format!("(lambda (lambda {lisp}))"), plain().dsl().vocabulary()).unwrap_err();
        assert!(error.to_string().contains(reason), "{error}");
    }
}
