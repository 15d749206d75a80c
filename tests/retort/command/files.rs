//! Files as people type and save them give the same result, or a message that names the cause.

use super::Folder;
use crate::support::FOLLOWER;

macro_rules! fixture {
    ($name:literal) => {
        include_bytes!(concat!("../../../oracles/tests/fixtures/", $name))
    };
}

const LIBRARY: &str = include_str!("../paper/samples/library.toml");
const LISP: &str =
    "(lambda (lambda\n (if (eq-obj? (get $1 2 1) wall-obj) (action \"left\") forward-action)))";
const LEVEL: &str = "max_steps = 9\nb = blue ball\n>..G\n.b..";
const DESCRIPTION: &str = "model = \"small.onnx\"\ntrace = \"steps.jsonl\"\ninputs.obs.divide_by = 10";
const RUN_DESCRIBED: &str =
    "run a.toml --env MAZE --episodes 1 --actions greedy --env-arg max_steps=5 --json";

/// Each sort of file: its name, its text, and a command that reads it.
fn sorts() -> [(&'static str, &'static str, &'static str); 6] {
    [
        ("a.policy", FOLLOWER, "export a.policy --to rules --out out.policy"),
        ("a.lisp", LISP, "export a.lisp --to rules --out out.policy"),
        ("a.txt", LEVEL, "run follower.policy --env a.txt --episodes 1 --json"),
        ("a.toml", DESCRIPTION, RUN_DESCRIBED),
        ("steps.jsonl", str::from_utf8(fixture!("accel.jsonl")).unwrap(), RUN_DESCRIBED),
        ("library.toml", LIBRARY, "dream --library library.toml --count 5 --out out.jsonl"),
    ]
}

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("small.onnx", fixture!("accel_unscaled.onnx"));
    sorts().into_iter().for_each(|(name, text, _)| folder.write(name, text));
    folder
}

/// What a command prints and writes.
#[track_caller]
fn result(folder: &Folder, line: &str) -> String {
    let (printed, _) = folder.run(line, 0);
    line.split_once("--out ").map_or(printed, |(_, out)| folder.read(out))
}

#[test]
fn a_mark_line_ends_tabs_and_blank_lines_change_nothing() {
    let folder = folder();
    for (name, text, line) in sorts() {
        let (expected, text) = (result(&folder, line), text.replace('\r', ""));
        let typed = text.replace(" = ", "\t=\t").replacen('\n', "\r", 1).replace('\n', " \t\r\n\r\n\t");
        folder.write(name, format!("\u{feff}\r\n{typed}"));
        assert_eq!(result(&folder, line), expected, "{name}");
    }
}

#[test]
fn other_encodings_and_lookalikes_are_named() {
    let folder = folder();
    for (name, text, line) in sorts() {
        let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        let mut variants = vec![
            (utf16(&format!("\u{feff}{text}")), "line 1 is not UTF-8; save the file as UTF-8"),
            (utf16(text), "UTF-8"),
            ([b"\ncaf\xe9", text.as_bytes()].concat(), "line 2 is not UTF-8"),
        ];
        let slips = [("\"", "“", "curly quote"), ("->", "→", "write `->`"), ("..G", "…", "three dots")];
        let slips = slips.into_iter().filter(|(plain, ..)| text.contains(plain));
        variants.extend(slips.map(|(plain, typed, cause)| (text.replace(plain, typed).into(), cause)));
        if name.ends_with(".toml") {
            variants.push((text.replace(" = ", "\u{a0}= ").into(), "special space"));
        }
        for (bytes, cause) in variants {
            folder.write(name, bytes);
            let (_, error) = folder.run(line, 2);
            assert!(error.contains(name) && error.contains(cause), "{name} lacks `{cause}`: {error}");
        }
        folder.write(name, text);
    }
}

#[test]
fn names_may_have_accents_in_either_form_and_extensions_any_case() {
    let folder = folder();
    let expected = result(&folder, RUN_DESCRIBED);
    for word in ["café", "cafe\u{301}"] {
        std::fs::create_dir_all(folder.0.path().join(word)).unwrap();
        folder.write(&format!("{word}/{word}.ONNX"), fixture!("accel_unscaled.onnx"));
        folder.write("a.toml", DESCRIPTION.replace("\"small.onnx\"", &format!("'{word}\\{word}.ONNX'")));
        assert_eq!(result(&folder, RUN_DESCRIBED), expected);

        folder.write(
            &format!("{word}.Policy"),
            format!("let {word} = WALL Ahead\nIf {word} -> left\notherwise -> right"),
        );
        folder.write(&format!("{word}.TXT"), LEVEL);
        let line = format!("export {word}.Policy --env {word}.TXT --to rules --out {word}.POLICY");
        assert!(result(&folder, &line).starts_with(&format!("let {word} = wall ahead")));
    }
    folder.write("a.policy", "let café = wall ahead\nif cafe\u{301} -> left\notherwise -> right");
    assert!(folder.run("run a.policy", 2).1.contains("an accent stored apart from its letter"));
    folder.write("a.toml", "model = \"models\\net.onnx\"");
    assert!(folder.run("run a.toml", 2).1.contains("write the path in single quotes"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_path_need_not_be_utf_8() {
    use std::os::unix::ffi::OsStrExt;

    let (folder, name) = (folder(), |bytes| std::ffi::OsStr::from_bytes(bytes));
    std::fs::write(folder.0.path().join(name(b"caf\xe9.policy")), FOLLOWER).unwrap();
    let mut export = folder.command("export --to lisp");
    assert!(
        export
            .args([&b"caf\xe9.policy"[..], b"--out", b"caf\xe9.lisp"].map(name))
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(folder.0.path().join(name(b"caf\xe9.lisp")).exists());
}

#[test]
fn the_binding_and_the_return_are_shown_before_a_miswired_agent_is_refused() {
    let folder = Folder::new();
    folder.write("swapped.toml", "model = \"agent.onnx\"\n[inputs.image]\ntranspose = true");
    let (_, notes) = folder.run("distill --oracle swapped.toml --env-arg max_steps=40", 2);
    let parts =
        ["<- image as [y, x, channel]", " greedy, ", " sampled (random play", "no better than", "x/y swap"];
    let places = parts.map(|part| notes.find(part));
    assert!(places[0].is_some() && places.is_sorted(), "{notes}");
}
