//! Levels as text: a drawing, with optional settings, a legend and comments.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use super::Level;
use super::{Cell, Colour, Kind};
use crate::keywords::Keywords;
use crate::{EnvError, input};

const FORMAT: &str = "1";
const MAX_BYTES: u64 = 1 << 20;

/// The agent, by direction.
const AGENTS: [char; 4] = ['>', 'v', '<', '^'];
const GOAL_SITE: char = '?';

/// The cells that need no legend.
const BUILT_IN: [(char, Cell); 6] = [
    ('#', Cell::WALL),
    ('.', Cell::EMPTY),
    ('G', Cell::GOAL),
    ('L', Cell::LAVA),
    ('K', Cell::new(Kind::Key, Colour::Yellow)),
    ('D', Cell::new(Kind::LockedDoor, Colour::Yellow)),
];

/// What one character of a drawing stands for.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Cell(Cell),
    Agent(usize),
    GoalSite,
}

/// A line without its comment and the spaces around it.
#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    indent: usize,
    text: &'a str,
}

impl Line<'_> {
    fn error(self, offset: usize, fault: impl Into<String>) -> EnvError {
        let column = self.indent + offset + 1;
        EnvError::LevelSyntax { file: None, line: self.number, column, fault: fault.into() }
    }
}

impl Level {
    /// Reads a level file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, EnvError> {
        let path = path.as_ref();
        let text = input::read_text(path, MAX_BYTES)
            .map_err(|cause| EnvError::UnreadableLevel { file: path.into(), cause })?;
        text.parse().map_err(|mut error| {
            if let EnvError::LevelSyntax { file, .. } = &mut error {
                *file = Some(path.into());
            }
            error
        })
    }
}

impl FromStr for Level {
    type Err = EnvError;

    fn from_str(text: &str) -> Result<Self, EnvError> {
        let text = input::plain(text);
        let (mut rows, mut settings, mut legend) = (Vec::new(), Vec::new(), Vec::new());
        for (number, whole) in (1..).zip(text.lines()) {
            let text = whole.split_once("//").map_or(whole, |(text, _)| text).trim();
            let line = Line { number, indent: whole.chars().take_while(|c| c.is_whitespace()).count(), text };
            match text.split_once('=').map(|(name, value)| (name.trim(), value.trim())) {
                _ if text.is_empty() => {}
                // People draw these files, so one that states no version has the first.
                Some((name, FORMAT)) if name.eq_ignore_ascii_case("format") => {}
                Some((name, other)) if name.eq_ignore_ascii_case("format") => {
                    let fault = format!(
                        "the level has format version {other}, but this release reads version {FORMAT}"
                    );
                    return Err(line.error(0, fault));
                }
                Some((name, value)) if name.starts_with(char::is_alphanumeric) => match name.parse() {
                    Ok(symbol) => legend.push(read_legend(line, symbol, value, &legend)?),
                    Err(_) => settings.push((line, [(name.to_lowercase(), value.to_string())])),
                },
                _ => rows.push(line),
            }
        }
        let mut level = read_drawing(&rows, &legend)?;
        for (line, setting) in settings {
            let mut keywords = Keywords::new("a level", "", &setting);
            level.settings = level.settings.with_keywords(&mut keywords);
            keywords.finish().map_err(|error| line.error(0, error.to_string()))?;
        }
        Ok(level)
    }
}

/// Reads `symbol = words`, in which the colour may come before or among the words of the kind.
fn read_legend(
    line: Line<'_>,
    symbol: char,
    words: &str,
    legend: &[(char, Cell)],
) -> Result<(char, Cell), EnvError> {
    if AGENTS.contains(&symbol) || legend.iter().any(|&(known, _)| known == symbol) {
        return Err(line.error(0, format!("{symbol:?} has a meaning already")));
    }
    let sorted = |words: &str| {
        let words = words.to_lowercase().replace("gray", "grey").replace("closed ", "");
        let mut words: Vec<String> = words.split_whitespace().map(String::from).collect();
        words.sort();
        words
    };
    let wanted = sorted(words);
    let usual = [Cell::WALL, Cell::GOAL].into_iter().find(|cell| wanted == [cell.kind().to_string()]);
    let cell = usual.or_else(|| Cell::all().find(|cell| sorted(&cell.to_string()) == wanted));
    cell.map(|cell| (symbol, cell)).ok_or_else(|| {
        let colours = Colour::ALL.map(|colour| colour.to_string()).join(", ");
        let kinds = Kind::ALL.map(|kind| kind.to_string()).join(", ");
        let offset = line.text.chars().count() - words.chars().count();
        line.error(offset, format!("`{words}` is not a colour ({colours}) and a kind ({kinds})"))
    })
}

/// A letter with no meaning of its own has that of its other case.
fn read_mark(symbol: char, legend: &[(char, Cell)]) -> Option<Mark> {
    let meanings = || {
        let cells = legend.iter().chain(&BUILT_IN).map(|&(known, cell)| (known, Mark::Cell(cell)));
        cells.chain(AGENTS.into_iter().zip((0..).map(Mark::Agent))).chain([(GOAL_SITE, Mark::GoalSite)])
    };
    let exact = meanings().find(|(known, _)| *known == symbol);
    exact.or_else(|| meanings().find(|(known, _)| known.eq_ignore_ascii_case(&symbol))).map(|(_, mark)| mark)
}

