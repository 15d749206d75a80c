use std::ops::RangeInclusive;

use rand::rngs::Xoshiro256PlusPlus as Generator;
use rand::{RngExt, SeedableRng};
use retort_envs::{
    ActionSpace, BoxSpace, DType, Discrete, EnvSpec, ObservationSpace, Observations, Space, Spaces,
};
use retort_policies::{
    Atom, Interpreter, Notation, Outcome, PolicyError, Program, Region, Test, Thing, Vocabulary, Weighted,
    random_rules,
};

pub fn env(id: &str) -> EnvSpec {
    retort_envs::make(id, &[]).unwrap()
}

pub fn maze() -> EnvSpec {
    env("MultiGrid-PerfectMazeSmall-v0")
}

pub fn parse_in(spaces: &Spaces, text: &str, notation: Notation) -> Result<Program, PolicyError> {
    Program::parse(text, notation, &Vocabulary::of(spaces).unwrap())
}

pub fn rules(text: &str) -> Program {
    parse_in(maze().spaces(), text, Notation::Rules).unwrap()
}

/// Names that are keywords, that need quotes, and that would be code if pasted unescaped.
pub fn awkward_spaces() -> Spaces {
    let numbers = BoxSpace::named(["speed", "step", "pole angle", "température", "x\"); import os #\n"]);
    let observation = ObservationSpace::dict([
        ("numbers", Space::Box(numbers)),
        ("grid", Space::Box(BoxSpace::new(DType::F64, &[2, 3]))),
        ("weather", Space::Discrete(Discrete::named(["sun", "not", "heavy rain", "Sun"]))),
        ("order", Space::Text(Discrete::named(["go on", "'''stop\"\"\" \\"]))),
    ]);
    Spaces {
        observation: observation.unwrap(),
        action: ActionSpace::named(["wait", "full stop", "3", "---\n"]),
    }
}

/// Values that fall on the thresholds of random programs, and just beside them once rounded to `f32`.
const VALUES: [f64; 6] = [-1.0, -0.1, 0.0, 0.1, 0.5, 1.0];

pub fn awkward_observations(count: usize, seed: u64) -> Observations {
    let (space, mut rng) = (awkward_spaces().observation, Generator::seed_from_u64(seed));
    let mut observations = Observations::new(&space);
    for _ in 0..count {
        let mut out = observations.push_blank();
        out.values::<f32>("numbers").unwrap().fill_with(|| VALUES[rng.random_range(0..6)] as f32);
        out.values::<f64>("grid").unwrap().fill_with(|| VALUES[rng.random_range(0..6)]);
        out.set("weather", rng.random_range(0..4)).unwrap();
        out.set("order", rng.random_range(0..2)).unwrap();
    }
    observations
}

fn random_test(vocabulary: &Vocabulary, rng: &mut Generator) -> Test {
    let Some(view) = vocabulary.view().filter(|_| rng.random_bool(0.85)) else {
        let feature = rng.random_range(0..vocabulary.features().len());
        let labels = vocabulary.features()[feature].labels.len();
        if labels > 0 {
            return Test::Is { feature, value: rng.random_range(0..labels) };
        }
        let mut terms = vec![Weighted { weight: 1.0, feature }];
        while rng.random_bool(0.3) {
            terms.push(Weighted {
                weight: [-1.0, 0.1, -2.5, 1e-7][rng.random_range(0..4)],
                feature: rng.random_range(0..11),
            });
        }
        return Test::Above { terms, threshold: VALUES[rng.random_range(0..6)], inclusive: rng.random() };
    };
    let size = view.cells.size;
    let thing = match rng.random_range(0..12) {
        0 => return Test::SameKind(random_region(size, true, rng), random_region(size, true, rng)),
        1..3 => Thing::Target(rng.random_range(0..3)),
        3 => Thing::Described([Some(5), Some(rng.random_range(0..6)), None, None]),
        4 => Thing::Described([None, Some(5), Some(0), None]),
        _ => Thing::kind([1, 2, 2, 8][rng.random_range(0..4)]),
    };
    Test::Sees(thing, random_region(size, rng.random(), rng))
}

fn random_region(size: usize, is_cell: bool, rng: &mut Generator) -> Region {
    let view = Region::view(size);
    let (near, left) = (rng.random_range(0..=2), rng.random_range(view.left..=view.right));
    match is_cell {
        true => Region::cell(near, left),
        false => Region {
            near,
            far: rng.random_range(near..=view.far),
            left,
            right: rng.random_range(left..=view.right),
        },
    }
}

/// A program of up to 14 atoms that may use anything in the language.
pub fn random_program(spaces: &Spaces, seed: u64) -> Program {
    random_program_of(0..=14, spaces, seed)
}

