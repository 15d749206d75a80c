//! Input past each limit of `docs/limits.md` is refused by name, in little memory.

use std::fs::{self, File};
use std::process::Command;

use serde_json::{Value, json};

use super::Folder;

const LIBRARY: &str = include_str!("../paper/samples/library.toml");
const HUGE: &str = "18446744073709551615";

impl Folder {
    /// Runs in 600 MB of address space. That is less than mimalloc would reserve, so it maps only what it uses.
    #[track_caller]
    fn capped(&self, line: &str, status: i32) -> String {
        let (retort, mut shell) = (self.command(line), Command::new("sh"));
        shell.current_dir(&self.0).args(["-c", "ulimit -v 600000 && exec \"$0\" \"$@\""]);
        let output = shell.arg(retort.get_program()).args(retort.get_args()).output().unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}: {error:.2000}");
        error
    }

    #[track_caller]
    fn refuses(&self, line: &str, cause: &str) {
        let error = self.capped(line, 2);
        assert!(error.contains(cause), "{line} lacks `{cause}`: {error:.2000}");
    }

    #[track_caller]
    fn refuses_file(&self, name: &str, contents: impl AsRef<[u8]>, line: &str, cause: &str) {
        self.write(name, contents);
        self.refuses(line, cause);
    }
}

#[test]
fn a_file_that_is_too_large_or_has_no_end_is_not_read() {
    let folder = Folder::new();
    folder.write("traced.toml", "model = 'agent.onnx'\ntrace = 'a.jsonl'");
    folder.run("record --oracle follower.policy --env MAZE --episodes 1 --out runs", 0);
    let imitate = "imitate --data runs --length 5 --method";
    for (name, line, cause) in [
        ("a.policy", "run a.policy", "limit of 1 MiB"),
        ("a.lisp", "run a.lisp", "limit of 1 MiB"),
        ("a.txt", "run random --env a.txt", "limit of 1 MiB"),
        ("a.toml", "run a.toml", "limit of 4 MiB"),
        ("a.jsonl", "run traced.toml", "limit of 64 MiB"),
        ("a.onnx", "run a.onnx", "limit of 2048 MiB"),
        ("b.toml", "dream --library b.toml --out out.jsonl", "limit of 4 MiB"),
        ("a.retort", "dataset info a.retort", "not a Retort dataset"),
        ("a/metadata.json", "dataset import a --out out", "limit of 64 MiB"),
        ("b/checkpoint.json", &format!("{imitate} libt5 --model b"), "limit of 256 MiB"),
        ("c/recognizer.onnx", &format!("{imitate} dreamcoder --model c"), "limit of 2048 MiB"),
        ("d/model.json", &format!("{imitate} libt5 --model d"), "limit of 64 MiB"),
    ] {
        let path = folder.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path.with_file_name("library.toml"), LIBRARY).unwrap();
        File::create(&path).unwrap().set_len(3 << 30).unwrap();
        folder.refuses(line, cause);

        fs::remove_file(&path).unwrap();
        std::os::unix::fs::symlink("/dev/zero", &path).unwrap();
        folder.refuses(line, "not a regular file");

        fs::remove_file(&path).unwrap();
        assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
        folder.refuses(line, "not a regular file");
    }
}

