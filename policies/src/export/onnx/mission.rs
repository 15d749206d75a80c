//! The objects that a mission names, found among its numbered words as `mentioned_things` finds them in text.

use retort_envs::{Channel, ViewSpace};

use super::wires::{Wire, Wires};
use crate::Thing;

/// The most words that a mission may have.
pub(super) const WORDS: u16 = 64;

/// One object that the mission may name.
pub(super) struct Target {
    /// For each channel, the value that a cell must have, or -1 if the mission gives none.
    pub values: Vec<Wire>,
}

/// The objects that a program can ask about. In `words`, the view's words are numbered from 1, channel after channel.
pub(super) fn targets(wires: &mut Wires, words: &str, view: &ViewSpace) -> Vec<Target> {
    let (places, none, end) = (wires.places(WORDS.into()), wires.constant(-1), wires.constant(WORDS));
    // Of the words for which all the flags hold, the largest number.
    let largest = |wires: &mut Wires, flags: &[&Wire], numbers: &str| {
        let is_chosen = wires.fold("And", flags.iter().map(|&flag| flag.clone()));
        let chosen = wires.choose(&is_chosen, numbers, &none);
        wires.across("ReduceMax", &chosen)
    };
    let mut first = 1.0;
    let channel = |channel: &Channel| {
        let (value, words) = (wires.with("Sub", words, first), channel.words.len() as f64);
        first += words;
        (wires.is_within(&value, 0, words - 1.0), value)
    };
    let channels: Vec<(Wire, Wire)> = view.channels.iter().map(channel).collect();
    let is_kind = &channels[0].0;
    let ends_phrase = [wires.with("Equal", words, 0), is_kind.clone()];
    let ends_phrase = wires.fold("Or", ends_phrase);

    let mut kind_place = none.clone();
    let target = |_| {
        let is_next = [wires.apply("Greater", &[&places, &kind_place]), is_kind.clone()];
        let is_next = wires.fold("And", is_next);
        let later_kinds = wires.choose(&is_next, &places, &end);
        kind_place = wires.across("ReduceMin", &later_kinds);
        let is_before = wires.apply("Less", &[&places, &kind_place]);
        let last_end = largest(wires, &[&is_before, &ends_phrase], &places);
        let in_phrase = [
            wires.apply("Greater", &[&places, &last_end]),
            wires.apply("LessOrEqual", &[&places, &kind_place]),
        ];
        let value = |(in_channel, value): &(Wire, Wire)| {
            let place = largest(wires, &[&in_phrase[0], &in_phrase[1], in_channel], &places);
            let is_there = wires.apply("Equal", &[&places, &place]);
            largest(wires, &[&is_there], value)
        };
        Target { values: channels.iter().map(value).collect() }
    };
    Thing::TARGETS.map(target).into()
}
