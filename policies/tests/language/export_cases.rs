//! The programs and episodes on which the Rust and ONNX exports are held to the interpreter.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Generator;
use retort_envs::{
    ActionSpace, BoxSpace, DType, Discrete, ObservationSpace, Observations, Space, Spaces, ViewSpace,
};
use retort_policies::{Atom, Condition, Decision, Notation, Program};

use super::support::*;

pub struct Suite {
    pub spaces: Spaces,
    pub programs: Vec<Program>,
    pub episodes: Vec<Observations>,
}

/// Suites with `random` programs each, besides those written out, and episodes of `steps` steps.
pub fn suites(random: u64, episodes: u64, steps: usize) -> [Suite; 3] {
    let mut rng = Generator::seed_from_u64(0);
    let mut scrambled =
        |spaces: &Spaces| (0..episodes).map(|_| scrambled_views(spaces, steps, &mut rng)).collect();
    let suite = |spaces: Spaces, written: &[&str], random: u64, episodes| {
        let written = written.iter().map(|text| parse_in(&spaces, text, Notation::Rules).unwrap());
        let programs = written.chain((0..random).map(|seed| in_rotation(&spaces, seed)));
        let source = "*/ \"\n compile_error!(\"\u{202e}\");";
        let programs = programs.map(|program| program.with_source(Some(source.into()))).collect();
        Suite { spaces, programs, episodes }
    };
    let awkward = (0..episodes).map(|seed| awkward_observations(steps, seed)).collect();
    [
        suite(errand_spaces(), &[TARGETS, "otherwise -> right"], random, scrambled(&errand_spaces())),
        suite(awkward_spaces(), &[ROUNDING], random, awkward),
        suite(clashing_spaces(), &[CLASHING], 0, scrambled(&clashing_spaces())),
    ]
}

/// Small random programs that take turns, so that no atom lies where the episodes never reach it.
fn in_rotation(spaces: &Spaces, seed: u64) -> Program {
    const PARTS: u32 = 7;
    let parts: Vec<Program> =
        (0..PARTS).map(|part| random_program_of(1..=5, spaces, seed * 100 + u64::from(part))).collect();
    let rules = (1..PARTS).fold(parts[0].rules().clone(), |otherwise, phase| {
        let is_due = Condition::Atom(Atom::StepMod { period: PARTS, phase });
        Decision::branch(is_due, parts[phase as usize].rules().clone(), otherwise)
    });
    Program::new(parts[0].vocabulary().clone(), rules, &["on \"hold\" */".into()]).unwrap()
}

/// Missions that name from no object to four, with words that override and that break a phrase.
fn errand_spaces() -> Spaces {
    let missions = [
        "wait",
        "red",
        "get the red KEY",
        "blue green ball key closed wall goal",
        "the red, key and the grey old ball",
        "purple open ball by a yellow key, blue",
    ];
    let fields = [
        ("image", Space::View(ViewSpace::minigrid(5))),
        ("direction", Discrete::new(4).into()),
        ("mission", Space::Text(Discrete::named(missions))),
    ];
    Spaces { observation: ObservationSpace::dict(fields).unwrap(), action: maze().spaces().action.clone() }
}

const TARGETS: &str = "
    if step mod 4 is 0 and target 0-2 ahead or step mod 4 is 1 and second target 0-1 ahead 1-2 right -> left
    if step mod 4 is 2 and third target 0-2 ahead -> right
    if visited ahead or visited 1-2 left -> pickup
    otherwise -> forward";

/// Sums that come out otherwise in `f32`, in another order, or with a weight taken for 0 or 1.
const ROUNDING: &str = r#"
    if step mod 4 is 0 and 1.000000000001 * "grid[0]" > 1 -> wait
    if step mod 4 is 1 and 1e16 * "grid[1]" + "grid[2]" - 1e16 * "grid[1]" > 0 -> wait
    if step mod 4 is 2 and 0.1 * "grid[3]" + 0.2 * "grid[3]" > 0.3 -> wait
    if step mod 4 is 3 and speed > 0.1 and "grid[4]" >= 0.1 -> wait
    if 1e-60 * "grid[5]" > 0 -> "3"
    otherwise -> "full stop""#;

/// Fields and actions named like an export's own parts, like keywords, and like one another.
fn clashing_spaces() -> Spaces {
    let category = |name| (name, Space::from(Discrete::new(2)));
    let fields = [
        ("image", Space::View(ViewSpace::minigrid(3))),
        category("previous_action"),
        category("action"),
        category("memory_in"),
        category("Action"),
        category("type"),
        ("0", BoxSpace::new(DType::I64, &[]).into()),
    ];
    let action = ActionSpace::named(["left", "right", "forward", "LEFT", "*/", "self"]);
    Spaces { observation: ObservationSpace::dict(fields).unwrap(), action }
}

const CLASHING: &str = r#"
    if "previous_action" is 1 and last action "left" -> "LEFT"
    if "action" is 1 and not "Action" is 1 -> "*/"
    if "memory_in" is 1 and "type" is 1 and not "0" > 0 -> self
    otherwise -> "left""#;
