//! The targets of the paper's method. Name the parts to run, or none for all: `cargo bench --bench paper -- exact`.
//!
//! `AGENT` names another model, `SEED` other episodes, and `PAPER_DATA` the folder of the authors' programs.
//! Times are CPU times on one thread.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use cpu_time::ProcessTime;
use retort_rl::oracles::OnnxOracle;
use retort_rl::policies::{Expr, Function};
use retort_rl::{
    Cut, DreamCoder, Dreams, Dsl, Enumeration, Episode, Exact, Functions, Grammar, Imitation, Meanings,
    Method, Player, Rollout, Runner, Seeds, T5Method, T5Variant, Task, envs,
};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
type Part = fn(&Bench) -> Outcome;

const PARTS: [(&str, Part); 5] =
    [("exact", exact), ("search", search), ("networks", networks), ("library", library), ("dreams", dreams)];

/// The most tasks of one length that the networks try, spread evenly over the episodes.
const NETWORK_TASKS: usize = 200;

struct Bench {
    episodes: Vec<Episode>,
    grammar: Grammar,
    runner: Runner,
    seed: u64,
}

fn main() -> Outcome {
    let (maze, runner) = (envs::make("MultiGrid-PerfectMazeMedium-v0", &[])?, Runner::new().threads(1));
    let usual = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/agents/accel_small.onnx");
    let agent = OnnxOracle::load(&std::env::var_os("AGENT").map_or(usual, Into::into), maze.spaces())?;
    let seed = std::env::var("SEED").map_or(Ok(1000), |seed| seed.parse())?;
    let rollout = Rollout::new(&maze, Player::greedy(&agent)).keep_observations();
    let episodes = rollout.play(Seeds::new(seed, 300)?, &runner, Episode::clone)?;
    let bench = Bench { grammar: Grammar::new(Dsl::new(maze.spaces(), &episodes)?), episodes, runner, seed };
    let wanted: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    for (name, run) in
        PARTS.into_iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|arg| arg == name))
    {
        println!("\n## {name}\n");
        run(&bench)?;
    }
    Ok(())
}

fn timed<T>(job: impl FnOnce() -> T) -> (T, f64) {
    let started = ProcessTime::now();
    (job(), started.elapsed().as_secs_f64())
}

impl Bench {
    /// The size of the task's smallest program if it is solved, whether that is proved, and the seconds taken.
    fn alone(&self, method: &dyn Method, task: &Task) -> Outcome<(Option<usize>, bool, f64)> {
        let (run, seconds) =
            timed(|| Imitation::run(method, std::slice::from_ref(task), &self.grammar, &self.runner));
        let solution = run?.solutions.remove(0);
        assert!(solution.solvable || solution.programs.is_empty());
        Ok((solution.programs.first().map(|(_, program)| program.size()), solution.proved_smallest, seconds))
    }
}

fn exact(bench: &Bench) -> Outcome {
    println!("| Length | Tasks | Solvable | Solved | Proved smallest | Mean tests | Median ms | Most ms |");
    let plain = [5, 10, 15, 20, 25, 30, 0].map(|length| (length, Exact::default(), 300));
    for (length, method, episodes) in
        plain.into_iter().chain([(0, Exact { memory: true, ..Exact::default() }, 60)])
    {
        let tasks = Cut::paper(length).tasks(&bench.episodes[..episodes]);
        let quick = Exact { effort: 1e-9, ..method };
        let solvable = Imitation::run(&quick, &tasks, &bench.grammar, &bench.runner)?.score().solvable_tasks;
        let mut solved = tasks.iter().map(|task| bench.alone(&method, task)).collect::<Outcome<Vec<_>>>()?;
        solved.retain(|(tests, ..)| tests.is_some());
        solved.sort_by(|first, second| first.2.total_cmp(&second.2));
        let milliseconds = |place: usize| solved.get(place).map_or(f64::NAN, |one| 1e3 * one.2);
        println!(
            "| {} {} | {} | {solvable} | {} | {} | {:.2} | {:.2} | {:.1} |",
            if length == 0 { "whole".into() } else { length.to_string() },
            method.name(),
            tasks.len(),
            solved.len(),
            solved.iter().filter(|one| one.1).count(),
            solved.iter().filter_map(|one| one.0).sum::<usize>() as f64 / solved.len() as f64,
            milliseconds(solved.len() / 2),
            milliseconds(solved.len().saturating_sub(1)),
        );
    }
    Ok(())
}

