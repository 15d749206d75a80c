use super::*;

const IMITATE: &str = "imitate --data walks.retort --length 6 --samples 8 --effort 0.002";
const LEARN: &str =
    "learn --oracle follower.policy --env MAZE --episodes 2 --min-return 0 --max-length 6 --effort 0.001";

fn with_walks() -> Folder {
    let folder = Folder::new();
    folder.run("record --oracle follower.policy --env MAZE --episodes 1 --out walks.retort", 0);
    folder
}

#[test]
fn imitate_has_a_model_built_in_for_each_method() {
    let folder = with_walks();
    for method in ["libt5", "dreamcoder"] {
        let (out, err) = folder.run(&format!("{IMITATE} --method {method} --json"), 0);
        let score: Value = out.parse().unwrap();
        assert!(score["solved"].as_f64().unwrap() > score["solvable"].as_f64().unwrap() / 2.0, "{score}");
        assert_eq!(err.contains("device: cpu"), method == "libt5");
    }
    for (options, reason) in [
        ("--method libt5 --device cuda", "not available"),
        ("--method libt5 --model nowhere", "model.json"),
        ("--method dreamcoder --model nowhere", "recognizer.onnx"),
        ("--method libt5 --library library.toml", "its own library"),
        ("--method search --model nowhere", "--model is for"),
    ] {
        assert!(folder.run(&format!("{IMITATE} {options}"), 2).1.contains(reason), "{options}");
    }
}

#[cfg(not(feature = "train"))]
#[test]
fn what_needs_training_names_the_feature() {
    let folder = with_walks();
    for line in [format!("{LEARN} --all"), format!("{IMITATE} --method untrained"), "train t5".into()] {
        assert!(folder.run(&line, 2).1.contains("--features train"), "{line}");
    }
}

#[cfg(feature = "train")]
#[test]
fn learn_trains_again_as_the_library_grows_and_imitate_opens_the_run() {
    let folder = with_walks();
    let line = format!("{LEARN} --method codet5,libt5 --dreams 3k --epochs 1 --width 16 --samples 30");
    let runs = folder.json(&line)["runs"].clone();
    assert_eq!((&runs[0]["name"], &runs[0]["functions"]), (&"codet5".into(), &0.into()));
    assert!(runs[1]["functions"].as_u64().unwrap() > 0);
    assert_ne!(
        folder.read("learned/libt5/model-3/model.json"),
        folder.read("learned/codet5/model-1/model.json")
    );
    assert_eq!(folder.json(&line)["runs"], runs);
    assert!(
        folder.json(&format!("{IMITATE} --method libt5 --model learned/libt5"))["tasks"].as_u64() > Some(0)
    );
}

#[cfg(all(unix, feature = "train"))]
#[test]
fn training_a_t5_that_is_interrupted_ends_as_an_unbroken_run() {
    use std::io::{BufRead, BufReader};

    let (folder, train) = (Folder::new(), "train t5 --dreams 3k --epochs 2 --width 16");
    folder.run(&format!("{train} --out whole --threads 1"), 0);
    let mut child = folder.command(&format!("{train} --out broken")).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains("loss")));
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));

    assert!(folder.run(&format!("{train} --out broken"), 2).1.contains("--resume"));
    assert!(folder.run(&format!("{train} --out broken --resume --seed 1"), 2).1.contains("checkpoint"));
    folder.run(&format!("{train} --out broken --resume"), 0);
    assert_eq!(folder.read("broken/model.json"), folder.read("whole/model.json"));
}

#[cfg(feature = "pretrained")]
#[test]
fn a_hugging_face_checkpoint_is_trained_on_text_and_writes_valid_programs() {
    let (folder, train) = (with_walks(), "train t5 --dreams 8 --epochs 1 --paper-settings --pretrained tiny");
    std::fs::create_dir(folder.0.path().join("tiny")).unwrap();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/train/tests/t5/fixtures/like_codet5"))
        .unwrap()
    {
        let file = file.unwrap();
        folder.write(&format!("tiny/{}", file.file_name().display()), std::fs::read(file.path()).unwrap());
    }
    // That tokenizer lacks some letters, and this one has them all.
    assert!(folder.run(train, 2).1.contains("cannot tell"));
    let letters = ('a'..='z').chain('0'..='9').chain("-?.Ġ".chars()).map(String::from);
    let pieces =
        ["<pad>", "<s>", "</s>", "<unk>", "<mask>", "22"].map(String::from).into_iter().chain(letters);
    folder.write("tiny/vocab.json", pieces.zip(0..).collect::<Value>().to_string());
    folder.write("tiny/merges.txt", "#version: 0.2\n2 2\n");
    folder.run(train, 0);
    // A third of all valid programs take the action of a single step.
    let score = folder.json(
        "imitate --data walks.retort --length 1 --keep-uniform --method codet5 --model t5 --samples 20",
    );
    assert!(score["solved"].as_f64().unwrap() > 0.5, "{score}");
}
