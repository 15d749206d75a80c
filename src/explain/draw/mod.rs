//! A walkthrough as pictures.

mod animation;
mod boards;
mod canvas;
mod plots;
mod strip;

pub(super) use canvas::Canvas;

use crate::Error;

/// Refuses more steps than a form can hold.
fn at_most(most: usize, steps: usize, form: &str) -> Result<(), Error> {
    match steps <= most {
        true => Ok(()),
        false => Err(Error::Setting(format!("{form} holds at most {most} steps, not {steps}"))),
    }
}