#[test]
fn programs_that_nest_or_multiply() {
    let folder = Folder::new();
    let numbered = |count: usize, line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
    let doubling = |first: &str| {
        let lines = numbered(60, &|level| format!("let a{} = a{level} and a{level}\n", level + 1));
        format!("let {first} = wall ahead\nlet a0 = {first}\n{lines}")
    };
    let footer = |actions: usize, features: usize| {
        let actions = numbered(actions, &|at| format!("'a{at}',"));
        let features = numbered(features, &|at| format!("{{name = 'f{at}', field = 'f'}},"));
        format!(
            "otherwise -> a0\n---\nformat = 1\n[vocabulary]\ndictionary = true\nactions = [{actions}]\nfeatures = [{features}]"
        )
    };
    for (text, cause) in [
        (format!("if {}", "(".repeat(1_000_000)), "limit of 48 levels of nesting"),
        ("if wall ahead:\n".repeat(50_000), "limit of 48 levels of nesting"),
        ("if wall ahead -> left\n".repeat(257), "limit of 256 rules"),
        (doubling("a"), "limit of 4096 tests"),
        (doubling(&"a".repeat(500_000)), "limit of 1000 bytes in a name"),
        (footer(1, 1).replace("f0", &"f".repeat(1001)), "limit of 1000 bytes in a name"),
        (numbered(16, &|mode| format!("if wall ahead -> left, set mode m{mode}\n")), "at most 16 modes"),
        (footer(256, 1), "1 to 255 actions"),
        (footer(1, 1025), "more than 1024 features"),
        (format!("otherwise -> left\n---\nformat = {}", "[".repeat(100_000)), "recurs"),
    ] {
        folder.refuses_file("a.policy", text, "run a.policy", cause);
    }
    // Church numerals, which would apply `not` 2^65536 times.
    let tower = "(lambda (lambda ($1 ($1 $0)))) ".repeat(5) + "not (eq-direction? $0 direction-0)";
    let tower = format!("(lambda (lambda (if ({tower}) left-action right-action)))");
    for (text, cause) in [("(".repeat(1_000_000), "limit of 400 levels"), (tower.clone(), "past the limits")]
    {
        folder.refuses_file("a.lisp", text, "run a.lisp", cause);
    }
    let function = |at: usize, lisp: &str| format!("[[function]]\nname = 'f{at}'\nlisp = '{lisp}'\n");
    let ifs =
        "(if (eq-obj? (get $1 2 1) wall-obj) left-action ".repeat(40) + "right-action" + &")".repeat(40);
    for (functions, cause) in [
        (function(0, &tower), "function \"f0\""),
        (
            numbered(1000, &|at| function(at, "(lambda (lambda (eq-direction? $0 direction-0)))")),
            "at most 1000 functions",
        ),
        (numbered(900, &|at| function(at, &format!("(lambda (lambda {ifs}))"))), "200000 symbols"),
    ] {
        let library = format!("{LIBRARY}\n{functions}");
        folder.refuses_file("a.toml", library, "dream --library a.toml --out out.jsonl", cause);
    }
}

#[test]
fn levels_descriptions_and_traces() {
    let folder = Folder::new();
    for (text, cause) in [
        (format!(">{}", ".".repeat(1_000_000)), "at most 255x255 cells"),
        (format!(">{}", "\n.".repeat(500_000)), "at most 255x255 cells"),
        ("agent_view_size = 33\n>G".into(), "from 3 to 31"),
    ] {
        folder.refuses_file("a.txt", text, "run random --env a.txt", cause);
    }
    folder.write("a.jsonl", format!("{{\"observation\": {}", "[".repeat(1_000_000)));
    for (text, cause) in [
        (format!("inputs.image.constant = {}", "[".repeat(100_000)), "recurs"),
        ("inputs.image.shape = [99999999999, 5, 5, 3]".into(), "more than"),
        ("inputs.image.stack = { depth = 1025, axis = 'last', padding = 'zeros' }".into(), "from 1 to 1024"),
        (format!("inputs.image.channels = {:?}", [0; 65]), "from 1 to 64"),
        ("trace = 'a.jsonl'".into(), "recursion limit"),
    ] {
        folder.refuses_file("a.toml", format!("model = 'agent.onnx'\n{text}"), "run a.toml", cause);
    }
}

#[test]
fn a_dataset_whose_header_claims_absurd_sizes() {
    let (folder, sample) = (Folder::new(), include_bytes!("../../dataset/samples/mixed.retort"));
    let length = u32::from_le_bytes(sample[32..36].try_into().unwrap()) as usize;
    let header: Value = serde_json::from_slice(&zstd::decode_all(&sample[48..][..length]).unwrap()).unwrap();
    let edited = |pointer: &str, value: Value| {
        let mut header = header.clone();
        *header.pointer_mut(pointer).unwrap() = value;
        let frame = zstd::bulk::compress(header.to_string().as_bytes(), 1).unwrap();
        let entry = [frame.len() as u32, crc32fast::hash(&frame)].map(u32::to_le_bytes).concat();
        [&sample[..32], &entry, &entry, &frame, &frame].concat()
    };
    for (file, cause) in [
        ([&sample[..32], &[0xff; 16]].concat(), "the limit is 16 MiB"),
        (edited("/oracle", "a".repeat(16 << 20).into()), "at most 16 MiB"),
        (edited("/spaces/fields/3/space/box/shape", [1 << 30, 1 << 30].into()), "past 16 MiB"),
        (
            edited("/spaces/fields", vec![header["spaces"]["fields"][3].clone(); 1025].into()),
            "over 1024 fields",
        ),
    ] {
        folder.refuses_file("a.retort", file, "dataset info a.retort", cause);
    }
}

