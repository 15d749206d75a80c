//! Farama's ids, against digests of the real package's episodes. `write_digests.py` makes the file.

mod play;

use std::collections::BTreeSet;

const DIGESTS: &str = include_str!("digests.txt");

/// Each play with its CRC-32. A `*` stands for the random actions at the top of the file.
fn digests() -> impl Iterator<Item = (String, &'static str)> {
    let mut lines = DIGESTS.lines().filter(|line| !line.starts_with('#'));
    let random_actions = lines.next().unwrap();
    lines
        .map(|line| line.split_once(' ').unwrap())
        .map(|(crc, play)| (play.replace('*', random_actions), crc))
}

#[test]
fn every_episode_has_the_bytes_of_faramas() {
    let differs = |(play, crc): &(String, &str)| {
        format!("{:08x}", crc32fast::hash(&play::transcript(play).unwrap())) != *crc
    };
    let differing = Vec::from_iter(digests().filter(differs).map(|(play, _)| format!("{play:.80}")));
    assert!(differing.is_empty(), "compare.py shows where these differ: {differing:#?}");
}

#[test]
fn the_registered_ids_are_faramas() {
    let ours = retort_envs::registered().map(|entry| entry.id.to_string());
    let ours = BTreeSet::from_iter(ours.filter(|id| id.starts_with("MiniGrid-")));
    let theirs =
        BTreeSet::from_iter(digests().map(|(play, _)| play.split([' ', ';']).next().unwrap().into()));
    assert_eq!(ours.len(), 83);
    assert_eq!(ours, theirs);
}