pub fn random_program_of(atoms: RangeInclusive<usize>, spaces: &Spaces, seed: u64) -> Program {
    let (vocabulary, mut rng) = (Vocabulary::of(spaces).unwrap(), Generator::seed_from_u64(seed));
    let actions = vocabulary.actions().len().min(4) as u8;
    let atom = |rng: &mut Generator| match (rng.random_range(0..20), vocabulary.view()) {
        (0..2, _) => Atom::Acted { ago: rng.random_range(1..=7), action: rng.random_range(0..actions) },
        (2..4, _) => Atom::Mode(rng.random_range(0..2)),
        (4, _) => Atom::StepAbove(rng.random_range(0..30)),
        (5, _) => {
            let period = [2, 3, 6][rng.random_range(0..3)];
            Atom::StepMod { period, phase: rng.random_range(0..period) }
        }
        (6..8, Some(view)) => Atom::Visited(random_region(view.cells.size, rng.random(), rng)),
        (11, _) => Atom::Ever(random_test(&vocabulary, rng)),
        (8..11, _) => Atom::Previously(random_test(&vocabulary, rng)),
        _ => Atom::Now(random_test(&vocabulary, rng)),
    };
    let outcome = |rng: &mut Generator| Outcome {
        action: if rng.random_bool(0.4) { 2 } else { rng.random_range(0..actions) },
        mode: rng.random_bool(0.2).then(|| rng.random_range(0..2)),
    };
    loop {
        let rules = random_rules(rng.random_range(atoms.clone()), &mut rng, &atom, &outcome);
        let sets_mode = rules.outcomes().iter().any(|outcome| outcome.mode == Some(1));
        let modes = if sets_mode { vec!["on hold".to_owned()] } else { Vec::new() };
        if let Ok(program) = Program::new(vocabulary.clone(), rules, &modes) {
            return program;
        }
    }
}

/// The program's actions on observations that do not depend on them.
pub fn actions_on(program: &Program, spaces: &Spaces, observations: &Observations) -> Vec<usize> {
    let interpreter = Interpreter::new(program, spaces).unwrap();
    let mut memory = interpreter.memory();
    let act = |observation| {
        let action = interpreter.decide(observation, &mut memory);
        interpreter.record(action, &mut memory);
        action
    };
    observations.iter().map(act).collect()
}

/// Views that no level would give, from empty to crowded, so that rare rules fire too.
pub fn scrambled_views(spaces: &Spaces, count: usize, rng: &mut Generator) -> Observations {
    let mut observations = Observations::new(&spaces.observation);
    for _ in 0..count {
        let (mut out, crowding) = (observations.push_blank(), rng.random::<f64>().powi(2));
        for cell in out.values::<u8>("image").unwrap().chunks_mut(3) {
            let kind = [1, 1, 2, 2, 5, 6, 8][rng.random_range(0..7)];
            if rng.random_bool(crowding) {
                cell.copy_from_slice(&[kind, rng.random_range(0..6), rng.random_range(0..2)]);
            }
        }
        for field in spaces.observation.fields() {
            if let Space::Discrete(values) | Space::Text(values) = field.space() {
                out.set(field.name(), rng.random_range(0..values.labels().len() as u32)).unwrap();
            }
        }
    }
    observations
}

/// The program's choices while another takes these actions.
pub fn shadow(
    program: &Program,
    spaces: &Spaces,
    observations: &Observations,
    taken: &[usize],
) -> Vec<usize> {
    let interpreter = Interpreter::new(program, spaces).unwrap();
    let mut memory = interpreter.memory();
    let act = |(observation, &taken)| {
        let action = interpreter.decide(observation, &mut memory);
        interpreter.record(taken, &mut memory);
        action
    };
    observations.iter().zip(taken).map(act).collect()
}

pub struct Run {
    pub observations: Observations,
    pub actions: Vec<usize>,
    pub reward: f64,
}

/// One whole episode under the interpreter.
pub fn play(program: &Program, env: &EnvSpec, seed: u64) -> Run {
    let interpreter = Interpreter::new(program, env.spaces()).unwrap();
    let (mut instance, mut memory) = (env.make().unwrap(), interpreter.memory());
    let mut run =
        Run { observations: Observations::new(&env.spaces().observation), actions: Vec::new(), reward: 0.0 };
    instance.reset(seed).unwrap();
    loop {
        instance.observe(&mut run.observations.push_blank()).unwrap();
        let action = interpreter.decide(run.observations.at(run.actions.len()), &mut memory);
        interpreter.record(action, &mut memory);
        run.actions.push(action);
        let step = instance.step(action).unwrap();
        if step.is_last() {
            return Run { reward: step.reward, ..run };
        }
    }
}
