use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use retort_rl::policies::Atom;
use retort_rl::{Exact, Problem, Steps, Synthesizer};

use super::*;

#[test]
fn tasks_are_consecutive_and_uniform_ones_grow() {
    let mut episode =
        episode_of([0, 2, 2, 2, 2, 2, 2, 1, 0, 2, 2, 2, 2, 2].map(|action| ([1; 25], 0, action)));
    episode.rewards = [vec![0.0; 13], vec![0.85]].concat();
    let episodes = [episode];
    let spans = |cut: Cut| {
        cut.tasks(&episodes).iter().map(|task| (task.start, task.steps.steps())).collect::<Vec<_>>()
    };
    assert_eq!(spans(Cut::paper(3)), [(0, 3), (3, 5), (8, 3)]);
    assert_eq!(spans(Cut { grows_uniform: false, ..Cut::paper(3) }), [(0, 3), (3, 3), (6, 3), (9, 3)]);
    assert_eq!(spans(Cut::paper(0)), [(0, 14)]);
    assert_eq!(spans(Cut { min_return: Some(0.86), ..Cut::paper(3) }), []);
}

/// The fewest tests, from the size of every condition on these steps and of every program on every subset of them.
fn brute_force(steps: &Steps) -> Option<usize> {
    const NONE: usize = 1000;
    let all = (1 << steps.len()) - 1;
    let set = |holds: &dyn Fn(retort_rl::Step<'_>) -> bool| {
        steps.iter().enumerate().map(|(bit, step)| usize::from(holds(step)) << bit).sum::<usize>()
    };
    let mut size = vec![NONE; all + 1];
    (0..25 * 25).for_each(|pair| size[set(&|step| step.cells[pair / 25] == step.cells[pair % 25])] = 2);
    (0..25 * 3).for_each(|pair| size[set(&|step| step.cells[pair / 3] == [1, 2, 8][pair % 3])] = 1);
    (0..4).for_each(|way| size[set(&|step| step.direction == way)] = 1);
    let mut before = Vec::new();
    while size != before {
        before.clone_from(&size);
        for first in 0..=all {
            size[first] = size[first].min(size[all ^ first]);
            (0..first).for_each(|second| {
                size[first & second] = size[first & second].min(size[first] + size[second])
            });
        }
    }
    let (wants, mut fewest) =
        ([0, 1, 2].map(|action| set(&|step| step.action == action)), vec![NONE; all + 1]);
    for part in 0..=all {
        let splits = (0..=all).map(|holds| size[holds] + fewest[part & holds] + fewest[part & !holds]);
        fewest[part] = if wants.iter().any(|wants| part & !wants == 0) { 0 } else { splits.min().unwrap() };
    }
    Some(fewest[all]).filter(|&tests| tests < NONE)
}

#[test]
fn exact_search_finds_what_brute_force_does() {
    let (grammar, mut rng, mut sizes) = (plain(), Xoshiro256PlusPlus::seed_from_u64(1), Vec::new());
    for case in 0..160 {
        // Few cells vary, so programs must be large. Most cases have no view twice.
        let (varying, mut views) = (4 + case % 2, Vec::new());
        while views.len() < 10 {
            let kinds = if case % 5 == 0 { 3 } else { 2 };
            let cells: [u8; 25] = std::array::from_fn(|cell| {
                [1, 2, 8][if cell < varying { rng.random_range(0..kinds) } else { 0 }]
            });
            let view = (cells, if case % 7 == 0 { rng.random_range(0..4) } else { 0 });
            views.extend((case % 8 == 0 || !views.contains(&view)).then_some(view));
        }
        let actions = if case % 3 == 0 { 2 } else { 3 };
        let episode =
            episode_of(views.into_iter().map(|(cells, way)| (cells, way, rng.random_range(0..actions))));
        let expected = brute_force(&grammar.dsl().steps(&episode));
        let found = solve(&Exact::default(), &cut(&[episode], 0), &grammar, 1).remove(0);
        let is_solvable = expected.is_some();
        assert_eq!(
            (tests_of(&found), found.solvable, found.proved_smallest),
            (expected, is_solvable, is_solvable),
            "{case}"
        );
        sizes.push(expected);
    }
    assert!([None, Some(2), Some(5), Some(7)].iter().all(|size| sizes.contains(size)), "{sizes:?}");
}

#[test]
fn past_its_budget_it_still_solves_and_claims_no_false_proof() {
    let (tasks, grammar) = (cut(&walks(12), 20), plain());
    let (proved, hurried) = (
        solve(&Exact::default(), &tasks, &grammar, 2),
        solve(&Exact { memory: false, effort: 1e-5 }, &tasks, &grammar, 2),
    );
    assert_eq!(proved, solve(&Exact::default(), &tasks, &grammar, 1));
    for (proved, hurried) in proved.iter().zip(&hurried) {
        assert_eq!(tests_of(hurried).is_some(), proved.solvable);
        assert!(tests_of(hurried) >= tests_of(proved));
        assert!(!hurried.proved_smallest || tests_of(hurried) == tests_of(proved));
    }
    assert!(hurried.iter().any(|one| one.solvable && !one.proved_smallest));
}

#[test]
fn memory_solves_whole_episodes_without_the_clock() {
    let (episodes, grammar, exact) = (walks(12), plain(), Exact { memory: true, ..Exact::default() });
    assert!(solve(&Exact::default(), &cut(&episodes, 0), &grammar, 2).iter().any(|one| !one.solvable));
    assert!(
        solve(&exact, &cut(&episodes, 0), &grammar, 2)
            .iter()
            .all(|one| tests_of(one).is_some_and(|tests| tests <= 3))
    );
    let found =
        exact.synthesize(&Problem::new(&episodes, grammar.dsl().vocabulary()), &Runner::new()).unwrap();
    assert!(
        found[0].size() <= 3 && found[0].rules().atoms().iter().any(|atom| !matches!(atom, Atom::Now(_)))
    );
    assert!(episodes.iter().all(|episode| shadow(&found[0], episode) == episode.actions));

    // Only a clock could tell the last of these steps from the one before.
    let spinning = episode_of((0..12).map(|step| ([1; 25], 0, u8::from(step == 11))));
    assert!(!solve(&exact, &cut(&[spinning], 0), &grammar, 1)[0].solvable);
}
