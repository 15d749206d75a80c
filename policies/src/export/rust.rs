//! A Rust file that stands alone: the rules as `if` statements, inside the runtime of `template.rs.in`.
//!
//! A name from the program goes in as an escaped string, or is cut down to an identifier, so none can become code.

use super::needs::{Content, Field, Needs, distinct_name, place_among};
use super::source::{Source, above};
use super::{listed, template};
use crate::vocabulary::Movement;
use crate::{Atom, Program, Region, Test, Thing, View};

const TEMPLATE: &str = include_str!("template.rs.in");

/// The strict and reserved keywords of the Rust Reference, up to the 2024 edition.
const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern \
    false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static \
    struct super trait true try type typeof unsafe unsized use virtual where while yield";

impl Program {
    /// The source of a Rust module whose `Policy` takes the same actions as this program.
    pub fn to_rust(&self) -> String {
        let (vocabulary, needs) = (self.vocabulary(), Needs::of(self));
        let fields = Field::all(vocabulary);
        let writer = Writer {
            program: self,
            needs: &needs,
            actions: constants(vocabulary.actions(), "action"),
            modes: constants(self.modes(), "mode"),
            members: identifiers(fields.iter().map(|field| field.name), "field"),
            fields,
        };
        let view = vocabulary.view().filter(|_| needs.view).map(|view| writer.view(view));
        let parts = [writer.names(), writer.observation(), writer.decide()].into_iter().chain(view);
        let generated: String = parts.map(|lines| lines.join("\n") + "\n\n").collect();
        template::fill(TEMPLATE, "//", &needs, &generated)
    }
}

/// A distinct lower-case identifier for each name. `prefix` mends those that could not stand alone.
fn identifiers<'a>(names: impl IntoIterator<Item = &'a str>, prefix: &str) -> Vec<String> {
    let mut made: Vec<String> = Vec::new();
    for name in names {
        let name = name.to_ascii_lowercase();
        let mut words: Vec<&str> = name
            .split(|letter: char| !letter.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        let plain = words.join("_");
        if !plain.starts_with(char::is_alphabetic) || KEYWORDS.split(' ').any(|keyword| keyword == plain) {
            words.insert(0, prefix);
        }
        made.push(distinct_name(&words.join("_"), |name| made.iter().any(|own| own == name)));
    }
    made
}

fn constants(names: &[String], prefix: &str) -> Vec<String> {
    identifiers(names.iter().map(String::as_str), prefix).iter().map(|name| name.to_uppercase()).collect()
}

struct Writer<'a> {
    program: &'a Program,
    needs: &'a Needs<'a>,
    fields: Vec<Field<'a>>,
    /// The identifier of each field.
    members: Vec<String>,
    actions: Vec<String>,
    modes: Vec<String>,
}

