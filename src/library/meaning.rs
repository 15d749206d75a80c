use rand::seq::IndexedRandom;
use retort_policies::{Expr, Function, Head, Type, Vocabulary};

use crate::grammar::Columns;
use crate::seeds::{Purpose, fingerprint, generator};

/// Functions are compared on 64 times this many random views and arguments.
const WORDS: usize = 32;
/// The most parameters of one type whose every order is tried.
const ORDERED: usize = 4;

/// Tells functions apart by what they do, on 2,048 random views and arguments.
///
/// Functions that mean the same, whatever the order of their parameters, always get the same number. Two that differ
/// only very rarely may too. That can cost a library a function, but never changes a program.
pub struct Meanings {
    probes: Columns,
    /// For each type, a random value for its first parameter, its second, and so on.
    arguments: [Vec<Vec<u64>>; Type::ALL.len()],
}

impl Meanings {
    /// Views hold the objects that these terms name, and others to make at least three.
    pub fn new<'a>(vocabulary: &Vocabulary, terms: impl IntoIterator<Item = &'a Expr>) -> Self {
        let mut is_named = [false; 256];
        terms.into_iter().for_each(|term| note_objects(term, &mut is_named));
        let those =
            |wanted: bool| (0..=u8::MAX).filter(move |&object| is_named[usize::from(object)] == wanted);
        let objects: Vec<u8> = those(true).chain(those(false)).take(those(true).count().max(3)).collect();
        let side = vocabulary.view().map_or(1, |view| view.cells.size);
        let (probes, mut rng) = (Columns::random(side, &objects, WORDS), generator(Purpose::Probes, 1));
        let arguments = Type::ALL.map(|of| {
            let values: Vec<u8> = match of {
                Type::Object => objects.clone(),
                Type::Number => (0..side.max(5) as u8).collect(),
                _ => (0..4).collect(),
            };
            let mut numbers = std::iter::repeat_with(|| values.choose(&mut rng).copied().unwrap_or(0));
            (0..ORDERED).map(|_| probes.spread(of, numbers.by_ref())).collect()
        });
        Self { probes, arguments }
    }

    /// A number for the function's meaning. There is only one map, so parameters that are maps make no difference.
    pub fn of(&self, function: &Function) -> u64 {
        let typed = Type::ALL.into_iter().find_map(|result| Some((result, function.parameters(result)?)));
        let Some((result, types)) = typed else { return fingerprint(&function.body) };
        let types: Vec<Type> = types.into_iter().map(|of| of.unwrap_or(Type::Map)).collect();
        fingerprint((result, self.least(&function.body, &types, &mut Vec::new())))
    }

    /// The least hash of the body's value, over every way to hand the random values to the parameters left.
    fn least(&self, body: &Expr, types: &[Type], taken: &mut Vec<(Type, usize)>) -> u64 {
        let Some(&of) = types.get(taken.len()) else {
            let values: Vec<&[u64]> =
                taken.iter().map(|&(of, at)| &self.arguments[of as usize][at % ORDERED][..]).collect();
            return fingerprint(self.probes.evaluate(body, &values));
        };
        let (alike, mut least) = (types.iter().filter(|&&other| other == of).count(), u64::MAX);
        let free: Vec<usize> = (0..alike).filter(|&at| !taken.contains(&(of, at))).collect();
        for at in free.into_iter().take(if alike > ORDERED || of == Type::Map { 1 } else { ORDERED }) {
            taken.push((of, at));
            least = least.min(self.least(body, types, taken));
            taken.pop();
        }
        least
    }
}

fn note_objects(term: &Expr, is_named: &mut [bool; 256]) {
    term.walk(&mut |part| match &part.head {
        Head::Literal(literal) if literal.of == Type::Object => {
            is_named[usize::from(Columns::number(literal))] = true
        }
        Head::Function(function) => note_objects(&function.body, is_named),
        _ => {}
    });
}
