//! The jobs of `benches/features.py` that call the Rust library. Without arguments it lists them.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::Instant;

use cpu_time::ProcessTime;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use retort_rl::envs::{self, Autoreset, Buffers, EnvSpec, Observations, VectorEnv};
use retort_rl::oracles::OnnxOracle;
use retort_rl::policies::{Expr, Interpreter, PolicyFile, Program, Vocabulary};
use retort_rl::*;
use retort_train::{Accel, Settings, Trainer};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
type Work = fn(&mut Job) -> Outcome;

const DOOR_KEY: &str = "MiniGrid-DoorKey-8x8-v0";
const BATCH: usize = 256;
const BRIEF: Enumeration = Enumeration { effort: 0.02 };

const JOBS: &[(&str, Work)] = &[
    ("load-agent", |job| done(job.agent())),
    ("step-vector", step_vector),
    ("step-single", step_single),
    ("run-agent", |job| {
        done(Performance::measure(&job.maze, Player::greedy(&job.agent()?), job.seeds()?, &job.runner))
    }),
    ("run-program", |job| {
        done(Performance::measure(
            &job.maze,
            Player::greedy(job.policy()?.program()),
            job.seeds()?,
            &job.runner,
        ))
    }),
    ("act", act),
    ("distill", |job| {
        job.maze = envs::make("MultiGrid-PerfectMazeMedium-v0", &[("size".into(), job.size.to_string())])?;
        let agent = job.agent()?;
        done(
            Distill::checked_by(Check::new(&job.maze, &agent).seed(job.seed)).seed(job.seed).run(&job.runner),
        )
    }),
    ("distill-data", |job| {
        done(Distill::offline(&job.data()?, Some(&job.maze)).effort(0.02).seed(job.seed).run(&job.runner))
    }),
    ("check", |job| done(job.check(&job.agent()?).run(job.policy()?.program(), &job.runner))),
    ("simplify", |job| done(job.program(&job.input).map(|program| program.simplified()))),
    ("export", |job| done(Language::Onnx.save(&job.program(&job.input)?, "out.onnx".as_ref()))),
    ("record", |job| {
        let agent = job.agent()?;
        done(Record::new(&job.maze, job.check(&agent).player(&job.runner)?).create(
            "out",
            job.seeds()?,
            &job.runner,
        ))
    }),
    ("dataset-read", |job| job.data()?.episodes().try_for_each(done)),
    ("dataset-info", |job| done(job.data().map(|data| data.summary()))),
    ("minari-export", |job| done(job.data()?.export_minari("out-v0", None, &job.runner))),
    ("minari-import", |job| done(Dataset::import_minari(&job.input, "out", &job.runner))),
    ("explain-page", |job| {
        done(
            Explain::checked_by(&job.policy()?, job.check(&job.agent()?))
                .save("out.html".as_ref(), &job.runner),
        )
    }),
    ("explain-gif", |job| draw(job, "out.gif")),
    ("explain-png", |job| draw(job, "out.png")),
    ("verify", |job| {
        let (maze, effort) = (maze("Small")?, job.size as f64 / 1000.0);
        done(Verify::new(&maze).count_all(true).effort(effort).run(job.policy()?.program(), &job.runner))
    }),
    ("verify-same", |job| {
        done(Equivalence::of(&job.program(&job.input)?, &job.program(&job.input)?, &job.runner))
    }),
    ("imitate-exact", |job| imitate(job, Exact::default())),
    ("imitate-search", |job| imitate(job, BRIEF)),
    ("imitate-dreamcoder", |job| {
        let mut dreamcoder = DreamCoder::default();
        dreamcoder.search = BRIEF;
        imitate(job, dreamcoder)
    }),
    ("imitate-codet5", |job| imitate(job, T5Method::new(T5Variant::CodeT5))),
    ("imitate-libt5", |job| imitate(job, T5Method::new(T5Variant::LibT5))),
    ("library", library),
    ("dream", |job| {
        let (mazes, dreams) =
            (Dreams::mazes()?, Dreams { count: job.size, seed: job.seed, ..Dreams::default() });
        done(dreams.generate(&Grammar::new(Dsl::new(mazes.spaces(), [])?), &mazes, &job.runner))
    }),
    ("train-ppo", |job| train(job, retort_train::Task::Env(envs::make(DOOR_KEY, &[])?))),
    ("train-accel", |job| train(job, retort_train::Task::Accel(Accel::default()))),
    ("train-t5", train_t5),
];

struct Job {
    size: usize,
    input: PathBuf,
    seed: u64,
    maze: EnvSpec,
    runner: Runner,
    started: (Instant, ProcessTime),
}

fn main() -> Outcome {
    let args = Vec::from_iter(std::env::args().skip(1));
    let [feature, _way, size, input] = &args[..] else {
        JOBS.iter().for_each(|(feature, _)| println!("{feature}\tRust\t3"));
        return Ok(());
    };
    let (_, work) = JOBS.iter().find(|(own, _)| own == feature).ok_or("no such feature")?;
    let (size, seed) = (size.parse()?, std::env::var("SEED")?.parse()?);
    let mut job =
        Job { size, input: input.into(), seed, maze: maze("Medium")?, runner: Runner::new(), started: now() };
    work(&mut job)?;
    println!("{} {}", job.started.0.elapsed().as_secs_f64(), job.started.1.elapsed().as_secs_f64());
    Ok(())
}

fn now() -> (Instant, ProcessTime) {
    (Instant::now(), ProcessTime::now())
}

fn done<T>(result: Result<T, impl Into<Box<dyn std::error::Error>>>) -> Outcome {
    black_box(result).map(drop).map_err(Into::into)
}

