//! What is written is what is read.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use retort_rl::envs::{self, ActionSpace, Discrete, EnvSpec, ObservationSpace, Spaces};
use retort_rl::{Dataset, DatasetWriter, Episode, Header};

use crate::support::*;

fn assert_round_trip(env: &EnvSpec, count: usize) -> Dataset {
    let (folder, episodes) = (Folder::new(), play(env, random(), seeds(0, count)));
    let dataset = write(&folder.path("d"), &Header::new(env, random()), &episodes);
    assert_eq!(&dataset.header().spaces, env.spaces(), "{env}");
    assert!(read_all(&dataset) == episodes, "{env}");
    dataset
}

#[test]
fn every_built_in_environment_comes_back_exactly() {
    let limit = [("max_steps".into(), "400".into())];
    for known in envs::registered() {
        // Only grid worlds take the keyword, and only they need it.
        assert_round_trip(&envs::make(known.id, &limit).or_else(|_| envs::make(known.id, &[])).unwrap(), 3);
    }
}

#[test]
fn so_do_views_of_every_size() {
    for size in [3, 9, 13, 31] {
        let args = [("agent_view_size".into(), size.to_string())];
        let dataset = assert_round_trip(&envs::make("MiniGrid-DoorKey-6x6-v0", &args).unwrap(), 3);
        assert_eq!(dataset.header().env_args, args);
    }
}

#[test]
fn a_grid_takes_under_a_byte_a_step() {
    let dataset = assert_round_trip(&env(MAZE), 200);
    assert!(dataset.bytes() < dataset.steps(), "{}", dataset.summary());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn noise_in_every_kind_of_field_comes_back_bit_for_bit(
        shapes in prop::collection::vec((any::<u64>(), 1..200usize), 1..6),
    ) {
        let episodes = Vec::from_iter(shapes.into_iter().map(|(seed, steps)| mixed_episode(seed, steps)));
        let folder = Folder::new();
        let dataset = write(&folder.path("d"), &mixed_header(), &episodes);
        assert_eq!(dataset.header(), &mixed_header());
        assert_same(&read_all(&dataset), &episodes);
    }
}

#[test]
fn seeds_and_both_endings_are_stored_as_given() {
    let given = [0, 1, 2, 3, u64::MAX - 1, u64::MAX, 0];
    let folder = Folder::new();
    let dataset = write(&folder.path("d"), &mixed_header(), &given.map(|seed| mixed_episode(seed, 5)));
    assert_eq!(Vec::from_iter(dataset.seeds()), given.map(Some));
    assert_eq!(dataset.seed_ranges(), [0..=3, u64::MAX - 1..=u64::MAX]);
    let episodes = read_all(&dataset);
    let endings = Vec::from_iter(episodes[..4].iter().map(|episode| (episode.terminated, episode.truncated)));
    assert_eq!(endings, [(false, false), (true, false), (false, true), (true, true)]);
    assert!(episodes.iter().all(|episode| episode.observations.len() == 6));
}

#[test]
fn a_plain_observation_and_many_actions_come_back() {
    let observation = ObservationSpace::single(Discrete::new(2)).unwrap();
    let mut episode = Episode::new(&observation, 7);
    episode.observations.resize(4);
    (episode.actions, episode.rewards) = (vec![127, 128, 999], vec![1.0; 3]);
    let header = Header::of_spaces(Spaces { observation, action: ActionSpace::new(1000) }, "someone");
    let folder = Folder::new();
    let dataset = write(&folder.path("d"), &header, std::slice::from_ref(&episode));
    assert_eq!(dataset.header(), &header);
    episode.driver.best = episode.actions.clone();
    assert_eq!(read_all(&dataset), [episode]);
}

#[test]
fn any_episode_can_be_fetched_or_skipped_to() {
    let (folder, maze) = (Folder::new(), env(MAZE));
    let episodes = play(&maze, random(), seeds(40, 23));
    write_blocks(&folder.path("d"), &Header::new(&maze, random()), &episodes, 5);
    let dataset = Dataset::open(folder.path("d")).unwrap();
    assert_eq!((dataset.len(), dataset.steps()), (23, episodes.iter().map(|one| one.steps() as u64).sum()));
    assert!((0..23).rev().all(|index| dataset.episode(index).unwrap() == episodes[index]));
    assert!(dataset.episodes().step_by(3).map(Result::unwrap).eq(episodes.into_iter().step_by(3)));
    assert_refused(dataset.episode(23), "no episode 23: it has 23");
}

#[test]
fn an_episode_that_cannot_be_stored_is_refused_and_leaves_no_trace() {
    type Spoil = fn(&mut Episode);
    let faults: [(Spoil, &str); 8] = [
        (|episode| episode.observations.resize(4), "has 4 observations, and its 4 steps need 5"),
        (|episode| episode.rewards.clear(), "has 0 rewards"),
        (|episode| episode.actions.clear(), "has 0 steps"),
        (|episode| episode.driver.scores.truncate(3), "has 3 scores"),
        (|episode| episode.driver.best[0] = 4, "has action 4, outside the action space"),
        (|episode| episode.observations.at_mut(2).set("room", 300).unwrap(), "field `room`"),
        (|episode| episode.observations.at_mut(4).values::<u8>("view").unwrap()[1] = 6, "field `view`"),
        (|episode| *episode = play(&env(MAZE), random(), seeds(0, 1)).remove(0), "another observation space"),
    ];
    let (folder, good) = (Folder::new(), mixed_episode(1, 4));
    let mut writer = DatasetWriter::create(folder.path("d"), &mixed_header()).unwrap();
    for (spoil, words) in faults {
        let mut bad = good.clone();
        spoil(&mut bad);
        assert_refused(writer.push(&bad), words);
    }
    writer.push(&good).unwrap();
    assert_same(&read_all(&writer.finish().unwrap()), &[good]);
}
