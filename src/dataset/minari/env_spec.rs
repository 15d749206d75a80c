//! Gymnasium's `EnvSpec`, by which a Minari dataset names its environment.

use retort_envs::{EnvSpec, ObservationSpace, Space, Spaces};
use serde_json::{Map, Value, json};

use crate::dataset::Header;

/// Keywords and wrappers that change nothing in an episode.
const COSMETIC: [&str; 6] =
    ["render_mode", "screen_size", "tile_size", "highlight", "RecordEpisodeStatistics", "RecordVideo"];
/// The keyword under which a header lists wrappers. No environment takes it, so none is made without them.
const WRAPPERS: &str = "wrappers";

/// A spec from which Minari can recover one of Farama's MiniGrid environments. Others have none.
pub fn write(header: &Header) -> Option<String> {
    if !header.env.starts_with("MiniGrid-") || !is_built_in(&header.env) {
        return None;
    }
    let mut kwargs = Map::from_iter([("id".into(), json!(format!("minigrid:{}", header.env)))]);
    for (name, value) in &header.env_args {
        let value = value.to_lowercase().replace("none", "null").replace('(', "[").replace(')', "]");
        kwargs.insert(name.clone(), serde_json::from_str(&value).ok()?);
    }
    let spec = json!({
        "id": header.env,
        "entry_point": "gymnasium:make",
        "kwargs": kwargs,
        "additional_wrappers": [],
        "disable_env_checker": true,
    });
    Some(spec.to_string())
}

/// Fills in the environment's id and keywords.
pub fn read(spec: &Value, header: &mut Header) {
    header.env = spec["id"].as_str().unwrap_or_default().into();
    let spell = |value: &Value| match value {
        Value::Null => "None".into(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let kwargs = spec["kwargs"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| !COSMETIC.contains(&name.as_str()));
    header.env_args = kwargs.map(|(name, value)| (name.clone(), spell(value))).collect();
    let wrappers = spec["additional_wrappers"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|wrapper| wrapper["name"].as_str());
    let wrappers: Vec<&str> = wrappers.filter(|name| !COSMETIC.contains(name)).collect();
    header.env_args.extend((!wrappers.is_empty()).then(|| (WRAPPERS.into(), wrappers.join(","))));
}

/// An id from a file is never taken for the path of a level.
fn is_built_in(id: &str) -> bool {
    retort_envs::registered().any(|known| known.id == id)
}

/// If the episodes are of a built-in environment, gives the header its spaces, which name cells and actions.
pub fn recognise(header: &mut Header) -> Option<EnvSpec> {
    let is_image_only = |(name, value): &(String, String)| name == WRAPPERS && value == "ImgObsWrapper";
    let args: Vec<_> = header.env_args.iter().filter(|arg| !is_image_only(arg)).cloned().collect();
    let env = is_built_in(&header.env).then(|| retort_envs::make(&header.env, &args).ok())??;
    let Spaces { mut observation, action } = env.spaces().clone();
    if args.len() < header.env_args.len() {
        observation = ObservationSpace::single(observation.field("image")?.space().clone()).ok()?;
    }
    let found = &header.spaces.observation;
    let fits = found.fields().len() == observation.fields().len()
        && header.spaces.action.count() == action.count()
        && (observation.fields().iter())
            .all(|own| found.field(own.name()).is_some_and(|field| holds(own.space(), field.space())));
    fits.then(|| {
        header.spaces = Spaces { observation, action };
        env
    })
}

fn holds(own: &Space, found: &Space) -> bool {
    match (own, found) {
        (Space::Text(own), Space::Text(found)) => {
            found.labels().iter().all(|label| own.labels().contains(label))
        }
        (Space::Discrete(own), Space::Discrete(found)) => own.count() == found.count(),
        (Space::View(_) | Space::Box(_), Space::Box(_)) => {
            (own.dtype(), own.shape()) == (found.dtype(), found.shape())
        }
        _ => false,
    }
}
