//! The model's inputs from the observation, and the tests of them.

use retort_oracles::graph_writer::Element;

use super::mission::{self, Target};
use super::ports::Ports;
use super::wires::{Wire, Wires};
use crate::export::needs::{Content, Field, Needs};
use crate::{Region, Test, Thing, Vocabulary};

pub(super) struct Senses<'a> {
    vocabulary: &'a Vocabulary,
    /// Each field that is an input, as a row of numbers. The view comes first.
    rows: Vec<(&'a str, Wire)>,
    targets: Vec<Target>,
    answered: Vec<(Test, Wire)>,
}

impl<'a> Senses<'a> {
    /// Declares an input for each field that is read.
    pub fn new(wires: &mut Wires, ports: &mut Ports, vocabulary: &'a Vocabulary, needs: &Needs<'_>) -> Self {
        let mut senses = Self { vocabulary, rows: Vec::new(), targets: Vec::new(), answered: Vec::new() };
        // A model must take something of the observation, even if it reads only its memory.
        let takes_first = needs.view || needs.feature_fields.is_empty();
        for (index, field) in Field::all(vocabulary).into_iter().enumerate() {
            if !(index == 0 && takes_first || needs.feature_fields.contains(&field.name)) {
                continue;
            }
            let element = match field.content {
                Content::View => Element::Uint8,
                Content::Text | Content::Category => Element::Int64,
                Content::Numbers => Element::Double,
            };
            let shape: Vec<_> = [None].into_iter().chain(field.shape.iter().copied().map(Some)).collect();
            let input = wires.graph.input(&ports.field(field.name), element, &shape);
            let numbers = wires.as_number(&input);
            senses.rows.push((field.name, wires.graph.reshape(&numbers, &[-1, field.elements() as i64])));
        }
        if let Some((view, Some(field))) =
            vocabulary.view().filter(|_| needs.target).map(|view| (&view.cells, &view.mission))
        {
            let name = ports.words(field, view.channels.iter().flat_map(|channel| &channel.words));
            let input = wires.graph.input(&name, Element::Int64, &[None, Some(mission::WORDS.into())]);
            let words = wires.as_number(&input);
            senses.targets = mission::targets(wires, &words, view);
        }
        senses
    }

    pub fn test(&mut self, wires: &mut Wires, test: &Test) -> Wire {
        if let Some((_, answer)) = self.answered.iter().find(|(asked, _)| asked == test) {
            return answer.clone();
        }
        let answer = match test {
            Test::Sees(thing, region) => self.sees(wires, *thing, *region),
            Test::SameKind(first, second) => {
                let kinds = [first, second].map(|&cell| self.channel(wires, cell, 0));
                wires.fold("Equal", kinds)
            }
            Test::Is { feature, value } => {
                let number = self.feature(wires, *feature);
                wires.with("Equal", &number, *value as f64)
            }
            Test::Above { terms, threshold, inclusive } => {
                let products = terms.iter().map(|term| {
                    let number = self.feature(wires, term.feature);
                    wires.scaled(&number, term.weight)
                });
                let products: Vec<Wire> = products.collect();
                let sum = wires.fold("Add", products);
                wires.with(if *inclusive { "GreaterOrEqual" } else { "Greater" }, &sum, *threshold)
            }
        };
        self.answered.push((test.clone(), answer.clone()));
        answer
    }

    fn sees(&self, wires: &mut Wires, thing: Thing, region: Region) -> Wire {
        let mut demands = Vec::new();
        match thing {
            Thing::Described(values) => {
                for (channel, value) in
                    values.into_iter().enumerate().filter_map(|(channel, value)| Some((channel, value?)))
                {
                    let shown = self.channel(wires, region, channel);
                    demands.push(wires.with("Equal", &shown, value));
                }
            }
            Thing::Target(target) => {
                for (channel, value) in self.targets[usize::from(target)].values.iter().enumerate() {
                    let shown = self.channel(wires, region, channel);
                    // Without a kind there is no such object, but any other channel may be left open.
                    let is_open = (channel > 0).then(|| wires.with("Less", value, 0));
                    let is_met = wires.apply("Equal", &[&shown, value]);
                    demands.push(wires.fold("Or", is_open.into_iter().chain([is_met])));
                }
            }
        }
        let holds = wires.fold("And", demands);
        if region.is_cell() { holds } else { wires.any(&holds) }
    }

    /// One channel of each cell of the region.
    fn channel(&self, wires: &mut Wires, region: Region, channel: usize) -> Wire {
        let offsets = self.vocabulary.view().into_iter().flat_map(|view| region.offsets(&view.cells));
        wires.graph.columns(&self.rows[0].1, &offsets.map(|offset| offset + channel).collect::<Vec<_>>())
    }

    fn feature(&self, wires: &mut Wires, feature: usize) -> Wire {
        let feature = &self.vocabulary.features()[feature];
        let row = self.rows.iter().find(|(field, _)| *field == feature.field).unwrap_or(&self.rows[0]);
        wires.graph.columns(&row.1, &[feature.index])
    }
}
