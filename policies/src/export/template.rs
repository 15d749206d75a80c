//! Source files with optional parts, which lie between the comments `<name>` and `</name>`.

use super::needs::Needs;

/// The template with `generated` in place of the part of that name, and without the parts not needed.
pub(super) fn fill(template: &str, comment: &str, needs: &Needs<'_>, generated: &str) -> String {
    let is_needed = |part| match part {
        "ever" => !needs.latched.is_empty(),
        "trail" => needs.trail,
        "target" => needs.target,
        _ => needs.view,
    };
    let (mut source, mut skipped) = (String::new(), None);
    for line in template.lines() {
        let marker =
            line.trim().strip_prefix(comment).and_then(|rest| rest.strip_prefix(" <")?.strip_suffix('>'));
        match (marker, skipped) {
            (Some(marker), Some(part)) if marker.strip_prefix('/') == Some(part) => skipped = None,
            (_, Some(_)) => {}
            (Some("generated"), None) => (source, skipped) = (source + generated, marker),
            (Some(part), None) if !part.starts_with('/') && !is_needed(part) => skipped = marker,
            (Some(_), None) => {}
            (None, None) => source = source + line + "\n",
        }
    }
    source
}
