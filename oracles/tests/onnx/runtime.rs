//! The choice of runtime, which a process makes once.

use std::env;
use std::process::Command;

use retort_oracles::{OnnxOracle, Runtime};

use crate::support::{assert_refused, fixture, maze};

const BAD_PATH_IS_SET: &str = "RETORT_TEST_BAD_RUNTIME";

#[test]
fn the_variable_chooses_the_runtime() {
    let named = env::var_os("ORT_DYLIB_PATH").filter(|path| !path.is_empty());
    assert_eq!(Runtime::get().unwrap().library(), named.as_ref().map(AsRef::as_ref));
    assert_eq!(ort::info().contains("ort-tract"), named.is_none());
    assert!(named.is_none() || env::var("ORT_DISABLE_TELEMETRY").unwrap() == "1");
}

/// `ort-sys` fetches a runtime as it builds if a feature gives it a client and an unpacker to depend on.
#[test]
fn the_build_downloads_no_runtime() {
    let mut packages = include_str!("../../../Cargo.lock").split("[[package]]");
    let ort = packages.find(|package| package.contains("name = \"ort-sys\"")).unwrap();
    assert!(!ort.contains("dependencies"), "{ort}");
}

/// Runs itself in a new process for each bad path.
#[test]
fn a_bad_runtime_path_is_an_error_every_time() {
    if env::var_os(BAD_PATH_IS_SET).is_some() {
        let path = env::var("ORT_DYLIB_PATH").unwrap();
        for _ in 0..2 {
            assert_refused(OnnxOracle::accel(&maze()), &["ORT_DYLIB_PATH", &path, "unset it"]);
        }
        return;
    }
    for path in [fixture("absent.so"), fixture("accel.jsonl"), fixture("")] {
        let mut child = Command::new(env::current_exe().unwrap());
        child.args(["--exact", "runtime::a_bad_runtime_path_is_an_error_every_time"]);
        let output = child.env(BAD_PATH_IS_SET, "1").env("ORT_DYLIB_PATH", path).output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && report.contains("1 passed"), "{report}");
    }
}
