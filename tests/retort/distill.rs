use std::assert_matches;
use std::sync::atomic::{AtomicUsize, Ordering};

use retort_rl::oracles::{OnnxOracle, from_fn};
use retort_rl::policies::{Condition, Decision, Program, Vocabulary};
use retort_rl::{Distill, Distiller, Error, Library, Player, Problem, Progress, Runner, Synthesizer};

use crate::support::*;

#[test]
fn a_recurrent_agent_becomes_a_short_program_that_solves_mazes() {
    let env = env(SMALL_MAZE);
    let agent = OnnxOracle::load(AGENT.as_ref(), env.spaces()).unwrap();
    let distilled = Distill::new(&env, &agent).effort(0.03).run(&Runner::new()).unwrap();
    let report = distilled.report.unwrap();
    assert!(
        report.tests <= 16 && report.program.solved >= Some(0.99) && report.least_agreement() > 0.9,
        "{report}"
    );
    assert!(
        distilled.finalists.len() > 2
            && distilled.finalists.iter().filter(|finalist| finalist.chosen).count() == 1
    );
    assert!(distilled.program.source().unwrap().contains("accel_small"));
}

#[test]
fn a_program_is_recovered_and_the_threads_do_not_matter() {
    let env = env(SMALL_MAZE);
    // The first rule fires on about one step in a thousand.
    let oracle = program(
        &env,
        &format!("if goal 3 ahead 2 left and direction is north and last action left -> left \n {FOLLOWER}"),
    );
    let distill =
        |threads| Distill::new(&env, &oracle).effort(0.06).run(&Runner::new().threads(threads)).unwrap();
    let distilled = distill(3);
    assert_eq!(distilled, distill(2));
    let report = distilled.report.unwrap();
    assert!(report.tests <= 6 && report.least_agreement() == 1.0, "{}\n{report}", distilled.program);
}

#[test]
fn the_size_limit_and_the_vocabulary_are_kept() {
    let env = env(SMALL_MAZE);
    let oracle = program(&env, FOLLOWER);
    let job = Distill::new(&env, &oracle).effort(0.003);
    assert_eq!(job.clone().max_tests(0).run(&Runner::new()).unwrap().program.size(), 0);
    let blind = Vocabulary::builder(env.spaces()).field("direction").build().unwrap();
    let program = job.max_tests(2).vocabulary(blind.clone()).run(&Runner::new()).unwrap().program;
    assert!(program.size() <= 2 && program.vocabulary() == &blind);
}

#[test]
fn examples_alone_are_enough() {
    let env = env(SMALL_MAZE);
    let oracle = program(&env, FOLLOWER);
    let examples = record(&env, Player::greedy(&oracle), 100, 2);
    let mut problem = Problem::new(&examples, oracle.vocabulary());
    problem.budget.effort = 0.02;
    let found = &Distiller::FULL.synthesize(&problem, &Runner::new()).unwrap()[0];
    let actions = |program: &Program| {
        record(&env, Player::greedy(program), 200, 2).into_iter().map(|run| run.actions).collect::<Vec<_>>()
    };
    assert!(found.size() <= 3 && actions(found) == actions(&oracle), "{found}");
    assert!(Distiller::FULL.synthesize(&Problem::new(&[], oracle.vocabulary()), &Runner::new()).is_err());
}

#[test]
fn stopping_keeps_the_best_program_so_far() {
    let env = env(SMALL_MAZE);
    let runner = Runner::new();
    let stop = runner.stop().clone();
    let runner = runner.on_progress(move |progress| {
        if matches!(progress, Progress::Round { .. }) {
            stop.request();
        }
    });
    let distilled = Distill::new(&env, &program(&env, FOLLOWER)).effort(0.1).run(&runner).unwrap();
    assert!(distilled.report.is_none() && distilled.program.size() > 0);
}

#[test]
fn a_closure_with_hidden_state_is_pointed_to_the_factory_form() {
    let calls = AtomicUsize::new(0);
    let sly = from_fn("sly", |_| calls.fetch_add(1, Ordering::Relaxed) / 100 % 3);
    let error = Distill::new(&env(SMALL_MAZE), &sly).run(&Runner::new()).unwrap_err();
    assert!(error.to_string().contains("from_factory"), "{error}");
}

struct Fixed(Vec<Program>);

impl Synthesizer for Fixed {
    fn synthesize(&self, _: &Problem<'_>, _: &Runner) -> Result<Vec<Program>, Error> {
        Ok(self.0.clone())
    }
}

/// Names the first condition of the last program that it learned from.
struct FirstCondition(Option<Condition>);

impl Library for FirstCondition {
    fn learn(&mut self, programs: &[Program]) -> Result<(), Error> {
        self.0 = programs.last().map(|program| program.rules().block().0[0].condition.clone());
        Ok(())
    }

    fn rewrite(&self, program: &Program) -> Result<Program, Error> {
        let mut rules = program.rules().clone();
        if let Decision::If(rule) = &mut rules
            && Some(&rule.condition) == self.0.as_ref()
        {
            rule.condition = Condition::Named("opening".into(), Box::new(rule.condition.clone()));
        }
        Ok(Program::new(program.vocabulary().clone(), rules, &[])?)
    }
}

#[test]
fn return_comes_before_agreement_with_users_own_synthesizer_and_library() {
    let env = env(SMALL_MAZE);
    let oracle = program(
        &env,
        &format!(
            "if step mod 5 is 0 -> done \n {}",
            FOLLOWER.replace(
                "last action forward",
                "(last action forward or (last action done and action 2 steps ago forward))"
            )
        ),
    );
    // This one is the oracle until it freezes, so it agrees more and solves less.
    let freezing = program(&env, &format!("if step > 100 -> done \n {oracle}"));
    let candidates = Fixed(vec![freezing, program(&env, SPINNER), program(&env, FOLLOWER)]);
    let mut library = FirstCondition(None);
    library.learn(&candidates.0).unwrap();
    let distilled =
        Distill::new(&env, &oracle).synthesizer(&candidates).library(&library).run(&Runner::new()).unwrap();
    assert!(
        distilled.program.to_string().starts_with("let opening = not wall right and last action forward")
    );
    let [_, chosen, freezing] = &distilled.finalists[..] else { panic!() };
    assert!(chosen.chosen && freezing.on_oracle_runs > chosen.on_oracle_runs);
    assert_matches!(
        Distill::new(&env, &oracle).synthesizer(&Fixed(Vec::new())).run(&Runner::new()),
        Err(Error::NoProgram)
    );
}
