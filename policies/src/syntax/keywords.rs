const KEYWORDS: &str = "if otherwise let and or not previously ever last action steps ago mode set is step mod \
    visited same as in view ahead left right to carried here target second third";

/// Whether a word has a meaning of its own, so that a name spelt like it must be quoted.
pub(crate) fn is_keyword(word: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(word))
}
