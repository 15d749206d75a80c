//! Recording, appending and merging.

use std::assert_matches;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicUsize, Ordering};

use retort_rl::envs::Observation;
use retort_rl::oracles::{OnnxOracle, from_fn};
use retort_rl::*;

use crate::support::*;

const AGENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/agents/accel_small.onnx");

#[test]
fn the_same_seeds_give_the_same_bytes_at_any_thread_count() {
    // Short episodes, so that there are several rounds of them and several blocks.
    let (folder, lava) = (Folder::new(), env("MiniGrid-Dynamic-Obstacles-5x5-v0"));
    let files = [1, 2, 7].map(|threads| {
        let path = folder.path(&threads.to_string());
        Record::new(&lava, random()).create(&path, seeds(5, 9000), &Runner::new().threads(threads)).unwrap();
        bytes(path)
    });
    assert!(files[0] == files[1] && files[0] == files[2]);
    assert!(read_all(&Dataset::open(folder.path("7")).unwrap()) == play(&lava, random(), seeds(5, 9000)));
}

#[test]
fn saving_early_leaves_no_trace_in_the_finished_file() {
    let (folder, maze) = (Folder::new(), env(MAZE));
    let (header, episodes) = (Header::new(&maze, random()), play(&maze, random(), seeds(0, 400)));
    let mut writer = DatasetWriter::create(folder.path("saved"), &header).unwrap();
    for (count, episode) in (1..).zip(&episodes) {
        writer.push(episode).unwrap();
        if [200, 201, 390].contains(&count) {
            writer.save().unwrap();
            assert_eq!(
                (writer.saved(), Dataset::open(folder.path("saved")).unwrap().len() as u64),
                (count, count)
            );
        }
    }
    writer.finish().unwrap();
    write(&folder.path("plain"), &header, &episodes);
    assert!(bytes(folder.path("saved")) == bytes(folder.path("plain")));
    assert_eq!(folder.names(), ["plain", "saved"]);
}

#[test]
fn slow_episodes_are_saved_without_waiting_for_a_full_block() {
    let folder = Folder::new();
    let mut writer = DatasetWriter::create(folder.path("d"), &mixed_header()).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(1050));
    writer.push(&mixed_episode(0, 3)).unwrap();
    assert_eq!(Dataset::open(folder.path("d")).unwrap().len(), 1);
}

#[test]
fn a_sampled_oracle_keeps_its_best_actions_and_its_scores_on_request() {
    let (folder, maze, runner) = (Folder::new(), env(MAZE), Runner::new());
    let agent = OnnxOracle::load(AGENT.as_ref(), maze.spaces()).unwrap();
    let player = Player { oracle: &agent, mode: ActionMode::Sampled };
    let record = Record::new(&maze, player);
    let scored = read_all(&record.scores(true).create(folder.path("a"), seeds(0, 6), &runner).unwrap());
    assert!(scored.iter().any(|episode| episode.driver.best != episode.actions));
    assert!(scored == play(&maze, player, seeds(0, 6)));

    let plain = record.create(folder.path("b"), seeds(0, 6), &runner).unwrap();
    assert_eq!((plain.header().actions, plain.header().scores), (Some(ActionMode::Sampled), None));
    assert_eq!(
        plain.episode(2).unwrap().driver,
        Opinions { best: scored[2].driver.best.clone(), scores: Vec::new() }
    );
    let without_scores = Record::new(&maze, random()).scores(true);
    assert_refused(without_scores.create(folder.path("c"), seeds(0, 1), &runner), "gives no scores");
}

#[test]
fn resuming_fills_the_gaps_and_extending_goes_past_the_highest_seed() {
    let (folder, maze, runner) = (Folder::new(), env(MAZE), Runner::new());
    let (record, path) = (Record::new(&maze, random()), folder.path("d"));
    record.resume(&path, seeds(2, 2), &runner).unwrap();
    record.resume(&path, seeds(0, 5), &runner).unwrap();
    let dataset = record.extend(&path, 2, &runner).unwrap();
    assert!(read_all(&dataset) == play(&maze, random(), Seeds::listed(&[2, 3, 0, 1, 4, 5, 6])));
}