fn unknown_symbol(symbol: char) -> String {
    match symbol {
        '\0' | char::REPLACEMENT_CHARACTER => "this is not UTF-8 text".into(),
        _ if symbol.is_whitespace() => "a space inside the drawing; write `.` for an empty cell".into(),
        _ => format!(
            "unknown character {symbol:?}; use # . G L K D ? > v < ^ or a letter such as `b = blue ball`{}",
            input::lookalike(&symbol.to_string(), 0)
        ),
    }
}

/// The marks of each row. They form a rectangle with exactly one agent.
fn read_marks(rows: &[Line<'_>], legend: &[(char, Cell)]) -> Result<Vec<Vec<Mark>>, EnvError> {
    let mut marks: Vec<Vec<Mark>> = Vec::new();
    let mut start_line = None;
    for line in rows {
        let mut row = Vec::new();
        for (x, symbol) in line.text.chars().enumerate() {
            let mark = read_mark(symbol, legend).ok_or_else(|| line.error(x, unknown_symbol(symbol)))?;
            if x.max(marks.len()) == Level::MAX_SIDE {
                return Err(line.error(x, format!("a level has at most {0}x{0} cells", Level::MAX_SIDE)));
            }
            if let Mark::Agent(_) = mark
                && let Some(first) = start_line.replace(line.number)
            {
                return Err(line.error(x, format!("a second start; the first is on line {first}")));
            }
            row.push(mark);
        }
        let width = marks.first().map_or(row.len(), Vec::len);
        if row.len() != width {
            let fault = format!("this row has {} cells, but the first has {width}", row.len());
            return Err(line.error(row.len().min(width), fault));
        }
        marks.push(row);
    }
    let first = rows.first().copied().unwrap_or(Line { number: 1, indent: 0, text: "" });
    start_line.map(|_| marks).ok_or_else(|| first.error(0, "the level has no start; draw one of > v < ^"))
}

fn read_drawing(rows: &[Line<'_>], legend: &[(char, Cell)]) -> Result<Level, EnvError> {
    let marks = read_marks(rows, legend)?;
    let (width, height) = (marks[0].len(), marks.len());
    let points = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    let mut edge = points.clone().filter(|&(x, y)| x == 0 || y == 0 || x == width - 1 || y == height - 1);
    let is_wall = |mark| matches!(mark, Mark::Cell(cell) if cell.kind() == Kind::Wall);
    let border = usize::from(!edge.all(|(x, y)| is_wall(marks[y][x])));
    let mut level = Level::room(width + 2 * border, height + 2 * border)
        .map_err(|error| rows[0].error(0, format!("{error}, once it has a border")))?;
    let placed = points.map(|(x, y)| ((x + border, y + border), marks[y][x]));
    // The start moves first, since no wall can be drawn on it.
    for (point, mark) in placed.clone() {
        if let Mark::Agent(direction) = mark {
            level.set_start(point, direction)?;
        }
    }
    for (point, mark) in placed.clone() {
        if let Mark::Cell(cell) = mark {
            level.set(point, cell)?;
        }
    }
    level.goal_sites = placed.filter(|&(_, mark)| mark == Mark::GoalSite).map(|(point, _)| point).collect();
    Ok(level)
}

/// The text of a level file. The agent's mark hides the cell under it, which reads back as empty.
impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "format = {FORMAT}")?;
        writeln!(f, "agent_view_size = {}", self.settings.agent_view_size)?;
        writeln!(f, "max_steps = {}", self.settings.max_steps)?;
        writeln!(f, "see_through_walls = {}", self.settings.see_through_walls)?;
        let mut legend = BUILT_IN.to_vec();
        // The Greek letters are for a level with more sorts of cell than there are ASCII letters and digits.
        let mut spare = ('a'..='z').chain('A'..='Z').chain('0'..='9').chain('α'..='ω');
        let mut symbols = Vec::new();
        for &cell in self.cells() {
            if !legend.iter().any(|&(_, known)| known == cell) {
                let symbol = spare.find(|&symbol| read_mark(symbol, &[]).is_none()).ok_or(fmt::Error)?;
                writeln!(f, "{symbol} = {cell}")?;
                legend.push((symbol, cell));
            }
            symbols.extend(legend.iter().find(|&&(_, known)| known == cell).map(|&(symbol, _)| symbol));
        }
        let sites = self.goal_sites().iter().map(|&site| (site, GOAL_SITE));
        for ((x, y), symbol) in sites.chain([(self.start(), AGENTS[self.direction()])]) {
            symbols[y * self.width() + x] = symbol;
        }
        writeln!(f)?;
        symbols.chunks(self.width()).try_for_each(|row| writeln!(f, "{}", String::from_iter(row)))
    }
}