/// The tasks that have a program of two tests: each alone with a second, and then among all tasks with far less.
fn search(bench: &Bench) -> Outcome {
    println!(
        "| Length | Two tests or fewer | Solved alone | Slowest, s | Solved pooled | Pooled, s a solvable task |"
    );
    for length in [5, 10, 20, 30] {
        let tasks = Cut::paper(length).tasks(&bench.episodes[..60]);
        let smallest = Imitation::run(&Exact::default(), &tasks, &bench.grammar, &bench.runner)?.solutions;
        let is_easy =
            |&place: &usize| smallest[place].programs.first().is_some_and(|(_, program)| program.size() <= 2);
        let easy: Vec<usize> = (0..tasks.len()).filter(is_easy).collect();
        let alone = easy.iter().map(|&place| bench.alone(&Enumeration { effort: 1.0 }, &tasks[place]));
        let alone = alone.collect::<Outcome<Vec<_>>>()?;
        let (pooled, seconds) =
            timed(|| Imitation::run(&Enumeration { effort: 0.05 }, &tasks, &bench.grammar, &bench.runner));
        let pooled = pooled?;
        println!(
            "| {length} | {} | {} | {:.3} | {} | {:.3} |",
            easy.len(),
            alone.iter().filter(|one| one.0.is_some()).count(),
            alone.iter().map(|one| one.2).fold(0.0, f64::max),
            easy.iter().filter(|&&place| !pooled.solutions[place].programs.is_empty()).count(),
            seconds / pooled.score().solvable_tasks as f64,
        );
    }
    Ok(())
}

/// The built-in models on the solvable tasks: the share solved, their mean tests, and the seconds for each.
///
/// `METHODS` names some of them, with commas. The untrained control needs `--features train`.
fn networks(bench: &Bench) -> Outcome {
    let t5 = |variant| -> Box<dyn Method> { Box::new(T5Method::new(variant)) };
    let mut methods: Vec<Box<dyn Method>> = vec![
        Box::new(Exact::default()),
        t5(T5Variant::LibT5),
        t5(T5Variant::CodeT5),
        Box::new(DreamCoder::default()),
    ];
    methods.extend(cfg!(feature = "train").then(|| t5(T5Variant::Untrained)));
    if let Ok(names) = std::env::var("METHODS") {
        methods.retain(|method| names.split(',').any(|name| name == method.name()));
    }
    methods.iter_mut().try_for_each(|method| method.load_shipped())?;
    println!("| Length | Solvable | Tried | Method | Solved | Mean tests | Seconds a task |");
    for length in [5, 10, 20] {
        let all = Cut::paper(length).tasks(&bench.episodes);
        let known =
            Imitation::run(&Exact { effort: 1e-9, ..Exact::default() }, &all, &bench.grammar, &bench.runner)?;
        let solvable = all.iter().zip(&known.solutions).filter(|(_, own)| own.solvable).map(|(task, _)| task);
        let stride = known.score().solvable_tasks.div_ceil(NETWORK_TASKS).max(1);
        let tasks: Vec<Task> = solvable.step_by(stride).cloned().collect();
        for method in &methods {
            let (run, seconds) = timed(|| Imitation::run(&**method, &tasks, &bench.grammar, &bench.runner));
            let score = run?.score();
            println!(
                "| {length} | {:.0}% | {} | {} | {:.1}% | {:.2} | {:.3} |",
                100.0 * known.score().solvable,
                tasks.len(),
                method.name(),
                100.0 * score.solved,
                score.mean_tests.unwrap_or(f64::NAN),
                seconds / tasks.len() as f64,
            );
        }
    }
    Ok(())
}

