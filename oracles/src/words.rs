/// The words of a sentence, as programs and models read a mission.
///
/// Anything but ASCII letters, digits and `_` ends a word, so a comma and a space leave an empty one.
pub fn words_of(sentence: &str) -> impl Iterator<Item = &str> {
    sentence.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
}
