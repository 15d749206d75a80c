//! What a dataset says of itself.

use std::collections::BTreeMap;

use retort_envs::{EnvSpec, Spaces};
use retort_oracles::ScoreKind;
use serde::{Deserialize, Serialize};

use super::{DatasetError, stored_spaces};
use crate::{ActionMode, Player};

/// What all the episodes of a dataset have in common.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Header {
    /// The environment's id. It is empty if an imported dataset does not name one.
    pub env: String,
    /// The environment's keywords, as names and values.
    pub env_args: Vec<(String, String)>,
    /// The environment's spaces.
    #[serde(with = "stored_spaces")]
    pub spaces: Spaces,
    /// The oracle's name.
    pub oracle: String,
    /// A checksum of the oracle's play on a few fixed levels, which tells apart oracles of one name.
    pub fingerprint: Option<u32>,
    /// How the oracle acted, if that is known.
    pub actions: Option<ActionMode>,
    /// What the oracle's scores mean, if they are stored.
    #[serde(with = "score_word")]
    pub scores: Option<ScoreKind>,
}

impl Header {
    /// The header for episodes of this player, without scores.
    pub fn new(env: &EnvSpec, player: Player<'_>) -> Self {
        Self {
            env: env.id().into(),
            env_args: env.args().to_vec(),
            actions: Some(player.mode),
            ..Self::of_spaces(env.spaces().clone(), player.oracle.name())
        }
    }

    /// The header for episodes of which only the spaces and a name for who acted are known.
    pub fn of_spaces(spaces: Spaces, oracle: impl Into<String>) -> Self {
        Self {
            env: String::new(),
            env_args: Vec::new(),
            spaces,
            oracle: oracle.into(),
            fingerprint: None,
            actions: None,
            scores: None,
        }
    }

    /// Refuses to mix the episodes of this header with those of another.
    pub(super) fn require_like(&self, other: &Self) -> Result<(), DatasetError> {
        let differing = self.parts().into_iter().zip(other.parts()).find(|(own, other)| own != other);
        match differing {
            Some(((what, found), (_, expected))) => Err(DatasetError::Mismatch { what, found, expected }),
            None if self.spaces != other.spaces => Err(DatasetError::Mismatch {
                what: "naming or range of values",
                found: "one thing".into(),
                expected: "what these spaces declare".into(),
            }),
            None => Ok(()),
        }
    }

    /// The environment's id and then its keywords, in the order of their names.
    pub(super) fn env_with_args(&self) -> String {
        let args: BTreeMap<_, _> = self.env_args.iter().cloned().collect();
        args.iter().fold(self.env.clone(), |text, (name, value)| format!("{text} {name}={value}"))
    }

    fn parts(&self) -> [(&'static str, String); 7] {
        let known = |value: Option<String>| value.unwrap_or_else(|| "unknown".into());
        [
            ("environment", format!("`{}`", self.env_with_args())),
            ("observation", self.spaces.observation.to_string()),
            ("list of actions", format!("{:?}", self.spaces.action.labels())),
            ("oracle", format!("`{}`", self.oracle)),
            ("action mode", known(self.actions.map(|mode| mode.to_string()))),
            ("kind of scores", self.scores.map_or("none", score_word::of).into()),
            (
                "fingerprint of the oracle's play (has the agent or the level changed?)",
                known(self.fingerprint.map(|sum| format!("{sum:08x}"))),
            ),
        ]
    }
}

pub(super) mod score_word {
    use retort_oracles::ScoreKind;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    pub fn of(kind: ScoreKind) -> &'static str {
        match kind {
            ScoreKind::Probabilities => "probabilities",
            ScoreKind::Values => "values",
        }
    }

    pub fn serialize<S: Serializer>(kind: &Option<ScoreKind>, serializer: S) -> Result<S::Ok, S::Error> {
        kind.map(of).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<ScoreKind>, D::Error> {
        let parse = |word: String| {
            let kind = [ScoreKind::Probabilities, ScoreKind::Values].into_iter().find(|&own| of(own) == word);
            kind.ok_or_else(|| de::Error::custom(format!("unknown kind of scores `{word}`")))
        };
        Option::deserialize(deserializer)?.map(parse).transpose()
    }
}
