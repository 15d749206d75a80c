//! How every one of Retort's crates reads a file. `docs/limits.md` states these rules.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Opens a regular file. A pipe would wait for ever to be opened, and a device may have no end.
pub fn open(path: &Path) -> io::Result<File> {
    match path.metadata()?.is_file() {
        true => File::open(path),
        false => Err(io::Error::other("it is not a regular file")),
    }
}

/// The bytes of a regular file, which is refused unread if it has more than `limit`, a whole number of MiB.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (open(path)?, Vec::new());
    let size = file.metadata()?.len();
    if size > limit {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {} MiB",
            limit.div_ceil(1 << 20)
        )));
    }
    bytes.try_reserve_exact(size as usize)?;
    file.take(limit).read_to_end(&mut bytes).map(|_| bytes)
}

/// The [`text`] of a file that [`read`] accepts.
pub fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    text(&read(path, limit)?)
}

/// UTF-8 as [`plain`] text.
pub fn text(bytes: &[u8]) -> io::Result<String> {
    str::from_utf8(bytes).map(plain).map_err(|error| {
        let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
        io::Error::other(format!("line {line} is not UTF-8; save the file as UTF-8, not as UTF-16 or ANSI"))
    })
}

/// A text without a byte-order mark, whose lines end in `\n`.
pub fn plain(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// For an error at this byte, a remark on a character of its line that only looks right, or else nothing.
pub fn lookalike(text: &str, offset: usize) -> String {
    let (before, after) = text.split_at_checked(offset).unwrap_or((text, ""));
    let on_line = |letter: &char| *letter != '\n';
    let mut nearest = after.chars().take_while(on_line).chain(before.chars().rev().take_while(on_line));
    let remark = nearest.find_map(|letter| {
        let advice = match letter {
            '“' | '”' | '„' | '‘' | '’' => "is a curly quote: write a straight one",
            '→' | '⇒' | '⟶' | '➔' => "is an arrow: write `->`",
            '–' | '—' | '−' => "is a dash: write `-`",
            '≤' | '≥' => "is one sign: write `<=` or `>=`",
            '…' => "is an ellipsis: write three dots",
            '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => "is invisible: delete it",
            '\u{300}'..='\u{36f}' => "is an accent stored apart from its letter: type that letter again",
            '\0' => "is a sign of UTF-16: save the file as UTF-8",
            _ if letter.is_whitespace() && !letter.is_ascii() => "is a special space: write a plain one",
            _ => return None,
        };
        Some(format!(" ({letter:?} {advice})"))
    });
    remark.unwrap_or_default()
}
