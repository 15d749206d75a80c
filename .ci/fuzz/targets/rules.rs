//! Rule text, and the settings after it.

#![no_main]

use retort_fuzz::programs::{check, seed_corpus};
use retort_rl::policies::Notation::Rules;

libfuzzer_sys::fuzz_target!(init: seed_corpus(Rules), |input: &[u8]| {
    check(&String::from_utf8_lossy(input), Rules);
});