#[test]
fn a_dataset_is_neither_replaced_nor_mixed_with_other_episodes() {
    let (folder, maze, runner) = (Folder::new(), env(MAZE), Runner::new());
    let [left, right] = [0, 1].map(|action| from_fn("turner", move |_: Observation<'_>| action));
    let (record, path) = (Record::new(&maze, Player::greedy(&left)), folder.path("d"));
    record.create(&path, seeds(0, 2), &runner).unwrap();
    let before = bytes(&path);

    assert_refused(record.create(&path, seeds(0, 2), &runner), "never replaced");
    let append = |env, player| Record::new(env, player).extend(&path, 1, &runner);
    let other_maze = env("MultiGrid-PerfectMazeMedium-v0");
    assert_refused(
        append(&other_maze, Player::greedy(&left)),
        "its environment is `MultiGrid-PerfectMazeSmall",
    );
    assert_refused(append(&maze, random()), "not `random`");
    assert_refused(append(&maze, Player::greedy(&right)), "has the agent or the level changed?");
    assert!(bytes(&path) == before);

    let notes = folder.with_bytes("notes", b"not a dataset at all");
    assert_refused(record.extend(&notes, 1, &runner), "not a Retort dataset");
    assert_eq!(bytes(notes), b"not a dataset at all");
}

#[test]
fn a_stopped_recording_keeps_its_finished_episodes() {
    let (folder, maze, runner) = (Folder::new(), env(MAZE), Runner::new().threads(1));
    let (calls, length) = (AtomicUsize::new(0), 2 * 11 * 11);
    // It spins until time runs out. The stop comes in the fourth episode after the steps of its fingerprint.
    let spinner = from_fn("spinner", |_: Observation<'_>| {
        if calls.fetch_add(1, Ordering::Relaxed) == 8 * 64 + 3 * length + 5 {
            runner.stop().request();
        }
        0
    });
    let result = Record::new(&maze, Player::greedy(&spinner)).create(folder.path("d"), seeds(0, 50), &runner);
    assert_matches!(result, Err(Error::Stopped));
    assert_eq!(Dataset::open(folder.path("d")).unwrap().seed_ranges(), [RangeInclusive::new(0, 2)]);
}

#[test]
fn two_writers_cannot_share_a_file() {
    let (folder, header) = (Folder::new(), mixed_header());
    let path = folder.path("d");
    let mut first = DatasetWriter::create(&path, &header).unwrap();
    first.push(&mixed_episode(0, 3)).unwrap();
    assert_refused(DatasetWriter::append(&path, &header), "another writer has it open");
    drop(first);
    let mut second = DatasetWriter::append(&path, &header).unwrap();
    assert_refused(DatasetWriter::append(&path, &header), "another writer has it open");
    second.push(&mixed_episode(1, 3)).unwrap();
    assert_eq!(second.finish().unwrap().seed_ranges(), [RangeInclusive::new(0, 1)]);
}

#[test]
fn merged_shards_equal_one_recording() {
    let (folder, maze, runner) = (Folder::new(), env(MAZE), Runner::new());
    let shard = |env, name, first, count| {
        Record::new(env, random()).create(folder.path(name), seeds(first, count), &runner).unwrap()
    };
    let shards = [shard(&maze, "c", 250, 150), shard(&maze, "a", 0, 1), shard(&maze, "b", 1, 249)];
    let merged = Dataset::merge(&shards, folder.path("merged"), &runner).unwrap();
    assert!(bytes(merged.path()) == bytes(shard(&maze, "whole", 0, 400).path()));
    assert_refused(Dataset::merge(&shards, merged.path(), &runner), "never replaced");

    let merge = |parts: [Dataset; 2]| Dataset::merge(&parts, folder.path("refused"), &runner);
    let ([late, _, early], rooms) = (shards, env("MiniGrid-FourRooms-v0"));
    assert_refused(merge([late, shard(&maze, "overlap", 399, 2)]), "seed 399 is also in another");
    assert_refused(
        merge([early, shard(&rooms, "rooms", 900, 1)]),
        "its environment is `MiniGrid-FourRooms-v0`",
    );
    assert!(!folder.path("refused").exists());
}
