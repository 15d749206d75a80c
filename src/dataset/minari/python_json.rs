//! JSON as Python writes it, with bare words for the numbers that JSON lacks.

use serde_json::Value;

/// Parses a text. `Infinity`, `-Infinity` and `NaN` become strings, which [`numbers`] reads.
pub fn parse(text: &str) -> serde_json::Result<Value> {
    let (mut strict, mut rest) = (String::with_capacity(text.len()), text);
    let (mut in_string, mut is_escaped) = (false, false);
    while let Some(next) = rest.chars().next() {
        let word =
            ["Infinity", "-Infinity", "NaN"].into_iter().find(|word| !in_string && rest.starts_with(word));
        match word {
            Some(word) => strict.extend(["\"", word, "\""]),
            None => strict.push(next),
        }
        rest = &rest[word.map_or(next.len_utf8(), str::len)..];
        in_string ^= next == '"' && !is_escaped;
        is_escaped = next == '\\' && !is_escaped;
    }
    serde_json::from_str(&strict)
}

/// The numbers in nested lists, in order.
pub fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        Value::Bool(flag) => vec![f64::from(*flag)],
        Value::String(word) => Vec::from_iter(word.parse().ok()),
        other => Vec::from_iter(other.as_f64()),
    }
}

/// Writes the elements of an array as nested lists.
pub fn nested(elements: &[String], shape: &[usize]) -> String {
    let Some((&rows, inner)) = shape.split_first() else { return elements.concat() };
    let rows: Vec<String> = elements.chunks(elements.len() / rows).map(|row| nested(row, inner)).collect();
    format!("[{}]", rows.join(", "))
}

pub fn float(number: f64) -> String {
    format!("{number:?}").replace("inf", "Infinity")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bare_words_are_numbers_only_outside_strings() {
        let value =
            parse(r#"{"low": [[-Infinity, 1.5], [Infinity, 2]], "note": "a \"NaN\" \\", "x": NaN}"#).unwrap();
        assert_eq!(numbers(&value["low"]), [f64::NEG_INFINITY, 1.5, f64::INFINITY, 2.0]);
        assert_eq!(value["note"], r#"a "NaN" \"#);
        assert!(numbers(&value["x"])[0].is_nan());
    }
}
