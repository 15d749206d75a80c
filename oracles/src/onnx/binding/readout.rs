//! Which output holds the agent's choice, and how to read it.

use std::fmt;

use retort_envs::ActionSpace;

use super::names::{Name, only};
use crate::find_name;
use crate::onnx::description::{OutputKind, OutputSpec};
use crate::onnx::graph::Port;
use crate::{Choices, ScoreKind, scores};

#[derive(Clone, Debug)]
pub struct Readout {
    pub port: Port,
    pub kind: OutputKind,
    /// Whether the kind is a guess, to be revised if the scores turn out to be a distribution.
    pub is_guess: bool,
    /// The environment's index of each of the model's actions.
    pub actions: Vec<usize>,
    space: ActionSpace,
}

impl Readout {
    /// Picks among the outputs that are not known to be state.
    pub fn choose(
        spare: &[&Port],
        spec: &OutputSpec,
        space: &ActionSpace,
        batch: usize,
    ) -> Result<Self, String> {
        let declared = spec.actions.as_ref().map(|names| action_indices(names, space)).transpose()?;
        let widths = declared.as_ref().map_or([space.count(), space.basic()], |actions| [actions.len(); 2]);
        let wanted = if widths[0] == widths[1] {
            widths[0].to_string()
        } else {
            format!("{} or {}", widths[1], widths[0])
        };
        let has_scores = |port: &Port| {
            port.is_float() && port.row_shape(batch).len() <= 1 && widths.contains(&port.width(batch))
        };
        let is_single =
            |port: &Port| port.shape.is_some() && port.dtype().is_some() && port.width(batch) == 1;
        let fits = |port: &Port| match spec.kind {
            Some(OutputKind::Action) => is_single(port),
            Some(_) => has_scores(port),
            None => has_scores(port) || is_single(port),
        };
        let port = if let Some(name) = &spec.name {
            let index = find_name(spare.iter().map(|port| port.name.as_str()), name);
            let port = spare
                [index.ok_or_else(|| format!("the model has no output `{name}` that is not a state"))?];
            if !fits(port) {
                return Err(format!(
                    "output {port} does not hold {wanted} scores or one action, as declared"
                ));
            }
            port
        } else {
            let ranked = spare.iter().filter(|port| fits(port));
            let ranked: Vec<_> =
                ranked.filter_map(|&port| Some((rank(port, has_scores(port), spec)?, port))).collect();
            let best = ranked.iter().map(|(rank, _)| *rank).min();
            let best =
                best.ok_or_else(|| format!("no output holds one action, or scores for {wanted} actions"))?;
            let tied = ranked.iter().filter(|(rank, _)| *rank == best).map(|(_, port)| *port);
            only(tied).ok_or("several outputs could hold the agent's choice")?
        };
        let by_shape =
            if has_scores(port) { Name::new(&port.name).score_kind() } else { Some(OutputKind::Action) };
        let kind = spec.kind.or(by_shape).unwrap_or(OutputKind::Logits);
        let count = if kind == OutputKind::Action { space.count() } else { port.width(batch) };
        Ok(Self {
            port: port.clone(),
            kind,
            is_guess: spec.kind.is_none() && kind == OutputKind::Logits,
            actions: declared.unwrap_or_else(|| (0..count).collect()),
            space: space.clone(),
        })
    }

    /// The numbers in one episode's share of the output.
    pub fn width(&self) -> usize {
        if self.kind == OutputKind::Action { 1 } else { self.actions.len() }
    }

    pub fn score_kind(&self) -> Option<ScoreKind> {
        match self.kind {
            OutputKind::Logits | OutputKind::Probabilities => Some(ScoreKind::Probabilities),
            OutputKind::QValues => Some(ScoreKind::Values),
            OutputKind::Action => None,
        }
    }

