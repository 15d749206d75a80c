//! Two programs are proved the same only if they are, and a history that parts them really does.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Generator;
use retort_envs::Spaces;
use retort_policies::{Atom, Comparison, Condition, Decision, Notation, Program};

use crate::support::*;

/// The length of the history that parts them, 0 if they are the same, or `None` if that is undecided.
#[track_caller]
fn parting(first: &Program, second: &Program) -> Option<usize> {
    match first.compare(second, || false).unwrap() {
        Comparison::Same => Some(0),
        Comparison::Undecided => None,
        Comparison::Differ(history) => {
            let [ours, theirs] =
                [first, second].map(|each| actions_on(each, &history.spaces, &history.observations));
            let last = ours.len() - 1;
            assert!(ours[..last] == theirs[..last] && ours[last] != theirs[last], "{history}");
            Some(ours.len())
        }
    }
}

/// Parses a text whose lines are joined by `;`.
fn parse(spaces: &Spaces, text: &str) -> Program {
    parse_in(spaces, &text.replace(';', "\n"), Notation::Rules).unwrap()
}

#[test]
fn each_kind_of_memory_gets_the_shortest_history() {
    let spaces = env("MiniGrid-Fetch-5x5-N2-v0").spaces().clone();
    let wander = "if key left -> left; if ball left -> right; otherwise -> forward";
    for (oddity, expected) in [
        ("goal ahead and wall ahead", Some(0)),
        ("last action drop", Some(0)),
        ("target ahead and target left and not same ahead as left", Some(0)),
        ("second target ahead and red key ahead and not target in view", Some(1)),
        ("previously goal ahead and not goal ahead", Some(2)),
        ("ever goal ahead and not previously goal ahead and not goal ahead", Some(3)),
        ("action 7 steps ago right", Some(8)),
        ("step > 300 and step mod 7 is 2", Some(304)),
        ("visited left", Some(3)),
        ("visited 2 right and not visited 2 left", Some(4)),
        // No move puts a visited cell ahead so soon, but the prover does not know how the agent moves.
        ("visited ahead and step <= 2", None),
    ] {
        let odd = parse(&spaces, &format!("if {oddity} -> toggle; {wander}"));
        assert_eq!(parting(&odd, &parse(&spaces, wander)), expected, "{oddity}");
    }
}

#[test]
fn modes_are_matched_by_what_they_do() {
    let rules = |text: &str| parse(maze().spaces(), text);
    let by_mode = rules(
        "if mode is turned -> forward, set mode start; if wall ahead -> left, set mode turned; otherwise -> forward",
    );
    let by_action = rules("if wall ahead and not last action left -> left; otherwise -> forward");
    assert_eq!(parting(&by_mode, &by_action), Some(0));
    assert_eq!(parting(&by_mode, &rules("if wall ahead -> left; otherwise -> forward")), Some(2));
}

#[test]
fn numbers_are_found_for_sums() {
    let spaces = env("MountainCar-v0").spaces().clone();
    let rule = |condition: &str| parse(&spaces, &format!("if {condition} -> coast; otherwise -> push_left"));
    for (first, second, expected) in [
        ("position + 3 * velocity > 0.1", "3 * velocity + position > 0.1", Some(0)),
        ("position > 0.1", "position >= 0.1", Some(1)),
        ("position + 3 * velocity > 0.1", "position + 3.01 * velocity > 0.1", Some(1)),
        (
            "position > 0 and velocity > 0",
            "position > 0 and velocity > 0 and position + velocity > 0.001",
            Some(1),
        ),
        ("position > 0 and velocity > 0", "position > 0 and velocity > 0 and position + velocity > 0", None),
    ] {
        assert_eq!(parting(&rule(first), &rule(second)), expected, "{second}");
    }
}

#[test]
fn vocabularies_are_matched_by_name() {
    let (small, large) = (maze().spaces().clone(), env("MiniGrid-Dynamic-Obstacles-5x5-v0").spaces().clone());
    for (condition, expected) in [("wall ahead and direction is west", 0), ("goal in view", 1)] {
        let text = format!("if {condition} -> left; otherwise -> forward");
        assert_eq!(parting(&parse(&large, &text), &parse(&small, &text)), Some(expected));
    }
    let [pole, car] =
        ["CartPole-v1", "MountainCar-v0"].map(|id| parse(env(id).spaces(), "otherwise -> push_left"));
    assert!(pole.compare(&car, || false).unwrap_err().to_string().contains("read `obs` differently"));
}

#[test]
fn random_edits_are_judged_as_playing_them_shows() {
    let (spaces, mut rng) = (env("MiniGrid-Fetch-5x5-N2-v0").spaces().clone(), Generator::seed_from_u64(0));
    let episodes = Vec::from_iter((0..60).map(|_| scrambled_views(&spaces, 40, &mut rng)));
    let (mut same, mut different) = (0, 0);
    for seed in 0..120 {
        let program = random_program_of(4..=14, &spaces, seed);
        assert_eq!(parting(&program, &program.simplified()), Some(0), "{program}");

        let (atoms, mut index) = (program.rules().atoms(), 0);
        let swapped = program.rules().map(|atom| {
            index += 1;
            if index == atoms.len() { atoms[0].clone() } else { atom.clone() }
        });
        // After step 40 both give up, so that a difference is near if there is one.
        let [first, second] = [program.rules().clone(), swapped].map(|rules| {
            let rules = Decision::branch(Condition::Atom(Atom::StepAbove(40)), Decision::act(0), rules);
            Program::new(program.vocabulary().clone(), rules, &program.modes()[1..]).unwrap()
        });
        let part_in_play = episodes
            .iter()
            .any(|seen| actions_on(&first, &spaces, seen) != actions_on(&second, &spaces, seen));
        let found = parting(&first, &second);
        assert!(!part_in_play || found > Some(0), "{found:?}\n{first}\n{second}");
        (same, different) = (same + usize::from(found == Some(0)), different + usize::from(found > Some(0)));
    }
    assert!(same > 20 && different > 20 && same + different > 100, "{same} same, {different} different");
}

#[test]
fn programs_without_memory_or_sums_are_always_decided() {
    let spaces = env("MiniGrid-Fetch-5x5-N2-v0").spaces().clone();
    let is_same = |&seed: &u64| {
        let program = random_program_of(2..=30, &spaces, seed);
        let tests = Vec::from_iter(program.rules().atoms().into_iter().filter_map(Atom::test));
        // The second asks another question in the place of the last.
        let [first, second] = [0, 1].map(|shift| {
            let mut left = program.rules().atoms().len();
            let rules = program.rules().map(|_| {
                left -= 1;
                let test = tests.get(if left == 0 { shift } else { left } % tests.len().max(1));
                test.map_or(Atom::Mode(0), |&test| Atom::Now(test.clone()))
            });
            Program::new(program.vocabulary().clone(), rules, &program.modes()[1..]).unwrap()
        });
        parting(&first, &second).unwrap_or_else(|| panic!("undecided:\n{first}\n{second}")) == 0
    };
    assert!((20..180).contains(&(0..200).filter(is_same).count()));
}
