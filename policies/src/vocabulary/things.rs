//! Things from words, and words from things.

use retort_envs::ViewSpace;
use retort_oracles::words_of;

use crate::{Thing, limits};

/// The channel and the value that a word stands for.
fn locate(cells: &ViewSpace, word: &str) -> Option<(usize, u8)> {
    cells.channels.iter().take(limits::CHANNELS).enumerate().find_map(|(channel, described)| {
        let value = described.words.iter().position(|own| own.eq_ignore_ascii_case(word))?;
        Some((channel, u8::try_from(value).ok()?))
    })
}

/// The thing that these words describe: a target, or at most one word for each channel, in any order.
pub(crate) fn thing_named<'a>(cells: &ViewSpace, words: impl IntoIterator<Item = &'a str>) -> Option<Thing> {
    let words: Vec<&str> = words.into_iter().collect();
    let phrase = words.join(" ");
    if let Some(target) = Thing::TARGETS.iter().position(|name| name.eq_ignore_ascii_case(&phrase)) {
        return Some(Thing::Target(target as u8));
    }
    let mut values = [None; limits::CHANNELS];
    for word in &words {
        let (channel, value) = locate(cells, word)?;
        values[channel].replace(value).is_none().then_some(())?;
    }
    (!words.is_empty()).then_some(Thing::Described(values))
}

/// The words for a thing of this view, with its kind last: `locked red door`.
pub(crate) fn thing_words(cells: &ViewSpace, thing: Thing) -> Vec<&str> {
    match thing {
        Thing::Target(target) => Thing::TARGETS[usize::from(target)].split(' ').collect(),
        Thing::Described(values) => {
            let channels = cells.channels.iter().zip(values).rev();
            channels
                .filter_map(|(channel, value)| Some(channel.words[usize::from(value?)].as_str()))
                .collect()
        }
    }
}

/// The objects that a sentence names, in order: each is a kind with the view's words just before it.
pub(crate) fn mentioned_things(cells: &ViewSpace, sentence: &str) -> Vec<Thing> {
    let (mut things, mut values) = (Vec::new(), [None; limits::CHANNELS]);
    for word in words_of(sentence) {
        match locate(cells, word) {
            Some((0, kind)) => {
                values[0] = Some(kind);
                things.push(Thing::Described(std::mem::take(&mut values)));
            }
            Some((channel, value)) => values[channel] = Some(value),
            None => values = Default::default(),
        }
    }
    things
}
