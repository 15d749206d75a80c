use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::*;

mod files;
mod guided;
#[cfg(target_os = "linux")]
mod limits;
mod paper;
mod train;
mod verify;

/// A scratch folder with two policies in it.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("follower.policy", FOLLOWER);
        folder.write("spinner.policy", SPINNER);
        folder.write("agent.onnx", std::fs::read(AGENT).unwrap());
        folder
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_retort"));
        command.current_dir(&self.0).args(line.replace("MAZE", SMALL_MAZE).split(' '));
        command
    }

    /// Standard output and standard error of a command that ends with this status.
    #[track_caller]
    fn run(&self, line: &str, status: i32) -> (String, String) {
        let output = self.command(line).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{line}\n{out}\n{err}");
        (out, err)
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --json"), 0).0.parse().unwrap()
    }
}

#[test]
fn a_newcomers_slips_are_named() {
    let folder = Folder::new();
    for (line, cause) in [
        ("distil --effort 0", "expected a number above 0"),
        ("run accel --threads 0", "expected a whole number above 0"),
        ("run random --env LunarLander-v3", "`retort envs` lists the ids"),
        ("distill --out nowhere/a.policy", "its folder does not exist"),
    ] {
        let (_, err) = folder.run(line, 2);
        assert!(err.contains(cause), "{line}: {err}");
    }
}

#[test]
fn distill_prints_the_check_of_the_program_that_it_wrote() {
    let folder = Folder::new();
    folder.write("distilled.policy", "edited by hand");
    let options = "--oracle follower.policy --env MAZE --episodes 50 --seed 7";
    let report = folder.json(&format!("distill {options} --time-limit 0"));
    assert_eq!(folder.read("distilled.policy"), "edited by hand");
    assert_eq!(report, folder.json(&format!("check distilled-2.policy {options}")));
    for path in [
        "/episodes",
        "/tests",
        "/oracle/solved",
        "/oracle/return",
        "/program/solved",
        "/program/return",
        "/agreement/on_oracle_runs",
        "/agreement/on_program_runs",
    ] {
        assert!(report.pointer(path).unwrap().is_number(), "{path}");
    }
    let run = folder.json("run distilled-2.policy --env MAZE --episodes 50 --seed 7");
    assert_eq!(
        [&run["episodes"], &run["solved"], &run["return"]],
        [&50.into(), &report["program"]["solved"], &report["program"]["return"]]
    );
}

#[test]
fn check_exits_1_below_a_minimum() {
    let folder = Folder::new();
    let check = |policy: &str, minimum: &str, status| {
        folder.run(
            &format!("check {policy} --oracle follower.policy --env MAZE --episodes 20 {minimum}"),
            status,
        )
    };
    check("follower.policy", "--min-agreement 1 --min-return-ratio 1", 0);
    assert!(check("spinner.policy", "--min-agreement 0.9", 1).1.contains("agreement is below"));
    assert!(check("spinner.policy", "--min-return-ratio 0.1", 1).1.contains("return ratio is below"));
    check("spinner.policy", "--min-agreement 95", 2);
}

#[test]
fn exports_are_the_same_program() {
    let folder = Folder::new();
    folder.run("export follower.policy --to lisp --out follower.lisp", 0);
    folder.run("check follower.lisp --oracle follower.policy --env MAZE --episodes 20 --min-agreement 1", 0);
    folder.run("export follower.lisp --to python --out follower.py", 0);
    assert!(folder.read("follower.py").contains("class Policy:"));
    folder.run("export follower.lisp --to rust --out follower.rs", 0);
    assert!(folder.read("follower.rs").contains("pub struct Policy"));
    folder.run("export follower.lisp --to onnx --out follower.onnx", 0);
    folder.run("check follower.policy --oracle follower.onnx --env MAZE --episodes 20 --min-agreement 1", 0);
    folder.run("export follower.lisp --to python --out follower.policy", 2);
    assert_eq!(folder.read("follower.policy"), FOLLOWER);
}

#[test]
fn the_built_in_oracles_play_and_the_environments_are_listed() {
    let folder = Folder::new();
    let solved = |oracle: &str| {
        folder.json(&format!("run {oracle} --env MAZE --episodes 50"))["solved"].as_f64().unwrap()
    };
    assert!(solved("accel") > 0.9 && solved("random") < 0.3);
    assert!(folder.run("envs", 0).0.contains("MultiGrid-PerfectMazeXL-v0"));
}