impl Writer<'_> {
    fn names(&self) -> Vec<String> {
        let mut lines =
            Vec::from_iter(self.program.source().map(|source| format!("// Distilled from {source:?}.\n")));
        let mut module = |visibility: &str, kind: &str, constants: &[String], names: &[String]| {
            lines.push(format!(
                "/// The index of each {kind}.\n#[allow(dead_code, missing_docs)]\n{visibility}mod {kind} {{"
            ));
            for (index, (constant, name)) in constants.iter().zip(names).enumerate() {
                lines.push(format!("    pub const {constant}: usize = {index};{}", remark(constant, name)));
            }
            lines.push("}\n".into());
        };
        module("pub ", "action", &self.actions, self.program.vocabulary().actions());
        module("", "mode", &self.modes, self.program.modes());
        lines.push(format!("const DELAYED: usize = {};", self.needs.delayed.len()));
        lines.push(format!("const LATCHED: usize = {};", self.needs.latched.len()));
        lines
    }

    fn observation(&self) -> Vec<String> {
        let borrows =
            self.fields.iter().any(|field| field.content == Content::Text || !field.shape.is_empty());
        let mut lines = vec![
            "/// What the environment shows at one step.\n#[derive(Clone, Copy, Debug)]\n#[allow(dead_code)]"
                .into(),
            format!("pub struct Observation{} {{", if borrows { "<'a>" } else { "" }),
        ];
        for (field, member) in self.fields.iter().zip(&self.members) {
            let (shape, elements) = (&field.shape, field.elements());
            let (meaning, kind) = match field.content {
                Content::View => (
                    format!("Indexed `[x][y][channel]`, of shape `{shape:?}`"),
                    format!("&'a [u8; {elements}]"),
                ),
                Content::Text => ("The sentence".into(), "&'a str".into()),
                Content::Category => ("The index of its label".into(), "usize".into()),
                Content::Numbers if shape.is_empty() => ("In raw units".into(), "f64".into()),
                Content::Numbers => (
                    format!("In raw units and row-major order, of shape `{shape:?}`"),
                    format!("&'a [f64; {elements}]"),
                ),
            };
            lines
                .push(format!("    /// {meaning}.\n    pub {member}: {kind},{}", remark(member, field.name)));
        }
        lines.push("}".into());
        lines
    }

    fn view(&self, view: &View) -> Vec<String> {
        let channels = &view.cells.channels;
        let mut lines = vec![
            format!(
                "const VIEW_SIZE: i32 = {};\nconst CHANNELS: usize = {};",
                view.cells.size,
                channels.len()
            ),
            "\n#[allow(dead_code)]\nmod word {".into(),
        ];
        for (channel, described) in channels.iter().enumerate() {
            lines.extend(described.words.iter().enumerate().map(|(value, word)| {
                format!("    pub const {}: super::Word = ({channel}, {value});", word.to_uppercase())
            }));
        }
        lines.push("}\n".into());
        if let Some(Movement { actions, passable }) =
            self.program.vocabulary().movement().filter(|_| self.needs.trail)
        {
            lines.push(format!(
                "const MOVES: [usize; 3] = [{}];",
                listed(actions.map(|action| self.action(action)))
            ));
            lines.push(format!(
                "const PASSABLE: &[&[Word]] = &[{}];\n",
                listed(passable.iter().map(|&thing| self.thing(thing)))
            ));
        }
        let getter = |name: &str, kind: &str, field: &str| {
            format!("    fn {name}(&self) -> {kind} {{\n        self.{}\n    }}", self.field(field).1)
        };
        let mut getters = vec![getter("view", "&[u8]", &view.field)];
        if let Some(mission) = view.mission.as_deref().filter(|_| self.needs.target) {
            let words = channels.iter().flat_map(|channel| &channel.words);
            lines.push("const WORDS: &[(&str, Word)] = &[".into());
            lines.extend(words.map(|word| format!("    ({word:?}, word::{}),", word.to_uppercase())));
            lines.push("];\n".into());
            getters.push(getter("mission", "&str", mission));
        }
        lines.push(format!("impl Observation<'_> {{\n{}\n}}", getters.join("\n\n")));
        lines
    }

    fn decide(&self) -> Vec<String> {
        let mut lines = vec![
            "impl Policy {\n    #[allow(unused_comparisons, unused_variables, clippy::all)]".into(),
            "    fn decide(&mut self, now: &Observation) -> usize {".into(),
        ];
        for (name, method, tests) in
            [("previously", "delay", &self.needs.delayed), ("ever", "latch", &self.needs.latched)]
        {
            if !tests.is_empty() {
                lines.push(format!("        let {name} = self.{method}(["));
                lines.extend(tests.iter().map(|test| format!("            {},", self.test(test))));
                lines.push("        ]);".into());
            }
        }
        self.block(self.program.rules(), "        ", &mut lines);
        lines.push("    }\n}".into());
        lines
    }

    fn test(&self, test: &Test) -> String {
        let features = self.program.vocabulary().features();
        match test {
            Test::Sees(thing, region) => format!("now.sees({}, {})", self.thing(*thing), spans(*region)),
            Test::SameKind(first, second) => {
                [first, second].map(|cell| format!("now.cell({}, {})[0]", cell.near, cell.left)).join(" == ")
            }
            Test::Is { feature, value } => match self.field(&features[*feature].field) {
                (Content::Text, member, _) => {
                    format!("now.{member} == {:?}", features[*feature].labels[*value])
                }
                (Content::Category, member, _) => format!("now.{member} == {value}"),
                _ => format!("{} == {value}.0", self.number(*feature)),
            },
            Test::Above { terms, threshold, inclusive } => {
                above(terms, *threshold, *inclusive, |feature| self.number(feature))
            }
        }
    }

    /// What a field holds, its identifier, and whether it is an array.
    fn field(&self, name: &str) -> (Content, &str, bool) {
        let index = self.fields.iter().position(|field| field.name == name).unwrap_or_default();
        (self.fields[index].content, &self.members[index], !self.fields[index].shape.is_empty())
    }

    fn number(&self, feature: usize) -> String {
        let feature = &self.program.vocabulary().features()[feature];
        let (content, member, is_array) = self.field(&feature.field);
        let element =
            if is_array { format!("now.{member}[{}]", feature.index) } else { format!("now.{member}") };
        if content == Content::Numbers { element } else { format!("({element} as f64)") }
    }

    fn thing(&self, thing: Thing) -> String {
        if let Thing::Target(index) = thing {
            return format!("&now.target({index})");
        }
        let words = self.program.vocabulary().thing_words(thing);
        format!("&[{}]", listed(words.iter().map(|word| format!("word::{}", word.to_uppercase()))))
    }

    fn action(&self, action: u8) -> String {
        format!("action::{}", self.actions[usize::from(action)])
    }

    fn mode(&self, mode: u8) -> String {
        format!("mode::{}", self.modes[usize::from(mode)])
    }
}

