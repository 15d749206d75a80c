use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::*;

const MAZE: &str = "--env MultiGrid-PerfectMazeSmall-v0";

pub fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in
        [("follower.policy", FOLLOWER), ("leftist.policy", LEFTIST), ("figure-4.lisp", FIGURE_4)]
    {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// Standard output and then standard error of a command that ends with this status.
#[track_caller]
pub fn retort(folder: &Path, line: &str, status: i32) -> (String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_retort"));
    let output = command.current_dir(folder).args(line.split(' ')).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "{line}\n{out}\n{err}");
    (out, err)
}

#[track_caller]
fn json(folder: &Path, line: &str) -> Value {
    retort(folder, &format!("{line} --json"), 0).0.parse().unwrap()
}

#[test]
fn every_form_is_written_from_every_source() {
    let scratch = folder();
    let folder = scratch.path();
    retort(folder, &format!("record --oracle follower.policy {MAZE} --episodes 4 --out a.retort"), 0);
    for source in [MAZE, &format!("{MAZE} --oracle follower.policy"), "--data a.retort --episode 1"] {
        let line = format!("explain figure-4.lisp {source} --episodes 3 --steps 2");
        for (name, start) in [
            ("a.HTML", &b"<!doctype"[..]),
            ("a.png", b"\x89PNG"),
            ("a.gif", b"GIF89a"),
            ("a.txt", b"figure-4.lisp on"),
        ] {
            retort(folder, &format!("{line} --out {name}"), 0);
            assert!(std::fs::read(folder.join(name)).unwrap().starts_with(start), "{line} {name}");
        }
        assert_eq!(retort(folder, &line, 0).0, std::fs::read_to_string(folder.join("a.txt")).unwrap());
    }
}

#[test]
fn a_recording_is_explained_as_its_oracle_would_be() {
    let scratch = folder();
    let folder = scratch.path();
    retort(
        folder,
        &format!("record --oracle follower.policy {MAZE} --seed 5 --episodes 6 --out a.retort"),
        0,
    );
    let (live, recorded) = (
        format!("explain leftist.policy {MAZE} --oracle follower.policy --seed 7"),
        "explain leftist.policy --data a.retort --episode 2",
    );
    assert_eq!(json(folder, &format!("{live} --follow oracle"))["steps"], json(folder, recorded)["steps"]);
    let [live, recorded] =
        [&live, recorded].map(|line| json(folder, &format!("{line} --episodes 4 --out a.html")));
    assert_eq!(
        (&live["failed_seeds"], &live["rules"][5]),
        (&recorded["failed_seeds"], &recorded["rules"][5])
    );
    assert!(live["rules"][5]["agreement"].is_f64() && recorded["rules"][0]["agreement"].is_null());
}

#[test]
fn tasks_saved_by_imitate_are_explained_whole() {
    let scratch = folder();
    let folder = scratch.path();
    retort(folder, &format!("record --oracle leftist.policy {MAZE} --episodes 2 --out a.retort"), 0);
    retort(folder, "imitate --data a.retort --length 35 --out tasks", 0);
    // Only an episode's first task has a seed, and so a level.
    for (task, has_level) in [("tasks/task-0001", true), ("tasks/task-0002", false)] {
        let line = format!("explain {task}.lisp --data {task}.retort");
        let told = json(folder, &line);
        let steps = told["steps"].as_array().unwrap();
        assert!(steps.len() >= 35 && steps.iter().all(|step| step["program"] == step["taken"]));
        assert!(retort(folder, &line, 0).0.contains("step 34: "));
        retort(folder, &format!("{line} --out a.html"), 0);
        assert_eq!(std::fs::read_to_string(folder.join("a.html")).unwrap().contains("\"places\""), has_level);
    }
}

#[test]
fn a_level_file_is_replayed() {
    let scratch = folder();
    std::fs::write(scratch.path().join("trap.txt"), "// A counterexample.\nmax_steps = 9\n>.L.G").unwrap();
    let (text, _) = retort(scratch.path(), "explain leftist.policy --env trap.txt", 0);
    assert!(text.contains("failed after 2 steps") && text.contains("[L]"), "{text}");
}

#[test]
fn bad_input_names_its_cause_and_writes_nothing() {
    let scratch = folder();
    let folder = scratch.path();
    retort(folder, &format!("record --oracle follower.policy {MAZE} --episodes 2 --out a.retort"), 0);
    for (options, cause) in [
        ("--out leftist.policy", "expected .html, .png, .gif or .txt"),
        ("--out missing/a.html", "cannot write"),
        ("--out a.png --steps 500", "at most 120 steps"),
        ("--from 9999", "seed 0 has 882 steps"),
        ("--steps 0", "no step to show"),
        ("--follow oracle", "no oracle to follow"),
        ("--episodes 0 --out a.html", "number of episodes"),
        ("--data a.retort --episode 2 --out a.html", "episode 2"),
        ("--data a.retort --oracle accel", "cannot be used with"),
        ("--data a.retort --env CartPole-v1", "other spaces"),
        ("--env CartPole-v1", "leftist.policy"),
    ] {
        let (_, error) = retort(folder, &format!("explain leftist.policy {options}"), 2);
        assert!(error.contains(cause), "{options}: {error}");
    }
    assert_eq!(folder.read_dir().unwrap().count(), 4);
    assert_eq!(std::fs::read_to_string(folder.join("leftist.policy")).unwrap(), LEFTIST);
}
