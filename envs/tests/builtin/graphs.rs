//! Level graphs against stepping, on every edge. `check_env` covers every id along random paths.

use std::collections::{HashSet, VecDeque};

use retort_envs::{Env, MiniGrid};

use crate::{observe, started};

/// Gives whether the level can be won.
fn assert_graph_is_exact(id: &str, seed: u64) -> bool {
    let mut env = MiniGrid::new(id, &[]).unwrap();
    env.reset(seed).unwrap();
    let graph = env.level_graph(50_000).unwrap_or_else(|| panic!("{id} has no graph"));
    let states = graph.observations.len();
    let (mut found, mut keys) = (HashSet::from([0]), HashSet::new());
    let mut pending = VecDeque::from([(0, 1, env)]);
    while let Some((state, steps, env)) = pending.pop_front() {
        assert!(keys.insert(env.state_key()), "{id} lists a state twice");
        for action in 0..7 {
            let mut after = env.clone();
            let step = after.step(action).unwrap();
            let next = graph.next[state * 7 + action] as usize;
            assert_eq!(step.terminated, next >= states, "{id}");
            if step.terminated {
                let ending = graph.endings[next - states];
                assert_eq!(step.reward.to_bits(), ending.reward_after(steps, graph.step_limit).to_bits());
                assert_eq!(after.is_success(&step), Some(ending.success));
            } else {
                assert_eq!(observe(&after).at(0).words(), graph.observations.at(next).words(), "{id}");
                if found.insert(next) {
                    pending.push_back((next, steps + 1, after));
                }
            }
        }
    }
    assert_eq!(found.len(), states);
    graph.endings.iter().any(|ending| ending.success)
}

#[test]
fn every_edge_equals_a_step_for_each_sort_of_task() {
    let ids = [
        "MultiGrid-PerfectMazeMedium-v0",
        "MiniGrid-LavaCrossingS9N2-v0",
        "MiniGrid-DoorKey-6x6-v0",
        "MiniGrid-MultiRoom-N4-S5-v1",
        "MiniGrid-MemoryS7-v0",
        "MiniGrid-RedBlueDoors-6x6-v0",
        "MiniGrid-GoToDoor-6x6-v0",
        "MiniGrid-GoToObject-6x6-N2-v1",
        "MiniGrid-Fetch-6x6-N2-v0",
        "MiniGrid-PutNear-6x6-N2-v1",
        "MiniGrid-Unlock-v0",
        "MiniGrid-ObstructedMaze-1Dlh-v0",
    ];
    for id in ids {
        assert!(assert_graph_is_exact(id, 1), "{id}");
    }
}

#[test]
fn a_graph_is_refused_past_its_limit_and_among_moving_obstacles() {
    // Eight cells and four directions.
    let room = started("MiniGrid-Empty-5x5-v0", 0);
    assert_eq!(room.level_graph(32).unwrap().observations.len(), 32);
    assert!(room.level_graph(31).is_none() && room.level_graph(0).is_none());
    assert!(started("MiniGrid-Playground-v0", 0).level_graph(10_000).is_none());
    assert!(started("MiniGrid-Dynamic-Obstacles-5x5-v0", 0).level_graph(usize::MAX).is_none());
}
