//! Export and import. `minari_exchange.py` holds both to the real package.

use std::path::Path;

use retort_rl::{Dataset, Header, Runner};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_round_trip_through_minari_gives_the_same_bytes() {
    let (folder, runner, fetch) = (Folder::new(), Runner::new().threads(2), env("MiniGrid-Fetch-5x5-N2-v0"));
    let noise = [0, 1, 2, 3, u64::MAX].map(|seed| mixed_episode(seed, 9));
    for original in [
        write(&folder.path("noise"), &mixed_header(), &noise),
        write(&folder.path("grid"), &Header::new(&fetch, random()), &play(&fetch, random(), seeds(0, 300))),
    ] {
        let [exported, back] = ["minari", "back"].map(|extension| original.path().with_extension(extension));
        original.export_minari(&exported, None, &runner).unwrap();
        Dataset::import_minari(&exported, &back, &runner).unwrap();
        assert!(bytes(&back) == bytes(original.path()));
        assert_refused(original.export_minari(&exported, None, &runner), "never replaced");
        assert_refused(Dataset::import_minari(exported.join("data"), back, &runner), "never replaced");
    }
}

#[test]
fn a_minari_dataset_that_cannot_be_imported_is_refused_by_name() {
    let (folder, runner) = (Folder::new(), Runner::new());
    let import = || Dataset::import_minari(folder.path("minari"), folder.path("out"), &runner);
    assert_refused(import(), "not a Minari dataset");
    Dataset::open(sample("doorkey.retort"))
        .unwrap()
        .export_minari(folder.path("minari"), None, &runner)
        .unwrap();
    let metadata: Value = serde_json::from_slice(&bytes(folder.path("minari/data/metadata.json"))).unwrap();
    let edited = |key: &str, value: Value| {
        let mut edited = metadata.clone();
        edited[key] = value;
        folder.with_bytes("minari/data/metadata.json", edited.to_string().as_bytes());
        import()
    };
    assert_refused(edited("data_format", json!("arrow")), "only \"hdf5\"");
    assert_refused(edited("action_space", json!(r#"{"type": "Box"}"#)), "its action space is a Box");
    assert_refused(edited("observation_space", json!("{")), "is not JSON");
    let tuple = |count: usize, values: usize| {
        json!(json!({"subspaces": vec![json!({"type": "Discrete", "n": values}); count]}).to_string())
    };
    assert_refused(edited("observation_space", tuple(1025, 2)), "at most 1024 fields");
    assert_refused(edited("observation_space", tuple(1000, 65_536)), "over 1048576 values in all");
    assert_refused(edited("total_episodes", json!(u64::MAX)), "episode 12 of");
    let whole = bytes(folder.path("minari/data/main_data.hdf5"));
    folder.with_bytes("minari/data/main_data.hdf5", &whole[..whole.len() / 2]);
    assert_refused(edited("dataset_id", json!("cut-v0")), "cannot read");
    assert_eq!(folder.names(), ["minari"]);
}

fn run_python(script: &str) {
    let (folder, script) =
        (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/dataset").join(script));
    let output = folder.command("python3").arg(script).arg(RETORT).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[ignore = "needs python3 with tests/dataset/requirements.txt"]
fn the_real_minari_loads_our_exports_and_we_import_its_datasets() {
    run_python("minari_exchange.py");
}

#[test]
#[ignore = "needs python3 with tests/dataset/requirements.txt"]
fn a_reader_that_follows_the_manual_agrees_with_ours() {
    run_python("reference_reader.py");
}
