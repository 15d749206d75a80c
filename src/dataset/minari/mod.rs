//! Exchange with Minari, whose datasets are a folder `data` with a JSON file and an HDF5 file in it.

mod arrays;
mod env_spec;
mod export;
mod import;
mod python_json;
mod spaces;

use super::DatasetError;

const FOLDER: &str = "data";
const METADATA: &str = "metadata.json";
const EPISODES: &str = "main_data.hdf5";

// What Minari has no place for goes under these names, so that a round trip is exact.
const HEADER_KEY: &str = "retort_header";
const START: &str = "retort_start";
const SOLVED: &str = "retort_solved";
const BEST_ACTIONS: &str = "retort_best_actions";
const SCORES: &str = "retort_scores";

fn refusal(fault: impl ToString) -> DatasetError {
    DatasetError::Minari(fault.to_string())
}
