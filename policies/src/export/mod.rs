//! Programs in other languages.

mod python;
