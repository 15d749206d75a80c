//! Datasets, as files and in the open form, and Minari's metadata, which follows an `M`.

#![no_main]

use std::fs;

use retort_fuzz::{file, forgery, samples, scratch, seed};
use retort_rl::{Dataset, DatasetWriter, Runner};
use serde_json::Value;

const METADATA: &str = "minari/data/metadata.json";

fn seed_corpus() {
    for sample in samples("tests/dataset/samples", "retort") {
        let open = forgery::open(&sample);
        let dataset = Dataset::open(file("in", forgery::seal(&open).unwrap())).unwrap();
        assert!(dataset.episodes().all(|episode| episode.is_ok()));
        if dataset.header().env.starts_with("MiniGrid") {
            let mut writer = DatasetWriter::create(scratch("first"), dataset.header()).unwrap();
            writer.push(&dataset.episode(0).unwrap()).unwrap();
            writer.finish().unwrap().export_minari(scratch("minari"), None, &Runner::new()).unwrap();
        }
        seed(open);
        seed(sample);
    }
    let mut metadata: Value = serde_json::from_slice(&fs::read(scratch(METADATA)).unwrap()).unwrap();
    metadata.as_object_mut().unwrap().remove("retort_header");
    seed(format!("M{metadata}"));
}

/// Whatever is read can be written, and reads back the same.
fn check(dataset: &Dataset) {
    assert!(!dataset.summary().to_string().is_empty());
    assert_eq!(dataset.seeds().count(), dataset.len());
    let episodes = Vec::from_iter(dataset.episodes().take(8).flatten());
    if episodes.is_empty() {
        return;
    }
    let _ = fs::remove_file(scratch("copy"));
    let mut writer = DatasetWriter::create(scratch("copy"), dataset.header()).unwrap();
    episodes.iter().for_each(|episode| writer.push(episode).unwrap());
    for (copy, episode) in writer.finish().unwrap().episodes().map(Result::unwrap).zip(episodes) {
        assert_eq!(
            (copy.seed, copy.actions, copy.driver.best),
            (episode.seed, episode.actions, episode.driver.best)
        );
        assert!(
            copy.observations.iter().zip(episode.observations.iter()).all(|(a, b)| a.words() == b.words())
        );
    }
}

libfuzzer_sys::fuzz_target!(init: seed_corpus(), |input: &[u8]| {
    let dataset = match input {
        [b'M', metadata @ ..] => {
            file(METADATA, metadata);
            let _ = fs::remove_file(scratch("imported"));
            Dataset::import_minari(scratch("minari"), scratch("imported"), &Runner::new())
        }
        _ => Dataset::salvage(file("in", forgery::seal(input).unwrap_or_else(|| input.into()))),
    };
    dataset.iter().for_each(check);
});
