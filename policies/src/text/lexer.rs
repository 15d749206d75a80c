use retort_envs::input::lookalike;

use crate::{PolicyError, Position, limits};

const SYMBOLS: [&str; 13] = ["->", ">=", "<=", ">", "<", "=", "(", ")", ",", ":", "*", "+", "-"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Word,
    Quoted,
    Number,
    Symbol,
    LineEnd,
    TextEnd,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub text: String,
    pub at: Position,
}

/// A text's tokens and a place among them. Blank lines and comments are gone.
pub(super) struct Tokens {
    tokens: Vec<Token>,
    next: usize,
}

fn starts_word(letter: char) -> bool {
    letter.is_alphabetic() || letter == '_'
}

/// An accent may be a character of its own, after its letter.
fn continues_word(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '[' | ']' | '\u{300}'..='\u{36f}')
}

/// Whether a name reads as one word, or as one whole number, without quotes.
pub(super) fn is_bare(name: &str) -> bool {
    let number = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit());
    number || name.starts_with(starts_word) && name.chars().all(continues_word)
}

/// Any text as a JSON string, which rule text, Lisp and Python all read back unchanged.
pub(crate) fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The JSON string at the start of `rest`, and its length in bytes.
pub(crate) fn read_quoted(rest: &str, at: Position) -> Result<(String, usize), PolicyError> {
    let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
    match strings.next() {
        Some(Ok(text)) => short(&text, at).map(|()| (text, strings.byte_offset())),
        _ => Err(at.error(format!(
            "expected a name in double quotes that closes on its line{}",
            lookalike(rest, 0)
        ))),
    }
}

/// A name is copied wherever it is used, so a long one would multiply.
fn short(name: &str, at: Position) -> Result<(), PolicyError> {
    match name.len() {
        ..=limits::NAME_BYTES => Ok(()),
        _ => Err(at.error(format!("past the limit of {} bytes in a name", limits::NAME_BYTES))),
    }
}

fn number_length(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let in_number = |index: usize| match bytes[index] {
        b'0'..=b'9' | b'.' => true,
        b'e' | b'E' => bytes.get(index + 1).is_some_and(|next| matches!(next, b'0'..=b'9' | b'-' | b'+')),
        b'-' | b'+' => bytes[index - 1].eq_ignore_ascii_case(&b'e'),
        _ => false,
    };
    (1..bytes.len()).find(|&index| !in_number(index)).unwrap_or(bytes.len())
}

impl Tokens {
    pub fn new(text: &str) -> Result<Self, PolicyError> {
        let mut tokens: Vec<Token> = Vec::new();
        for (line, mut rest) in (1..).zip(text.lines()) {
            let mut at = Position { line, column: 1 };
            while let Some(first) = rest.chars().next().filter(|&first| first != '#') {
                let plain = |kind, length: usize| (Some((kind, rest[..length].to_owned())), length);
                let (token, length) = match first {
                    _ if first.is_whitespace() => (None, first.len_utf8()),
                    '"' => {
                        read_quoted(rest, at).map(|(text, length)| (Some((Kind::Quoted, text)), length))?
                    }
                    '0'..='9' | '.' => plain(Kind::Number, number_length(rest)),
                    _ if starts_word(first) => {
                        plain(Kind::Word, rest.find(|next| !continues_word(next)).unwrap_or(rest.len()))
                    }
                    _ => match SYMBOLS.iter().find(|symbol| rest.starts_with(*symbol)) {
                        Some(symbol) => plain(Kind::Symbol, symbol.len()),
                        None => {
                            return Err(at.error(format!(
                                "expected a word, a number or one of {}, found {first:?}{}",
                                SYMBOLS.join(" "),
                                lookalike(rest, 0)
                            )));
                        }
                    },
                };
                token.iter().try_for_each(|(_, text)| short(text, at))?;
                tokens.extend(token.map(|(kind, text)| Token { kind, text, at }));
                at.column += rest[..length].chars().count();
                rest = &rest[length..];
            }
            if tokens.last().is_some_and(|last| last.kind != Kind::LineEnd) {
                tokens.push(Token { kind: Kind::LineEnd, text: String::new(), at });
            }
        }
        tokens.push(Token { kind: Kind::TextEnd, text: String::new(), at: Position::after(text.trim_end()) });
        Ok(Self { tokens, next: 0 })
    }

    pub fn peek(&self) -> &Token {
        &self.tokens[self.next]
    }

    pub fn advance(&mut self) -> Token {
        let token = self.peek().clone();
        self.next = (self.next + 1).min(self.tokens.len() - 1);
        token
    }

    /// Whether the next token is this keyword or symbol.
    pub fn is_at(&self, word: &str) -> bool {
        self.peek().kind != Kind::Quoted && self.peek().text.eq_ignore_ascii_case(word)
    }

    pub fn eat(&mut self, word: &str) -> bool {
        let found = self.is_at(word);
        self.next += usize::from(found);
        found
    }

    pub fn expect(&mut self, word: &str) -> Result<(), PolicyError> {
        if self.eat(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    /// The next token, if it can be the name of something.
    pub fn name(&self) -> Option<&str> {
        matches!(self.peek().kind, Kind::Word | Kind::Quoted | Kind::Number).then_some(&self.peek().text)
    }

    pub fn number<T: std::str::FromStr>(&mut self, what: &str) -> Result<T, PolicyError> {
        let value = self.peek().text.parse().ok().filter(|_| self.peek().kind == Kind::Number);
        let value = value.ok_or_else(|| self.expected(what))?;
        self.advance();
        Ok(value)
    }

    pub fn expected(&self, what: &str) -> PolicyError {
        self.expected_among(what, &[])
    }

    /// An error at the next token, which suggests one of `known` if the token is near it.
    pub fn expected_among(&self, what: &str, known: &[&str]) -> PolicyError {
        let Token { kind, text, at } = self.peek();
        let found = match kind {
            Kind::LineEnd => "the end of the line".into(),
            Kind::TextEnd => "the end of the program".into(),
            _ => format!(
                "`{}`{}{}",
                text.escape_debug().take(60).collect::<String>(),
                crate::error::suggestion(text, known),
                lookalike(text, 0)
            ),
        };
        at.error(format!("expected {what}, found {found}"))
    }
}
