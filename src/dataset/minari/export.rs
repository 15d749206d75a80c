use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use bytemuck::pod_read_unaligned;
use hdf5_pure::{AttrValue, DatasetBuilder, Datatype, EnumTypeBuilder, FileBuilder, GroupBuilder, H5Element};
use retort_envs::{DType, Element, Field, Observations, Space};
use serde_json::{Value, json};

use super::{BEST_ACTIONS, EPISODES, FOLDER, HEADER_KEY, METADATA, SCORES, SOLVED, START};
use super::{env_spec, refusal, spaces};
use crate::dataset::{Dataset, DatasetError};
use crate::{Episode, Error, Runner};

/// The oldest release of Minari that has `jpeg_encoding`. Later ones read its datasets.
const MINARI_VERSION: &str = "0.5.4";
/// An HDF5 file is built in memory.
const MAX_BYTES: u64 = 1 << 32;
/// About what the groups, arrays and attributes of one episode take while the file is built.
const EPISODE_OVERHEAD: u64 = 16 << 10;

impl Dataset {
    /// Writes a Minari dataset in HDF5 form, as `data` in `folder`. One that is there is never replaced.
    ///
    /// `id` is Minari's `namespace/name-v0`. By default it is made from the folder's name.
    pub fn export_minari(
        &self,
        folder: impl AsRef<Path>,
        id: Option<&str>,
        runner: &Runner,
    ) -> Result<(), Error> {
        let (folder, failed) = (folder.as_ref(), Error::writing(folder.as_ref()));
        self.require_exportable().map_err(|cause| cause.at(self.path()))?;
        if folder.join(FOLDER).symlink_metadata().is_ok() {
            return Err(DatasetError::Exists.at(folder));
        }
        fs::create_dir_all(folder).map_err(&failed)?;
        let draft = tempfile::tempdir_in(folder).map_err(|error| failed(error.kind().into()))?;

        let boolean =
            EnumTypeBuilder::with_base(hdf5_pure::make_i8_type()).value("FALSE", 0).value("TRUE", 1).build();
        let boolean = boolean.map_err(|error| failed(io::Error::other(error)))?;
        let mut builder = FileBuilder::new();
        for (index, (episode, seed)) in self.episodes().zip(self.seeds()).enumerate() {
            runner.go_on()?;
            let mut group = builder.create_group(&format!("episode_{index}"));
            group.set_attr("id", AttrValue::I64(index as i64));
            // As h5py stores a Python integer.
            let stored = seed.map(|seed| seed.try_into().map_or(AttrValue::U64(seed), AttrValue::I64));
            stored.into_iter().for_each(|seed| group.set_attr("seed", seed));
            write_episode(&mut group, &episode?, &boolean);
            builder.add_group(group.finish());
        }
        let publish = || {
            let size = write_file(&draft.path().join(EPISODES), |out| {
                builder.finish_to(out).map_err(io::Error::other)
            })?;
            let id = id.map_or_else(
                || std::path::absolute(folder).map(|folder| id_of(&folder)),
                |id| Ok(id.into()),
            )?;
            let metadata = self.metadata(&id, size)?;
            write_file(&draft.path().join(METADATA), |out| write!(out, "{metadata}"))?;
            fs::rename(draft.path(), folder.join(FOLDER))
        };
        publish().map_err(failed)
    }

    fn require_exportable(&self) -> Result<(), DatasetError> {
        let header = self.header();
        // Two actions, a reward and two flags, then the scores and the observation.
        let mut step_bytes = 26 + header.scores.map_or(0, |_| 4 * header.spaces.action.count());
        for field in header.spaces.observation.fields() {
            if matches!(field.name(), "" | ".") || field.name().contains(['/', '\0']) {
                return Err(refusal(format!("HDF5 cannot have an array named `{}`", field.name())));
            }
            step_bytes += match field.space() {
                Space::Text(sentences) => 64 + sentences.labels().iter().map(String::len).max().unwrap_or(0),
                _ => field.bytes().len(),
            };
        }
        let episodes = self.len() as u64;
        match (self.steps() + episodes)
            .saturating_mul(step_bytes as u64)
            .saturating_add(episodes * EPISODE_OVERHEAD)
        {
            ..=MAX_BYTES => Ok(()),
            bytes => Err(refusal(format!(
                "it would take {:.1} GiB as HDF5, and the limit is 4 GiB: record and export it in shards",
                bytes as f64 / f64::from(1 << 30)
            ))),
        }
    }

