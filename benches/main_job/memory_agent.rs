//! A scripted agent for MiniGrid's Memory task: fetch the cue from the start room, then go to its match.

use retort_rl::envs::{EnvError, Observation};
use retort_rl::oracles::{Oracle, from_factory};

const LEFT: usize = 0;
const RIGHT: usize = 1;
const FORWARD: usize = 2;
const WALL: u8 = 2;
const OBJECTS: [u8; 2] = [5, 6];

pub fn oracle() -> impl Oracle {
    from_factory("scripted", || {
        let mut cue = None;
        move |seen: Observation<'_>, _: Option<usize>| -> Result<usize, EnvError> {
            let (image, facing) = (seen.array::<u8>("image")?, seen.label("direction")?);
            let kind = |ahead: usize, right: isize| image[[3_usize.wrapping_add_signed(right), 6 - ahead, 0]];
            if facing == "west" {
                cue = cue.or((0..7).map(|ahead| kind(ahead, 1)).find(|kind| OBJECTS.contains(kind)));
            }
            Ok(match (cue, facing) {
                (None, "west") => FORWARD,
                (None, _) => LEFT,
                (Some(cue), "east") if kind(1, 0) == WALL => {
                    if kind(0, -2) == cue {
                        LEFT
                    } else {
                        RIGHT
                    }
                }
                (Some(_), "east") => FORWARD,
                (Some(cue), _) if kind(2, 0) == cue => FORWARD,
                (Some(_), _) => LEFT,
            })
        }
    })
}
