use retort_rl::envs::{self, EnvSpec};
use retort_rl::policies::{Notation, Program, Vocabulary};
use retort_rl::{Episode, Player, Rollout, Runner, Seeds};

pub const SMALL_MAZE: &str = "MultiGrid-PerfectMazeSmall-v0";
pub const AGENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/agents/accel_small.onnx");
pub const FOLLOWER: &str =
    "if not wall right and last action forward -> right \n if not wall ahead -> forward \n otherwise -> left";
pub const SPINNER: &str = "otherwise -> left";

pub fn env(id: &str) -> EnvSpec {
    envs::make(id, &[]).unwrap()
}

pub fn program(env: &EnvSpec, rules: &str) -> Program {
    Program::parse(rules, Notation::Rules, &Vocabulary::of(env.spaces()).unwrap()).unwrap()
}

pub fn record(env: &EnvSpec, player: Player<'_>, episodes: usize, threads: usize) -> Vec<Episode> {
    let rollout = Rollout::new(env, player).keep_observations();
    rollout.play(Seeds::new(0, episodes).unwrap(), &Runner::new().threads(threads), Episode::clone).unwrap()
}
