/// The words of a sentence, as programs and models read a mission.
///
/// Anything but ASCII letters, digits and `_` ends a word, so a comma and a space leave an empty one.
pub fn words_of(sentence: &str) -> impl Iterator<Item = &str> {
    sentence.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
}

/// The index of `wanted`. Letter case matters only between names that differ in nothing else.
pub fn find_name(names: impl IntoIterator<Item: AsRef<str>, IntoIter: Clone>, wanted: &str) -> Option<usize> {
    let names = names.into_iter();
    names.clone().position(|name| name.as_ref() == wanted).or_else(|| {
        let wanted = wanted.to_lowercase();
        let mut alike = names.enumerate().filter(|(_, name)| name.as_ref().to_lowercase() == wanted);
        alike.next().filter(|_| alike.next().is_none()).map(|(index, _)| index)
    })
}
