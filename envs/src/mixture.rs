//! Several environments as one, so that one program can be fitted to them all.

use bytemuck::cast_slice_mut;
use image::RgbImage;

use crate::{
    ActionSpace, Discrete, Env, EnvError, EnvSpec, LevelGraph, ObservationMut, ObservationSpace,
    Observations, Space, Spaces, Step,
};

impl EnvSpec {
    /// Several environments as one, in which they take turns by seed. Their spaces may differ only in text.
    pub fn mixture(mut parts: Vec<Self>) -> Result<Self, EnvError> {
        if parts.len() == 1 {
            return Ok(parts.remove(0));
        }
        let (spaces, specs) = (common_spaces(&parts)?, parts.clone());
        let id = parts.iter().map(Self::to_string).collect::<Vec<_>>().join(" + ");
        Ok(Self::new(id, move || Mixture::new(&specs, spaces.clone()))?.made_of(parts))
    }

    /// The index of the part that plays the episode of a seed.
    pub fn part_of(&self, seed: u64) -> usize {
        part_of(seed, self.parts().len())
    }
}

struct Mixture {
    spaces: Spaces,
    parts: Vec<Part>,
    current: usize,
}

struct Part {
    env: Box<dyn Env>,
    /// For each text field, the word that holds it and where this part's sentences start among all.
    shifts: Vec<(usize, i64)>,
}

/// The part that plays the episode of a seed.
fn part_of(seed: u64, parts: usize) -> usize {
    (seed % parts as u64) as usize
}

/// The spaces that the parts share, with their sentences in one list for each text field.
fn common_spaces(parts: &[EnvSpec]) -> Result<Spaces, EnvError> {
    let first =
        parts.first().ok_or_else(|| EnvError::InvalidSpace("a mixture needs an environment".into()))?;
    let Spaces { observation, action } = first.spaces();
    let is_alike = |other: &Spaces| {
        let fields = observation.fields().iter().zip(other.observation.fields());
        other.action == *action
            && other.observation.is_dict() == observation.is_dict()
            && other.observation.fields().len() == observation.fields().len()
            && fields.into_iter().all(|(own, other)| {
                own == other
                    || own.name() == other.name()
                        && matches!((own.space(), other.space()), (Space::Text(_), Space::Text(_)))
            })
    };
    if let Some(odd) = parts.iter().find(|part| !is_alike(part.spaces())) {
        let describe = |part: &EnvSpec| {
            format!("{part} has {} and {} actions", part.spaces().observation, part.spaces().action.count())
        };
        return Err(EnvError::InvalidSpace(format!(
            "environments used together must look alike, but {}, while {}",
            describe(first),
            describe(odd)
        )));
    }
    let fields = observation.fields().iter().enumerate().map(|(index, field)| match field.space() {
        Space::Text(_) => {
            (field.name(), Space::Text(Discrete::named(parts.iter().flat_map(|part| sentences(part, index)))))
        }
        other => (field.name(), other.clone()),
    });
    let observation = match (observation.is_dict(), fields.clone().next()) {
        (false, Some((_, only))) => ObservationSpace::single(only)?,
        _ => ObservationSpace::dict(fields)?,
    };
    Ok(Spaces { observation, action: action.clone() })
}

fn sentences(part: &EnvSpec, field: usize) -> &[String] {
    match part.spaces().observation.fields()[field].space() {
        Space::Text(sentences) => sentences.labels(),
        _ => &[],
    }
}

impl Mixture {
    fn new(specs: &[EnvSpec], spaces: Spaces) -> Result<Self, EnvError> {
        let part = |(index, spec): (usize, &EnvSpec)| {
            let texts = spaces
                .observation
                .fields()
                .iter()
                .enumerate()
                .filter(|(_, field)| matches!(field.space(), Space::Text(_)));
            let before =
                |field| specs[..index].iter().map(|earlier| sentences(earlier, field).len() as i64).sum();
            Ok(Part {
                env: spec.make()?,
                shifts: texts.map(|(at, field)| (field.bytes().start / 8, before(at))).collect(),
            })
        };
        let parts = specs.iter().enumerate().map(part).collect::<Result<_, EnvError>>()?;
        Ok(Self { spaces, parts, current: 0 })
    }

    fn env(&self) -> &dyn Env {
        &*self.parts[self.current].env
    }

    fn shift_sentences(&self, words: &mut [u64]) {
        self.parts[self.current]
            .shifts
            .iter()
            .for_each(|&(word, shift)| cast_slice_mut::<u64, i64>(words)[word] += shift);
    }
}

impl Env for Mixture {
    fn observation_space(&self) -> &ObservationSpace {
        &self.spaces.observation
    }

    fn action_space(&self) -> &ActionSpace {
        &self.spaces.action
    }

    fn reset(&mut self, seed: u64) -> Result<(), EnvError> {
        self.current = part_of(seed, self.parts.len());
        self.parts[self.current].env.reset(seed)
    }

    fn step(&mut self, action: usize) -> Result<Step, EnvError> {
        self.parts[self.current].env.step(action)
    }

    fn observe(&self, out: &mut ObservationMut<'_>) -> Result<(), EnvError> {
        let space = self.env().observation_space();
        let own = ObservationMut::new(space, out.words());
        self.env().observe(
            &mut own.ok_or_else(|| EnvError::InvalidSpace(format!("the buffer does not fit {space}")))?,
        )?;
        self.shift_sentences(out.words());
        Ok(())
    }

    fn is_success(&self, last: &Step) -> Option<bool> {
        self.env().is_success(last)
    }

    fn render(&self) -> Option<RgbImage> {
        self.env().render()
    }

    fn close(&mut self) {
        self.parts.iter_mut().for_each(|part| part.env.close());
    }

    fn state_key(&self) -> Option<u64> {
        self.env().state_key().map(|key| key.wrapping_add(self.current as u64))
    }

    fn level_graph(&self, max_states: usize) -> Option<LevelGraph> {
        let (graph, mut observations) =
            (self.env().level_graph(max_states)?, Observations::new(&self.spaces.observation));
        for (state, own) in graph.observations.iter().enumerate() {
            observations.push(own);
            self.shift_sentences(observations.at_mut(state).words());
        }
        Some(LevelGraph { observations, ..graph })
    }
}
