//! One episode, step by step.

use retort_rl::envs::{ActionSpace, Channel, ObservationSpace, Space, Spaces, ViewSpace};
use retort_rl::policies::{Notation, PolicyFile, Vocabulary};
use retort_rl::{Check, Dataset, DatasetWriter, Episode, Explain, Header, Runner, Side, Walkthrough};

use crate::support::*;

fn walk(drawing: &str, text: &str) -> Walkthrough {
    let env = level(drawing);
    Explain::new(&policy(&env, text), &env).walkthrough(&Runner::new()).unwrap()
}

fn calls(walkthrough: &Walkthrough, step: usize) -> Vec<String> {
    let calls = walkthrough.steps().nth(step).unwrap().calls.iter();
    calls.map(|call| format!("{}{} {}", " ".repeat(call.depth), call.text, call.result)).collect()
}

#[test]
fn only_the_cells_that_were_needed_are_read() {
    let walkthrough = walk(">.#\n#.#\n#G#", FOLLOWER);
    let told: Vec<_> = walkthrough.steps().map(|step| (step.program, step.cells_read)).collect();
    let (right, both) = (&[(0, 1)][..], &[(0, 1), (1, 0)][..]);
    assert_eq!(told, [("forward", both), ("right", right), ("forward", both), ("forward", both)]);
    let second = "step 1: right
 #  #  #  #  #   not wall right       true
 #  #  #  #  #   last action forward  true
 #  #  #  #  #   rule: if not wall right and last action forward -> right
 #  #  #  #  #   direction: east
 #  #  ^ [.] G   last action: forward";
    assert!(walkthrough.to_text().contains(second), "{}", walkthrough.to_text());
}

#[test]
fn memory_is_shown_as_the_decision_found_it() {
    let rules =
        "if previously goal 3 ahead and ever wall left -> forward, set mode near \n otherwise -> forward";
    let walkthrough = walk(">...G", rules);
    let steps: Vec<_> = walkthrough.steps().collect();
    let read = |step: usize| (steps[step].cells_read, steps[step].previous_cells_read);
    assert_eq!([read(0), read(2)], [(&[(3, 0)][..], &[][..]), (&[], &[(3, 0)])]);
    let memory = |step: usize| steps[step].memory.iter().map(|(_, value)| value.as_str()).collect::<Vec<_>>();
    assert_eq!([memory(2), memory(3)], [["start", "true"], ["near", "true"]]);
}

#[test]
fn the_calls_of_figure_4() {
    let expected = [
        "(f2 2 map) forward-action",
        " (f1 map) empty-obj",
        "  (get map 2 1) empty-obj",
        " (get map 3 2) wall-obj",
        " (f0 empty-obj wall-obj) forward-action",
        "  (eq-obj? wall-obj empty-obj) false",
        "  (not false) true",
        "  (if true forward-action left-action) forward-action",
    ];
    let walkthrough = walk(">..G", FIGURE_4);
    assert_eq!(calls(&walkthrough, 0), expected);
    assert_eq!(walkthrough.steps().next().unwrap().cells_read, [(1, 0), (2, 1)]);
    assert!(walkthrough.to_text().contains("f2 = (lambda (x y) (f0 (f1 y) (get y 3 x)))"));
}

#[test]
fn in_figure_7_the_direction_chooses_the_cell() {
    let lisp = "(lambda (lambda (#(lambda (lambda (#(lambda (if $0 left-action forward-action))
        (eq-obj? wall-obj (get $0 2 $1))))) (if (eq-direction? direction-2 $0) 1 3) $1)))";
    for (drawing, distance) in [(">....G", 3), ("G....<", 1)] {
        let walkthrough = walk(drawing, lisp);
        assert_eq!(walkthrough.steps().next().unwrap().cells_read, [(distance, 0)]);
        assert_eq!(calls(&walkthrough, 0)[2], format!("(f1 {distance} map) forward-action"));
    }
}

