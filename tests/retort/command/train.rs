use super::Folder;

const RUN: &str =
    "train ppo --env MiniGrid-Empty-Random-5x5-v0 --steps 40k --lanes 32 --horizon 16 --reports 8";

#[cfg(not(feature = "train"))]
#[test]
fn a_build_that_cannot_train_names_the_feature() {
    for line in [RUN, "train", "train --help"] {
        assert!(Folder::new().run(line, 2).1.contains("--features train"));
    }
}

#[cfg(all(unix, feature = "train"))]
#[test]
fn a_run_that_is_interrupted_and_then_killed_ends_as_an_unbroken_one() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let folder = Folder::new();
    let report = folder.json(&format!("{RUN} --out whole.onnx --threads 1"));
    assert!(report["best"]["held_out"]["mean_return"].as_f64().unwrap() > 0.8, "{report}");
    assert!(folder.json("run whole.onnx --env MiniGrid-Empty-Random-5x5-v0 --episodes 50")["solved"] == 1.0);

    for (option, signal, status) in [("--snapshots", "INT", Some(130)), ("--resume", "KILL", None)] {
        let mut command = folder.command(&format!("{RUN} --out broken.onnx {option}"));
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        assert!(lines.any(|line| line.contains("held out")));
        Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().code(), status);
    }
    let (_, progress) = folder.run(&format!("{RUN} --out broken.onnx --resume"), 0);
    assert!(progress.contains("Resuming after") && !progress.contains("after 0 steps"), "{progress}");
    for kind in ["onnx", "csv", "checkpoint"] {
        let read = |name: &str| std::fs::read(folder.0.path().join(name).with_extension(kind)).unwrap();
        assert!(read("whole") == read("broken"), "the {kind} files differ");
    }
    folder.run("run broken.5120.onnx --env MiniGrid-Empty-Random-5x5-v0 --episodes 1 --actions sampled", 0);
}

#[cfg(feature = "train")]
#[test]
fn an_earlier_runs_files_are_replaced_only_on_request() {
    let (folder, brief) = (Folder::new(), "train accel --steps 1 --levels 10 --horizon 8");
    folder.write("other.csv", "mine");
    folder.write("other.checkpoint", "mine");
    for (line, cause) in [
        (RUN.into(), "agent.onnx exists"),
        (format!("{brief} --out other.onnx"), "other.csv exists"),
        (format!("{brief} --resume"), "cannot resume from agent.checkpoint"),
        (format!("{brief} --out other.onnx --resume"), "other kind of file"),
        (format!("{brief} --out other.csv --overwrite"), "must end in .onnx"),
        (format!("{brief} --out nowhere/a.onnx"), "cannot write nowhere/a.onnx"),
        (format!("{brief} --out other.onnx --overwrite --lanes 5"), "5 lanes"),
    ] {
        let (out, err) = folder.run(&line, 2);
        assert!(out.is_empty() && err.contains(cause), "{line}: {err}");
    }
    assert_eq!([folder.read("other.csv"), folder.read("other.checkpoint")], ["mine"; 2]);
    folder.run(&format!("{brief} --out other.onnx --overwrite"), 0);
    assert!(folder.read("other.csv").starts_with("steps,"));
    assert!(folder.run(&format!("{brief} --out other.onnx --resume --seed 1"), 2).1.contains("`seed: 1`"));
}
