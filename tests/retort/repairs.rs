//! What a distillation with proofs does when the program that it chose is refuted.

use std::sync::Mutex;

use retort_rl::policies::Program;
use retort_rl::{Check, Distill, Error, Problem, Runner, Synthesizer, Verdict, envs};

use crate::support::*;

const SOUND: &str = "if not wall right and (last action forward or step <= 0) -> right
    if not wall ahead -> forward \n otherwise -> left";

/// Gives one of its programs at each call, and notes the program that it was asked to go on from.
struct Script<'a> {
    programs: &'a [Program],
    starts: Mutex<Vec<Option<String>>>,
}

impl Synthesizer for Script<'_> {
    fn synthesize(&self, problem: &Problem<'_>, _: &Runner) -> Result<Vec<Program>, Error> {
        let mut starts = self.starts.lock().unwrap();
        starts.push(problem.start.map(Program::to_string));
        Ok(vec![self.programs[starts.len() - 1].clone()])
    }
}

#[test]
fn the_search_goes_on_from_a_refuted_program_until_one_is_proved_or_three_repairs_have_failed() {
    let maze = envs::make(SMALL_MAZE, &[("size".into(), "5".into())]).unwrap();
    let sound = program(&maze, SOUND);
    let flawed =
        Vec::from_iter((3..8).map(|last| program(&maze, &format!("if step > {last} -> left \n {SOUND}"))));
    for (flaws, calls, verdict) in
        [(0, 1, Verdict::Proved), (2, 3, Verdict::Proved), (5, 4, Verdict::Refuted)]
    {
        let programs = [&flawed[..flaws], &[sound.clone(), sound.clone()]].concat();
        let script = Script { programs: &programs, starts: Mutex::default() };
        let job = Distill::checked_by(Check::new(&maze, &sound).episodes(10));
        let distilled = job.synthesizer(&script).verify(true).run(&Runner::new()).unwrap();

        let refuted = programs[..calls - 1].iter().map(|program| Some(program.to_string()));
        assert_eq!(*script.starts.lock().unwrap(), Vec::from_iter([None].into_iter().chain(refuted)));
        assert_eq!(distilled.program.rules(), programs[calls - 1].rules());
        assert_eq!(Vec::from_iter(distilled.verifications.iter().map(|found| found.result)), [verdict]);
    }
}
