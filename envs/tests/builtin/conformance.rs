//! `check_env` passes every built-in environment, and catches each way of breaking the contract.

use retort_envs::{
    ActionSpace, BoxSpace, Discrete, Ending, Env, EnvError, EnvSpec, LevelGraph, ObservationMut,
    ObservationSpace, Observations, Space, Step, check_env, registered,
};

use crate::{assert_fails, try_spec};

#[test]
fn every_id_conforms() {
    for entry in registered() {
        check_env(&try_spec(entry.id).unwrap(), 3).unwrap_or_else(|error| panic!("{}: {error}", entry.id));
    }
}

/// Counts to three, with the named flaw.
struct Counter {
    flaw: &'static str,
    observations: ObservationSpace,
    actions: ActionSpace,
    count: u32,
    resets: u32,
}

impl Counter {
    fn check(flaw: &'static str) -> Result<(), EnvError> {
        let fields = [("count", Space::from(Discrete::new(4))), ("gauge", BoxSpace::named(["level"]).into())];
        let (observations, actions) = (ObservationSpace::dict(fields)?, ActionSpace::new(1));
        let make = move || {
            Ok(Self {
                flaw,
                observations: observations.clone(),
                actions: actions.clone(),
                count: 0,
                resets: 0,
            })
        };
        check_env(&EnvSpec::new("counter", make)?, 2)
    }

    fn either<T>(&self, flaw: &str, flawed: T, sound: T) -> T {
        if self.flaw == flaw { flawed } else { sound }
    }

    fn write(&self, count: u32, out: &mut ObservationMut<'_>) -> Result<(), EnvError> {
        out.set("count", self.either("range", 4, count))?;
        out.words()[1] |= self.either("padding", 1 << 40, 0);
        let level = self.either("nan", f64::NAN, self.either("leak", self.resets.into(), 0.5));
        if self.flaw == "unwritten" { Ok(()) } else { out.set("level", level) }
    }
}

impl Env for Counter {
    fn observation_space(&self) -> &ObservationSpace {
        &self.observations
    }

    fn action_space(&self) -> &ActionSpace {
        &self.actions
    }

    fn reset(&mut self, _seed: u64) -> Result<(), EnvError> {
        (self.count, self.resets) = (0, self.resets + 1);
        self.actions = ActionSpace::new(self.either("spaces", 2, 1));
        Ok(())
    }

    fn step(&mut self, _action: usize) -> Result<Step, EnvError> {
        self.count += self.either("endless", 0, 1);
        let reward = self.either("infinite", f64::INFINITY, f64::from(self.count == 3));
        Ok(Step { reward, terminated: self.count == 3, truncated: false })
    }

    fn observe(&self, out: &mut ObservationMut<'_>) -> Result<(), EnvError> {
        self.write(self.count, out)
    }

    fn state_key(&self) -> Option<u64> {
        Some(self.either("key", self.resets, self.count).into())
    }

    fn level_graph(&self, _max_states: usize) -> Option<LevelGraph> {
        let mut observations = Observations::new(&self.observations);
        for count in self.either("graph views", [0, 1, 1], [0, 1, 2]) {
            self.write(count, &mut observations.push_blank()).ok()?;
        }
        let next = vec![1, 2, self.either("graph edges", 4, 3)];
        let endings =
            vec![Ending { reward: 1.0, decay: self.either("graph reward", 0.1, 0.0), success: true }];
        (self.flaw != "endless").then_some(LevelGraph { observations, next, endings, step_limit: 10 })
    }
}

#[test]
fn each_flaw_is_reported() {
    Counter::check("none").unwrap();
    for (flaw, expected) in [
        ("spaces", "the spaces changed"),
        ("unwritten", "field `gauge` is not written in full"),
        ("padding", "field `gauge` is followed by bytes that are not zero"),
        ("range", "field `count` has a value outside its space"),
        ("nan", "field `gauge` has a value outside its space"),
        ("leak", "with seed 1, after 0 steps: field `gauge` differs between two plays"),
        ("infinite", "the reward is not finite"),
        ("endless", "the episode does not end"),
        ("key", "two state keys"),
        ("graph views", "after 2 steps: the level graph has another observation"),
        ("graph edges", "a state or an ending for each state and action"),
        ("graph reward", "after 3 steps: the level graph has another reward"),
    ] {
        assert_fails(Counter::check(flaw), expected);
    }
}