/// Each corpus is also written out, for `stitch_peer.py` to compress.
fn library(bench: &Bench) -> Outcome {
    let (grammar, vocabulary) = (&bench.grammar, bench.grammar.dsl().vocabulary());
    let drawn =
        Dreams { count: 10_000, seed: bench.seed, ..Dreams::default() }.programs(grammar, &bench.runner)?;
    let tasks: Vec<Task> = (4..=30).flat_map(|length| Cut::paper(length).tasks(&bench.episodes)).collect();
    let attempts = Exact { effort: 0.01, ..Exact::default() }.solve(&tasks, grammar, &bench.runner)?;
    let mut corpora: Vec<(&str, Vec<Expr>)> = vec![
        ("random", drawn.iter().filter_map(|sequence| grammar.program(sequence)).collect()),
        ("solutions", attempts.into_iter().flat_map(|attempt| attempt.programs).take(10_000).collect()),
    ];
    if let Some(folder) = std::env::var_os("PAPER_DATA").map(PathBuf::from) {
        let found = std::fs::read_to_string(folder.join("found_programs.txt"))?;
        corpora.insert(
            0,
            ("authors", found.lines().map(|line| Expr::read(line, vocabulary)).collect::<Result<_, _>>()?),
        );
        let listed = std::fs::read_to_string(folder.join("library_functions.txt"))?;
        let read: Vec<Function> =
            listed.lines().filter_map(|line| Function::read_closed(line, vocabulary).ok()).collect();
        let meanings = Meanings::new(vocabulary, read.iter().map(|function| &function.body));
        let distinct = read.iter().map(|function| meanings.of(function)).collect::<BTreeSet<_>>().len();
        println!(
            "Of the authors' {} functions, {} take no function, and those have {distinct} meanings\n",
            listed.lines().count(),
            read.len()
        );
    }
    println!(
        "| Corpus | Programs | Symbols | Most functions | Functions | Meanings | Symbols after | Seconds |"
    );
    for (name, programs) in corpora {
        let lines: String = programs.iter().map(|program| format!("{program}\n")).collect();
        std::fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("corpus-{name}.txt")), lines)?;
        for most in [10, 50] {
            let mut library = Functions::new(vocabulary.clone());
            let (rewritten, seconds) = timed(|| {
                library.learn_from(&programs, most, &bench.runner).map(|_| library.compress(&programs))
            });
            let symbols = |terms: &[Expr]| terms.iter().map(Expr::symbols).sum::<usize>();
            let (meanings, functions) = (Meanings::new(vocabulary, &programs), library.functions());
            println!(
                "| {name} | {} | {} | {most} | {} | {} | {} | {seconds:.4} |",
                programs.len(),
                symbols(&programs),
                functions.len(),
                functions.iter().map(|function| meanings.of(function)).collect::<BTreeSet<_>>().len(),
                symbols(&rewritten?) + symbols(&library.definitions()),
            );
        }
    }
    Ok(())
}

fn dreams(bench: &Bench) -> Outcome {
    let (mazes, grammar) = (Dreams::mazes()?, &bench.grammar);
    for distinct in [false, true] {
        let (bytes, seconds) = timed(|| {
            let dreams = Dreams { distinct, seed: bench.seed, ..Dreams::default() }.generate(
                grammar,
                &mazes,
                &bench.runner,
            )?;
            let texts = dreams.iter().map(|dream| {
                (
                    grammar.dsl().prompt(&dream.steps),
                    grammar.program(&dream.program).map(|body| body.to_lisp()),
                )
            });
            Outcome::Ok(
                texts
                    .map(|(prompt, program)| prompt.len() + program.map_or(0, |text| text.len()))
                    .sum::<usize>(),
            )
        });
        println!(
            "50,000 examples, distinct {distinct}: {:.1} MB of text in {seconds:.2} s",
            bytes? as f64 / 1e6
        );
    }
    Ok(())
}
