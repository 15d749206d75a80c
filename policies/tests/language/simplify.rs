//! Simplification takes out what cannot matter, and nothing else.

use rand::rngs::Xoshiro256PlusPlus as Generator;
use rand::{RngExt, SeedableRng};
use retort_envs::{Observations, Spaces};
use retort_policies::Notation;

use crate::support::*;

fn fetch_spaces() -> Spaces {
    env("MiniGrid-Fetch-5x5-N2-v0").spaces().clone()
}

/// Compares texts whose lines are joined by `;`.
#[track_caller]
fn assert_becomes(spaces: &Spaces, before: &str, after: &str) {
    let parse = |text: &str| parse_in(spaces, &text.replace(';', "\n"), Notation::Rules).unwrap();
    let simplified = parse(before).simplified();
    assert!(simplified == parse(after), "{before}\nbecame\n{simplified}");
}

/// Checks that the first condition implies the second, and not the other way round.
#[track_caller]
fn assert_implies(spaces: &Spaces, stronger: &str, weaker: &str) {
    let actions = spaces.action.labels();
    let rule =
        |condition: &str| format!("if {condition} -> \"{}\"; otherwise -> \"{}\"", actions[0], actions[1]);
    assert_becomes(spaces, &rule(&format!("{stronger} and {weaker}")), &rule(stronger));
    assert_becomes(spaces, &rule(&format!("{stronger} or {weaker}")), &rule(weaker));
}

#[test]
fn it_knows_how_atoms_relate() {
    for (stronger, weaker) in [
        ("goal ahead", "not wall ahead"),
        ("red key ahead", "key in view"),
        ("target 1-2 ahead", "target in view ahead"),
        ("direction is east", "direction is not north"),
        ("last action left", "not last action right"),
        ("action 3 steps ago left", "step > 1"),
        ("step > 20", "step > 10"),
        ("step mod 4 is 3", "step mod 2 is 1"),
        ("step mod 4 is 3", "not step mod 2 is 0"),
        ("key ahead", "ever key ahead"),
        ("previously key ahead", "ever key in view"),
        ("ever red key ahead", "ever key in view"),
        ("previously goal left", "not previously wall left"),
        ("visited ahead", "visited 1-2 ahead"),
    ] {
        assert_implies(&fetch_spaces(), stronger, weaker);
    }
    for (stronger, weaker) in [
        ("speed > 1", "speed > 0.5"),
        ("speed > 1", "speed >= 1"),
        ("speed + 2 * \"step\" < 0", "speed + 2 * \"step\" <= 0"),
    ] {
        assert_implies(&awkward_spaces(), stronger, weaker);
    }
}

#[test]
fn needless_rules_and_modes_go() {
    for (before, after) in [
        ("if visited here -> left; otherwise -> right", "otherwise -> left"),
        (
            "if wall left and key right and same left as right -> left; otherwise -> right",
            "otherwise -> right",
        ),
        ("if wall left -> left; otherwise -> left", "otherwise -> left"),
        (
            "if wall in view -> left; if wall ahead -> forward; otherwise -> right",
            "if wall in view -> left; otherwise -> right",
        ),
        (
            "if goal ahead -> forward; if wall ahead -> left; otherwise -> forward",
            "if wall ahead -> left; otherwise -> forward",
        ),
        ("if open ahead or closed ahead or locked ahead -> left; otherwise -> right", "otherwise -> left"),
        (
            "if wall ahead -> left, set mode a; otherwise -> right, set mode start",
            "if wall ahead -> left; otherwise -> right",
        ),
        // Modes that are read only to set one another.
        ("if mode is a -> left, set mode b; otherwise -> left, set mode a", "otherwise -> left"),
        // A mode that only a dead rule sets.
        (
            "if wall left and key left -> left, set mode a; if mode is a -> forward; otherwise -> right",
            "otherwise -> right",
        ),
        (
            "if key left -> left, set mode a; if mode is b and not mode is a -> right; otherwise -> forward, set mode b",
            "if key left -> left, set mode a; if mode is b -> right; otherwise -> forward, set mode b",
        ),
        (
            "let shut = wall left and wall right; if shut and key ahead -> left; if wall left:; if shut -> right; otherwise -> drop; otherwise -> forward",
            "let shut = wall left and wall right; if shut and key ahead -> left; if wall left:; if wall right -> right; otherwise -> drop; otherwise -> forward",
        ),
    ] {
        assert_becomes(&fetch_spaces(), before, after);
    }
}

#[test]
fn what_can_matter_stays() {
    for text in [
        // Whoever is shadowed may drop things.
        "if last action drop -> left; otherwise -> right",
        "if ever key ahead and ever wall ahead -> left; otherwise -> right",
        "if key in view and red in view and not red key in view -> left; otherwise -> right",
        "if previously key ahead and wall ahead -> left; otherwise -> right",
        "if step mod 2 is 0 and step mod 3 is 1 -> left; otherwise -> right",
        "if mode is a -> left, set mode b; if mode is b -> right; otherwise -> left, set mode a",
    ] {
        assert_becomes(&fetch_spaces(), text, text);
    }
}

#[test]
fn no_action_ever_changes() {
    let (mut rng, mut removed) = (Generator::seed_from_u64(0), 0);
    for (spaces, on_grid) in [(fetch_spaces(), true), (awkward_spaces(), false)] {
        let episode = |seed| {
            let seen =
                if on_grid { scrambled_views(&spaces, 40, &mut rng) } else { awkward_observations(40, seed) };
            (seen, (0..40).map(|_| rng.random_range(0..4)).collect())
        };
        let episodes: Vec<(Observations, Vec<usize>)> = (0..40).map(episode).collect();
        for seed in 0..150 {
            let program = random_program_of(0..=if seed % 10 == 0 { 48 } else { 14 }, &spaces, seed);
            let simplified = program.simplified();
            removed += program.size().checked_sub(simplified.size()).expect("it never grows");
            assert_eq!(simplified.simplified(), simplified);
            let text = simplified.to_file_text(Notation::Rules).unwrap();
            assert_eq!(parse_in(&spaces, &text, Notation::Rules).unwrap(), simplified);
            for (seen, taken) in &episodes {
                let [before, after] = [&program, &simplified].map(|each| shadow(each, &spaces, seen, taken));
                assert_eq!(before, after, "{program}\nbecame\n{simplified}");
            }
        }
    }
    assert!(removed > 1000, "only {removed} tests were taken out");
}

#[test]
fn work_on_a_huge_program_is_bounded() {
    let program = random_program_of(1500..=1500, &fetch_spaces(), 1);
    let simplified = program.simplified();
    // It stops with cuts still to be made.
    assert!(program.size() > simplified.size() && simplified.size() > simplified.simplified().size());
}
