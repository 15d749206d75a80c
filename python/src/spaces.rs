//! Spaces, to and from the plain tuples that Python keeps.

use pyo3::prelude::*;
use retort_rl::envs::{self, ActionSpace, BoxSpace, DType, Discrete, ObservationSpace, Space, ViewSpace};

use crate::error::{Result, refusal};

/// Name, kind, dtype, shape, the labels of its values or the names of its components, and bounds.
type Field = (String, String, String, Vec<usize>, Vec<String>, Vec<(f64, f64)>);

#[pyclass(frozen, module = "retort_rl._native")]
pub struct Spaces(pub envs::Spaces);

#[pymethods]
impl Spaces {
    #[new]
    fn new(fields: Vec<Field>, is_dict: bool, actions: Vec<String>) -> Result<Self> {
        let mut fields = fields
            .into_iter()
            .map(|field| Ok((field.0.clone(), space(field, &actions)?)))
            .collect::<Result<Vec<_>>>()?;
        let has_view =
            fields.iter().any(|(_, space)| matches!(space, Space::View(view) if view.motion.is_some()));
        let observation = match fields.pop_if(|_| !is_dict) {
            Some((_, only)) => ObservationSpace::single(only)?,
            None => ObservationSpace::dict(fields)?,
        };
        let basic = if has_view { 3 } else { actions.len() };
        Ok(Self(envs::Spaces { observation, action: ActionSpace::named(actions).with_basic(basic) }))
    }

    /// The arguments that would make it.
    fn describe(&self) -> (Vec<Field>, bool, Vec<String>) {
        let envs::Spaces { observation, action } = &self.0;
        (
            observation.fields().iter().map(described).collect(),
            observation.is_dict(),
            action.labels().to_vec(),
        )
    }
}

fn space((name, kind, dtype, shape, labels, bounds): Field, actions: &[String]) -> Result<Space> {
    let dtype =
        [DType::U8, DType::I64, DType::F32, DType::F64].into_iter().find(|own| own.to_string() == dtype);
    Ok(match (kind.as_str(), dtype, &shape[..]) {
        ("box", Some(dtype), _) => Space::Box(BoxSpace { dtype, shape, bounds, names: labels }),
        ("discrete", ..) => Space::Discrete(Discrete::named(labels)),
        ("text", ..) => Space::Text(Discrete::named(labels)),
        ("view", _, &[size, ..]) => {
            let mut view = ViewSpace::minigrid(size);
            view.motion.take_if(|moves| {
                [&moves.left, &moves.right, &moves.forward].iter().any(|name| !actions.contains(name))
            });
            Space::View(view)
        }
        _ => return Err(refusal(format!("field `{name}` has an unknown kind or type")).into()),
    })
}

fn described(field: &envs::Field) -> Field {
    let space = field.space();
    let (kind, labels, bounds) = match space {
        Space::Box(space) => ("box", space.names.clone(), space.bounds.clone()),
        Space::Discrete(values) => ("discrete", values.labels().to_vec(), Vec::new()),
        Space::Text(values) => ("text", values.labels().to_vec(), Vec::new()),
        Space::View(_) => ("view", Vec::new(), Vec::new()),
    };
    (field.name().into(), kind.into(), space.dtype().to_string(), space.shape(), labels, bounds)
}
