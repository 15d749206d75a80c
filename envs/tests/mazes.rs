//! The perfect mazes, against the paper's description.

use retort_envs::{Observations, make};

#[test]
fn a_wall_follower_solves_every_perfect_maze_and_the_graph_agrees() {
    for (name, size) in [("Small", 11), ("Medium", 21), ("Large", 51), ("XL", 101)] {
        let mut env = make(&format!("MultiGrid-PerfectMaze{name}-v0"), &[]).unwrap().make().unwrap();
        let mut seen = Observations::new(env.observation_space());
        seen.resize(1);
        for seed in 0..10 {
            env.reset(seed).unwrap();
            let graph = env.level_graph(usize::MAX).unwrap();
            assert_eq!(graph.step_limit, 2 * size * size);
            let (mut state, mut action) = (0, 2);
            for steps in 1.. {
                env.observe(&mut seen.at_mut(0)).unwrap();
                assert_eq!(seen.at(0), graph.observations.at(state));
                let image = seen.at(0).array::<u8>("image").unwrap();
                action = match [[3, 4, 0], [2, 3, 0], [1, 4, 0]].map(|cell| image[cell] == 2) {
                    [false, ..] if action == 2 => 1,
                    [_, false, _] => 2,
                    _ => 0,
                };
                let step = env.step(action).unwrap();
                state = graph.next[state * 7 + action] as usize;
                if step.is_last() {
                    let ending = graph.endings[state - graph.observations.len()];
                    assert_eq!(step.reward, ending.reward_after(steps, graph.step_limit));
                    assert_eq!(env.is_success(&step), Some(true));
                    break;
                }
            }
        }
    }
}
