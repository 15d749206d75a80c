//! The shipped programs play as their README says.

use std::path::Path;

use retort_rl::envs;
use retort_rl::policies::{Program, Vocabulary};
use retort_rl::{Episode, Player, Rollout, Runner, Seeds};

#[test]
fn each_shipped_program_has_its_stated_size_and_return() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("policies/programs");
    let table = std::fs::read_to_string(folder.join("README.md")).unwrap();
    let rows: Vec<Vec<&str>> = (table.lines().filter(|line| line.starts_with("| `")))
        .map(|line| line.split('|').skip(1).map(|cell| cell.trim().trim_matches('`')).collect())
        .collect();
    assert_eq!(rows.len(), 7);
    for row in rows {
        let five = [("agent_view_size", "5"), ("see_through_walls", "true")]
            .map(|(name, value)| (name.into(), value.into()));
        let env = envs::make(row[2], if row[2].contains("FourRooms") { &five } else { &[] }).unwrap();
        let program = Program::load(folder.join(row[0]), &Vocabulary::of(env.spaces()).unwrap()).unwrap();
        let rollout = Rollout::new(&env, Player::greedy(&program));
        let returns =
            rollout.play(Seeds::new(0, 1000).unwrap(), &Runner::new(), Episode::total_reward).unwrap();
        let mean = returns.iter().sum::<f64>() / 1000.0;
        assert_eq!(program.size().to_string(), row[1]);
        assert!(row[3].starts_with(&format!("{mean:.3}")), "{row:?}: {mean}");
    }
}
