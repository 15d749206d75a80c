use std::ops::RangeInclusive;

use crate::EnvError;
use crate::geometry::{Point, Rect};

/// The keywords of one call to `make`, over the presets of its id.
///
/// Reading never fails: a bad value reads as a valid one, and [`finish`](Self::finish) reports it. By then
/// every accepted name has been asked for, so the error can list them.
pub(crate) struct Keywords<'a> {
    id: &'a str,
    /// `name=value` pairs, separated by spaces.
    presets: &'a str,
    given: &'a [(String, String)],
    accepted: Vec<&'static str>,
    fault: Option<(&'static str, String)>,
}

impl<'a> Keywords<'a> {
    pub fn new(id: &'a str, presets: &'a str, given: &'a [(String, String)]) -> Self {
        Self { id, presets, given, accepted: Vec::new(), fault: None }
    }

    pub fn integer(&mut self, name: &'static str, default: i32, range: RangeInclusive<i32>) -> i32 {
        let expected = format!("a whole number from {} to {}", range.start(), range.end());
        self.read(name, default, &expected, |text| text.parse().ok().filter(|value| range.contains(value)))
    }

    pub fn odd(&mut self, name: &'static str, default: i32, range: RangeInclusive<i32>) -> i32 {
        let expected = format!("an odd number from {} to {}", range.start(), range.end());
        let fits = |value: &i32| range.contains(value) && value % 2 == 1;
        self.read(name, default, &expected, |text| text.parse().ok().filter(fits))
    }

    pub fn flag(&mut self, name: &'static str, default: bool) -> bool {
        self.read(name, default, "true or false", |text| match text {
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => None,
        })
    }

    /// A point of `area` written as `x,y`, with or without brackets, or Python's `None`.
    pub fn point(&mut self, name: &'static str, default: Option<Point>, area: Rect) -> Option<Point> {
        let expected =
            format!("none, or x,y from {},{} to {},{}", area.x, area.y, area.right(), area.bottom());
        self.read(name, default, &expected, |text| {
            if text == "none" {
                return Some(None);
            }
            let (x, y) = text.trim_matches(['(', ')', '[', ']']).split_once(',')?;
            let point = (x.trim().parse().ok()?, y.trim().parse().ok()?);
            area.contains(point).then_some(Some(point))
        })
    }

    /// `parse` gets the value trimmed and in lower case.
    pub fn read<T>(
        &mut self,
        name: &'static str,
        default: T,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> T {
        self.accepted.push(name);
        // The later of two settings wins.
        let given = self.given.iter().rev().map(|(name, value)| (name.as_str(), value.as_str()));
        let presets = self.presets.split(' ').filter_map(|pair| pair.split_once('='));
        let Some((_, text)) = given.chain(presets).find(|&(own, _)| own == name) else {
            return default;
        };
        parse(&text.trim().to_lowercase()).unwrap_or_else(|| {
            self.fault.get_or_insert((name, format!("must be {expected}, not `{text}`")));
            default
        })
    }

    /// Reports the first keyword that nothing read, or else the first bad value.
    pub fn finish(self) -> Result<(), EnvError> {
        let mut names = self.given.iter().map(|(name, _)| name.as_str());
        let unknown = names.find(|name| !self.accepted.contains(name));
        match unknown.map(|name| (name, "is unknown".into())).or(self.fault) {
            None => Ok(()),
            Some((name, fault)) => Err(EnvError::InvalidKeyword {
                id: self.id.into(),
                name: name.into(),
                fault,
                accepted: self.accepted.into_iter().map(String::from).collect(),
            }),
        }
    }
}
