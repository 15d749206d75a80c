//! A trace tells exactly what a decision asked and read.

use rand::rngs::Xoshiro256PlusPlus as Generator;
use rand::{RngExt, SeedableRng};
use retort_envs::{Observations, ViewSpace};
use retort_policies::{Answer, Basis, CallGraph, Interpreter, Listing, Notation, PolicyFile, Program};

use crate::support::*;

fn traces(program: &Program, observations: &Observations) -> Vec<(usize, Vec<Answer>)> {
    let interpreter = Interpreter::new(program, maze().spaces()).unwrap();
    let mut memory = interpreter.memory();
    let step = |observation| {
        let (action, trace) = interpreter.trace(observation, &mut memory);
        interpreter.record(action, &mut memory);
        (action, trace)
    };
    observations.iter().map(step).collect()
}

/// Views that are empty, but for a wall ahead where asked.
fn views(walls_ahead: &[bool]) -> Observations {
    let mut observations = Observations::new(&maze().spaces().observation);
    for &is_wall in walls_ahead {
        let mut out = observations.push_blank();
        let image = out.values::<u8>("image").unwrap();
        image.chunks_mut(3).for_each(|cell| cell[0] = 1);
        image[(2 * 5 + 3) * 3] += u8::from(is_wall);
    }
    observations
}

#[test]
fn tracing_changes_no_action_and_ends_on_the_line_that_acted() {
    let (maze, mut rng) = (maze(), Generator::seed_from_u64(1));
    for seed in 0..200 {
        let (program, views) =
            (random_program(maze.spaces(), seed), scrambled_views(maze.spaces(), 30, &mut rng));
        let listing = Listing::new(&program);
        for ((action, trace), plain) in
            traces(&program, &views).iter().zip(actions_on(&program, maze.spaces(), &views))
        {
            assert_eq!(*action, plain);
            let (line, asked) = listing.follow(trace);
            let outcome = listing.lines()[line].outcome.as_ref().unwrap();
            assert!(outcome.starts_with(&maze.spaces().action.labels()[plain]), "{program}");
            assert_eq!(&asked.iter().filter_map(|asked| asked.answer).collect::<Vec<_>>(), trace);
        }
    }
}

#[test]
fn cells_that_were_not_read_cannot_change_the_decision() {
    let (maze, mut rng, view) = (maze(), Generator::seed_from_u64(2), ViewSpace::minigrid(5));
    for seed in 0..400 {
        let (program, steps) = (random_program(maze.spaces(), seed), rng.random_range(1..5));
        let mut views = scrambled_views(maze.spaces(), steps, &mut rng);
        let (before, atoms) = (traces(&program, &views), program.rules().atoms());
        let current = before[steps - 1].1.iter().filter(|answer| answer.basis == Basis::Current);
        let regions = current.flat_map(|answer| atoms[answer.atom].regions());
        let read: Vec<usize> = regions.flat_map(|region| region.offsets(&view)).collect();
        let mut last = views.at_mut(steps - 1);
        let image = last.values::<u8>("image").unwrap();
        for cell in (0..image.len()).step_by(3).filter(|cell| !read.contains(cell)) {
            image[cell] = [1, 2, 8][rng.random_range(0..3)];
        }
        assert_eq!(traces(&program, &views), before, "{program}");
    }
}

#[test]
fn and_or_and_names_stop_as_soon_as_they_can() {
    let program = rules(
        "let blocked = wall ahead or wall left
         if not blocked and goal right -> right
         if blocked:
             if not (wall right and goal left) -> left
             otherwise -> right
         otherwise -> forward",
    );
    let listing = Listing::new(&program);
    let told = traces(&program, &views(&[true, false])).into_iter().map(|(_, trace)| {
        let (line, asked) = listing.follow(&trace);
        let asked = asked.iter().map(|asked| {
            let phrase = &listing.lines()[asked.line].phrases[asked.phrase];
            format!("{}{phrase} {}", ">".repeat(asked.depth), asked.holds)
        });
        format!("{}: line {line}", asked.collect::<Vec<_>>().join(", "))
    });
    let open = "blocked false, >wall ahead false, >wall left false";
    assert_eq!(
        told.collect::<Vec<_>>(),
        [
            "blocked true, >wall ahead true, blocked true, >wall ahead true, wall right false: line 3".into(),
            format!("{open}, goal right false, {open}: line 5"),
        ]
    );
}

#[test]
fn answers_say_which_observation_they_rest_on() {
    use Basis::{Current, Memory, Previous};
    let program =
        rules("if previously goal left or not ever wall ahead or step > 9 -> left \n otherwise -> right");
    let bases = traces(&program, &views(&[false, true, false]))
        .into_iter()
        .map(|(_, trace)| trace.iter().map(|answer| answer.basis).collect::<Vec<_>>());
    assert_eq!(
        bases.collect::<Vec<_>>(),
        [vec![Current, Current], vec![Previous, Current, Memory], vec![Previous, Memory, Memory]]
    );
}

#[test]
fn gauges_gather_the_thresholds_of_each_sum() {
    let (spaces, observations) = (awkward_spaces(), awkward_observations(1, 3));
    let text = "if speed > 2 or speed - 2 * température < 0 or speed <= -1 or weather is sun -> wait \n otherwise -> 3";
    let gauges = parse_in(&spaces, text, Notation::Rules).unwrap().gauges(&spaces);
    let told: Vec<_> = gauges.iter().map(|gauge| (&*gauge.name, &*gauge.thresholds, &*gauge.atoms)).collect();
    assert_eq!(told[0], ("speed", &[-1.0, 2.0][..], &[0, 2][..]));
    assert_eq!(told[1], ("speed - 2 * température", &[0.0][..], &[1][..]));
    assert_eq!((told[2].0, gauges[2].labels.len(), told[3].0, told.len()), ("weather", 4, "step", 14));
    let number = |name| observations.at(0).number(name).unwrap();
    assert_eq!(gauges[1].read(observations.at(0)), number("speed") - 2.0 * number("température"));
}

#[test]
fn the_last_call_of_any_lisp_program_gives_its_action() {
    let (maze, mut rng) = (maze(), Generator::seed_from_u64(3));
    for seed in 0..200 {
        let lisp = random_program_of(1..=14, maze.spaces(), seed).to_file_text(Notation::Lisp).unwrap();
        let file = PolicyFile::parse(&lisp, Notation::Lisp, rules("otherwise -> left").vocabulary()).unwrap();
        let graph = CallGraph::of(file.program(), file.text()).unwrap();
        for (action, trace) in traces(file.program(), &scrambled_views(maze.spaces(), 10, &mut rng)) {
            let last = graph.calls(&trace, |_| "some".into()).pop().unwrap();
            assert_eq!(last.result, format!("{}-action", maze.spaces().action.labels()[action]), "{lisp}");
        }
    }
}
