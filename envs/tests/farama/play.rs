//! Writes down episodes byte by byte, in the form that `play.py` gives to Farama's.

use std::error::Error;

use retort_envs::{Env, MiniGrid, Observations};

/// Plays a line of the form `ID[;NAME=VALUE...] FIRST_SEED SEEDS TILE_SIZE ACTIONS`.
///
/// Each seed gets the same actions, which are digits, until its episode ends.
pub fn transcript(line: &str) -> Result<Vec<u8>, Box<dyn Error>> {
    let [env, first_seed, seeds, tile_size, actions] = *line.split(' ').collect::<Vec<_>>() else {
        return Err(format!("`{line}` needs five fields").into());
    };
    let (id, keywords) = env.split_once(';').unwrap_or((env, ""));
    let pairs = keywords.split(';').filter_map(|keyword| keyword.split_once('='));
    let mut env = MiniGrid::new(id, &Vec::from_iter(pairs.map(|(name, value)| (name.into(), value.into()))))?;
    let mut out = vec![env.action_space().count() as u8];
    for episode in 0..seeds.parse()? {
        env.reset(first_seed.parse::<u64>()? + episode)?;
        out.extend(env.level().ok_or("no level")?.cells().iter().flat_map(|cell| cell.encode()));
        write_observation(&env, &mut out)?;
        for action in actions.chars().filter_map(|digit| digit.to_digit(10)) {
            let step = env.step(action as usize)?;
            write_observation(&env, &mut out)?;
            out.extend(step.reward.to_le_bytes());
            out.extend([step.terminated, step.truncated].map(u8::from));
            if step.is_last() {
                break;
            }
        }
    }
    out.extend(env.render_tiles(tile_size.parse()?).into_raw());
    Ok(out)
}

fn write_observation(env: &MiniGrid, out: &mut Vec<u8>) -> Result<(), Box<dyn Error>> {
    let mut seen = Observations::new(env.observation_space());
    env.observe(&mut seen.push_blank())?;
    out.extend(seen.at(0).bytes(env.observation_space().field("image").ok_or("no image")?));
    out.push(seen.at(0).number("direction")? as u8);
    out.extend(seen.at(0).label("mission")?.bytes());
    Ok(())
}
