//! Checks that an environment keeps the promises that distillation relies on.

use bytemuck::{cast_slice, cast_slice_mut};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use crate::{Env, EnvError, EnvSpec, Field, LevelGraph, Observation, Observations, Space, Spaces, Step};

/// An episode that lasts this long is taken never to end.
const MAX_STEPS: usize = 1_000_000;
const MAX_GRAPH_STATES: usize = 25_000;

/// Plays `episodes` episodes of random actions, and reports the first breach of [`Env`]'s contract.
///
/// - The spaces never change, and every action in the action space is accepted.
/// - `observe` writes every field and nothing between fields, with values inside their spaces.
/// - Rewards are finite, and episodes end within a million steps.
/// - A fresh instance and a used one give the same episode, and the same state keys, for the same seed.
/// - A level graph, if there is one, gives exactly what stepping gives.
///
/// ```
/// let door_key = retort_envs::make("MiniGrid-DoorKey-5x5-v0", &[])?;
/// assert!(retort_envs::check_env(&door_key, 10).is_ok());
/// # Ok::<(), retort_envs::EnvError>(())
/// ```
pub fn check_env(spec: &EnvSpec, episodes: u64) -> Result<(), EnvError> {
    let mut used = spec.make()?;
    let result = (0..episodes).try_for_each(|seed| {
        let mut fresh = spec.make()?;
        let mut steps = 0;
        let result = check_episode([used.as_mut(), fresh.as_mut()], spec.spaces(), seed, &mut steps);
        fresh.close();
        result.map_err(|fault| EnvError::Nonconforming { seed, steps, fault })
    });
    used.close();
    result
}

fn require(holds: bool, fault: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault.into()) }
}

fn failure(method: &'static str) -> impl Fn(EnvError) -> String {
    move |error| format!("`{method}` failed: {error}")
}

/// Plays one episode in two instances, counting its `steps`.
fn check_episode(
    mut envs: [&mut dyn Env; 2],
    spaces: &Spaces,
    seed: u64,
    steps: &mut usize,
) -> Result<(), String> {
    require(spaces.action.count() > 0, "the action space is empty")?;
    envs.iter_mut().try_for_each(|env| env.reset(seed)).map_err(failure("reset"))?;
    let graph = envs[0].level_graph(MAX_GRAPH_STATES);
    let mut walk = graph.as_ref().map(|graph| Walk::new(graph, spaces)).transpose()?;
    let mut seen = Observations::new(&spaces.observation);
    seen.resize(3);
    let (mut random, mut last) = (Pcg32::new(seed, 0), Step::default());
    loop {
        check_observation(&envs, spaces, &mut seen)?;
        if let Some(walk) = walk.as_ref().filter(|_| !last.terminated) {
            require(walk.observation() == seen.at(0), "the level graph has another observation")?;
        }
        if last.is_last() {
            return require(envs[0].state_key() == envs[1].state_key(), "the same play gave two state keys");
        }
        require(*steps < MAX_STEPS, "the episode does not end; it needs a step limit")?;

        let action = random.next_u32() as usize % spaces.action.count();
        last = envs[0].step(action).map_err(failure("step"))?;
        *steps += 1;
        require(last.reward.is_finite(), "the reward is not finite")?;
        let twin = envs[1].step(action).map_err(failure("step"))?;
        require(last == twin, "the same seed and actions gave two different rewards or endings")?;
        if let Some(walk) = &mut walk {
            let (expected, success) = walk.step(action, *steps as u32);
            require(last == expected, "the level graph has another reward or ending")?;
            let agrees = success.zip(envs[0].is_success(&last)).is_none_or(|(graph, env)| graph == env);
            require(agrees, "the level graph and `is_success` disagree")?;
        }
    }
}

/// Leaves the observation in row 0 of `seen`.
fn check_observation(
    envs: &[&mut dyn Env; 2],
    spaces: &Spaces,
    seen: &mut Observations,
) -> Result<(), String> {
    let fields = spaces.observation.fields();
    let is_same =
        (envs[0].observation_space(), envs[0].action_space()) == (&spaces.observation, &spaces.action);
    require(is_same, "the spaces changed")?;
    // A byte that is not written keeps its filler, and so differs between the first two rows.
    for (row, (env, filler)) in [(0, 0), (0, u8::MAX), (1, 0)].into_iter().enumerate() {
        let mut out = seen.at_mut(row);
        fields.iter().for_each(|field| cast_slice_mut::<u64, u8>(out.words())[field.bytes()].fill(filler));
        envs[env].observe(&mut out).map_err(failure("observe"))?;
    }
    for field in fields {
        let [first, again, twin] = [0, 1, 2].map(|row| seen.at(row).bytes(field));
        let padding = &cast_slice::<u64, u8>(seen.at(0).words())[field.bytes().end..];
        let fault = if first != again {
            "is not written in full, or changes when it is observed"
        } else if first != twin {
            "differs between two plays of the same seed and actions"
        } else if padding[..first.len().wrapping_neg() % 8].iter().any(|&byte| byte != 0) {
            "is followed by bytes that are not zero"
        } else if !is_within_space(seen.at(0), field) {
            "has a value outside its space"
        } else {
            continue;
        };
        return Err(format!("field `{}` {fault}", field.name()));
    }
    Ok(())
}

fn is_within_space(observation: Observation<'_>, field: &Field) -> bool {
    let value = |index| observation.element(field, index);
    match field.space() {
        Space::Box(space) => (0..field.elements()).all(|index| {
            let (low, high) = space.bounds.get(index).copied().unwrap_or((f64::MIN, f64::MAX));
            // A bound may have been rounded to the element type along with the value.
            (low.min(f64::from(low as f32))..=high.max(f64::from(high as f32))).contains(&value(index))
        }),
        Space::Discrete(values) | Space::Text(values) => (0.0..values.count() as f64).contains(&value(0)),
        Space::View(view) => {
            let mut values = observation.bytes(field).iter().zip(view.channels.iter().cycle());
            values.all(|(&value, channel)| usize::from(value) < channel.words.len())
        }
    }
}

/// A place in a level graph.
struct Walk<'a> {
    graph: &'a LevelGraph,
    state: usize,
}

impl<'a> Walk<'a> {
    fn new(graph: &'a LevelGraph, spaces: &Spaces) -> Result<Self, String> {
        let states = graph.observations.len();
        require(
            (1..=MAX_GRAPH_STATES).contains(&states),
            "the level graph is empty or exceeds `max_states`",
        )?;
        let is_whole = graph.next.len() == states * spaces.action.count()
            && graph.next.iter().all(|&next| (next as usize) < states + graph.endings.len());
        require(is_whole, "the level graph needs a state or an ending for each state and action")?;
        Ok(Self { graph, state: 0 })
    }

    fn observation(&self) -> Observation<'a> {
        self.graph.observations.at(self.state)
    }

    /// What step number `steps` gives, and whether it ends in success.
    fn step(&mut self, action: usize, steps: u32) -> (Step, Option<bool>) {
        let LevelGraph { observations, next, endings, step_limit } = self.graph;
        self.state = next[self.state * (next.len() / observations.len()) + action] as usize;
        let ending = self.state.checked_sub(observations.len()).map(|index| endings[index]);
        let reward = ending.map_or(0.0, |ending| ending.reward_after(steps, *step_limit));
        let step = Step { reward, terminated: ending.is_some(), truncated: steps >= *step_limit };
        (step, ending.map(|ending| ending.success))
    }
}
