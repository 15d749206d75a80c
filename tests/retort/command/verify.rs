use serde_json::Value;

use super::Folder;

#[test]
fn a_counterexample_is_saved_and_replays() {
    let folder = Folder::new();
    folder.write("counterexample.txt", "notes");
    let answer: Value = folder.run("verify spinner.policy --env MAZE --json", 1).0.parse().unwrap();
    assert_eq!(
        (&answer["result"], &answer["level_file"]),
        (&"refuted".into(), &"counterexample-2.txt".into())
    );
    assert_eq!(folder.read("counterexample.txt"), "notes");
    assert_eq!(folder.json("run spinner.policy --env counterexample-2.txt --episodes 1")["solved"], 0.0);
    assert_eq!(folder.json("verify follower.policy --env counterexample-2.txt")["result"], "proved");
    assert!(folder.run("verify spinner.policy --out spinner.policy", 2).1.contains("is named as a policy"));
}

#[test]
fn the_shipped_program_is_proved_on_the_9x9_mazes() {
    let folder = Folder::new();
    folder.write("maze.policy", include_str!("../../../policies/programs/maze.policy"));
    let (text, _) = folder.run("verify maze.policy --env-arg size=9", 0);
    assert!(text.contains("1,204,224 starts (100,352 layouts x 12 corner pairs)"), "{text}");
    assert!(folder.run("verify maze.policy --env MAZE --effort 0.0001", 3).0.contains("undecided"));
    assert!(folder.run("verify maze.policy --effort 0", 2).1.contains("above 0"));
}

#[test]
fn same_as_gives_the_input_on_which_programs_part() {
    let folder = Folder::new();
    folder.run("export follower.policy --to lisp --out follower.lisp", 0);
    assert_eq!(folder.json("verify follower.policy --same-as follower.lisp")["result"], "proved");

    folder.write("wary.policy", "if goal 2 ahead 1 right -> drop \n otherwise -> left");
    let (text, _) = folder.run("verify wary.policy --same-as spinner.policy", 1);
    assert!(
        text.contains(
            "step 0: direction is east, goal 2 ahead 1 right -> drop by the first, left by the second"
        ),
        "{text}"
    );
    let answer: Value =
        folder.run("verify wary.policy --same-as spinner.policy --json", 1).0.parse().unwrap();
    assert_eq!(answer["history"][0]["observation"]["image"][3][2], serde_json::json!([8, 1, 0]));
}
