//! Level files, and an environment's id with a keyword on each line after it.

#![no_main]

use retort_fuzz::{samples, seed};
use retort_rl::envs::{self, Env, Level, MiniGrid, Observations};

fn seed_corpus() {
    samples("envs/levels", "txt").into_iter().for_each(seed);
    seed(
        "// Keys\r\nmax_steps = 9\nagent_view_size = 3\nsee_through_walls = true\nb = blue ball\n>bK?\n?DLG",
    );
    for entry in envs::registered() {
        seed(format!("{}\n", entry.id));
        // The error lists the keywords that it takes.
        let error = envs::make(entry.id, &[(String::new(), String::new())]).err().unwrap().to_string();
        for name in error.rsplit_once(" accepts ").unwrap().1.split(", ") {
            seed(format!("{}\n{name}=5", entry.id));
        }
    }
}

fn play(env: &mut dyn Env, seed: u64) {
    // Keywords can crowd a level.
    if env.reset(seed).is_err() {
        return;
    }
    drop(env.level_graph(50));
    let mut seen = Observations::new(env.observation_space());
    for action in [2, 3, 5, 2, 1, 2, 4, 0, 0, 2, 5, 6] {
        env.observe(&mut seen.push_blank()).unwrap();
        if env.step(action % env.action_space().count()).unwrap().is_last() {
            break;
        }
    }
    if let Some(level) = env.level() {
        level.to_string().parse::<Level>().unwrap_or_else(|error| panic!("{error}\n{level}"));
    }
}

fn check(text: &str) {
    let (id, keywords) = text.split_once('\n').unwrap_or_default();
    if envs::registered().any(|entry| entry.id == id) {
        let pairs = keywords.lines().filter_map(|line| line.split_once('='));
        let args = Vec::from_iter(pairs.map(|(name, value)| (name.into(), value.into())));
        if let Ok(mut env) = envs::make(id, &args).and_then(|spec| spec.make()) {
            play(&mut *env, text.len() as u64);
        }
    } else if let Ok(level) = text.parse::<Level>() {
        assert_eq!(level.to_string().parse::<Level>().unwrap(), level);
        play(&mut MiniGrid::from_level(&level).unwrap(), 0);
    }
}

libfuzzer_sys::fuzz_target!(init: seed_corpus(), |input: &[u8]| check(&String::from_utf8_lossy(input)));
