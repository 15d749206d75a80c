//! Training for Retort: recurrent PPO, the ACCEL curriculum, T5, DreamCoder's recognition network, and export to
//! ONNX.
//!
//! A [`Trainer`], a [`T5Trainer`] or a [`RecognizerTrainer`] advances one update at a time. It touches no
//! file: checkpoints and models are bytes.
//!
//! ```
//! use retort_train::{Settings, Task, Trainer};
//!
//! let task = Task::Env(retort_envs::make("MiniGrid-Empty-5x5-v0", &[])?);
//! let settings = Settings { steps: 1024, lanes: 32, horizon: 16, ..Settings::default() };
//! let mut trainer = Trainer::new(task, settings, 1)?;
//! while !trainer.is_finished() {
//!     trainer.advance()?;
//! }
//! assert_eq!(trainer.steps(), 1024);
//! let onnx: Vec<u8> = trainer.best().to_onnx();
//! # Ok::<(), retort_train::TrainError>(())
//! ```

mod accel;
mod adam;
mod agent;
mod checkpoint;
mod course;
mod error;
mod held_out;
mod math;
mod network;
mod ppo;
mod recognizer;
mod report;
mod seeds;
mod settings;
mod t5;
mod trainer;

pub use agent::{Agent, Decision, Memory};
pub use checkpoint::read_checkpoint;
pub use course::{Course, Optimiser, Progress};
pub use error::TrainError;
pub use network::Architecture;
pub use recognizer::{Choice, Lesson, RecognizerTrainer};
pub use report::{Report, Score};
pub use settings::{Accel, Settings, Task};
pub use t5::{Examples, T5, T5Trainer};
pub use trainer::Trainer;
