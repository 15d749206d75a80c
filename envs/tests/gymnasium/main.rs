//! The classic control tasks, against episodes that `play.py` played in Gymnasium.

use std::process::Command;

use retort_envs::{Env, Observations, Step};

/// Libraries of sines differ in the last bit, so this allows for a few units of single precision.
const TOLERANCE: f32 = 1e-6;

/// Replays every episode, and gives the number of observations compared and of those that differ at all.
fn replay(text: &str) -> (usize, usize) {
    let (mut episode, mut compared, mut inexact) = (None::<(&str, Box<dyn Env>)>, 0, 0);
    for line in text.lines() {
        let words = Vec::from_iter(line.split(' '));
        if let [name, seed] = words[..] {
            let (id, keyword) = name.split_once(';').unwrap_or((name, ""));
            let args =
                Vec::from_iter(keyword.split_once('=').map(|(name, value)| (name.into(), value.into())));
            let mut env = retort_envs::make(id, &args).unwrap().make().unwrap();
            env.reset(seed.parse().unwrap()).unwrap();
            episode = Some((line, env));
            continue;
        }
        let (title, env) = episode.as_mut().unwrap();
        let mut ours = Step::default();
        for action in words[0].chars().filter_map(|digit| digit.to_digit(10)) {
            assert!(!ours.is_last(), "{title} ends early");
            let step = env.step(action as usize).unwrap();
            ours = Step { reward: ours.reward + step.reward, ..step };
        }
        let (terminated, truncated) = (words[2] == "1", words[3] == "1");
        assert_eq!(
            ours,
            Step { reward: words[1].parse().unwrap(), terminated, truncated },
            "{title}: {line}"
        );

        let mut seen = Observations::new(env.observation_space());
        env.observe(&mut seen.push_blank()).unwrap();
        let ours = seen.at(0).array::<f32>("obs").unwrap();
        let theirs = Vec::from_iter(words[4..].iter().map(|word| word.parse::<f32>().unwrap()));
        assert_eq!(ours.len(), theirs.len());
        let gap = ours.iter().zip(&theirs).map(|(ours, theirs)| (ours - theirs).abs()).fold(0.0, f32::max);
        assert!(gap <= TOLERANCE, "{title}: {ours} is not {line}");
        (compared, inexact) = (compared + 1, inexact + usize::from(gap > 0.0));
    }
    (compared, inexact)
}

#[test]
fn the_kept_episodes_replay() {
    assert!(replay(include_str!("episodes.txt")).0 > 30);
}

#[test]
#[ignore = "needs Python with Gymnasium"]
fn every_step_of_600_episodes_is_gymnasiums() {
    let output = Command::new("python").args(["tests/gymnasium/play.py", "100", "1"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let (compared, inexact) = replay(&String::from_utf8(output.stdout).unwrap());
    println!("{compared} observations, of which {inexact} differ in any bit");
    assert!(compared > 50_000);
}

#[test]
fn success_is_lasting_or_arriving() {
    let out_of_time = Step { truncated: true, ..Step::default() };
    for (id, expected) in [("CartPole-v1", true), ("MountainCar-v0", false), ("Acrobot-v1", false)] {
        let mut env = retort_envs::make(id, &[]).unwrap().make().unwrap();
        assert_eq!(env.is_success(&out_of_time), Some(expected));
        assert_eq!(env.is_success(&Step { terminated: true, ..out_of_time }), Some(!expected));
        assert!(env.step(3).is_err());
    }
}
