//! Figures over many episodes.

use std::assert_matches;

use retort_rl::envs::{self, EnvSpec};
use retort_rl::{Check, Error, Explain, Runner, Side};

use crate::support::*;

#[test]
fn the_rules_figures_add_up_to_the_check() {
    let (env, runner) = (maze(), Runner::new());
    let (own, oracle) = (policy(&env, LEFTIST), policy(&env, FOLLOWER));
    let check = Check::new(&env, oracle.program()).seed(3).episodes(40);
    let (overview, report) = (
        Explain::checked_by(&own, check).overview(&runner).unwrap(),
        check.run(own.program(), &runner).unwrap(),
    );
    let agreement = &report.agreement;
    for (driver, expected) in
        [(Side::Program, agreement.on_program_runs), (Side::Oracle, agreement.on_oracle_runs)]
    {
        let rules = || overview.rules.iter().filter(|rule| rule.driver == driver);
        let agreeing: f64 = rules().map(|rule| rule.share * rule.agreement.unwrap()).sum();
        assert!((rules().map(|rule| rule.share).sum::<f64>() - 1.0).abs() < 1e-9);
        assert!((agreeing - expected).abs() < 1e-9 && expected < 0.99);
    }
    assert!(!overview.failed_seeds.is_empty());
    assert_eq!(overview.failed_seeds, report.only_oracle_solves);
    assert_eq!(overview.check, Some(report));
}

#[test]
fn shares_are_those_of_a_known_episode() {
    let env = level(">.#\n#.#\n#G#");
    let overview = Explain::new(&policy(&env, FOLLOWER), &env).episodes(2).overview(&Runner::new()).unwrap();
    let told: Vec<_> = overview.rules.iter().map(|rule| (rule.share, rule.agreement)).collect();
    assert_eq!(told, [(0.25, None), (0.75, None), (0.0, None)]);
    // Both seeds give the same episode, so the page holds it once.
    assert_eq!(overview.to_html().matches("id=\"story-").count(), 1);
}

#[test]
fn a_page_is_the_same_at_any_thread_count_and_covers_a_mixture() {
    let parts = [maze(), envs::make("MultiGrid-Labyrinth-v0", &[]).unwrap()];
    let env = EnvSpec::mixture(parts.into()).unwrap();
    let own = policy(&env, LEFTIST);
    let explain = Explain::checked_by(&own, Check::new(&env, &retort_rl::oracles::Random)).episodes(3);
    let [one, three] = [1, 3].map(|threads| explain.overview(&Runner::new().threads(threads)).unwrap());
    assert_eq!((one.episodes, one.to_html()), (6, three.to_html()));
    assert!(one.to_html().contains("seed 0, MultiGrid-Labyrinth-v0"));
}

#[test]
fn names_never_reach_the_page_as_markup() {
    let env = dial(false);
    let own = policy(&env, &dial_rules(0.0));
    let html = Explain::new(&own, &env).name(MARKUP).episodes(2).overview(&Runner::new()).unwrap().to_html();
    assert!(html.contains(&MARKUP.replace('<', "\\u003c")));
    assert!(!html.contains("<img src=x") && !html.contains("<!--"));
}

#[test]
fn stopping_writes_nothing() {
    let (env, runner, folder) = (maze(), Runner::new(), tempfile::tempdir().unwrap());
    runner.stop().request();
    for name in ["a.html", "a.png", "a.gif", "a.txt"] {
        let result = Explain::new(&policy(&env, FOLLOWER), &env).save(&folder.path().join(name), &runner);
        assert_matches!(result, Err(Error::Stopped), "{name}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
