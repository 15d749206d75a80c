//! Files of format version 1. Every later release must read them, so they are never written again.

use retort_rl::envs::Observations;
use retort_rl::{ActionMode, Dataset, Record, Runner};

use crate::support::*;

#[test]
fn the_stored_grid_episodes_are_those_of_their_environment() {
    let dataset = Dataset::open(sample("doorkey.retort")).unwrap();
    let header = dataset.header();
    assert_eq!((header.env.as_str(), header.oracle.as_str()), ("MiniGrid-DoorKey-6x6-v0", "random"));
    assert_eq!((header.actions, dataset.seed_ranges()), (Some(ActionMode::Greedy), vec![0..=7, 1000..=1003]));
    let mut env = env(&header.env).make().unwrap();
    for episode in read_all(&dataset) {
        let mut seen = Observations::new(env.observation_space());
        env.reset(episode.seed).unwrap();
        env.observe(&mut seen.push_blank()).unwrap();
        for (&action, &reward) in episode.actions.iter().zip(&episode.rewards) {
            assert_eq!(env.step(action).unwrap().reward, reward);
            env.observe(&mut seen.push_blank()).unwrap();
        }
        assert!(seen == episode.observations);
        assert_eq!((episode.solved, episode.truncated), (Some(episode.terminated), episode.steps() == 360));
    }
}

#[test]
fn a_stored_recording_can_be_continued() {
    let folder = Folder::new();
    let path = folder.with_bytes("d", &bytes(sample("doorkey.retort")));
    let continued = Record::new(&env("MiniGrid-DoorKey-6x6-v0"), random()).extend(path, 1, &Runner::new());
    assert_eq!(continued.unwrap().seed_ranges(), [0..=7, 1000..=1004]);
}

#[test]
fn the_stored_fields_of_every_kind_are_read_as_they_were_written() {
    let dataset = Dataset::open(sample("mixed.retort")).unwrap();
    assert_eq!(dataset.header(), &mixed_header());
    assert_same(&read_all(&dataset), &[0, 1, 2, 3, u64::MAX].map(|seed| mixed_episode(seed, 6)));
}
