//! The `retort` command.

fn main() -> std::process::ExitCode {
    retort_rl::cli::run(std::env::args_os().collect()).into()
}