#[test]
fn in_figure_8_the_branch_not_taken_calls_nothing() {
    let lisp = "(lambda (lambda (if (eq-obj? wall-obj (get $1 1 0))
        (#(lambda (#(lambda (if $0 forward-action left-action)) (eq-obj? ($0 #(lambda (get $0 2 1))) empty-obj)))
         (lambda ($0 $2)))
        (#(lambda (if (eq-obj? $0 empty-obj) forward-action left-action)) wall-obj))))";
    let functions = |drawing| {
        let calls = calls(&walk(drawing, lisp), 0);
        calls.into_iter().filter(|call| call.trim().starts_with("(f")).collect::<Vec<_>>()
    };
    assert_eq!(
        functions(">.G"),
        ["(f2 function) forward-action", " (f1 map) empty-obj", " (f0 true) forward-action"]
    );
    assert_eq!(functions("...\n>.G"), ["(f3 wall-obj) left-action"]);
}

#[test]
fn lisp_shows_no_value_that_was_not_read() {
    let lisp =
        "(lambda (lambda (#(lambda (lambda (if (or (eq-obj? (get $1 2 1) empty-obj) (eq-obj? $0 goal-obj))
        forward-action left-action))) $1 (get $1 2 2))))";
    let expected = [
        "(f0 map ...) forward-action",
        " (get map 2 1) empty-obj",
        " (eq-obj? empty-obj empty-obj) true",
        " (or true ...) true",
        " (if true forward-action left-action) forward-action",
    ];
    assert_eq!(calls(&walk(">.G", lisp), 0), expected);
}

#[test]
fn either_side_can_drive_while_the_other_shadows() {
    let env = level(">.#\n#.#\n#G#");
    let (own, oracle) = (policy(&env, LEFTIST), policy(&env, FOLLOWER));
    let explain = Explain::checked_by(&own, Check::new(&env, oracle.program())).steps(1, Some(1));
    for (driver, taken) in [(Side::Program, "left"), (Side::Oracle, "right")] {
        let walkthrough = explain.follow(Some(driver)).walkthrough(&Runner::new()).unwrap();
        let told: Vec<_> =
            walkthrough.steps().map(|step| (step.step, step.taken, step.program, step.oracle)).collect();
        assert_eq!(told, [(1, taken, "left", Some("right"))]);
    }
}

#[test]
fn names_cannot_steer_a_terminal() {
    let env = dial(false);
    let policy = policy(&env, &dial_rules(0.0));
    let text = Explain::new(&policy, &env).name("a\u{7}\rb").walkthrough(&Runner::new()).unwrap().to_text();
    assert!(text.contains(MARKUP) && text.contains("broken: NaN"));
    assert!(text.chars().all(|letter| letter == '\n' || !letter.is_control()));
}

#[test]
fn a_view_with_words_of_its_own_is_drawn_from_a_dataset_alone() {
    let channels =
        vec![Channel { name: "kind".into(), words: ["empty", "wall", "tree"].map(String::from).into() }];
    let view = Space::View(ViewSpace { size: 3, channels, motion: None });
    let spaces = Spaces {
        observation: ObservationSpace::single(view).unwrap(),
        action: ActionSpace::named(["chop", "walk"]),
    };
    let mut episode = Episode::new(&spaces.observation, 0);
    for _ in 0..2 {
        episode
            .observations
            .push_blank()
            .values("obs")
            .unwrap()
            .copy_from_slice(&[1u8, 0, 0, 0, 2, 0, 0, 0, 9]);
    }
    (episode.actions, episode.driver.best, episode.rewards, episode.truncated) =
        (vec![1], vec![1], vec![0.0], true);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("forest.retort");
    let mut writer = DatasetWriter::create(&path, &Header::of_spaces(spaces.clone(), "woodcutter")).unwrap();
    writer.push(&episode).unwrap();
    writer.finish().unwrap();

    let rules = "if tree ahead -> chop \n otherwise -> walk";
    let policy = PolicyFile::parse(rules, Notation::Rules, &Vocabulary::of(&spaces).unwrap()).unwrap();
    let (data, runner) = (Dataset::open(&path).unwrap(), Runner::new());
    let explain = Explain::recorded(&policy, &data, None);
    let expected = "step 0: chop  oracle: walk\n #  .  .   tree ahead  true\n . [t] .   rule: if tree ahead -> chop\n .  ^  *\n";
    assert!(explain.walkthrough(&runner).unwrap().to_text().ends_with(expected));
    for name in ["a.html", "a.png", "a.gif"] {
        explain.save(&folder.path().join(name), &runner).unwrap();
    }
    assert!(explain.follow(Some(Side::Program)).walkthrough(&runner).is_err());
}

#[test]
fn an_argument_that_a_function_passes_over_is_not_called() {
    let lisp = "(lambda (lambda (#(lambda (lambda (lambda (if (eq-obj? (get $2 2 1) wall-obj) $1 $0)))) $1
        (#(lambda (if (eq-obj? (get $0 2 1) wall-obj) right-action left-action)) $1) forward-action)))";
    let is_called = |drawing| calls(&walk(drawing, lisp), 0).iter().any(|call| call.starts_with("(f1 map)"));
    assert!(is_called(">#G") && !is_called(">.G"));
}
