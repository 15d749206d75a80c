//! What exporters and their users call things.

use retort_envs::{Field, Space};

use crate::find_name;
use crate::onnx::description::OutputKind;
use crate::onnx::graph::Graph;

/// Words that say on which side of a step a state is, not which state it is.
const SIDES: &str = "in ins input inputs out outs output outputs next new prev previous old last \
                     init initial final past present";
const EARLIER: &str = "prev previous last past old";
const MEMORY: &str = "h c hx cx hxs hidden cell memory carry rnn lstm gru recurrent";
/// Inputs that are not observations, whatever their shape.
const CONTROLS: &str = "action actions reward rewards mask masks temperature epsilon eps time timestep \
                        step steps seed key noise deterministic explore training seq length lens \
                        mission text tokens";

/// A tensor's name as lower-case words: `lstmState_0` is `lstm`, `state`, `0`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name(Vec<String>);

impl Name {
    pub fn new(name: &str) -> Self {
        let mut spaced = String::new();
        let mut before = ' ';
        for letter in name.chars() {
            if letter.is_numeric() != before.is_numeric() || (letter.is_uppercase() && before.is_lowercase())
            {
                spaced.push(' ');
            }
            spaced.extend(letter.to_lowercase());
            before = letter;
        }
        let words = spaced.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        Self(words.map(String::from).collect())
    }

    fn has(&self, choices: &str) -> bool {
        self.0.iter().any(|word| is_among(word, choices))
    }

    /// Whether it is these words and no others, apart from numbers and words such as `input`.
    fn is(&self, choices: &str) -> bool {
        let is_filler = |word: &str| is_number(word) || is_among(word, "in input inputs obs");
        let words: Vec<&str> = self.0.iter().map(String::as_str).filter(|word| !is_filler(word)).collect();
        is_among(&words.join("_"), choices)
    }

    /// Whether it names the present value of this field.
    pub fn mentions(&self, field: &Field) -> bool {
        let own = Self::new(field.name()).0;
        let aliases = match field.space() {
            Space::View(_) => "image images img view grid pixels",
            _ if field.name() == "direction" => "dir directions heading",
            _ => "",
        };
        let has_own = !own.is_empty() && self.0.windows(own.len()).any(|words| words == own);
        (has_own || self.has(aliases)) && !self.has(EARLIER)
    }

    /// For a flag that marks an episode's first step, its value on that step.
    pub fn flag_at_start(&self) -> Option<bool> {
        if self.is("episode_start episode_starts start starts is_first first is_init reset resets done dones")
        {
            Some(true)
        } else {
            self.is("mask masks episode_mask not_done not_done_mask not_done_masks").then_some(false)
        }
    }

    pub fn is_previous_action(&self) -> bool {
        self.has("action actions") && self.has(EARLIER)
    }

    pub fn is_memory(&self) -> bool {
        self.has(MEMORY)
    }

    /// Whether it says that the input is something other than the present observation.
    pub fn is_reserved(&self) -> bool {
        self.is_memory() || self.has(CONTROLS) || self.has(EARLIER)
    }

    /// What a state's input and output have in common: `h_in` and `next_h` give `h`.
    pub fn stem(&self) -> Option<Vec<&str>> {
        let words: Vec<&str> =
            self.0.iter().map(String::as_str).filter(|word| !is_among(word, SIDES)).collect();
        // Feeding a model its own action would ignore the action really taken.
        (!self.has("action actions") && !words.iter().all(|word| is_number(word))).then_some(words)
    }

    /// The stem without numbers and with one spelling: `h0`, `hn` and `hidden_state` give `h`.
    pub fn loose_stem(&self) -> Option<Vec<&str>> {
        let stem =
            self.stem()?.into_iter().filter(|word| !is_number(word) && !is_among(word, "n t state states"));
        let stem = stem.map(|word| match word {
            "hx" | "hn" | "ht" | "hidden" => "h",
            "cx" | "cn" | "ct" | "cell" => "c",
            other => other,
        });
        Some(stem.collect::<Vec<_>>()).filter(|stem| !stem.is_empty())
    }

    /// What an output of this name holds, if it is as wide as the actions.
    pub fn score_kind(&self) -> Option<OutputKind> {
        let is_chance = self.has("prob probs probabilities probability softmax");
        if self.has("logit logits logprobs logp") || (is_chance && self.has("log")) {
            Some(OutputKind::Logits)
        } else if is_chance {
            Some(OutputKind::Probabilities)
        } else {
            self.has("q qs qvalue qvalues qvals value values").then_some(OutputKind::QValues)
        }
    }

    pub fn is_policy(&self) -> bool {
        self.has("policy pi actor action actions")
    }

    pub fn is_action(&self) -> bool {
        self.has("action actions act") && self.score_kind().is_none()
    }

    /// Whether an output of this name is an answer, and so cannot be a state.
    pub fn is_answer(&self) -> bool {
        !self.is_memory() && (self.score_kind().is_some() || self.is_policy())
    }
}

fn is_among(word: &str, choices: &str) -> bool {
    choices.split_whitespace().any(|choice| choice == word)
}

fn is_number(word: &str) -> bool {
    word.chars().all(char::is_numeric)
}

/// The item, if there is exactly one.
pub fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}

pub fn input_index(graph: &Graph, name: &str) -> Result<usize, String> {
    let index = find_name(graph.inputs.iter().map(|port| port.name.as_str()), name);
    index.ok_or_else(|| format!("the model has no input `{name}`"))
}
