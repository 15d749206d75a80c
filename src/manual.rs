//! The manual's Rust blocks, as doctests. `tests/manual` tries its other blocks.

#[doc = include_str!("../docs/agents.md")]
struct Agents;

#[doc = include_str!("../docs/datasets.md")]
struct Datasets;

#[doc = include_str!("../docs/environments.md")]
struct Environments;

#[doc = include_str!("../docs/installing.md")]
struct Installing;

#[cfg(feature = "train")]
mod with_training {
    #[doc = include_str!("../docs/t5.md")]
    struct T5;

    #[doc = include_str!("../docs/training.md")]
    struct Training;
}
