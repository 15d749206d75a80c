//! Tasks and their programs as files that the other commands open.

use std::path::Path;

use retort_policies::Notation;
use serde_json::json;

use super::Imitation;
use crate::output::replace;
use crate::{DatasetWriter, Error, Header, Runner};

impl Imitation<'_> {
    /// Writes each task into a folder: `task-0001.retort`, a dataset of its steps, and if it was solved its smallest
    /// program as `task-0001.lisp` and `task-0001.policy`. `tasks.json` lists them all, with every program kept.
    ///
    /// `header` is that of the dataset that the tasks were cut from.
    pub fn save(&self, folder: &Path, header: &Header, runner: &Runner) -> Result<(), Error> {
        let (mut header, mut index) = (header.clone(), Vec::new());
        header.scores = None;
        for (number, (task, solution)) in (1..).zip(self.tasks.iter().zip(&self.solutions)) {
            runner.go_on()?;
            let name = format!("task-{number:04}");
            let file = |extension: &str| folder.join(&name).with_extension(extension);
            let mut writer = DatasetWriter::create(file("retort"), &header)?;
            // The seed would replay the episode from its start, which is not where a later task begins.
            writer.push_with_seed(&task.steps, (task.start == 0).then_some(task.steps.seed))?;
            writer.finish()?;
            if let Some((body, program)) = solution.programs.first() {
                let source = format!("{}, episode {} from step {}", header.oracle, task.episode, task.start);
                let program = program.clone().with_source(Some(source));
                // The method's own term, which may call library functions, stands in place of the printed rules.
                let lisp =
                    program.to_file_text(Notation::Lisp)?.replacen(&program.to_lisp(), &body.to_lisp(), 1);
                replace(file("lisp"), lisp)?;
                replace(file("policy"), program.to_file_text(Notation::Rules)?)?;
            }
            index.push(json!({
                "name": name,
                "episode": task.episode,
                "start": task.start,
                "steps": task.steps.steps(),
                "solvable": solution.solvable,
                "tests": solution.programs.first().map(|(_, program)| program.size()),
                "proved_smallest": solution.proved_smallest,
                "programs": solution.programs.iter().map(|(body, _)| body.to_lisp()).collect::<Vec<_>>(),
            }));
        }
        let index = format!("{:#}\n", json!({"format": 1, "tasks": index}));
        replace(folder.join("tasks.json"), index)
    }
}
