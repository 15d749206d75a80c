/// About `count` round numbers that cut the values into even shares, or one in every gap if there are fewer.
pub(super) fn round_thresholds(mut values: Vec<f64>, count: usize) -> Vec<f64> {
    values.retain(|value| value.is_finite());
    values.sort_by(f64::total_cmp);
    values.dedup();
    let stride = values.len().div_ceil(count.max(2)).max(1);
    let edges: Vec<f64> = values.iter().step_by(stride).chain(values.last()).copied().collect();
    edges.windows(2).filter(|pair| pair[0] < pair[1]).map(|pair| roundest(pair[0], pair[1])).collect()
}

/// The number with the fewest digits that is at least `low` and below `high`.
pub(super) fn roundest(low: f64, high: f64) -> f64 {
    // Printing and parsing gives exactly the number that a person would type.
    let rounded =
        (0..17).flat_map(|digits| [low.midpoint(high), low, high].map(|value| format!("{value:.digits$e}")));
    let mut candidates = [0.0].into_iter().chain(rounded.filter_map(|text| text.parse().ok()));
    candidates.find(|candidate| (low..high).contains(candidate)).unwrap_or(low)
}

/// The significant digits in a figure's shortest text. Zero has none.
pub(super) fn digits(figure: f32) -> u8 {
    let text = format!("{figure:e}");
    text.bytes()
        .take_while(|&byte| byte != b'e')
        .filter(|byte| figure != 0.0 && byte.is_ascii_digit())
        .count() as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thresholds_are_round_and_separate_the_values() {
        assert_eq!(round_thresholds(vec![3.0, 1.0, 2.0, 2.0, f64::NAN], 8), [1.0, 2.0]);
        assert_eq!(round_thresholds(vec![-0.013, 0.3312, 0.3587], 8), [0.0, 0.34]);
        assert!(round_thresholds(vec![5.0], 8).is_empty());
        assert_eq!([0.0, -0.03, 1200.0, 0.125].map(digits), [0, 1, 2, 3]);
    }
}
