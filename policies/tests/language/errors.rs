//! Bad text gets its line, its column and what was expected. Absurd text is refused, and never overflows a stack.

use retort_policies::Notation::{self, Lisp, Rules};

use crate::support::*;

#[track_caller]
fn assert_error(notation: Notation, text: &str, expected: &str) {
    let error = parse_in(maze().spaces(), text, notation).unwrap_err().to_string();
    assert!(error.contains(expected), "{error}");
}

#[test]
fn faults_in_rule_text() {
    for (text, expected) in [
        ("", "line 1, column 1: expected `if`, or `otherwise`"),
        (
            "if wall ahead -> left",
            "line 1, column 22: expected `if`, or `otherwise` to end the block, found the end of the program",
        ),
        ("\n\nif wal ahead -> left", "line 3, column 4: expected a test"),
        ("if wal ahead -> left", "found `wal` (did you mean `wall`?)"),
        ("if wall -> left", "column 9: expected a place"),
        ("if wall ahead left", "column 19: expected `and`, `or`, `->` or `:`"),
        ("if wall 5 ahead -> left", "column 4: expected a place in the 5x5 view"),
        ("if wall goal ahead -> left", "column 4: expected one thing"),
        (
            "otherwise -> froward",
            "column 14: expected an action (left, right, forward, pickup, drop, toggle, done), found `froward` (did you mean `forward`?)",
        ),
        ("if direction > 2 -> left", "column 14: expected `is`"),
        ("if 2 * direction > 2 -> left", "column 4: `direction` is a category, not a number"),
        ("if direction is up -> left", "column 17: expected a label (east, south, west, north)"),
        ("if (wall ahead -> left", "column 16: expected `)`"),
        ("if mode is lost -> left\notherwise -> right", "column 12: expected a mode that some rule sets"),
        ("if previously last action left -> left", "column 4: expected a test of the observation"),
        ("if action 9 steps ago left -> left", "remembered for 1 to 7 steps"),
        ("if step mod 0 is 0 -> left", "remainder must be below 0"),
        ("otherwise -> left\notherwise -> right", "line 2, column 1: expected the end of the program"),
        ("if wall ahead → left", "column 15: expected a word"),
        ("otherwise -> left\n---\nformat = 2\nnew = 1", "format version 2"),
        (
            "otherwise -> left\n---\nformat = 1\n[vocabulary]\nactions = 3",
            "line 5, column 11: in the settings",
        ),
    ] {
        assert_error(Rules, text, expected);
    }
}

#[test]
fn faults_in_lisp() {
    for (body, expected) in [
        ("(if $0 left-action right-action)", "column 21: expected type bool, found direction"),
        (
            "(if (eq-obj? (get $1 2) wall-obj) left-action right-action)",
            "column 30: expected type object, found number -> object",
        ),
        ("wall-obj", "column 17: expected type action, found object"),
        ("(left-action 1)", "column 30: expected `)`, found one argument too many"),
        ("$2", "column 17: expected a variable that a lambda binds"),
        ("(#(lambda $1) left-action)", "expected a variable that a lambda binds"),
        ("forwrd-action", "(did you mean `forward-action`?)"),
        (
            "(if (eq-obj? (get $1 5 0) wall-obj) left-action right-action)",
            "column 31: expected coordinates from 0 to 4",
        ),
        ("(if (eq-direction? $0 direction-4) left-action right-action)", "has no label 4"),
        ("((lambda ($0 $0)) (lambda ($0 $0)))", "expected type"),
        ("(not", "expected `)` to close the bracket at line 1, column 1"),
        ("left-action)", "expected the end of the program"),
    ] {
        assert_error(Lisp, &format!("(lambda (lambda {body}))"), expected);
    }
}

#[test]
fn text_past_the_limits() {
    assert_error(Rules, &"# comment\n".repeat(200_000), "limit of 1 MiB");
    assert_error(Rules, &format!("if {}", "(".repeat(100_000)), "limit of 48 levels of nesting");
    assert_error(Rules, &format!("if {}", "not ".repeat(100_000)), "limit of 48 levels of nesting");
    assert_error(Rules, &"if wall ahead:\n".repeat(10_000), "limit of 48 levels of nesting");
    assert_error(Rules, &"if wall ahead -> left\n".repeat(10_000), "limit of 256 rules");
    assert_error(Rules, &format!("if {}", "wall ahead and ".repeat(10_000)), "limit of 4096 tests");
    let doubling: String =
        (0..60).map(|level| format!("let a{} = a{level} and a{level}\n", level + 1)).collect();
    assert_error(Rules, &format!("let a0 = wall ahead\n{doubling}"), "limit of 4096 tests");

    assert_error(Lisp, &"(".repeat(100_000), "limit of 400 levels of nesting");
    assert_error(Lisp, &"#".repeat(100_000), "limit of 400 levels of nesting");
    // A tower of Church numerals, which would apply `not` 2^65536 times.
    let twice = "(lambda (lambda ($1 ($1 $0)))) ".repeat(5);
    let tower = format!(
        "(lambda (lambda (if ({twice} not (eq-direction? $0 direction-0)) left-action right-action)))"
    );
    assert_error(Lisp, &tower, "grows past the limits");
    assert_error(Lisp, &format!("({} $0)", "(lambda $0) ".repeat(50_000)), "line 1");
}

#[test]
fn the_longest_program_survives_both_notations() {
    let longest = rules(&("if wall ahead and not goal left -> left\n".repeat(256) + "otherwise -> right"));
    assert_eq!(parse_in(maze().spaces(), &longest.to_lisp(), Lisp).unwrap(), longest);
}
