use std::hash::BuildHasher;
use std::path::Path;

use bytemuck::cast_slice_mut;
use foldhash::HashMap;
use foldhash::quality::FixedState;
use hdf5_pure::{AttrValue, Group};
use retort_envs::{Discrete, Env, EnvSpec, Field, Space, Spaces, Step, input};
use serde_json::Value;

use super::{BEST_ACTIONS, EPISODES, FOLDER, HEADER_KEY, METADATA, SCORES, SOLVED, START};
use super::{arrays, env_spec, python_json, refusal, spaces};
use crate::dataset::codec::{Batch, Codec};
use crate::dataset::stored_spaces::observation_space;
use crate::dataset::{Dataset, DatasetError, DatasetWriter, Header};
use crate::{Episode, Error, Runner};

const MAX_METADATA_BYTES: u64 = 1 << 26;
/// A thread reads and codes so many episodes at a time.
const LOT: usize = 16;

impl Dataset {
    /// Converts a Minari dataset in HDF5 form. `folder` is its own folder, or the `data` folder in that.
    pub fn import_minari(
        folder: impl AsRef<Path>,
        out: impl AsRef<Path>,
        runner: &Runner,
    ) -> Result<Self, Error> {
        let folder = folder.as_ref();
        let source = Source::open(folder).map_err(|cause| cause.at(folder))?;
        let mut writer = DatasetWriter::draft(out.as_ref(), &source.header)?;
        let (blank, episodes) =
            (Codec::new(&source.header), Vec::from_iter(source.episodes.iter().enumerate()));
        let code_lot = |lot: &&[(usize, &Group)]| {
            let (mut codec, judge) = (blank.clone(), source.env.as_ref().and_then(|env| env.make().ok()));
            let code = |&(id, group)| {
                runner.go_on()?;
                source.coded(group, judge.as_deref(), &mut codec).map_err(|cause| {
                    let fault = match cause {
                        DatasetError::BadEpisode { fault, .. } => format!("it {fault}"),
                        other => other.to_string(),
                    };
                    refusal(format!("episode {id}: {fault}")).at(folder)
                })
            };
            lot.iter().map(code).collect::<Result<Vec<Batch>, Error>>()
        };
        runner.map_in_turn(&Vec::from_iter(episodes.chunks(LOT)), code_lot, |lot| {
            lot.iter().try_for_each(|episode| writer.push_coded(episode))
        })?;
        writer.finish()
    }
}

struct Source {
    header: Header,
    episodes: Vec<Group>,
    /// Where each field lies in an episode's group, by its name.
    paths: HashMap<String, String>,
    max_steps: usize,
    /// The built-in environment, if it is one, which knows what success is.
    env: Option<EnvSpec>,
}

fn read_metadata(folder: &Path) -> Result<Value, DatasetError> {
    let text = input::read_text(&folder.join(METADATA), MAX_METADATA_BYTES)
        .map_err(|error| refusal(format!("not a Minari dataset: {METADATA}: {error}")))?;
    let metadata =
        python_json::parse(&text).map_err(|error| refusal(format!("{METADATA} is not JSON: {error}")))?;
    match &metadata["data_format"] {
        format if format == "hdf5" => Ok(metadata),
        other => Err(refusal(format!("its data_format is {other}, and only \"hdf5\" can be imported"))),
    }
}

/// An entry of the metadata that is itself JSON, in a string.
fn embedded(metadata: &Value, key: &str) -> Result<Value, DatasetError> {
    let text = metadata[key].as_str().ok_or_else(|| refusal(format!("{METADATA} has no {key}")))?;
    python_json::parse(text).map_err(|error| refusal(format!("the {key} in {METADATA} is not JSON: {error}")))
}

/// The groups of the episodes, in the order of their ids.
fn episode_groups(folder: &Path, metadata: &Value) -> Result<Vec<Group>, DatasetError> {
    let unreadable = |error| refusal(format!("cannot read {EPISODES}: {error}"));
    let path = folder.join(EPISODES);
    input::open(&path).map_err(|error| refusal(format!("cannot read {EPISODES}: {error}")))?;
    let file = hdf5_pure::File::open_streaming(path).map_err(unreadable)?;
    let mut groups: HashMap<String, Group> = file.root().iter_groups().map_err(unreadable)?.collect();
    let count = metadata["total_episodes"].as_u64().unwrap_or(groups.len() as u64);
    let take = |id| {
        groups
            .remove(&format!("episode_{id}"))
            .ok_or_else(|| refusal(format!("episode {id} of {count} is missing")))
    };
    (0..count).map(take).collect()
}

