//! Exported Rust compiles without a warning, and takes the interpreter's actions, step for step.

use std::fs;
use std::process::Command;

use retort_envs::{Observation, Space};

use crate::export_cases::suites;
use crate::support::actions_on;

/// What each suite's fields are called in the exported `Observation`.
const MEMBERS: [&str; 3] = [
    "image, direction, mission",
    "numbers, grid, weather, order",
    "image, previous_action, action, memory_in, action_2, field_type, field_0",
];

/// A tuple of the fields.
fn literal(observation: Observation<'_>) -> String {
    let fields = observation.space().fields().iter().map(|field| {
        let values: Vec<f64> = (0..field.elements()).map(|index| observation.element(field, index)).collect();
        match field.space() {
            Space::View(_) => format!("b\"{}\"", observation.bytes(field).escape_ascii()),
            Space::Text(_) => format!("{:?}", observation.label(field.name()).unwrap()),
            Space::Discrete(_) => format!("{}_usize", values[0]),
            space if space.shape().is_empty() => format!("{:?}", values[0]),
            _ => format!("&{values:?}"),
        }
    });
    format!("({})", fields.collect::<Vec<_>>().join(", "))
}

#[test]
fn exported_programs_act_as_the_interpreter_does() {
    let folder = tempfile::tempdir().unwrap();
    let (mut modules, mut main, mut expected) = (String::new(), String::new(), Vec::new());
    for (suite, members) in suites(15, 6, 100).iter().zip(MEMBERS) {
        let steps = suite
            .episodes
            .iter()
            .map(|seen| format!("&[{}]", seen.iter().map(literal).collect::<Vec<_>>().join(",\n")));
        main += &format!("let episodes = [{}];\n", steps.collect::<Vec<_>>().join(",\n"));
        for program in &suite.programs {
            let module = format!("policy_{}", expected.len());
            fs::write(folder.path().join(format!("{module}.rs")), program.to_rust()).unwrap();
            modules += &format!("mod {module};\n");
            main += &format!(
                "let mut policy = {module}::Policy::new();
                println!(\"{{:?}}\", episodes.map(|steps| {{
                    policy.reset();
                    steps.map(|({members})| policy.act(&{module}::Observation {{ {members} }}))
                }}));\n"
            );
            let actions: Vec<_> =
                suite.episodes.iter().map(|seen| actions_on(program, &suite.spaces, seen)).collect();
            expected.push((format!("{actions:?}"), program.to_string()));
        }
    }
    fs::write(folder.path().join("main.rs"), format!("{modules}fn main() {{\n{main}}}")).unwrap();

    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--edition=2021", "--deny=warnings", "--out-dir"]).arg(folder.path());
    let built = rustc.arg(folder.path().join("main.rs")).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let printed =
        String::from_utf8(Command::new(folder.path().join("main")).output().unwrap().stdout).unwrap();
    assert_eq!(printed.lines().count(), expected.len());
    for (line, (actions, program)) in printed.lines().zip(expected) {
        assert_eq!(line, actions, "{program}");
    }
}
