//! A Python file that stands alone: the rules as `if` statements, inside the runtime of `template.py`.
//!
//! Every name from the program goes in as a string literal, so none can become code.

use super::needs::{Needs, place_among};
use super::source::{Source, above};
use super::{listed, template};
use crate::text::quote;
use crate::{Atom, Feature, Program, Region, Test, Thing};

const TEMPLATE: &str = include_str!("template.py");

impl Program {
    /// The source of a Python module whose `class Policy` takes the same actions as this program.
    pub fn to_python(&self) -> String {
        let writer = Writer { program: self, needs: Needs::of(self) };
        template::fill(TEMPLATE, "#", &writer.needs, &writer.generated())
    }
}

struct Writer<'a> {
    program: &'a Program,
    needs: Needs<'a>,
}

impl Writer<'_> {
    fn generated(&self) -> String {
        let mut lines = self.constants();
        let fields = self.fields_read();
        let entries =
            fields.iter().map(|field| format!("{}: _plain({})", quote(field), self.field_source(field)));
        lines.push(format!(
            "\n\ndef _read(observation: Any) -> dict[str, Any]:\n    return {{{}}}",
            listed(entries)
        ));
        lines.push("\n\ndef _decide(now: dict[str, Any], memory: _Memory) -> str:".into());
        if !self.needs.latched.is_empty() {
            let latches = self.needs.latched.iter().enumerate();
            let updated = latches.map(|(index, test)| {
                format!("        {index}: memory.ever.get({index}) or {},", self.test(test, "now"))
            });
            lines.extend(["    memory.ever = {".into()].into_iter().chain(updated).chain(["    }".into()]));
        }
        self.block(self.program.rules(), "    ", &mut lines);
        lines.join("\n") + "\n\n\n"
    }

    fn constants(&self) -> Vec<String> {
        let vocabulary = self.program.vocabulary();
        let actions =
            vocabulary.actions().iter().enumerate().map(|(index, name)| format!("{}: {index}", quote(name)));
        // `predict` tells a batch from one observation by the axes of a field that the program reads.
        let view = vocabulary.view().map(|view| (view.field.as_str(), 3));
        let features =
            vocabulary.features().iter().map(|feature| (feature.field.as_str(), feature.shape.len()));
        let read = self.fields_read();
        let (field, axes) = view
            .into_iter()
            .chain(features)
            .min_by_key(|(field, _)| !read.contains(field))
            .unwrap_or_default();
        let key = if vocabulary.is_dictionary() { quote(field) } else { "None".into() };
        let mut lines = vec![
            format!("SOURCE = {}", quote(self.program.source().unwrap_or_default())),
            format!("ACTIONS = {{{}}}", listed(actions)),
            format!("FIRST_FIELD: tuple[str | None, int] = ({key}, {axes})"),
        ];
        let Some(view) = vocabulary.view().filter(|_| self.needs.view) else { return lines };
        lines.push(format!("VIEW = {}\nWORDS = {{", quote(&view.field)));
        for (channel, described) in view.cells.channels.iter().enumerate() {
            let words = described.words.iter().enumerate();
            lines.extend(words.map(|(value, word)| format!("    {}: ({channel}, {value}),", quote(word))));
        }
        lines.push("}".into());
        lines.extend(
            view.mission
                .iter()
                .filter(|_| self.needs.target)
                .map(|field| format!("MISSION = {}", quote(field))),
        );
        if let Some(motion) = view.cells.motion.as_ref().filter(|_| self.needs.trail) {
            lines.push(format!(
                "MOVES = ({})",
                listed([&motion.left, &motion.right, &motion.forward].map(|name| quote(name)))
            ));
            lines.push(format!("PASSABLE = [{}]", listed(motion.passable.iter().map(|words| quote(words)))));
        }
        lines
    }

    fn fields_read(&self) -> Vec<&str> {
        let vocabulary = self.program.vocabulary();
        let mut fields = self.needs.feature_fields.clone();
        if let Some(view) = vocabulary.view() {
            fields.extend(self.needs.view.then_some(view.field.as_str()));
            fields.extend(view.mission.as_deref().filter(|_| self.needs.target));
        }
        fields.sort_unstable();
        fields.dedup();
        fields
    }

    fn field_source(&self, field: &str) -> String {
        if self.program.vocabulary().is_dictionary() {
            format!("observation[{}]", quote(field))
        } else {
            "observation".into()
        }
    }

    fn test(&self, test: &Test, seen: &str) -> String {
        let vocabulary = self.program.vocabulary();
        match test {
            Test::Sees(Thing::Target(index), region) => {
                format!("_sees({seen}, _target({seen}, {index}), {})", place(*region))
            }
            Test::Sees(thing, region) => {
                let words = vocabulary.thing_words(*thing);
                format!("_sees({seen}, {}, {})", quote(&words.join(" ")), place(*region))
            }
            Test::SameKind(first, second) => {
                format!("_cell({seen}, {})[0] == _cell({seen}, {})[0]", place(*first), place(*second))
            }
            Test::Is { feature, value } => {
                let feature = &vocabulary.features()[*feature];
                let wanted = if feature.text { quote(&feature.labels[*value]) } else { value.to_string() };
                format!("{} == {wanted}", element(feature, seen))
            }
            Test::Above { terms, threshold, inclusive } => {
                above(terms, *threshold, *inclusive, |feature| element(&vocabulary.features()[feature], seen))
            }
        }
    }

    fn action(&self, action: u8) -> String {
        quote(&self.program.vocabulary().actions()[usize::from(action)])
    }

    fn mode(&self, mode: u8) -> String {
        quote(&self.program.modes()[usize::from(mode)])
    }
}

impl Source for Writer<'_> {
    const NOT: &'static str = "not ";
    const AND: &'static str = " and ";
    const OR: &'static str = " or ";
    const BLOCK: (&'static str, Option<&'static str>) = (":", None);

    fn atom(&self, atom: &Atom) -> String {
        match atom {
            Atom::Now(test) => self.test(test, "now"),
            Atom::Previously(test) => self.test(test, "memory.previous"),
            Atom::Ever(test) => {
                format!("memory.ever[{}]", place_among(&self.needs.latched, test))
            }
            Atom::Acted { ago, action } => format!("memory.acted({ago}, {})", self.action(*action)),
            Atom::Mode(mode) => format!("memory.mode == {}", self.mode(*mode)),
            Atom::StepAbove(count) => format!("memory.step > {count}"),
            Atom::StepMod { period, phase } => format!("memory.step % {period} == {phase}"),
            Atom::Visited(region) => format!("memory.visited({})", place(*region)),
        }
    }

    fn set_mode(&self, mode: u8) -> String {
        format!("memory.mode = {}", self.mode(mode))
    }

    fn act(&self, action: u8) -> String {
        format!("return {}", self.action(action))
    }
}

fn place(region: Region) -> String {
    let span = |low: i8, high: i8| if low == high { low.to_string() } else { format!("({low}, {high})") };
    format!("ahead={}, right={}", span(region.near, region.far), span(region.left, region.right))
}

fn element(feature: &Feature, seen: &str) -> String {
    let (_, path) = feature.shape.iter().rfold((feature.index, String::new()), |(rest, path), length| {
        (rest / length, format!("[{}]{path}", rest % length))
    });
    format!("{seen}[{}]{path}", quote(&feature.field))
}
