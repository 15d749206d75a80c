//! Files as people save them.

use retort_policies::{Notation, Program, Vocabulary};

use crate::support::*;

const RULES: &str =
    "if wall ahead:\n    if direction is east -> left\n    otherwise -> right\notherwise -> forward";

#[test]
fn line_ends_marks_case_and_spacing_change_nothing() {
    let program = rules(RULES);
    for notation in [Notation::Rules, Notation::Lisp] {
        let clean = program.to_file_text(notation).unwrap();
        let (body, footer) = clean.split_once("\n\n").unwrap();
        for variant in [
            format!("\u{feff}{clean}"),
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            clean.replace('\n', "  \n\n"),
            clean.replace('\n', "\n  "),
            clean.trim_end().to_owned(),
            format!("{}\n{footer}", body.to_uppercase()),
            format!("{}\n{footer}", body.replace(' ', "\t\u{a0}")),
            body.to_owned(),
        ] {
            assert_eq!(parse_in(maze().spaces(), &variant, notation).unwrap(), program, "{variant}");
        }
    }
}

#[test]
fn loading_names_the_file_and_the_cause() {
    let (folder, vocabulary) = (tempfile::tempdir().unwrap(), Vocabulary::of(maze().spaces()).unwrap());
    let load = |name: &str, bytes: &[u8]| {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        Program::load(folder.path().join(name), &vocabulary).map_err(|error| error.to_string())
    };
    assert_eq!(load("é a.POLICY", RULES.as_bytes()).unwrap(), rules(RULES));
    assert!(
        load("a.txt", b"").unwrap_err().ends_with("a.txt: a policy file's name ends in .policy or .lisp")
    );
    assert!(load("b.policy", b"\xff\xfei\0f\0").unwrap_err().contains("UTF-8"));
    assert!(load("c.lisp", b"\n)").unwrap_err().contains("c.lisp: line 2, column 1"));
}
