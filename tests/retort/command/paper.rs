use super::*;

#[test]
fn imitate_reports_its_figures_and_saves_tasks_that_other_commands_open() {
    let folder = Folder::new();
    folder.run("record --oracle follower.policy --env MAZE --episodes 3 --out walks.retort", 0);
    let exact = folder.json("imitate --data walks.retort --length 12 --out tasks");
    assert_eq!(exact["solved"], exact["solvable"]);
    assert!(exact["mean_tests"].as_f64().unwrap() >= 1.0 && exact["seconds"].is_number());
    let index: Value = folder.read("tasks/tasks.json").parse().unwrap();
    let tasks = index["tasks"].as_array().unwrap();
    assert_eq!(exact["tasks"], tasks.len());
    let task = tasks.iter().rfind(|task| task["solvable"] == true).unwrap();
    let name = task["name"].as_str().unwrap();
    assert_eq!(folder.json(&format!("dataset info tasks/{name}.retort"))["steps"], task["steps"]);
    for notation in ["lisp", "policy"] {
        let check = format!("check tasks/{name}.{notation} --oracle follower.policy --env MAZE --episodes 2");
        assert_eq!(folder.json(&check)["tests"], task["tests"]);
    }
    assert_eq!(folder.json("imitate --data walks.retort --length whole --memory")["solved"], 1.0);
    for (options, reason) in [
        ("--length 0", "1 or more steps"),
        ("--length 5 --min-return 2", "gives a task"),
        ("--length 5 --out tasks", "not empty"),
        ("--length 5 --method search --memory", "only `--method exact`"),
        ("--length 5 --library follower.policy", "not a library"),
    ] {
        assert!(
            folder.run(&format!("imitate --data walks.retort {options}"), 2).1.contains(reason),
            "{options}"
        );
    }
}

#[test]
fn learn_draws_every_run_and_its_library_serves_the_other_commands() {
    let folder = Folder::new();
    let learn =
        "learn --oracle follower.policy --env MAZE --episodes 4 --min-return 0 --max-length 6 --effort 0.001";
    folder.run(learn, 0);
    let runs = folder.json(&format!("{learn} --method exact --no-curriculum"));
    let names: Vec<&str> =
        runs["runs"].as_array().unwrap().iter().map(|run| run["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["exact", "exact-no-curriculum", "search"]);
    for file in ["figure3.svg", "figure3.csv", "tables.md"] {
        assert!(names.iter().all(|name| folder.read(&format!("learned/{file}")).contains(name)), "{file}");
    }
    assert!(folder.read("learned/search/library.svg").contains("eq-obj?"));
    assert!(folder.run(&format!("{learn} --seed 9"), 2).1.contains("another folder"));

    folder.run("dream --count 20 --distinct --library learned/search/library.toml --out dreams.jsonl", 0);
    let dreams: Vec<Value> = folder.read("dreams.jsonl").lines().map(|line| line.parse().unwrap()).collect();
    assert!(
        dreams.len() == 20 && dreams.iter().any(|dream| dream["program"].as_str().unwrap().contains('#'))
    );

    folder.write("other.policy", "if last action forward and not wall right -> left \n otherwise -> forward");
    folder.run("learn --programs follower.policy other.policy --out mine", 0);
    let distill = "distill --oracle follower.policy --env MAZE --episodes 10 --start-from follower.policy --time-limit 0";
    let (out, _) = folder.run(&format!("{distill} --library mine/library.toml"), 0);
    assert!(out.starts_with("let not_wall_right_and_after_forward = "), "{out}");
}

#[test]
fn dreams_are_written_in_the_same_order_at_any_thread_count() {
    let folder = Folder::new();
    let [alone, shared] = [1, 3].map(|threads| {
        folder.run(&format!("dream --count 9000 --threads {threads} --out dreams.jsonl"), 0);
        folder.read("dreams.jsonl")
    });
    assert!(alone == shared && alone.lines().count() == 9000);
}
