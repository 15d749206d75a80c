use retort_rl::{DreamCoder, Exact, Problem, Synthesizer, T5Method, T5Variant};

use super::*;

fn shipped<M: Method>(mut method: M) -> M {
    method.load_shipped().unwrap();
    method
}

/// Some tasks that have a program, with the fewest tests of each.
fn solvable(length: usize, count: usize) -> (Vec<Task>, Vec<usize>) {
    let tasks = cut(&walks(4), length);
    let fewest = solve(&Exact::default(), &tasks, &plain(), 1);
    tasks.into_iter().zip(&fewest).filter_map(|(task, own)| Some((task, tests_of(own)?))).take(count).unzip()
}

fn solved(solutions: &[Solution]) -> usize {
    solutions.iter().filter_map(tests_of).count()
}

#[test]
fn the_shipped_t5s_imitate_an_agent_that_they_never_saw_alike_on_any_threads() {
    let (tasks, fewest) = solvable(8, 6);
    assert!(tasks.len() == 6 && fewest.iter().any(|&tests| tests > 1));
    for variant in [T5Variant::CodeT5, T5Variant::LibT5] {
        let mut method = shipped(T5Method::new(variant));
        method.samples = 20;
        let solutions = solve(&method, &tasks, &plain(), 1);
        assert!(solved(&solutions) >= 5, "{variant:?}");
        assert!(
            solutions
                .iter()
                .zip(&fewest)
                .all(|(own, &fewest)| tests_of(own).is_none_or(|tests| tests >= fewest))
        );
        assert_eq!(solutions[..2], solve(&method, &tasks[..2], &plain(), 2));
    }
}

#[test]
fn the_last_step_of_a_long_task_is_read() {
    let (mut open, mut blocked) = ([1; 25], [1; 25]);
    (open[0], blocked[11]) = (2, 2);
    let steps = std::iter::repeat_n((open, 0, 2), 5000).chain([(blocked, 0, 0)]);
    let tasks = Cut { min_return: None, ..Cut::paper(0) }.tasks(&[episode_of(steps)]);
    assert_eq!(tests_of(&solve(&shipped(T5Method::new(T5Variant::LibT5)), &tasks, &plain(), 1)[0]), Some(1));
}

#[test]
fn each_is_a_synthesizer() {
    let maze = env(SMALL_MAZE);
    let agent = program(&maze, "if wall ahead -> left \n otherwise -> forward");
    let episodes = record(&maze, Player::greedy(&agent), 1, 1);
    let synthesizers: [&dyn Synthesizer; 2] =
        [&shipped(T5Method::new(T5Variant::LibT5)), &shipped(DreamCoder::default())];
    for synthesizer in synthesizers {
        let found =
            synthesizer.synthesize(&Problem::new(&episodes, agent.vocabulary()), &Runner::new()).unwrap();
        assert_eq!((found[0].size(), shadow(&found[0], &episodes[0])), (1, episodes[0].actions.clone()));
    }
}

#[test]
fn a_missing_model_and_one_for_another_view_are_refused() {
    let wider = Grammar::new(Dsl::new(env("MiniGrid-Empty-5x5-v0").spaces(), []).unwrap());
    let methods: [Box<dyn Method>; 2] =
        [Box::new(T5Method::new(T5Variant::LibT5)), Box::new(DreamCoder::default())];
    for mut method in methods {
        assert!(method.solve(&[], &plain(), &Runner::new()).unwrap_err().to_string().contains("no model"));
        method.load_shipped().unwrap();
        assert!(method.solve(&[], &wider, &Runner::new()).unwrap_err().to_string().contains("another view"));
    }
}

#[cfg(feature = "train")]
#[test]
fn untrained_weights_solve_fewer_tasks() {
    let (tasks, _) = solvable(10, 6);
    let [trained, control] = [T5Variant::LibT5, T5Variant::Untrained].map(|variant| {
        let mut method = shipped(T5Method::new(variant));
        method.samples = 10;
        solved(&solve(&method, &tasks, &plain(), 1))
    });
    assert!(trained >= control + 3, "{trained} against {control}");
}
