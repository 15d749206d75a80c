use retort_rl::{Attempt, Enumeration, Error, Exact, Functions, Problem, Synthesizer};

use super::*;

#[test]
fn search_solves_the_tasks_of_two_tests_with_the_likeliest_programs_first() {
    let (tasks, grammar, search) = (cut(&walks(4), 8), plain(), Enumeration { effort: 0.02 });
    let smallest = solve(&Exact::default(), &tasks, &grammar, 2);
    assert!(smallest.iter().any(|one| tests_of(one) == Some(2)));
    let attempts = search.solve(&tasks, &grammar, &Runner::new()).unwrap();
    for ((task, attempt), smallest) in tasks.iter().zip(&attempts).zip(&smallest) {
        if tests_of(smallest).is_some_and(|tests| tests <= 2) {
            assert_eq!(attempt.programs.len(), Enumeration::KEPT);
        }
        assert!(
            attempt
                .programs
                .iter()
                .all(|body| grammar.dsl().imitates(body, &grammar.dsl().steps(&task.steps)))
        );
        let cost = |body| {
            grammar
                .sequence(body)
                .unwrap()
                .iter()
                .map(|&id| (-4.0 * grammar[id].log_probability).round())
                .sum::<f64>()
        };
        assert!(attempt.programs.iter().map(cost).is_sorted());
    }
}

#[test]
fn a_library_lets_search_reach_further_at_any_thread_count() {
    let (episodes, grammar, runner) = (walks(60), plain(), Runner::new());
    let lessons = Exact::default().solve(&cut(&episodes[..10], 12), &grammar, &runner).unwrap();
    let mut library = Functions::new(grammar.dsl().vocabulary().clone());
    library
        .learn_from(&lessons.into_iter().flat_map(|one| one.programs).collect::<Vec<_>>(), 8, &runner)
        .unwrap();
    let (tasks, learned, search) =
        (cut(&episodes[10..], 12), library.grammar(&grammar).unwrap(), Enumeration { effort: 2e-5 });
    let solved = |solutions: &[Solution]| solutions.iter().filter_map(tests_of).count();
    let with = solve(&search, &tasks, &learned, 3);
    assert!(solved(&with) > solved(&solve(&search, &tasks, &grammar, 3)));
    assert_eq!(with, solve(&search, &tasks, &learned, 1));
}

#[test]
fn search_is_a_synthesizer() {
    let maze = env(SMALL_MAZE);
    let agent = program(&maze, "if wall ahead -> left \n otherwise -> forward");
    let episodes = record(&maze, Player::greedy(&agent), 2, 1);
    let found = Enumeration::default()
        .synthesize(&Problem::new(&episodes, agent.vocabulary()), &Runner::new())
        .unwrap();
    assert_eq!((found[0].size(), shadow(&found[0], &episodes[1])), (1, episodes[1].actions.clone()));
}

#[test]
fn a_program_that_does_not_imitate_is_not_counted() {
    struct Boaster;
    impl Method for Boaster {
        fn name(&self) -> &str {
            "boaster"
        }
        fn settings(&self) -> String {
            String::new()
        }
        fn solve(&self, tasks: &[Task], _: &Grammar, _: &Runner) -> Result<Vec<Attempt>, Error> {
            Ok(vec![Attempt { programs: vec![body("left-action")], proved_smallest: true }; tasks.len()])
        }
    }
    let score = Imitation::run(&Boaster, &cut(&walks(2), 5), &plain(), &Runner::new()).unwrap().score();
    assert_eq!((score.solved, score.proved_smallest_tasks, score.mean_tests), (0.0, 0, None));
}
