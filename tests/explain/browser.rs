//! Writes pages, and has `click_through.py` use them in Chromium.

use std::process::Command;

use retort_rl::{Check, Explain, Runner};

use crate::command::{folder, retort};
use crate::support::*;

#[test]
#[ignore = "needs python3 with Playwright, and Chromium"]
fn pages_work_in_a_browser() {
    let scratch = folder();
    let (folder, maze) = (scratch.path(), "--env MultiGrid-PerfectMazeSmall-v0 --episodes 20");
    std::fs::write(folder.join("spinner.policy"), "if wall 2 ahead -> left \n otherwise -> right").unwrap();
    for (name, line) in [
        ("maze", format!("leftist.policy --oracle accel {maze}")),
        ("lisp", format!("figure-4.lisp {maze}")),
        ("long", "spinner.policy --oracle random --env MultiGrid-PerfectMazeXL-v0 --episodes 2".into()),
    ] {
        let overview = retort(folder, &format!("explain {line} --out {name}.html --json"), 0).0;
        let walkthrough = retort(folder, &format!("explain {line} --json"), 0).0;
        std::fs::write(folder.join(name).with_extension("json"), format!("[{overview}, {walkthrough}]"))
            .unwrap();
    }
    for (name, env) in [("plain.html", dial(false)), ("pictured.html", dial(true))] {
        let (own, oracle) = (policy(&env, &dial_rules(0.5)), policy(&env, &dial_rules(3.0)));
        let explain = Explain::checked_by(&own, Check::new(&env, oracle.program())).name(MARKUP).episodes(3);
        explain.save(&folder.join(name), &Runner::new()).unwrap();
    }
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/explain/click_through.py");
    assert!(Command::new("python3").arg(script).arg(folder).arg(MARKUP).status().unwrap().success());
}
