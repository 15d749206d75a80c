use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use retort_rl::envs::{self, *};
use retort_rl::oracles::{Random, ScoreKind};
use retort_rl::*;
use tempfile::TempDir;

pub const MAZE: &str = "MultiGrid-PerfectMazeSmall-v0";
pub const RETORT: &str = env!("CARGO_BIN_EXE_retort");

/// A folder that is removed when the test ends.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn with_bytes(&self, name: &str, bytes: &[u8]) -> PathBuf {
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        command
    }

    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names =
            Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names
    }
}

pub fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/dataset/samples").join(name)
}

pub fn env(id: &str) -> EnvSpec {
    envs::make(id, &[]).unwrap()
}

pub fn seeds(first: u64, count: usize) -> Seeds<'static> {
    Seeds::new(first, count).unwrap()
}

pub fn random() -> Player<'static> {
    Player::greedy(&Random)
}

pub fn play(env: &EnvSpec, player: Player<'_>, seeds: Seeds<'_>) -> Vec<Episode> {
    Rollout::new(env, player)
        .keep_observations()
        .play(seeds, &Runner::new().threads(1), Episode::clone)
        .unwrap()
}

pub fn write(path: &Path, header: &Header, episodes: &[Episode]) -> Dataset {
    let mut writer = DatasetWriter::create(path, header).unwrap();
    episodes.iter().for_each(|episode| writer.push(episode).unwrap());
    writer.finish().unwrap()
}

/// Writes each group of episodes as a block of its own, and returns the file's length before each and at the end.
pub fn write_blocks(path: &Path, header: &Header, episodes: &[Episode], per_block: usize) -> Vec<usize> {
    let mut ends = vec![write(path, header, &[]).bytes() as usize];
    for block in episodes.chunks(per_block) {
        let mut writer = DatasetWriter::append(path, header).unwrap();
        block.iter().for_each(|episode| writer.push(episode).unwrap());
        writer.save().unwrap();
        ends.push(bytes(path).len());
    }
    ends
}

pub fn read_all(dataset: &Dataset) -> Vec<Episode> {
    dataset.episodes().collect::<Result<_, _>>().unwrap()
}

pub fn bytes(path: impl AsRef<Path>) -> Vec<u8> {
    std::fs::read(path).unwrap()
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, Error>, words: &str) {
    let message = result.err().expect("it should be refused").to_string();
    assert!(message.contains(words), "`{message}` does not say `{words}`");
}

/// A header with a field of every kind, and with scores.
pub fn mixed_header() -> Header {
    let bounded = BoxSpace {
        bounds: vec![(-0.1, 4.8), (f64::NEG_INFINITY, f64::INFINITY)],
        ..BoxSpace::named(["x", "v"])
    };
    let observation = ObservationSpace::dict([
        ("view", Space::View(ViewSpace::minigrid(3))),
        ("still", Space::View(ViewSpace { motion: None, ..ViewSpace::minigrid(3) })),
        ("cart", bounded.into()),
        ("pixels", BoxSpace::new(DType::U8, &[2, 5]).into()),
        ("counts", BoxSpace::new(DType::I64, &[2]).into()),
        ("clock", BoxSpace::new(DType::F64, &[]).into()),
        ("room", Discrete::new(300).into()),
        ("order", Space::Text(Discrete::named(["go", "arrête"]))),
    ]);
    let action = ActionSpace::named(["left", "right", "forward", "wait"]).with_basic(3);
    let mut header = Header::of_spaces(Spaces { observation: observation.unwrap(), action }, "noise");
    header.scores = Some(ScoreKind::Values);
    header
}

/// Noise in the spaces of [`mixed_header`], which no prediction fits. Floats take any bits, NaNs included.
///
/// A stored sample holds these episodes, so the numbers drawn here must stay as they are.
pub fn mixed_episode(seed: u64, steps: usize) -> Episode {
    let mut state = seed;
    let mut word = move || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        state.rotate_left(32)
    };
    let space = mixed_header().spaces.observation;
    let mut episode = Episode::new(&space, seed);
    for _ in 0..=steps {
        let mut row = episode.observations.push_blank();
        for field in space.fields() {
            let bytes = &mut bytemuck::cast_slice_mut::<u64, u8>(row.words())[field.bytes()];
            match field.space() {
                Space::View(_) => bytes.chunks_mut(3).for_each(|cell| {
                    cell.copy_from_slice(&[[0, 0, 0], [1, 0, 0], [2, 5, 0], [9, 5, 2]][word() as usize % 4]);
                }),
                Space::Box(_) => bytes.fill_with(|| [0xff, 0, word() as u8][word() as usize % 3]),
                Space::Discrete(values) | Space::Text(values) => {
                    bytes.copy_from_slice(&(word() % values.count() as u64).to_ne_bytes());
                }
            }
        }
    }
    episode.actions = (0..steps).map(|_| word() as usize % 4).collect();
    episode.driver.best = (0..steps).map(|_| word() as usize % 4).collect();
    episode.driver.scores = (0..4 * steps).map(|_| f32::from_bits(word() as u32)).collect();
    episode.rewards = (0..steps).map(|_| [0.0, -0.0, f64::from_bits(word())][word() as usize % 3]).collect();
    (episode.start, episode.terminated, episode.truncated) = (word(), seed & 1 != 0, seed & 2 != 0);
    episode.solved = [None, Some(false), Some(true)][(seed % 3) as usize];
    episode
}

/// Compares floats by their bits, which tells -0 from 0 and lets a NaN equal itself.
#[track_caller]
pub fn assert_same(found: &[Episode], expected: &[Episode]) {
    let split = |episode: &Episode| {
        let mut rest = episode.clone();
        let rewards = Vec::from_iter(rest.rewards.drain(..).map(f64::to_bits));
        let scores = Vec::from_iter(rest.driver.scores.drain(..).map(f32::to_bits));
        (rest, rewards, scores)
    };
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!(split(found) == split(expected), "the episode of seed {} differs", expected.seed);
    }
}
