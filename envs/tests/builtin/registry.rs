//! Ids and keywords.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use retort_envs::{EnvError, Settings, registered};

use crate::{assert_fails, observe, started, try_spec};

#[test]
fn ids_are_distinct() {
    assert_eq!(BTreeSet::from_iter(registered().map(|entry| entry.id)).len(), registered().count());
}

#[test]
fn an_unknown_id_suggests_the_nearest() {
    assert_fails(try_spec("MiniGrid-Doorkey-8x8"), "the nearest id is `MiniGrid-DoorKey-8x8-v0`");
    assert_fails(try_spec("MiniGrid-FuorRooms-v1"), "`MiniGrid-FourRooms-v0`");
    assert_fails(try_spec("cluttered"), "`Retort-Cluttered-v0`");
    assert_fails(try_spec("no-such-level.txt"), "cannot read the level no-such-level.txt");
}

#[test]
fn keywords_are_applied_and_recorded() {
    let text = "MiniGrid-FourRooms-v0 agent_view_size=5 see_through_walls=True max_steps=7 agent_pos=(2,3)";
    assert_eq!(try_spec(text).unwrap().to_string(), text);
    let level = started(text, 0).level().unwrap();
    let Settings { agent_view_size, max_steps, see_through_walls, .. } = level.settings;
    assert_eq!((agent_view_size, max_steps, see_through_walls), (5, 7, true));
    assert_eq!(level.start(), (2, 3));
}

#[test]
fn a_bad_keyword_is_named_beside_the_accepted_ones() {
    let accepted = "accepts size, agent_view_size, max_steps, see_through_walls";
    for (keyword, fault) in [
        ("sise=9", "keyword `sise` is unknown"),
        ("size=10", "keyword `size` must be an odd number from 5 to 255, not `10`"),
        ("size=99999999999999999999", "from 5 to 255"),
        ("agent_view_size=33", "from 3 to 31"),
        ("max_steps=0", "keyword `max_steps` must be a whole number"),
        ("see_through_walls=maybe", "must be true or false, not `maybe`"),
    ] {
        for expected in [fault, accepted] {
            assert_fails(try_spec(&format!("MultiGrid-PerfectMazeSmall-v0 {keyword}")), expected);
        }
    }
}

#[test]
fn a_crowded_level_is_an_error() {
    let mut env = try_spec("MiniGrid-Fetch-5x5-N2-v0 numObjs=9").unwrap().make().unwrap();
    assert_fails(env.reset(4), "the level of seed 4 has no room");
}

#[test]
fn the_largest_grid_takes_the_largest_view() {
    let seen =
        observe(started("MiniGrid-Empty-8x8-v0 size=255 agent_view_size=31 see_through_walls=0", 0).as_ref());
    let image = seen.at(0).array::<u8>("image").unwrap();
    assert_eq!([13, 14, 15, 30].map(|x| image[[x, 0, 0]]), [0, 2, 1, 1]);
}

fn is_grid(id: &str) -> bool {
    started(id, 0).level().is_some()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_keywords_give_an_error_or_a_level_that_the_agent_stays_in(
        id in prop::sample::select(Vec::from_iter(registered().map(|entry| entry.id).filter(|id| is_grid(id)))),
        choices in prop::collection::vec((any::<prop::sample::Index>(), "[0-9]|1[0-9]|[1-4],[1-4]"), 1..4),
        actions in prop::collection::vec(0..7usize, 30),
    ) {
        let Err(EnvError::InvalidKeyword { accepted, .. }) = try_spec(&format!("{id} list=them")) else {
            panic!("{id} took an unknown keyword");
        };
        let mut text = id.to_string();
        for (index, value) in choices {
            let longer = format!("{text} {}={value}", index.get(&accepted));
            text = if try_spec(&longer).is_ok() { longer } else { text };
        }
        let mut env = try_spec(&text).unwrap().make().unwrap();
        let result = env.reset(0);
        prop_assert!(matches!(result, Ok(()) | Err(EnvError::NoRoom { .. })), "{text}");
        for action in actions {
            env.step(action).unwrap();
            observe(env.as_ref());
        }
        let level = env.level().unwrap();
        prop_assert!(level.get(level.start()).is_some(), "{text}");
    }
}
