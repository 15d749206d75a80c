//! Regions of the view in words, both ways: `ahead`, `2 ahead 1 left`, `1-4 ahead`, `in view right`.

use super::lexer::{Kind, Tokens};
use crate::{PolicyError, Region};

pub(super) fn parse_place(tokens: &mut Tokens, view_size: usize) -> Result<Region, PolicyError> {
    if tokens.eat("carried") || tokens.eat("here") {
        return Ok(Region::HERE);
    }
    if tokens.eat("in") {
        tokens.expect("view")?;
        let part = Region::named(view_size).into_iter().find(|(name, _)| tokens.eat(name));
        return Ok(part.map_or(Region::view(view_size), |(_, region)| region));
    }
    let (mut region, mut distance) = (Region::HERE, parse_span(tokens)?);
    if tokens.eat("ahead") {
        (region.near, region.far) = distance;
        if tokens.peek().kind != Kind::Number && !tokens.is_at("left") && !tokens.is_at("right") {
            return Ok(region);
        }
        distance = parse_span(tokens)?;
    }
    if tokens.eat("right") {
        (region.left, region.right) = distance;
    } else if tokens.eat("left") {
        (region.left, region.right) = (-distance.1, -distance.0);
        if tokens.eat("to") {
            region.right = tokens.number("a number of cells")?;
            tokens.expect("right")?;
        }
    } else {
        let what = "a place, such as `ahead`, `left`, `2 ahead 1 right` or `in view`";
        return Err(tokens.expected_among(what, &["ahead", "left", "right", "carried"]));
    }
    Ok(region)
}

/// `2`, `1-3`, or nothing, which is 1.
fn parse_span(tokens: &mut Tokens) -> Result<(i8, i8), PolicyError> {
    if tokens.peek().kind != Kind::Number {
        return Ok((1, 1));
    }
    let low = tokens.number("a number of cells")?;
    Ok((low, if tokens.eat("-") { tokens.number("a number of cells")? } else { low }))
}

/// `own_cell` is the word for the agent's cell.
pub(super) fn place_words(region: Region, view_size: usize, own_cell: &str) -> String {
    if let Some((name, _)) = Region::named(view_size).into_iter().find(|(_, named)| *named == region) {
        return format!("in view {name}");
    }
    let span = |low: i8, high: i8, word: &str| match (low, high) {
        (0, 0) => None,
        (1, 1) => Some(word.to_owned()),
        _ if low == high => Some(format!("{low} {word}")),
        _ => Some(format!("{low}-{high} {word}")),
    };
    let sideways = match (region.left, region.right) {
        (left @ 0.., right) => span(left, right, "right"),
        (left, right @ ..=0) => span(-right, -left, "left"),
        (left, right) => Some(format!("{} left to {right} right", -left)),
    };
    match (span(region.near, region.far, "ahead"), sideways) {
        _ if region == Region::view(view_size) => "in view".into(),
        (Some(ahead), Some(sideways)) if region == Region::cell(1, 1) || region == Region::cell(1, -1) => {
            format!("{ahead} {sideways}")
        }
        (Some(ahead), Some(sideways)) => format!("{} {}", counted(ahead), counted(sideways)),
        (ahead, sideways) => ahead.or(sideways).unwrap_or_else(|| own_cell.into()),
    }
}

/// Beside another distance, a distance of one is clearer when written out.
fn counted(words: String) -> String {
    if words.contains(' ') { words } else { format!("1 {words}") }
}
