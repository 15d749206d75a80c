//! Lists every state of a level, breadth first.

use rustc_hash::FxHashMap;

use super::action::Action;
use super::grid::Grid;
use super::task::Outcome;
use super::world::World;
use crate::level::Cell;
use crate::{LevelGraph, ObservationSpace, Observations};

const UNSEEN: u32 = u32::MAX;

/// Until the number of states is known, ending `i` is written as this plus `i`.
const FIRST_ENDING: u32 = 1 << 31;

/// Where the objects are: what is carried, and the cells that differ from the start, sorted by place.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Scene {
    carrying: Cell,
    changes: Vec<(usize, Cell)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    scene: u32,
    /// The agent's place times four, plus its direction.
    pose: u32,
}

impl State {
    #[inline]
    fn new(scene: u32, (place, direction): (usize, u8)) -> Self {
        Self { scene, pose: place as u32 * 4 + u32::from(direction) }
    }
}

/// The states and transitions of a level. Observations come last, so that giving up costs none.
pub(super) struct Explored<'a> {
    start: &'a Grid,
    world: World,
    /// The scene that `world` is in.
    staged: u32,
    scenes: Vec<Scene>,
    scene_ids: FxHashMap<Scene, u32>,
    states: Vec<State>,
    /// The states of the first scene by pose. In a maze that is all of them, and nothing is hashed.
    first_ids: Vec<u32>,
    later_ids: FxHashMap<State, u32>,
    next: Vec<u32>,
    outcomes: Vec<Outcome>,
}

/// `None` past `max_states` states.
pub(super) fn explore(world: &World, max_states: usize) -> Option<Explored<'_>> {
    let max_states = max_states.min(FIRST_ENDING as usize / 2);
    let scene = Scene { carrying: world.carrying, changes: Vec::new() };
    let likely = (2 * world.grid.bounds().width * world.grid.bounds().height) as usize;
    let mut explored = Explored {
        start: &world.grid,
        world: world.clone(),
        staged: 0,
        scenes: vec![scene.clone()],
        scene_ids: FxHashMap::from_iter([(scene, 0)]),
        states: Vec::with_capacity(likely),
        first_ids: vec![UNSEEN; world.grid.bytes().len() * 4],
        later_ids: FxHashMap::default(),
        next: Vec::with_capacity(likely * Action::ALL.len()),
        outcomes: Vec::new(),
    };
    explored.id_of(State::new(0, (world.agent, world.direction)));
    let mut id = 0;
    while id < explored.states.len() {
        if explored.states.len() > max_states {
            return None;
        }
        explored.expand(id);
        id += 1;
    }
    Some(explored)
}

impl Explored<'_> {
    pub fn into_graph(
        mut self,
        space: &ObservationSpace,
        step_limit: u32,
        observe: impl Fn(&World, &mut [u64]),
    ) -> LevelGraph {
        let count = self.states.len();
        let mut observations = Observations::new(space);
        observations.resize(count);
        for id in 0..count {
            self.stage(self.states[id]);
            observe(&self.world, observations.at_mut(id).words());
        }
        for next in &mut self.next {
            *next = if *next >= FIRST_ENDING { *next - FIRST_ENDING + count as u32 } else { *next };
        }
        let endings = self.outcomes.into_iter().map(Outcome::ending).collect();
        LevelGraph { observations, next: self.next, endings, step_limit }
    }

    #[inline]
    fn id_of(&mut self, state: State) -> u32 {
        let id = match state.scene {
            0 => &mut self.first_ids[state.pose as usize],
            _ => self.later_ids.entry(state).or_insert(UNSEEN),
        };
        if *id == UNSEEN {
            *id = self.states.len() as u32;
            self.states.push(state);
        }
        *id
    }

    /// Puts `world` in this state.
    #[inline]
    fn stage(&mut self, state: State) {
        if state.scene != self.staged {
            let (old, new) = (&self.scenes[self.staged as usize], &self.scenes[state.scene as usize]);
            old.changes.iter().for_each(|&(place, _)| self.world.grid.put(place, self.start.at(place)));
            new.changes.iter().for_each(|&(place, cell)| self.world.grid.put(place, cell));
            (self.world.carrying, self.staged) = (new.carrying, state.scene);
        }
        (self.world.agent, self.world.direction) = (state.pose as usize / 4, state.pose as u8 % 4);
    }

    fn expand(&mut self, id: usize) {
        let state = self.states[id];
        self.stage(state);
        let eventful = self.world.eventful_actions();
        let mut row = [id as u32; Action::ALL.len()];
        for action in [Action::Left, Action::Right, Action::Forward] {
            if eventful & action.bit() == 0 {
                row[action as usize] = self.id_of(State::new(state.scene, self.world.pose_after(action)));
            }
        }
        if eventful != 0 {
            for action in Action::ALL.into_iter().filter(|action| eventful & action.bit() != 0) {
                row[action as usize] = self.try_out(state, action);
            }
        }
        self.next.extend_from_slice(&row);
    }

    /// Takes an action in the staged state, and takes it back.
    fn try_out(&mut self, state: State, action: Action) -> u32 {
        let ahead = self.world.ahead();
        let before = (self.world.grid.at(ahead), self.world.carrying);
        let next = if let Some(outcome) = self.world.act(action) {
            if !self.outcomes.contains(&outcome) {
                self.outcomes.push(outcome);
            }
            FIRST_ENDING + self.outcomes.iter().take_while(|&&known| known != outcome).count() as u32
        } else {
            let is_unchanged = before == (self.world.grid.at(ahead), self.world.carrying);
            let scene = if is_unchanged { state.scene } else { self.scene_after_change(ahead) };
            self.id_of(State::new(scene, (self.world.agent, self.world.direction)))
        };
        self.world.grid.put(ahead, before.0);
        self.world.carrying = before.1;
        self.stage(state);
        next
    }

    /// The scene of `world`, which differs from the staged one at `place`.
    fn scene_after_change(&mut self, place: usize) -> u32 {
        let cell = self.world.grid.at(place);
        let kept = self.scenes[self.staged as usize].changes.iter().copied().filter(|&(at, _)| at != place);
        let mut changes: Vec<_> =
            kept.chain((cell != self.start.at(place)).then_some((place, cell))).collect();
        changes.sort_unstable();
        *self.scene_ids.entry(Scene { carrying: self.world.carrying, changes }).or_insert_with_key(|scene| {
            self.scenes.push(scene.clone());
            self.scenes.len() as u32 - 1
        })
    }
}