    fn metadata(&self, id: &str, size: u64) -> io::Result<Value> {
        let header = self.header();
        let mut metadata = json!({
            "dataset_id": id,
            "minari_version": MINARI_VERSION,
            "data_format": "hdf5",
            "jpeg_encoding": false,
            "total_episodes": self.len(),
            "total_steps": self.steps(),
            "dataset_size": (size as f64 / 1e5).round() / 10.0,
            "observation_space": spaces::write_observations(&header.spaces.observation),
            "action_space": spaces::write_actions(&header.spaces.action),
            "algorithm_name": header.oracle,
            HEADER_KEY: serde_json::to_string(header)?,
        });
        if let Some(spec) = env_spec::write(header) {
            metadata["env_spec"] = spec.into();
        }
        Ok(metadata)
    }
}

/// Minari's ids are words and dashes, and end in a version.
fn id_of(folder: &Path) -> String {
    let name = folder.file_name().unwrap_or("dataset".as_ref()).to_string_lossy();
    let name = name.replace(|letter: char| !letter.is_alphanumeric() && letter != '_', "-");
    let has_version = name
        .rsplit_once("-v")
        .is_some_and(|(stem, version)| !stem.is_empty() && version.parse::<u32>().is_ok());
    if has_version { name } else { name + "-v0" }
}

/// Returns the file's size.
fn write_file(path: &Path, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> io::Result<u64> {
    let mut out = BufWriter::new(File::create_new(path)?);
    write(&mut out)?;
    let file = out.into_inner()?;
    file.sync_all()?;
    Ok(file.metadata()?.len())
}

fn write_episode(group: &mut GroupBuilder, episode: &Episode, boolean: &Datatype) {
    let (steps, space) = (episode.steps(), episode.observations.space());
    let signed = |actions: &[usize]| Vec::from_iter(actions.iter().map(|&action| action as i64));
    group.set_attr("total_steps", AttrValue::I64(steps as i64));
    group.set_attr(START, AttrValue::U64(episode.start));
    episode.solved.into_iter().for_each(|solved| group.set_attr(SOLVED, AttrValue::U8(solved.into())));
    group.create_dataset("actions").with_i64_data(&signed(&episode.actions));
    group.create_dataset("rewards").with_f64_data(&episode.rewards);
    for (name, is_set) in [("terminations", episode.terminated), ("truncations", episode.truncated)] {
        let flags = Vec::from_iter((1..=steps).map(|step| u8::from(is_set && step == steps)));
        group.create_dataset(name).with_enum_u8_data(boolean.clone(), &flags);
    }
    if space.is_dict() {
        let mut fields = group.create_group("observations");
        space
            .fields()
            .iter()
            .for_each(|field| write_field(fields.create_dataset(field.name()), field, &episode.observations));
        group.add_group(fields.finish());
    } else {
        write_field(group.create_dataset("observations"), &space.fields()[0], &episode.observations);
    }
    let (mut infos, opinions) = (group.create_group("infos"), &episode.driver);
    if opinions.best != episode.actions {
        infos.create_dataset(BEST_ACTIONS).with_i64_data(&signed(&opinions.best));
    }
    if !opinions.scores.is_empty() {
        let shape = [steps, opinions.scores.len() / steps].map(|axis| axis as u64);
        infos.create_dataset(SCORES).with_f32_data(&opinions.scores).with_shape(&shape);
    }
    group.add_group(infos.finish());
}

fn write_field(array: &mut DatasetBuilder, field: &Field, observations: &Observations) {
    fn fill<T: Element + H5Element>(array: &mut DatasetBuilder, field: &Field, observations: &Observations) {
        let mut values: Vec<T> = Vec::with_capacity(observations.len() * field.elements());
        for observation in observations.iter() {
            values.extend(observation.bytes(field).chunks_exact(size_of::<T>()).map(pod_read_unaligned::<T>));
        }
        array.with_data(&values);
    }
    match (field.space(), field.space().dtype()) {
        (Space::Text(_), _) => {
            let sentences =
                observations.iter().map(|observation| observation.label(field.name()).unwrap_or_default());
            array.with_vlen_strings(&Vec::from_iter(sentences));
        }
        (_, DType::U8) => fill::<u8>(array, field, observations),
        (_, DType::I64) => fill::<i64>(array, field, observations),
        (_, DType::F32) => fill::<f32>(array, field, observations),
        (_, DType::F64) => fill::<f64>(array, field, observations),
    }
    let shape = std::iter::once(observations.len()).chain(field.space().shape());
    array.with_shape(&Vec::from_iter(shape.map(|axis| axis as u64)));
}
