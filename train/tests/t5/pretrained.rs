//! Hugging Face checkpoints, against what `transformers` computed in `fixtures/make.py`.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;

use retort_neural::{Sampler, T5Model, Token};
use retort_oracles::Device;
use retort_train::T5;

use crate::support::*;

#[derive(serde::Deserialize)]
struct Reference {
    name: String,
    texts: [String; 2],
    tokens: [Vec<Token>; 2],
    /// Only one logit in this many is listed.
    step: usize,
    logits: Vec<f32>,
}

fn compare(reference: &Path, locate: impl Fn(String) -> String) {
    let Reference { name, texts, tokens: [prompt, answer], step, logits } =
        serde_json::from_slice(&fs::read(reference).unwrap()).unwrap();
    let (t5, tokenizer) = T5::pretrained(&locate(name), &|_, _| true).unwrap();
    let model = T5Model::from_files(&t5.export(tokenizer).unwrap().files()).unwrap();
    assert_eq!(model.tokenizer().encode_prompt(&texts[0]).unwrap(), prompt);
    assert_eq!(model.tokenizer().encode(&texts[1]).unwrap(), answer);
    assert_eq!(model.tokenizer().decode(&answer).unwrap(), texts[1]);
    let exported = Sampler::new(&model, Device::Cpu, 1).unwrap().logits(&prompt, &answer).unwrap();
    for own in [t5.logits(&prompt, &answer).unwrap(), exported] {
        assert_close(&Vec::from_iter(own.into_iter().step_by(step)), &logits, 1e-3);
    }
}

#[test]
fn tokens_and_logits_match_transformers() {
    for reference in ["like_codet5.json", "like_flan.json"] {
        compare(&fixture(reference), |name| fixture(&name).display().to_string());
    }
}

#[test]
#[ignore = "downloads the checkpoint of the reference that RETORT_TEST_REFERENCE names"]
fn a_published_checkpoint_matches_transformers() {
    compare(std::env::var("RETORT_TEST_REFERENCE").unwrap().as_ref(), |name| name);
}

#[test]
fn a_damaged_folder_is_refused_with_the_cause() {
    let config = fs::read_to_string(fixture("like_codet5/config.json")).unwrap();
    let cases = [
        ("config.json", Some(config.replace("\"t5\"", "\"bert\"")), "it is a `bert`, not a `t5`"),
        ("config.json", Some(config.replace("\"d_ff\": 20", "\"d_ff\": 21")), "config.json implies [21, 12]"),
        (
            "config.json",
            Some(config.replace("\"num_layers\": 2", "\"num_layers\": 3")),
            "lack `encoder.block.2",
        ),
        ("config.json", Some(config.replace(": 72", ": 60")), "tokenizer has 70 tokens"),
        ("config.json", None, "no config.json"),
        ("merges.txt", None, "neither tokenizer.json nor"),
        ("pytorch_model.bin", None, "neither model.safetensors nor"),
        ("pytorch_model.bin", Some("version https://git-lfs".into()), "pytorch_model.bin: "),
        ("model.safetensors", Some(String::new()), "model.safetensors: "),
    ];
    for (file, contents, words) in cases {
        let folder = tempfile::tempdir().unwrap();
        for entry in fs::read_dir(fixture("like_codet5")).unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
        }
        let path = folder.path().join(file);
        contents.map_or_else(|| fs::remove_file(&path), |contents| fs::write(&path, contents)).unwrap();
        assert_refused(T5::pretrained(folder.path().to_str().unwrap(), &|_, _| true), words);
    }
    assert_refused(T5::pretrained("./no such folder", &|_, _| true), "neither a folder nor a name");
}

/// Runs itself in new processes, whose hub is a server of its own.
#[test]
fn a_name_is_downloaded_once() {
    const IS_CHILD: &str = "RETORT_TEST_OWN_HUB";
    if std::env::var_os(IS_CHILD).is_some() {
        return compare(&fixture("like_codet5.json"), |name| format!("tests/{name}"));
    }
    let (listener, home) = (TcpListener::bind("127.0.0.1:0").unwrap(), tempfile::tempdir().unwrap());
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    let (asked, requests) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let path =
                head[0].split(' ').nth(1).unwrap().replace("/tests/like_codet5/resolve/main", "like_codet5");
            let (status, body) = fs::read(fixture(&path)).map_or((404, Vec::new()), |body| (200, body));
            asked.send(path).unwrap();
            let head =
                format!("HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
            stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
        }
    });
    for expected in [6, 0] {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child
            .args(["--exact", "pretrained::a_name_is_downloaded_once"])
            .env(IS_CHILD, "1")
            .env("NO_PROXY", "*");
        let output =
            child.env("HF_ENDPOINT", &endpoint).env("HF_HOME", home.path()).env_remove("HF_TOKEN").output();
        let report = String::from_utf8(output.unwrap().stdout).unwrap();
        assert!(report.contains("1 passed"), "{report}");
        assert_eq!(requests.try_iter().count(), expected);
    }
}
