//! Showing why a program acts, and where it parts from its oracle.
//!
//! A [`Tracer`](tracer::Tracer) takes the interpreter through an episode and gives a [`Run`](run::Run). One run
//! makes a [`Walkthrough`]; a survey of many episodes and the runs of a few make an [`Overview`].

mod captions;
mod column;
mod draw;
mod figures;
mod overview;
mod page;
mod reasoning;
mod recollection;
mod request;
mod run;
mod scenery;
mod source;
mod survey;
mod terminal;
mod tile;
mod tracer;
mod tracing;
mod walkthrough;

use std::path::Path;

use serde::Serialize;

pub use overview::{Overview, RuleUse};
pub use request::Explain;
pub use walkthrough::{ExplainedStep, Walkthrough};

use crate::{Error, OutputFile, Runner};

/// What [`Explain::save`] wrote. In JSON it is the one or the other.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Explained {
    /// A page.
    Overview(Box<Overview>),
    /// A strip, an animation or text.
    Walkthrough(Box<Walkthrough>),
}

impl Explain<'_> {
    /// Writes an `.html` page, a `.png` strip, a `.gif` animation or a `.txt` file, as the extension says.
    pub fn save(&self, path: &Path, runner: &Runner) -> Result<Explained, Error> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let file = OutputFile::replacing(path)?;
        let draw: fn(&Walkthrough, &Runner) -> Result<Vec<u8>, Error> = match extension.as_str() {
            "png" => Walkthrough::to_png,
            "gif" => Walkthrough::to_gif,
            "txt" => |walkthrough, _| Ok(walkthrough.to_text().into_bytes()),
            "html" | "htm" => {
                let overview = self.overview(runner)?;
                file.write(overview.to_html().as_bytes())?;
                return Ok(Explained::Overview(overview.into()));
            }
            _ => {
                let fault =
                    format!("cannot explain to {}: expected .html, .png, .gif or .txt", path.display());
                return Err(Error::Setting(fault));
            }
        };
        let walkthrough = self.walkthrough(runner)?;
        file.write(&draw(&walkthrough, runner)?)?;
        Ok(Explained::Walkthrough(walkthrough.into()))
    }
}
