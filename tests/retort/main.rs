//! The library and the command, as their users call them.

mod check;
mod command;
mod distill;
mod hard;
#[path = "../../benches/main_job/memory_agent.rs"]
mod memory_agent;
mod paper;
mod programs;
mod repairs;
mod rollout;
mod support;
mod thrift;
mod verify;
