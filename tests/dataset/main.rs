//! Datasets, through the library and the command.

mod command;
mod damage;
mod forgery;
mod minari;
mod recording;
mod round_trip;
mod samples;
mod support;