fn maze(size: &str) -> Outcome<EnvSpec> {
    Ok(envs::make(&format!("MultiGrid-PerfectMaze{size}-v0"), &[])?)
}

impl Job {
    fn agent(&self) -> Outcome<OnnxOracle> {
        Ok(OnnxOracle::load(std::env::var("AGENT")?.as_ref(), self.maze.spaces())?)
    }

    fn policy(&self) -> Outcome<PolicyFile> {
        Ok(load_policy(std::env::var("POLICY")?.as_ref(), self.maze.spaces())?)
    }

    fn program(&self, path: &Path) -> Outcome<Program> {
        Ok(Program::load(path, &Vocabulary::of(self.maze.spaces())?)?)
    }

    fn data(&self) -> Outcome<Dataset> {
        Ok(Dataset::open(&self.input)?)
    }

    fn seeds(&self) -> Outcome<Seeds<'static>> {
        Ok(Seeds::new(self.seed, self.size)?)
    }

    fn check<'a>(&'a self, agent: &'a OnnxOracle) -> Check<'a> {
        Check::new(&self.maze, agent).seed(self.seed).episodes(self.size)
    }

    fn random_actions(&self, count: usize) -> Vec<usize> {
        let mut generator = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        (0..count).map(|_| generator.random_range(0..7)).collect()
    }
}

fn step_vector(job: &mut Job) -> Outcome {
    let (spec, actions) = (envs::make(DOOR_KEY, &[])?, job.random_actions(61 * BATCH));
    let mut envs = VectorEnv::new(&spec, BATCH, Autoreset::NextStep)?;
    let words = BATCH * spec.spaces().observation.words();
    let mut out = Buffers {
        observations: &mut vec![0; words],
        rewards: &mut [0.0; BATCH],
        terminated: &mut [false; BATCH],
        truncated: &mut [false; BATCH],
        final_observations: &mut vec![0; words],
    };
    envs.reset(job.seed, out.observations)?;
    job.started = now();
    done(
        actions
            .chunks(BATCH)
            .cycle()
            .take(job.size / BATCH)
            .try_for_each(|row| envs.step(row, black_box(&mut out))),
    )
}

fn step_single(job: &mut Job) -> Outcome {
    let (spec, actions) = (envs::make(DOOR_KEY, &[])?, job.random_actions(9973));
    let (mut env, mut seen) = (spec.make()?, Observations::new(&spec.spaces().observation));
    env.reset(job.seed)?;
    seen.resize(1);
    job.started = now();
    for (&action, seed) in actions.iter().cycle().take(job.size).zip(job.seed..) {
        if env.step(action)?.is_last() {
            env.reset(seed)?;
        }
        env.observe(&mut black_box(&mut seen).at_mut(0))?;
    }
    Ok(())
}

fn act(job: &mut Job) -> Outcome {
    let policy = job.policy()?;
    let rollout = Rollout::new(&job.maze, Player::greedy(policy.program())).keep_observations();
    let seen = rollout.play(Seeds::new(job.seed, 1)?, &job.runner, |run| run.observations.clone())?.remove(0);
    let interpreter = Interpreter::new(policy.program(), job.maze.spaces())?;
    let mut memory = interpreter.memory();
    job.started = now();
    for step in (0..seen.len()).cycle().take(job.size) {
        let action = interpreter.decide(seen.at(step), &mut memory);
        interpreter.record(black_box(action), &mut memory);
    }
    Ok(())
}

fn draw(job: &Job, name: &str) -> Outcome {
    let (policy, maze) = (job.policy()?, maze("XL")?);
    done(
        Explain::new(&policy, &maze).seed(job.seed).steps(0, Some(job.size)).save(name.as_ref(), &job.runner),
    )
}

fn imitate(job: &Job, mut method: impl Method) -> Outcome {
    let episodes: Vec<Episode> = job.data()?.episodes().collect::<Result<_, _>>()?;
    let (grammar, cut) =
        (Grammar::new(Dsl::new(job.maze.spaces(), &episodes)?), Cut { min_return: None, ..Cut::paper(10) });
    method.load_shipped()?;
    done(Imitation::run(&method, &cut.tasks(&episodes), &grammar, &job.runner))
}

fn library(job: &mut Job) -> Outcome {
    let read = |number| Ok(Expr::of(&job.program(&job.input.join(format!("{number}.lisp")))?)?);
    let programs: Vec<Expr> = (0..job.size).map(read).collect::<Outcome<_>>()?;
    done(Functions::new(Vocabulary::of(job.maze.spaces())?).learn_from(
        &programs,
        Functions::MAX_COUNT,
        &job.runner,
    ))
}

fn train(job: &Job, task: retort_train::Task) -> Outcome {
    let settings = Settings { steps: job.size as u64, seed: job.seed, reports: 1, ..Settings::default() };
    let mut trainer = Trainer::new(task, settings, std::thread::available_parallelism()?.get())?;
    while !trainer.is_finished() {
        trainer.advance()?;
    }
    Ok(())
}

fn train_t5(job: &mut Job) -> Outcome {
    let (mazes, mut t5) = (Dreams::mazes()?, T5Method::new(T5Variant::LibT5));
    let grammar = Grammar::new(Dsl::new(mazes.spaces(), [])?);
    let library = Functions::new(grammar.dsl().vocabulary().clone());
    (t5.recipe.dreams, t5.recipe.epochs) = ([job.size; 2], [1; 2]);
    done(t5.train(&Lesson::new(&grammar, &library, &mazes, job.seed), &job.runner))
}
