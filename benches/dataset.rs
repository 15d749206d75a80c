//! The size, speed and memory of datasets. Name the parts to run, or none for all: `cargo bench --bench dataset -- rates`.
//!
//! `AGENT` names a maze agent to use instead of the built-in one, `DOORKEY_AGENT` one for DoorKey-5x5, and `SEED`
//! other levels. If `PYTHON` names an interpreter with Minari, the peers are timed on the same episodes.

use std::hint::black_box;
use std::path::Path;
use std::process::Command;

use cpu_time::ProcessTime;
use retort_rl::envs::{self, EnvSpec};
use retort_rl::oracles::{OnnxOracle, Random};
use retort_rl::*;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const MAZE: &str = "MultiGrid-PerfectMazeMedium-v0";
const EPISODES: usize = 1000;
const TURNS: usize = 7;

fn main() -> Outcome {
    let is_wanted = |part: &str| {
        let mut names = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).peekable();
        names.peek().is_none() || names.any(|name| name == part)
    };
    let (folder, first) = (tempfile::tempdir()?, std::env::var("SEED").map_or(Ok(0), |seed| seed.parse())?);
    let bench = Bench { folder: folder.path(), first, runner: Runner::new().threads(1) };
    // The peak of memory is that of the whole process, so it is taken before anything else is done.
    if is_wanted("memory") {
        bench.memory()?;
    }
    if is_wanted("rates") {
        bench.rates()?;
    }
    if is_wanted("overhead") {
        bench.overhead(EPISODES)?;
        bench.overhead(5 * EPISODES)?;
    }
    Ok(())
}

struct Bench<'a> {
    folder: &'a Path,
    first: u64,
    runner: Runner,
}

fn maze_agent(env: &EnvSpec) -> Outcome<OnnxOracle> {
    let named = |path: std::ffi::OsString| OnnxOracle::load(path.as_ref(), env.spaces());
    Ok(std::env::var_os("AGENT").map_or_else(|| OnnxOracle::accel(env.spaces()), named)?)
}

/// The processor time of a job, in seconds.
fn time(job: impl FnOnce() -> Outcome) -> Outcome<f64> {
    let started = ProcessTime::now();
    job().map(|()| started.elapsed().as_secs_f64())
}

fn median(mut measure: impl FnMut() -> Outcome<f64>) -> Outcome<f64> {
    let mut figures = (0..TURNS).map(|_| measure()).collect::<Outcome<Vec<_>>>()?;
    Ok(*figures.select_nth_unstable_by(TURNS / 2, f64::total_cmp).1)
}

/// Decodes every episode, and returns the number of steps.
fn read(path: &Path) -> Outcome<usize> {
    Ok(Dataset::open(path)?
        .episodes()
        .map(|episode| Ok(black_box(episode?).steps()))
        .sum::<Result<_, Error>>()?)
}

impl Bench<'_> {
    fn rates(&self) -> Outcome {
        println!(
            "\n| Episodes | Steps | Format | Bytes a step | Write, M steps/s | Read, M steps/s |\n|---|---|---|---|---|---|"
        );
        let maze_view = [("agent_view_size", "5"), ("see_through_walls", "true")]
            .map(|(name, value)| (name.into(), value.into()));
        for (id, args) in [(MAZE, &[][..]), ("MiniGrid-FourRooms-v0", &maze_view)] {
            let env = envs::make(id, args)?;
            self.compare(&env, Player::greedy(&maze_agent(&env)?))?;
        }
        if let Some(path) = std::env::var_os("DOORKEY_AGENT") {
            let env = envs::make("MiniGrid-DoorKey-5x5-v0", &[])?;
            let agent = OnnxOracle::load(path.as_ref(), env.spaces())?;
            self.compare(&env, Actions::Auto.player(&env, &agent, &self.runner)?)?;
        }
        for id in [MAZE, "MiniGrid-DoorKey-8x8-v0", "MiniGrid-FourRooms-v0"] {
            self.compare(&envs::make(id, &[])?, Player::greedy(&Random))?;
        }
        Ok(())
    }

    fn compare(&self, env: &EnvSpec, player: Player<'_>) -> Outcome {
        let folder = tempfile::tempdir_in(self.folder)?;
        let (header, path) = (Header::new(env, player), folder.path().join("episodes"));
        let rollout = Rollout::new(env, player).keep_observations();
        let episodes = rollout.play(Seeds::new(self.first, EPISODES)?, &self.runner, Episode::clone)?;
        let writing = median(|| {
            let _ = std::fs::remove_file(&path);
            time(|| {
                let mut writer = DatasetWriter::create(&path, &header)?;
                episodes.iter().try_for_each(|episode| writer.push(episode))?;
                Ok(writer.finish().map(drop)?)
            })
        })?;
        let reading = median(|| time(|| read(&path).map(drop)))?;

        let dataset = Dataset::open(&path)?;
        for (found, expected) in dataset.episodes().zip(&episodes) {
            assert!(found?.observations == expected.observations, "the round trip is not exact");
        }
        let (name, steps) = (format!("{} in {env}", header.oracle), dataset.steps() as f64);
        let [size, write, read] =
            [dataset.bytes() as f64 / steps, steps / writing / 1e6, steps / reading / 1e6];
        println!("| {name} | {steps} | Retort | {size:.2} | {write:.1} | {read:.1} |");
        if let Some(python) = std::env::var_os("PYTHON") {
            dataset.export_minari(folder.path(), None, &self.runner)?;
            let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/dataset_peers.py");
            assert!(Command::new(python).arg(script).arg(folder.path()).status()?.success());
        }
        Ok(())
    }

    fn overhead(&self, episodes: usize) -> Outcome {
        let (env, path) = (envs::make(MAZE, &[])?, self.folder.join("overhead"));
        let (agent, seeds) = (maze_agent(&env)?, Seeds::new(self.first, episodes)?);
        let player = Player::greedy(&agent);
        // The two take turns, so that a busy spell of the machine falls on both alike.
        let ratio = median(|| {
            let playing =
                time(|| Ok(Rollout::new(&env, player).play(seeds, &self.runner, |_| ()).map(drop)?))?;
            let recording =
                time(|| Ok(Record::new(&env, player).create(&path, seeds, &self.runner).map(drop)?))?;
            std::fs::remove_file(&path)?;
            Ok(recording / playing)
        })?;
        println!(
            "\nRecording {episodes} episodes takes {:.1}% longer than playing them.",
            100.0 * (ratio - 1.0)
        );
        Ok(())
    }

    fn memory(&self) -> Outcome {
        let (env, path) = (envs::make(MAZE, &[])?, self.folder.join("memory"));
        Record::new(&env, Player::greedy(&Random)).create(
            &path,
            Seeds::new(self.first, 115_000)?,
            &Runner::new(),
        )?;
        let steps = read(&path)?;
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("an unknown amount");
        println!("\nRecording and reading {steps} steps of random play peaks at {}.", peak.trim());
        Ok(())
    }
}