    /// Appends the choice of each row of `outputs`. A fault completes the sentence "the oracle gave ...".
    pub fn read(&self, outputs: &[f32], with_scores: bool, choices: &mut Choices) -> Result<(), String> {
        if self.kind == OutputKind::Action {
            for &given in outputs {
                let action =
                    self.actions.get(given as usize).filter(|_| given >= 0.0 && given.fract() == 0.0);
                let last = self.actions.len().saturating_sub(1);
                choices.actions.push(
                    *action.ok_or_else(|| format!("{given}, which is not an action from 0 to {last}"))?,
                );
            }
            return Ok(());
        }
        let is_in_order = self.actions.is_sorted();
        for given in outputs.chunks_exact(self.width()) {
            let best = scores::best(given)?;
            let highest = given[best];
            let tied = self
                .actions
                .iter()
                .zip(given)
                .filter(|(_, score)| **score == highest)
                .map(|(action, _)| *action);
            choices.actions.push(if is_in_order {
                self.actions[best]
            } else {
                tied.min().unwrap_or_default()
            });
            if self.kind == OutputKind::Probabilities {
                scores::check_distribution(given)?;
            }
        }
        if with_scores {
            self.read_scores(outputs, &mut choices.scores);
        }
        Ok(())
    }

    /// Appends a score for every action of the space, for each row of `outputs`.
    fn read_scores(&self, outputs: &[f32], scores: &mut Vec<f32>) {
        let (start, count) = (scores.len(), self.space.count());
        let missing = if self.kind == OutputKind::QValues { f32::NEG_INFINITY } else { 0.0 };
        scores.resize(start + outputs.len() / self.width() * count, missing);
        for (given, all) in outputs.chunks_exact(self.width()).zip(scores[start..].chunks_exact_mut(count)) {
            let (highest, mut total) = (given.iter().copied().fold(f32::NEG_INFINITY, f32::max), 0.0);
            for (&action, &score) in self.actions.iter().zip(given) {
                all[action] = if self.kind == OutputKind::Logits { (score - highest).exp() } else { score };
                total += all[action];
            }
            if self.kind != OutputKind::QValues {
                self.actions.iter().for_each(|&action| all[action] /= total);
            }
        }
    }
}

/// How likely an output is to be the choice; lower is likelier. Scores say more than an action does.
fn rank(port: &Port, has_scores: bool, spec: &OutputSpec) -> Option<u8> {
    let name = Name::new(&port.name);
    match name.score_kind() {
        _ if !has_scores && name.is_action() => Some(6),
        None if !has_scores && !port.is_float() => Some(7),
        _ if !has_scores => None,
        kind @ Some(_) if kind == spec.kind => Some(0),
        Some(OutputKind::Logits) => Some(1),
        Some(OutputKind::Probabilities) => Some(2),
        None if name.is_policy() => Some(3),
        Some(_) => Some(4),
        None => (!name.is_memory()).then_some(5),
    }
}

fn action_indices(names: &[String], space: &ActionSpace) -> Result<Vec<usize>, String> {
    let mut indices = Vec::new();
    for name in names {
        let index = find_name(space.labels(), name);
        let index = index.ok_or_else(|| format!("the environment has no action `{name}`"))?;
        if indices.contains(&index) {
            return Err(format!("`actions` lists `{name}` twice"));
        }
        indices.push(index);
    }
    if indices.is_empty() { Err("`actions` is empty".into()) } else { Ok(indices) }
}

impl fmt::Display for Readout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            OutputKind::Logits if Name::new(&self.port.name).score_kind().is_none() && self.is_guess => {
                "scores, taken as logits, of"
            }
            OutputKind::Logits => "logits of",
            OutputKind::Probabilities => "probabilities of",
            OutputKind::QValues => "Q-values of",
            OutputKind::Action => "one of",
        };
        let labels: Vec<&str> =
            self.actions.iter().map(|&action| self.space.labels()[action].as_str()).collect();
        write!(f, "output {} -> {kind} {}", self.port, labels.join(", "))
    }
}
