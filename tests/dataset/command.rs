//! The commands, and what becomes of a file when their process is killed or their disk is full.

use std::io::{BufRead, BufReader, Read};
use std::process::{Output, Stdio};
use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use retort_rl::Dataset;
use serde_json::{Value, json};

use crate::support::*;

const RECORD: &str = "record --oracle random --env MultiGrid-PerfectMazeSmall-v0";

fn run(folder: &Folder, line: &str) -> Output {
    folder.command(RETORT).args(line.split(' ')).output().unwrap()
}

/// What a command prints with `--json`, having ended with this status.
#[track_caller]
fn answer(folder: &Folder, line: &str, status: i32) -> Value {
    let output = run(folder, &format!("{line} --json"));
    assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Returns all that it said.
#[track_caller]
fn assert_bad_input(output: Output, words: &str) -> String {
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(2) && said.contains(words), "{}: {said}", output.status);
    said
}

fn reported_as_saved(progress: &str) -> usize {
    let counts = progress
        .lines()
        .filter_map(|line| line.strip_prefix("saved ")?.strip_suffix(" episodes")?.parse().ok());
    counts.max().unwrap_or(0)
}

/// Checks the episodes from `first` on against the environment, and returns how many the file has.
fn verify_from(folder: &Folder, first: usize) -> usize {
    let dataset = Dataset::open(folder.path("d")).unwrap();
    if dataset.len() > first {
        let expected = play(&env(MAZE), random(), seeds(first as u64, dataset.len() - first));
        assert!(dataset.episodes().skip(first).map(Result::unwrap).eq(expected));
    }
    dataset.len()
}

#[test]
fn record_append_merge_export_and_import_make_a_chain() {
    let folder = Folder::new();
    let recorded = answer(&folder, &format!("{RECORD} --episodes 5 --out a"), 0);
    let steps: usize = play(&env(MAZE), random(), seeds(0, 5)).iter().map(|episode| episode.steps()).sum();
    assert_eq!((&recorded["episodes"], &recorded["steps"]), (&json!(5), &json!(steps)));
    assert_eq!(answer(&folder, "dataset info a", 0), recorded);

    assert_bad_input(run(&folder, &format!("{RECORD} --out a")), "--append");
    assert_eq!(
        answer(&folder, &format!("{RECORD} --episodes 3 --out a --append"), 0)["seeds"],
        json!([[0, 7]])
    );
    assert_eq!(
        answer(&folder, &format!("{RECORD} --episodes 9 --out a --append --seed 0"), 0)["episodes"],
        9
    );
    answer(&folder, &format!("{RECORD} --episodes 2 --out b --seed 50"), 0);
    let merged = answer(&folder, "dataset merge b a --out c", 0);
    assert_eq!(merged["seeds"], json!([[0, 8], [50, 51]]));
    answer(&folder, "dataset export c --to minari --out maze-v0", 0);
    assert_eq!(answer(&folder, "dataset import maze-v0 --out e", 0), merged);
}

#[test]
fn info_names_damage_and_merge_salvages_the_rest() {
    let (folder, whole) = (Folder::new(), bytes(sample("doorkey.retort")));
    folder.with_bytes("cut", &whole[..whole.len() - 1]);
    let info = answer(&folder, "dataset info cut", 2);
    assert_eq!(info["episodes"], 8);
    assert!(
        info["damage"][0].as_str().unwrap().ends_with("the file is cut short, so episodes 8 to 11 are lost")
    );
    assert_bad_input(run(&folder, "dataset merge cut --out new"), "--salvage");
    assert_eq!(answer(&folder, "dataset merge cut --salvage --out new", 0)["seeds"], json!([[0, 7]]));
}

#[test]
fn a_path_that_cannot_be_used_is_named() {
    let folder = Folder::new();
    assert_bad_input(run(&folder, &format!("{RECORD} --out missing/d")), "cannot write missing/d");
    assert_bad_input(run(&folder, &format!("{RECORD} --out . --append")), "cannot write .");
    assert_bad_input(run(&folder, &format!("{RECORD} --out d --episodes 0")), "number of episodes");
    assert_bad_input(run(&folder, "dataset info nothing"), "dataset nothing: ");
    assert!(folder.names().is_empty());
}

#[test]
fn every_episode_reported_as_saved_survives_a_kill_and_recording_resumes() {
    let (folder, mut rng, mut kept) = (Folder::new(), Xoshiro256PlusPlus::seed_from_u64(0), 0);
    for kill in 0..100 {
        let line = format!("{RECORD} --out d --append --seed 0 --episodes 10000000 --threads 2");
        let mut child = folder.command(RETORT).args(line.split(' ')).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stderr, mut progress) = (BufReader::new(child.stderr.take().unwrap()), String::new());
        // Half the moments are counted from a first save, so that they fall amid writing on any machine.
        if kill % 2 == 1 {
            stderr.read_line(&mut progress).unwrap();
            assert!(reported_as_saved(&progress) > kept, "{progress}");
            assert_bad_input(run(&folder, &format!("{RECORD} --out d --append")), "another writer");
        }
        std::thread::sleep(Duration::from_micros(rng.random_range(0..12_000)));
        child.kill().unwrap();
        child.wait().unwrap();
        stderr.read_to_string(&mut progress).unwrap();
        let found = if folder.path("d").exists() { verify_from(&folder, kept) } else { 0 };
        assert!(found >= kept.max(reported_as_saved(&progress)), "kill {kill}: {found} after {progress}");
        kept = found;
    }
    answer(&folder, &format!("{RECORD} --out d --append --seed 0 --episodes {}", kept + 10), 0);
    assert_eq!(verify_from(&folder, kept), kept + 10);
    assert_eq!(answer(&folder, "dataset info d", 0)["seeds"], json!([[0, kept + 9]]));
}

#[test]
#[cfg(unix)]
fn a_full_disk_is_an_error_that_harms_no_earlier_episode() {
    let folder = Folder::new();
    // A limit on the size of files fails a write midway, as a full disk does.
    let cramped = |line: &str| {
        let script = format!("trap '' XFSZ; ulimit -f 120; exec \"$0\" {line}");
        folder.command("sh").args(["-c", &script, RETORT]).output().unwrap()
    };
    answer(&folder, &format!("{RECORD} --out d --episodes 7"), 0);
    let said =
        assert_bad_input(cramped(&format!("{RECORD} --out d --append --episodes 5000")), "cannot write d");
    let kept = verify_from(&folder, 0);
    assert!(kept > 7 && kept == reported_as_saved(&said), "{kept}: {said}");

    answer(&folder, &format!("{RECORD} --out d --append --seed 0 --episodes 2000"), 0);
    assert_eq!(verify_from(&folder, kept), 2000);
    assert_bad_input(cramped("dataset merge d --out copy"), "cannot write copy");
    assert_eq!(folder.names(), ["d"]);
}
