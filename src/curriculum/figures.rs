//! The paper's Figure 3, its Tables 1 and 4 and its Figure 11, from the runs in a folder.

use std::path::Path;

use super::{Learned, graph, plot};
use crate::Error;
use crate::output::replace;

/// Writes `figure3.svg`, `figure3.csv` and `tables.md`, and in each run's own folder `library.toml` and `library.svg`.
///
/// It gathers every finished run in the folder that has the episodes and tasks of `latest`, and returns them.
pub fn write_figures(folder: &Path, latest: &Learned) -> Result<Vec<Learned>, Error> {
    let unreadable = |error| Error::unreadable(folder, error);
    let mut runs = Vec::new();
    for entry in folder.read_dir().map_err(unreadable)? {
        let own = entry.map_err(unreadable)?.path();
        if let Some(run) =
            Learned::load(&own)?.filter(|run| run.whole().is_some() && run.protocol == latest.protocol)
        {
            // Someone may have renamed the functions in a file that is there.
            let library = own.join("library.toml");
            if !library.exists() {
                replace(&library, run.library.to_file_text()?)?;
            }
            replace(own.join("library.svg"), graph::draw(&run.library))?;
            runs.push(run);
        }
    }
    runs.sort_by(|first, second| first.name.cmp(&second.name));
    replace(folder.join("figure3.svg"), plot::draw(&runs))?;
    replace(folder.join("figure3.csv"), values(&runs))?;
    replace(folder.join("tables.md"), tables(&runs))?;
    Ok(runs)
}

/// A name with nothing in it that a table could take for its own syntax.
fn plain(name: &str) -> String {
    name.chars().map(|letter| if letter.is_alphanumeric() || letter == '-' { letter } else { '_' }).collect()
}

fn values(runs: &[Learned]) -> String {
    let mut text = String::from("run,length,tasks,solvable,solved,mean_tests\n");
    for run in runs {
        for (length, score) in &run.scores {
            let length = length.map_or("whole".into(), |length| length.to_string());
            let tests = score.mean_tests.map_or(String::new(), |mean| format!("{mean:.2}"));
            text += &format!(
                "{},{length},{},{:.3},{:.3},{tests}\n",
                plain(&run.name),
                score.tasks,
                score.solvable,
                score.solved
            );
        }
    }
    text
}

fn tables(runs: &[Learned]) -> String {
    let mut text =
        String::from("## Table 1: functions in the library\n\n| Run | Rounds | Functions |\n|---|---|---|\n");
    for run in runs {
        text +=
            &format!("| {} | {} | {} |\n", plain(&run.name), run.rounds.len(), run.library.functions().len());
    }
    text += "\nOn their own agent, the paper's authors report 3 for search, 7 for DreamCoder and 114 for LibT5.\n\n\
        ## Table 4: whole episodes solved\n\n\
        | Run | Curriculum | Language | Solved | Solvable | Mean tests |\n|---|---|---|---|---|---|\n";
    for (run, score) in runs.iter().filter_map(|run| Some((run, run.whole()?))) {
        text += &format!(
            "| {} | {} | {} | {}/{tasks} | {}/{tasks} | {} |\n",
            plain(&run.name),
            if run.curriculum { "yes" } else { "no" },
            if run.memory { "the paper's, with memory" } else { "the paper's" },
            score.solved_tasks,
            score.solvable_tasks,
            score.mean_tests.map_or("-".into(), |mean| format!("{mean:.1}")),
            tasks = score.tasks,
        );
    }
    text + "\nWithout a curriculum, the authors report 0/14 for each of their four methods.\n"
}
