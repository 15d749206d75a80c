//! Confirms a binding against steps recorded by the user's own code.

use retort_envs::input::lookalike;
use retort_envs::{Field, ObservationSpace, Observations, Space, Spaces};
use serde::Deserialize;
use serde_json::Value;

use super::actor::OnnxActor;
use super::binding::Binding;
use super::description::OutputKind;
use super::probe::write_field;
use super::rung::Rung;
use crate::{Choices, Cue, Turn};

pub(super) const MAX_BYTES: u64 = 64 << 20;
pub(super) const DEFAULT_TOLERANCE: f64 = 1e-3;
/// Below these, a wrong binding passes too easily.
const MIN_SCORED_STEPS: usize = 10;
const MIN_ACTION_STEPS: usize = 50;

/// One line of a trace.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Step {
    #[serde(default)]
    episode_start: bool,
    observation: Value,
    /// The output as the user's code computed it.
    scores: Option<Vec<f32>>,
    /// The action taken. Without scores, it must be the model's best.
    action: usize,
}

/// Replays a trace in JSON Lines, and says where the model first differs from it.
pub(super) fn confirm(
    text: &str,
    tolerance: f64,
    binding: &Binding,
    rungs: &[Rung],
    spaces: &Spaces,
) -> Result<(), String> {
    let mut actor = OnnxActor::new(binding, rungs, 1);
    let mut steps: Vec<Step> = Vec::new();
    let mut in_episode = 0;
    for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let step: Step = serde_json::from_str(line).map_err(|error| {
            format!(
                "line {} is not a step: {}{}",
                index + 1,
                error.to_string().replace("at line 1 column", "at column"),
                lookalike(line, 0)
            )
        })?;
        let cue = match steps.last() {
            Some(last) if !step.episode_start => Cue::After { action: last.action },
            _ => Cue::Start { seed: 0 },
        };
        in_episode = if matches!(cue, Cue::Start { .. }) { 0 } else { in_episode + 1 };
        let mut replay = || {
            if step.action >= spaces.action.count() {
                return Err(format!("the environment has no action {}", step.action));
            }
            let seen = observation(&step.observation, binding, &spaces.observation)?;
            let output = actor.step(&[Turn { slot: 0, cue }], &seen).map_err(|error| error.to_string())?;
            compare(&step, output, binding, tolerance as f32)
        };
        replay()
            .map_err(|fault| format!("line {} (step {in_episode} of its episode): {fault}", index + 1))?;
        steps.push(Step { observation: Value::Null, ..step });
    }
    let is_scored = steps.iter().filter(|step| step.scores.is_some()).count() >= MIN_SCORED_STEPS;
    let varies = steps.windows(2).any(|pair| match (&pair[0].scores, &pair[1].scores) {
        (Some(first), Some(second)) => first != second,
        _ => pair[0].action != pair[1].action,
    });
    if !varies || !(is_scored || steps.len() >= MIN_ACTION_STEPS) {
        return Err(format!(
            "its {} steps confirm nothing: it needs {MIN_SCORED_STEPS} with scores or {MIN_ACTION_STEPS} \
             with actions alone, and not all the same",
            steps.len()
        ));
    }
    Ok(())
}

fn compare(step: &Step, output: &[f32], binding: &Binding, tolerance: f32) -> Result<(), String> {
    const CAUSES: &str = "Check the layout, `transpose`, `divide_by`, `normalise`, `stack` and the state";
    let mut choices = Choices::default();
    binding.readout.read(output, true, &mut choices).map_err(|fault| format!("the model gave {fault}"))?;
    match (&step.scores, binding.readout.kind) {
        (Some(_), OutputKind::Action) => Err("the model gives no scores to compare".into()),
        (Some(recorded), kind) => {
            // Logits mean the same after any shift, such as the one that makes them log-probabilities.
            let top = |row: &[f32]| {
                if kind == OutputKind::Logits { row.iter().copied().fold(f32::MIN, f32::max) } else { 0.0 }
            };
            let (own_top, recorded_top) = (top(output), top(recorded));
            let is_close = |(own, recorded): (&f32, &f32)| {
                ((own - own_top) - (recorded - recorded_top)).abs()
                    <= tolerance * (1.0 + (recorded - recorded_top).abs())
            };
            if recorded.len() == output.len() && output.iter().zip(recorded).all(is_close) {
                return Ok(());
            }
            Err(format!("the trace has the scores {recorded:?} and the model gives {output:?}. {CAUSES}"))
        }
        (None, _) if choices.actions[0] == step.action => Ok(()),
        (None, _) => Err(format!(
            "the trace has action {} and the model's best is {}. {CAUSES}",
            step.action, choices.actions[0]
        )),
    }
}

/// Reads the fields that the model uses. The others may be missing.
fn observation(
    recorded: &Value,
    binding: &Binding,
    space: &ObservationSpace,
) -> Result<Observations, String> {
    let mut observations = Observations::new(space);
    let mut blank = observations.push_blank();
    for field in binding.fields() {
        let value = if space.is_dict() { recorded.get(field.name()) } else { Some(recorded) };
        let mut numbers = Vec::new();
        let is_read = value.and_then(|value| flatten(value, field, &mut numbers)).is_some();
        if !is_read || numbers.len() != field.elements() {
            return Err(format!("the observation needs {field}, as the environment gives it"));
        }
        write_field(&mut blank, field, numbers.into_iter());
    }
    Ok(observations)
}

/// Appends the numbers in nested lists. `None` if one is not a value of the field, as a scaled pixel is not.
fn flatten(value: &Value, field: &Field, numbers: &mut Vec<f64>) -> Option<()> {
    use retort_envs::DType::{F32, F64, I64, U8};
    let number = match (value, field.space()) {
        (Value::Array(items), _) => return items.iter().try_for_each(|item| flatten(item, field, numbers)),
        (Value::String(text), Space::Text(texts)) => {
            texts.labels().iter().position(|label| label == text)? as f64
        }
        (value, _) => value.as_f64()?,
    };
    let fits = match field.space().dtype() {
        U8 => f64::from(number as u8) == number,
        I64 => number.fract() == 0.0,
        F32 | F64 => true,
    };
    fits.then(|| numbers.push(number))
}