#[test]
fn bad_input_exits_2_and_names_the_cause() {
    let folder = Folder::new();
    folder.write("cut.onnx", &std::fs::read(AGENT).unwrap()[..9000]);
    folder.write("typo.policy", "if wall ahead -> left\nif wall lef -> right\notherwise -> forward");
    folder.write("far.policy", "if wall 6 ahead -> left\notherwise -> forward");
    folder.write("swapped.toml", "model = \"agent.onnx\"\n[inputs.image]\ntranspose = true");
    folder.run("export far.policy --to rules --out far.policy --env MiniGrid-Empty-5x5-v0", 0);
    for (line, cause) in [
        ("run missing.onnx", "missing.onnx"),
        ("run cut.onnx", "cut.onnx"),
        ("run agent.onnx --env MiniGrid-Empty-5x5-v0", "[7, 7, 3]"),
        ("run acel", "unknown oracle `acel`"),
        ("run accel --env MultiGrid-PerfectMazeMedum-v0", "MultiGrid-PerfectMazeMedium-v0"),
        ("run accel --env-arg sise=9", "sise"),
        ("run accel --episodes 0", "episodes must be 1 to"),
        ("run typo.policy", "typo.policy: line 2, column 9: expected a place"),
        ("check far.policy --oracle accel", "far.policy: the policy was made for another space"),
        ("distill --out nowhere/a.policy", "cannot write nowhere/a.policy"),
        ("distill --out agent.onnx", "ends in .policy or .lisp"),
        ("distill --oracle swapped.toml", "no better than random play"),
    ] {
        let (out, err) = folder.run(line, 2);
        assert!(out.is_empty() && err.contains(cause), "{line}: {err}");
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_saves_the_best_program_so_far() {
    use std::io::{BufRead, BufReader};

    let folder = Folder::new();
    let mut child = folder
        .command("distill --oracle follower.policy --env MAZE --out kept.policy")
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains("round 1")));
    assert!(
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success()
    );
    assert!(lines.any(|line| line.contains("Saved the best program so far")));
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(folder.json("run kept.policy --env MAZE --episodes 20")["solved"].as_f64().unwrap() > 0.9);
}

#[test]
fn a_dataset_is_distilled_without_its_oracle() {
    let folder = Folder::new();
    folder.run("record --oracle follower.policy --env MAZE --episodes 200 --out runs.retort", 0);
    let options = "--effort 0.02 --episodes 50 --out found.policy";
    let report = folder.json(&format!("distill --data runs.retort {options} --frontier sizes"));
    assert_eq!([&report["agreement"]["on_oracle_runs"], &report["program"]["solved"]], [1.0, 1.0]);
    assert!(
        report["agreement"]["on_program_runs"].is_null()
            && report["unavailable"][0].as_str().unwrap().contains("oracle")
    );
    // The dataset has seeds 0 to 199, so the check plays the next ones.
    assert_eq!(
        report["program"]["steps"],
        folder.json("run found.policy --env MAZE --seed 200 --episodes 50")["steps"]
    );
    assert_eq!(
        folder.read(&format!("sizes/{:02}-tests.policy", report["tests"].as_u64().unwrap())),
        folder.read("found.policy")
    );
    assert!(
        folder
            .run(&format!("distill --data runs.retort {options} --frontier sizes"), 2)
            .1
            .contains("not empty")
    );
    assert!(
        folder
            .run(&format!("distill --data runs.retort {options} --env MiniGrid-Empty-5x5-v0"), 2)
            .1
            .contains("spaces")
    );

    let with_oracle = folder.json(&format!("distill --data runs.retort --oracle follower.policy {options}"));
    assert_eq!(
        (&with_oracle["agreement"]["on_program_runs"], &with_oracle["oracle"]["steps"]),
        (&1.0.into(), &report["program"]["steps"])
    );
}

#[test]
fn a_keyword_belongs_to_the_environment_before_it() {
    let folder = Folder::new();
    let check = "check spinner.policy --oracle spinner.policy --episodes 1";
    let report = folder.json(&format!(
        "{check} --env MAZE --env-arg max_steps=7 --env MAZE --env MAZE --env-arg max_steps=9"
    ));
    assert_eq!([0, 1, 2].map(|part| report["envs"][part]["oracle"]["steps"].clone()), [7, 242, 9]);
    folder.run(&format!("{check} --env-arg size=9 --env MAZE --env MAZE"), 2);
}

#[test]
fn the_device_is_named_and_an_absent_one_is_refused() {
    let folder = Folder::new();
    let (_, notes) = folder.run("run agent.onnx --env MAZE --episodes 2 --device CPU", 0);
    assert!(notes.contains("Device: cpu, through"), "{notes}");
    assert!(folder.run("run accel --device tpu", 2).1.contains("expected auto, cpu, cuda or webgpu"));
    for line in
        ["run accel --device cuda", "distill --device webgpu", "explain follower.policy --device cuda"]
    {
        let output = folder.command(line).env_remove("ORT_DYLIB_PATH").output().unwrap();
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && error.contains("is not available"), "{line}: {error}");
    }
}