impl Source for Writer<'_> {
    const NOT: &'static str = "!";
    const AND: &'static str = " && ";
    const OR: &'static str = " || ";
    const BLOCK: (&'static str, Option<&'static str>) = (" {", Some("}"));

    fn atom(&self, atom: &Atom) -> String {
        match atom {
            Atom::Now(test) => self.test(test),
            Atom::Previously(test) => format!("previously[{}]", place_among(&self.needs.delayed, test)),
            Atom::Ever(test) => format!("ever[{}]", place_among(&self.needs.latched, test)),
            Atom::Acted { ago, action } => format!("self.acted({ago}, {})", self.action(*action)),
            Atom::Mode(mode) => format!("self.mode == {}", self.mode(*mode)),
            Atom::StepAbove(count) => format!("self.step > {count}"),
            Atom::StepMod { period, phase } => format!("self.step % {period} == {phase}"),
            Atom::Visited(region) => format!("self.trail.visited({})", spans(*region)),
        }
    }

    /// `!` binds tighter than a comparison.
    fn negatable(&self, atom: &Atom) -> String {
        if is_comparison(atom) { format!("({})", self.atom(atom)) } else { self.atom(atom) }
    }

    fn set_mode(&self, mode: u8) -> String {
        format!("self.mode = {};", self.mode(mode))
    }

    fn act(&self, action: u8) -> String {
        format!("return {};", self.action(action))
    }
}

fn is_comparison(atom: &Atom) -> bool {
    match atom {
        Atom::Now(test) => !matches!(test, Test::Sees(..)),
        _ => matches!(atom, Atom::Mode(_) | Atom::StepAbove(_) | Atom::StepMod { .. }),
    }
}

/// A comment with the real name, where the identifier differs from it.
fn remark(identifier: &str, name: &str) -> String {
    if identifier.eq_ignore_ascii_case(name) { String::new() } else { format!(" // {name:?}") }
}

fn spans(region: Region) -> String {
    format!("{}..={}, {}..={}", region.near, region.far, region.left, region.right)
}
