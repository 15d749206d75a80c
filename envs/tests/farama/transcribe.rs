//! Retort's side of `compare.py`: for each line of standard input, a length and then that play's transcript.

mod play;

use std::error::Error;
use std::io::{Write, stdin, stdout};

fn main() -> Result<(), Box<dyn Error>> {
    for line in stdin().lines() {
        let transcript = play::transcript(&line?)?;
        stdout().write_all(&(transcript.len() as u64).to_le_bytes())?;
        stdout().write_all(&transcript)?;
    }
    Ok(stdout().flush()?)
}
