//! Whether two programs act alike, as a report.

use std::fmt;

use retort_envs::{Observation, Space};
use retort_policies::{Comparison, History, Program};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use crate::{Error, Runner, Verdict};

/// Whether two programs take the same actions on every sequence of observations. It displays as text for people.
///
/// ```
/// use retort_rl::policies::{Notation, Program, Vocabulary};
/// use retort_rl::{Equivalence, Runner, Verdict, envs};
///
/// let vocabulary = Vocabulary::of(envs::make("MountainCar-v0", &[])?.spaces())?;
/// let parse = |rules| Program::parse(rules, Notation::Rules, &vocabulary);
/// let first = parse("if velocity > 0 -> push_right \n otherwise -> push_left")?;
/// let second = parse("if velocity >= 0 -> push_right \n otherwise -> push_left")?;
/// let equivalence = Equivalence::of(&first, &second, &Runner::new())?;
/// assert_eq!(equivalence.result, Verdict::Refuted);
/// assert_eq!(equivalence.history.unwrap().actions, [[0, 2]]);
/// # Ok::<(), retort_rl::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Equivalence {
    /// Proved if they always act alike.
    pub result: Verdict,
    /// If they do not, observations on the last of which they part.
    #[serde(serialize_with = "as_steps")]
    pub history: Option<History>,
}

impl Equivalence {
    /// Compares two programs, with [`Program::compare`].
    pub fn of(first: &Program, second: &Program, runner: &Runner) -> Result<Self, Error> {
        let (result, history) = match first.compare(second, || runner.stop().is_requested())? {
            Comparison::Same => (Verdict::Proved, None),
            Comparison::Differ(history) => (Verdict::Refuted, Some(*history)),
            Comparison::Undecided => (Verdict::Undecided, None),
        };
        runner.go_on().map(|()| Self { result, history })
    }
}

fn as_steps<S: Serializer>(history: &Option<History>, serializer: S) -> Result<S::Ok, S::Error> {
    let steps = |history: &History| {
        let step = |(observation, actions): (Observation<'_>, &[usize; 2])| {
            let actions = actions.map(|action| &history.spaces.action.labels()[action]);
            json!({"observation": as_object(observation), "actions": actions})
        };
        Vec::from_iter(history.observations.iter().zip(&history.actions).map(step))
    };
    history.as_ref().map(steps).serialize(serializer)
}

/// Each field as Gymnasium would give it, with nested lists for an array.
fn as_object(observation: Observation<'_>) -> Map<String, Value> {
    let entry = |field: &retort_envs::Field| {
        let element = |index| match field.space() {
            Space::Text(_) => json!(observation.label(field.name()).ok()),
            Space::Box(_) => json!(observation.element(field, index)),
            Space::Discrete(_) | Space::View(_) => json!(observation.element(field, index) as u64),
        };
        let nest = |values: Vec<Value>, length| values.chunks(length).map(Value::from).collect();
        let nested =
            field.space().shape().into_iter().rfold((0..field.elements()).map(element).collect(), nest);
        (field.name().to_owned(), nested.into_iter().next().unwrap_or_default())
    };
    observation.space().fields().iter().map(entry).collect()
}

impl fmt::Display for Equivalence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.result)?;
        match (&self.history, self.result) {
            (Some(history), _) => write!(f, "the programs part on these observations.\n\n{history}"),
            (None, Verdict::Proved) => {
                f.write_str("the programs take the same actions on every sequence of observations.")
            }
            (None, _) => f.write_str("no proof was found, and no observations on which the programs part."),
        }
    }
}
