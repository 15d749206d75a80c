//! What each kind of test means, on cases small enough to work out by hand.

use std::assert_matches;

use retort_envs::{EnvSpec, Observations};
use retort_oracles::{Choices, Cue, Oracle, OracleError, Turn};
use retort_policies::{Interpreter, Notation};

use crate::support::*;

/// Whether the condition holds at each step, while the given actions are taken.
fn truth_along(condition: &str, env: &EnvSpec, actions: &str) -> String {
    let program =
        parse_in(env.spaces(), &format!("if {condition} -> right \n otherwise -> left"), Notation::Rules)
            .unwrap();
    let interpreter = Interpreter::new(&program, env.spaces()).unwrap();
    let (mut instance, mut memory) = (env.make().unwrap(), interpreter.memory());
    instance.reset(0).unwrap();
    let step = |letter| {
        let mut seen = Observations::new(&env.spaces().observation);
        instance.observe(&mut seen.push_blank()).unwrap();
        let holds = interpreter.decide(seen.at(0), &mut memory) == 1;
        let action = "lrf".find(letter).unwrap();
        interpreter.record(action, &mut memory);
        instance.step(action).unwrap();
        if holds { 'Y' } else { '.' }
    };
    actions.chars().map(step).collect()
}

#[test]
fn tests_of_the_view_and_of_memory() {
    // A 3x3 room. The agent starts in the north-west corner facing east; the goal is in the south-east.
    let (room, actions) = (env("MiniGrid-Empty-5x5-v0"), "fffrrffl");
    for (condition, expected) in [
        ("wall ahead", "..YY...Y"),
        ("wall left", "YYYYY..."),
        ("goal 2 ahead 2 right", "Y......."),
        ("goal 1-2 ahead", "....Y..."),
        ("green goal in view right", "YYYY...."),
        ("goal 0-6 ahead 3 left to 0 right", "....YY.."),
        ("direction is not east", "....YYYY"),
        ("same ahead as left", "..YY.YY."),
        ("previously wall left", "YYYYYY.."),
        ("ever goal 2 ahead", "....YYYY"),
        ("last action forward", ".YYY..YY"),
        ("action 2 steps ago right", ".....YY."),
        ("step >= 6", "......YY"),
        ("step mod 3 is 1", ".Y..Y..Y"),
        ("visited ahead", ".....YY."),
        ("visited right", "....Y..."),
        ("visited 2 ahead", ".....Y.."),
    ] {
        assert_eq!(truth_along(condition, &room, actions), expected, "{condition}");
    }
}

#[test]
fn a_mode_lasts_until_a_rule_changes_it() {
    let text = "if step mod 4 is 1 -> left, set mode busy \n if step mod 4 is 3 -> left, set mode start \n if mode is busy -> forward \n otherwise -> right";
    assert_eq!(play(&rules(text), &maze(), 0).actions[..6], [1, 0, 2, 0, 1, 0]);
    assert_eq!(rules(text).size(), 5);
}

#[test]
fn a_target_is_the_object_that_the_mission_names() {
    let env = env("MiniGrid-Fetch-5x5-N2-v0");
    let text = "if target ahead -> pickup \n if step mod 3 is 0 -> forward \n if step mod 7 is 0 -> left \n otherwise -> right";
    let program = parse_in(env.spaces(), text, Notation::Rules).unwrap();
    let picked: Vec<Run> =
        (0..50).map(|seed| play(&program, &env, seed)).filter(|run| run.actions.contains(&3)).collect();
    assert!(picked.len() > 25 && picked.iter().all(|run| run.reward > 0.0));
}

#[test]
fn a_value_on_a_threshold_goes_the_printed_way() {
    let spaces = awkward_spaces();
    let mut seen = Observations::new(&spaces.observation);
    seen.push_blank().set("speed", 0.5).unwrap();
    for (comparison, holds) in [(">", false), (">=", true), ("<", false), ("<=", true)] {
        let program = parse_in(
            &spaces,
            &format!("if speed {comparison} 0.5 -> wait \n otherwise -> 3"),
            Notation::Rules,
        )
        .unwrap();
        assert_eq!(actions_on(&program, &spaces, &seen) == [0], holds, "{comparison}");
    }
}

#[test]
fn size_counts_every_atom_with_names_inlined() {
    let plain = "
        if goal in view ahead and not wall ahead    -> forward
        if not wall right and last action forward   -> right
        if not wall ahead                           -> forward
        if wall right and not wall left             -> left
        otherwise                                   -> right";
    assert_eq!(rules(plain).size(), 7);
    let named = "let corner = wall ahead and wall left\nlet trap = corner and wall right\n\nif trap   -> left\nif corner -> right\notherwise -> forward";
    assert_eq!((rules(named).size(), rules(named).to_string()), (5, named.to_owned()));
    let lisp = parse_in(maze().spaces(), &rules(named).to_lisp(), Notation::Lisp).unwrap();
    assert_eq!((lisp.size(), play(&lisp, &maze(), 3).actions), (5, play(&rules(named), &maze(), 3).actions));
}

#[test]
fn a_program_runs_wherever_its_tests_are_offered() {
    let program = rules(
        "if not wall right and last action forward -> right \n if wall ahead -> left \n otherwise -> forward",
    );
    let wide = retort_envs::make("MultiGrid-PerfectMazeSmall-v0", &[("agent_view_size".into(), "9".into())])
        .unwrap();
    assert_eq!(play(&program, &wide, 5).actions, play(&program, &maze(), 5).actions);

    let far =
        parse_in(wide.spaces(), "if wall 6 ahead -> left \n otherwise -> forward", Notation::Rules).unwrap();
    let error = |spaces| Interpreter::new(&far, spaces).unwrap_err().to_string();
    assert!(
        error(maze().spaces()).contains("another space: it needs a 9x9 view, but the environment's is 5x5")
    );
    assert!(Interpreter::new(&far, &awkward_spaces()).unwrap_err().to_string().contains("it reads `image`"));
}

#[test]
fn a_program_refuses_turns_that_its_actor_has_no_slot_or_observation_for() {
    let room = env("MiniGrid-Empty-5x5-v0");
    let program = parse_in(room.spaces(), "otherwise -> left", Notation::Rules).unwrap();
    let mut actor = program.actor(room.spaces(), 1).unwrap();
    let mut seen = Observations::new(&room.spaces().observation);
    for (slot, observations) in [(0, 0), (1, 1)] {
        seen.resize(observations);
        let refusal =
            actor.act(&[Turn { slot, cue: Cue::Start { seed: 0 } }], &seen, &mut Choices::default());
        assert_matches!(refusal, Err(OracleError::InvalidTurns(_)));
    }
}
