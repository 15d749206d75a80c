//! That a vocabulary is sound, and that an atom is one of its own.

use std::collections::HashSet;

use super::{Feature, View, Vocabulary, thing_named};
use crate::syntax::is_keyword;
use crate::{Atom, PolicyError, Region, Test, Thing, limits};

fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault()) }
}

fn require_distinct<'a>(what: &str, names: impl IntoIterator<Item = &'a String>) -> Result<(), String> {
    let mut seen = HashSet::new();
    names.into_iter().try_for_each(|name| {
        let most = limits::NAME_BYTES;
        require(name.len() <= most, || {
            format!("one of the {what} is past the limit of {most} bytes in a name")
        })?;
        require(seen.insert(name), || format!("two {what} are named {name:?}"))
    })
}

impl Vocabulary {
    /// Refuses one that contradicts itself, as one read from a file may.
    pub fn check(&self) -> Result<(), PolicyError> {
        self.find_fault().map_err(PolicyError::Vocabulary)
    }

    fn find_fault(&self) -> Result<(), String> {
        let (actions, features) = (limits::ACTIONS, limits::FEATURES);
        require((1..=actions).contains(&self.actions.len()), || format!("it needs 1 to {actions} actions"))?;
        require(self.view.is_some() || !self.features.is_empty(), || "it needs a feature or a view".into())?;
        require(self.features.len() <= features, || {
            format!("more than {features} features; choose some with the builder")
        })?;
        require_distinct("actions", &self.actions)?;
        require_distinct("features", self.features.iter().map(|feature| &feature.name))?;
        self.features.iter().try_for_each(check_feature)?;
        self.view.iter().try_for_each(|view| self.check_view(view))
    }

    fn check_view(&self, view: &View) -> Result<(), String> {
        let cells = &view.cells;
        let small = cells.channels.len() <= limits::CHANNELS
            && cells.channels.iter().all(|channel| channel.words.len() <= 256);
        require(cells.is_valid() && small, || {
            "a view has an odd size from 3 to 31, and 1 to 4 channels of up to 256 words".into()
        })?;
        let words = cells.channels.iter().flat_map(|channel| &channel.words);
        require_distinct("values of the view", words.clone())?;
        for word in words {
            let plain = word.starts_with(|first: char| first.is_ascii_lowercase())
                && word.chars().all(|letter| matches!(letter, 'a'..='z' | '0'..='9' | '_'));
            require(plain && !is_keyword(word), || {
                format!("the view's word {word:?} must be one lower-case word that is not a keyword")
            })?;
        }
        let Some(motion) = &cells.motion else { return Ok(()) };
        for action in [&motion.left, &motion.right, &motion.forward] {
            require(self.actions.contains(action), || {
                format!("the view moves by {action:?}, which is not an action")
            })?;
        }
        motion.passable.iter().try_for_each(|words| {
            let described = matches!(thing_named(cells, words.split(' ')), Some(Thing::Described(_)));
            require(described, || format!("{words:?} is passable, but is not in the view's words"))
        })
    }

    /// Says why an atom is ill-typed in this vocabulary, in a program with this many modes.
    pub(crate) fn check_atom(&self, atom: &Atom, modes: usize) -> Result<(), String> {
        match *atom {
            Atom::Now(ref test) | Atom::Previously(ref test) | Atom::Ever(ref test) => self.check_test(test),
            Atom::Acted { ago, action } => {
                let most = limits::RECENT_ACTIONS;
                require((1..=most).contains(&ago), || {
                    format!("actions are remembered for 1 to {most} steps")
                })?;
                self.check_action(action)
            }
            Atom::Mode(mode) => require(usize::from(mode) < modes, || format!("there is no mode {mode}")),
            Atom::StepAbove(_) => Ok(()),
            Atom::StepMod { period, phase } => {
                require(phase < period, || format!("the remainder must be below {period}"))
            }
            Atom::Visited(region) => {
                let moves = self.check_region(region)?.cells.motion.is_some();
                require(moves, || "`visited` needs a view that says how the agent moves".into())
            }
        }
    }

    pub(crate) fn check_action(&self, action: u8) -> Result<(), String> {
        require(usize::from(action) < self.actions.len(), || format!("there is no action {action}"))
    }

    fn check_test(&self, test: &Test) -> Result<(), String> {
        let feature =
            |index: usize| self.features.get(index).ok_or_else(|| format!("there is no feature {index}"));
        match *test {
            Test::Sees(Thing::Target(target), region) => {
                let named = self.check_region(region)?.mission.is_some()
                    && usize::from(target) < Thing::TARGETS.len();
                require(named, || "a target is one of the first three objects that a mission names".into())
            }
            Test::Sees(Thing::Described(values), region) => {
                let channels = &self.check_region(region)?.cells.channels;
                let words = |channel: usize| channels.get(channel).map_or(0, |channel| channel.words.len());
                let known = (0..limits::CHANNELS)
                    .all(|at| values[at].is_none_or(|value| usize::from(value) < words(at)));
                require(known && values.iter().any(Option::is_some), || "the view has no such thing".into())
            }
            Test::SameKind(first, second) => [first, second].into_iter().try_for_each(|cell| {
                self.check_region(cell)?;
                require(cell.is_cell(), || "only single cells can be compared".into())
            }),
            Test::Is { feature: index, value } => {
                let feature = feature(index)?;
                require(value < feature.labels.len(), || format!("`{}` has no label {value}", feature.name))
            }
            Test::Above { ref terms, threshold, .. } => {
                require(!terms.is_empty(), || "a sum needs a term".into())?;
                terms.iter().try_for_each(|term| {
                    let feature = feature(term.feature)?;
                    require(feature.labels.is_empty(), || {
                        format!("`{}` is a category, not a number", feature.name)
                    })?;
                    require(term.weight.is_finite() && threshold.is_finite(), || {
                        "numbers must be finite".into()
                    })
                })
            }
        }
    }

    fn check_region(&self, region: Region) -> Result<&View, String> {
        let view = self.view.as_ref().ok_or("this vocabulary has no view")?;
        let (size, whole) = (view.cells.size, Region::view(view.cells.size));
        require(region.fits(size), || {
            format!(
                "expected a place in the {size}x{size} view: 0 to {} ahead, up to {} to each side",
                whole.far, whole.right
            )
        })?;
        Ok(view)
    }
}

fn check_feature(feature: &Feature) -> Result<(), String> {
    let elements = feature.shape.iter().copied().fold(1, usize::saturating_mul);
    require(feature.index < elements, || format!("feature {:?} lies outside its field", feature.name))?;
    require(!feature.text || !feature.labels.is_empty(), || {
        format!("the text {:?} is not a number", feature.name)
    })?;
    require_distinct("labels", &feature.labels)
}