impl Source {
    fn open(folder: &Path) -> Result<Self, DatasetError> {
        let folder = if folder.join(FOLDER).is_dir() { &folder.join(FOLDER) } else { folder };
        let metadata = read_metadata(folder)?;
        let action = spaces::read_actions(&embedded(&metadata, "action_space")?)?;
        let observations = embedded(&metadata, "observation_space")?;
        let leaves = spaces::leaves(&observations)?;
        let episodes = episode_groups(folder, &metadata)?;
        let (header, env) = if let Some(own) = metadata[HEADER_KEY].as_str() {
            (serde_json::from_str(own).map_err(|error| DatasetError::Header(error.to_string()))?, None)
        } else {
            let fields = leaves.iter().map(|leaf| Ok((leaf.name(), leaf.space(&episodes)?)));
            let fields = fields.collect::<Result<_, DatasetError>>()?;
            let observation =
                observation_space(!observations["subspaces"].is_null(), fields).map_err(refusal)?;
            let oracle =
                metadata["algorithm_name"].as_str().or(metadata["dataset_id"].as_str()).unwrap_or_default();
            let mut header = Header::of_spaces(Spaces { observation, action }, oracle);
            if !metadata["env_spec"].is_null() {
                env_spec::read(&embedded(&metadata, "env_spec")?, &mut header);
            }
            let env = env_spec::recognise(&mut header);
            (header, env)
        };
        let paths = leaves.into_iter().map(|leaf| (leaf.name(), leaf.path)).collect();
        Ok(Self { max_steps: Codec::new(&header).max_steps(), header, episodes, paths, env })
    }

    fn coded(
        &self,
        group: &Group,
        judge: Option<&dyn Env>,
        codec: &mut Codec,
    ) -> Result<Batch, DatasetError> {
        let ((episode, seed), mut coded) = (self.read(group, judge)?, Batch::default());
        codec.encode(&episode, &mut coded)?;
        coded.seeds.fill(seed);
        Ok(coded)
    }

    /// An episode, and its seed if that is known.
    fn read(&self, group: &Group, judge: Option<&dyn Env>) -> Result<(Episode, Option<u64>), DatasetError> {
        let Spaces { observation, action } = &self.header.spaces;
        let steps = arrays::open(group, "rewards")?.rows();
        if !(1..=self.max_steps).contains(&steps) {
            return Err(refusal(format!("it has {steps} steps, and must have 1 to {}", self.max_steps)));
        }
        let column = |path| arrays::open(group, path)?.sized(steps, 1);
        let ending = |path| match column(path)?.values::<u8>()?.iter().position(|&flag| flag != 0) {
            Some(step) if step + 1 < steps => {
                Err(refusal(format!("it goes on after `{path}` is set at step {step}")))
            }
            found => Ok(found.is_some()),
        };
        let attributes = group.attrs().map_err(refusal)?;
        let number = |name| attributes.get(name).and_then(AttrValue::as_u64);

        let mut episode = Episode::new(observation, number("seed").unwrap_or(0));
        (episode.actions, episode.rewards) = (column("actions")?.indices()?, column("rewards")?.values()?);
        (episode.terminated, episode.truncated) = (ending("terminations")?, ending("truncations")?);
        episode.observations.resize(steps + 1);
        observation.fields().iter().try_for_each(|field| self.read_field(group, field, &mut episode))?;

        episode.start = number(START)
            .unwrap_or_else(|| FixedState::default().hash_one(episode.observations.at(0).words()));
        let last = Step {
            reward: episode.rewards[steps - 1],
            terminated: episode.terminated,
            truncated: episode.truncated,
        };
        episode.solved = number(SOLVED).map(|flag| flag != 0).or_else(|| judge?.is_success(&last));
        let [best, scores] = [BEST_ACTIONS, SCORES].map(|name| format!("infos/{name}"));
        if group.dataset(&best).is_ok() {
            episode.driver.best = arrays::open(group, &best)?.sized(steps, 1)?.indices()?;
        }
        if self.header.scores.is_some() {
            episode.driver.scores = arrays::open(group, &scores)?.sized(steps, action.count())?.values()?;
        }
        Ok((episode, number("seed")))
    }

    fn read_field(&self, group: &Group, field: &Field, episode: &mut Episode) -> Result<(), DatasetError> {
        let path = self
            .paths
            .get(field.name())
            .ok_or_else(|| refusal(format!("there is no field `{}`", field.name())))?;
        let array = arrays::open(group, path)?.sized(episode.observations.len(), field.elements())?;
        let bytes = match field.space() {
            Space::Text(labels) => sentence_indices(&array.sentences()?, labels),
            space => array.bytes(space.dtype())?,
        };
        let width = episode.observations.space().words();
        let rows = episode.observations.as_words_mut().chunks_exact_mut(width);
        for (row, value) in rows.zip(bytes.chunks_exact(field.bytes().len())) {
            cast_slice_mut::<u64, u8>(row)[field.bytes()].copy_from_slice(value);
        }
        Ok(())
    }
}

/// The bytes of each sentence's index. One that is not a label gets an index outside the space.
fn sentence_indices(sentences: &[String], labels: &Discrete) -> Vec<u8> {
    let runs = sentences.chunk_by(|first, second| first == second).flat_map(|run| {
        let index = labels.labels().iter().position(|label| *label == run[0]).unwrap_or(labels.count());
        std::iter::repeat_n(index as i64, run.len())
    });
    runs.flat_map(i64::to_ne_bytes).collect()
}