#[test]
fn numbers_in_options_and_keywords() {
    let folder = Folder::new();
    folder.run("record --oracle follower.policy --env MAZE --episodes 1 --out runs", 0);
    for (line, cause) in [
        ("run random --episodes HUGE", "1 to 100000000"),
        ("distill --oracle follower.policy --episodes HUGE", "1 to 100000000"),
        ("record --oracle random --out more --episodes HUGE", "1 to 100000000"),
        ("explain follower.policy --out a.html --episodes HUGE", "1 to 100000000"),
        ("run random --episodes 1HUGE", "too large"),
        ("run random --seed HUGE", "from 2^63 on"),
        ("run random --env-arg size=257", "to 255"),
        ("run random --env-arg size=HUGE", "to 255"),
        ("run random --env-arg agent_view_size=HUGE", "from 3 to 31"),
        ("run random --env-arg max_steps=HUGE", "from 1 to 2147483647"),
        ("run random --env CartPole-v1 --env-arg max_episode_steps=HUGE", "from 1 to 2147483647"),
        ("dream --out a.jsonl --count HUGE", "up to 2000000"),
        ("dream --out a.jsonl --depth 17", "1 to 16"),
        ("imitate --data runs --length 5 --samples 4097", "1..=4096"),
        ("learn --oracle follower.policy --episodes 1 --max-length HUGE", "5 to 1000 steps"),
    ] {
        folder.refuses(&line.replace("HUGE", HUGE), cause);
    }
}

#[cfg(feature = "train")]
#[test]
fn numbers_and_checkpoints_for_training() {
    let folder = Folder::new();
    File::create(folder.0.path().join("a.checkpoint")).unwrap().set_len(9 << 30).unwrap();
    for (line, cause) in [
        ("ppo --env MAZE --out a.onnx --steps 1125899906842625", "1 to 2^50"),
        ("accel --out a.onnx --lanes HUGE --horizon HUGE", "1 to 2^20"),
        ("accel --out a.onnx --levels HUGE", "1 to 1,000,000 levels"),
        ("accel --out a.onnx --edits 1001", "0 to 1,000"),
        ("accel --out a.onnx --resume", "limit of 8192 MiB"),
        ("t5 --width 1048576", "up to 1024"),
    ] {
        folder.refuses(&format!("train {}", line.replace("HUGE", HUGE)), cause);
    }
}

#[test]
fn exchange_with_minari() {
    let folder = Folder::new();
    let record =
        "record --oracle spinner.policy --env MiniGrid-Empty-5x5-v0 --env-arg max_steps=1 --episodes";
    folder.run(&format!("{record} 270000 --out many"), 0);
    folder.refuses("dataset export many --to minari --out many-v0", "the limit is 4 GiB");

    folder.run(&format!("{record} 1 --out one"), 0);
    folder.run("dataset export one --to minari --out one-v0", 0);
    let metadata: Value = folder.read("one-v0/data/metadata.json").parse().unwrap();
    let discrete = |values: u64| json!({"type": "Discrete", "n": values});
    for (key, space, cause) in [
        ("action_space", discrete(1 << 40), "n at most 65536"),
        ("observation_space", json!({"subspaces": vec![discrete(65_536); 1000]}), "over 1048576 values"),
    ] {
        let mut edited = metadata.clone();
        edited[key] = space.to_string().into();
        folder.refuses_file(
            "one-v0/data/metadata.json",
            edited.to_string(),
            "dataset import one-v0 --out back",
            cause,
        );
    }
}

/// Only playing shows this, and the steps so far take too much memory for the cap.
#[test]
fn an_episode_that_does_not_end() {
    let (_, error) = Folder::new().run("run spinner.policy --env-arg max_steps=20000000 --episodes 1", 2);
    assert!(error.contains("not ended after 10000000 steps"), "{error}");
}

#[test]
fn any_number_of_threads_may_be_asked_for() {
    let folder = Folder::new();
    let line = "run random --env MAZE --env-arg max_steps=1 --episodes 100000 --threads";
    assert_eq!(folder.json(&format!("{line} {HUGE}")), folder.json(&format!("{line} 1")));
    // No thread with such a stack can be started.
    let output =
        folder.command(&format!("{line} 2")).env("RUST_MIN_STACK", (1u64 << 60).to_string()).output();
    assert!(output.as_ref().unwrap().status.success(), "{output:?}");
}
