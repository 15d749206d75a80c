//! Lisp, and the settings after it.

#![no_main]

use retort_fuzz::programs::{check, seed_corpus};
use retort_fuzz::seed;
use retort_rl::policies::Notation::Lisp;

const FUNCTIONS: [&str; 2] = [
    "(lambda (lambda (#(lambda (lambda (if (eq-obj? (get $1 2 $0) wall-obj) left-action forward-action))) $1 1)))",
    "(lambda (lambda (if (#(lambda (lambda ($1 ($1 $0)))) not (eq-direction? $0 direction-1)) (action \"left\") \
     ((if (step-above? 2) (set-mode \"a\") (lambda $0)) right-action))))",
];

libfuzzer_sys::fuzz_target!(
    init: {
        seed_corpus(Lisp);
        FUNCTIONS.into_iter().for_each(seed);
    },
    |input: &[u8]| check(&String::from_utf8_lossy(input), Lisp)
);
