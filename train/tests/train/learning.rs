use retort_envs::Observations;
use retort_train::{Agent, Architecture, Memory, Report, Settings, Task, Trainer};

use crate::support::*;

#[test]
fn ppo_learns_a_small_room_with_either_network() {
    let held_out = |settings| train(Task::Env(env(ROOM)), settings).best_report().unwrap().held_out;
    let untrained = held_out(Settings { learning_rate: 0.0, ..brief(1) });
    assert!(untrained.mean_return < 0.5, "{untrained}");
    for architecture in [Architecture::Small, Architecture::Published] {
        let trained = held_out(Settings { architecture, minibatches: 4, ..brief(64) });
        assert!(trained.solved == Some(1.0) && trained.mean_return > 0.9, "{architecture:?}: {trained}");
    }
}

#[test]
fn ppo_learns_to_remember_a_cue() {
    let score = train(Task::Env(recall(1.0)), brief(40)).best_report().unwrap().held_out;
    // Without memory it is 0.5.
    assert!(score.mean_return > 0.95 && score.solved.is_none(), "{score}");
}

#[test]
fn accel_learns_to_reach_goals_and_plays_more_than_it_learns_from() {
    let trainer = train(accel(), Settings { steps: 500_000, horizon: 256, minibatches: 4, ..brief(1) });
    let untrained = Trainer::new(accel(), brief(1), 1).unwrap();
    let [before, after] = [&untrained, &trainer].map(|trainer| cluttered_levels_solved(trainer.best()));
    assert!(before < 10 && after > 25, "{before}, then {after}");
    let last = trainer.curve().last().unwrap();
    // Every second replay is followed by its children, and one rollout in five tries new levels.
    assert!((1.55..2.0).contains(&(last.played as f64 / last.steps as f64)), "{last:?}");
}

#[test]
fn the_agent_that_is_kept_is_the_one_with_the_best_held_out_return() {
    // Too high a rate, so that the curve goes down as well as up.
    let settings = Settings { reports: 12, learning_rate: 0.3, ..brief(12) };
    let (mut trainer, mut agents) = (Trainer::new(Task::Env(env(ROOM)), settings, 2).unwrap(), Vec::new());
    while let Some(report) = trainer.advance().unwrap() {
        agents.push((report.held_out.mean_return, trainer.latest().to_onnx()));
    }
    let best = agents.iter().max_by(|one, other| one.0.total_cmp(&other.0)).unwrap();
    assert!(best.0 > agents[11].0, "the last agent is the best, which shows nothing");
    assert!(trainer.best().to_onnx() == best.1);

    let table = Report::to_csv(trainer.curve());
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!((rows.len(), rows[12].len(), rows[12][0]), (13, rows[0].len(), "7680"));
    assert_eq!((rows[0][5], rows[12][5]), ("held_out_return", &*format!("{:.4}", agents[11].0)));
}

/// Of 100, with greedy actions.
fn cluttered_levels_solved(agent: &Agent) -> usize {
    let mut env = env("Retort-Cluttered-v0").make().unwrap();
    let mut seen = Observations::new(env.observation_space());
    seen.resize(1);
    let is_solved = |seed: &u64| {
        env.reset(*seed).unwrap();
        let mut memory = Memory::default();
        loop {
            env.observe(&mut seen.at_mut(0)).unwrap();
            let logits = agent.decide(seen.at(0), &mut memory).unwrap().logits;
            let step = env.step((0..3).max_by(|&a, &b| logits[a].total_cmp(&logits[b])).unwrap()).unwrap();
            if step.is_last() {
                return step.terminated;
            }
        }
    };
    (0..100).filter(is_solved).count()
}
