//! Named functions, learned from programs by compression.

mod canonical;
mod corpus;
mod file;
mod meaning;
mod names;
mod patterns;
mod pieces;
mod tiling;

use std::collections::BTreeMap;
use std::sync::Arc;

use retort_policies::{Expr, Function, Head, Program, Type, Vocabulary};

use canonical::canonical;
use corpus::Corpus;
pub use meaning::Meanings;
use tiling::Tiling;

use crate::{Error, Grammar, Runner};

/// Named functions, learned from programs, in which other programs read more briefly.
pub trait Library: Sync {
    /// Adds functions for what these programs have in common. It may forget those that they do not use.
    fn learn(&mut self, programs: &[Program]) -> Result<(), Error>;

    /// The program in terms of the library's functions. It takes the same actions and has the same size.
    fn rewrite(&self, program: &Program) -> Result<Program, Error>;
}

/// The [`Library`] that learns by compression.
///
/// It takes the function that saves the most symbols, again and again, skips any that means the same as one that it
/// has, and forgets those that no longer pay for their own definition.
///
/// ```
/// use retort_rl::policies::{Notation, Program, Vocabulary};
/// use retort_rl::{Functions, Library, envs};
///
/// let vocabulary = Vocabulary::of(envs::make("MultiGrid-PerfectMazeSmall-v0", &[])?.spaces())?;
/// let programs = ["left", "right", "forward"].map(|action| {
///     let rules = format!("if wall left and wall right -> {action} \n otherwise -> left");
///     Program::parse(&rules, Notation::Rules, &vocabulary).unwrap()
/// });
/// let mut library = Functions::new(vocabulary);
/// library.learn(&programs)?;
/// assert!(library.rewrite(&programs[1])?.to_string().starts_with("let wall_left_and_wall_right = "));
/// # Ok::<(), retort_rl::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Functions {
    vocabulary: Vocabulary,
    /// No body calls another function. [`definitions`](Self::definitions) works out the calls.
    functions: Vec<Arc<Function>>,
    /// By type and then by symbol, the uses in the programs that it last learned from.
    uses: BTreeMap<String, BTreeMap<String, u64>>,
}

impl Functions {
    /// The most parameters of a function, as in the paper. The map and the direction are not among them.
    pub const MAX_ARITY: usize = crate::grammar::MAX_ARITY;
    /// The most functions in a library.
    pub const MAX_COUNT: usize = 1000;

    /// A library with no functions, for programs of this vocabulary.
    pub fn new(vocabulary: Vocabulary) -> Self {
        Self { vocabulary, functions: Vec::new(), uses: BTreeMap::new() }
    }

    /// Its functions, oldest first, each written out in primitives.
    pub fn functions(&self) -> &[Arc<Function>] {
        &self.functions
    }

    /// The library with only some of its functions, to compress with.
    #[cfg(feature = "train")]
    pub(crate) fn only(&self, is_kept: impl Fn(&Function) -> bool) -> Self {
        let functions = self.functions.iter().filter(|function| is_kept(function)).cloned().collect();
        Self { functions, ..Self::new(self.vocabulary.clone()) }
    }

    /// The body of each function, in terms of the others.
    pub fn definitions(&self) -> Vec<Expr> {
        let corpus = Corpus::of([]);
        Tiling::new(corpus, &self.functions).definitions()
    }

    /// Each program's body with the fewest symbols that the functions allow. It takes the same actions.
    pub fn compress(&self, programs: &[Expr]) -> Vec<Expr> {
        Tiling::new(corpus_of(programs), &self.functions).programs()
    }

    /// Learns from the bodies of programs, until it has `most` functions or no other would save a symbol.
    ///
    /// It returns how many of its functions are new.
    pub fn learn_from(&mut self, programs: &[Expr], most: usize, runner: &Runner) -> Result<usize, Error> {
        let (inlined, mut functions) = (corpus_of(programs), self.functions.clone());
        let meanings =
            Meanings::new(&self.vocabulary, programs.iter().chain(functions.iter().map(|one| &one.body)));
        let mut known: Vec<u64> = functions.iter().map(|function| meanings.of(function)).collect();
        let mut corpus = Tiling::new(inlined.clone(), &functions).rewritten();
        let tiling = loop {
            let had = known.len();
            while functions.len() < most.min(Self::MAX_COUNT) {
                let is_new = |found: &Function| !known.contains(&meanings.of(found));
                let Some(found) = patterns::best(&corpus, &is_new, runner)? else { break };
                known.push(meanings.of(&found));
                let body = found.body.inlined();
                let name = names::unused(names::describe(&body, &self.vocabulary), |name| {
                    functions.iter().any(|function| function.name == name)
                });
                functions.push(Arc::new(Function { name, arity: found.arity, body }));
                corpus = Tiling::with_one(corpus, &found.body, &functions[functions.len() - 1]).rewritten();
            }
            // What is forgotten stays among the known meanings, so the loop ends.
            let tiling = loop {
                runner.go_on()?;
                let tiling = Tiling::new(inlined.clone(), &functions);
                let idle = tiling.idle();
                if idle.is_empty() {
                    break tiling;
                }
                functions.retain(|function| !idle.contains(function));
            };
            if known.len() == had || functions.len() >= most {
                break tiling;
            }
            corpus = tiling.rewritten();
        };
        let new = functions.iter().filter(|function| !self.functions.contains(function)).count();
        (self.functions, self.uses) = (functions, BTreeMap::new());
        self.count_uses(&tiling);
        Ok(new)
    }

    fn count_uses(&mut self, tiling: &Tiling) {
        let (programs, mut counts) = (tiling.programs(), foldhash::HashMap::default());
        let mut waiting: Vec<(&Expr, Type)> =
            programs.iter().map(|program| (program, Type::Action)).collect();
        while let Some((term, of)) = waiting.pop() {
            let key = (of, corpus::Identity::of(&term.head));
            let (_, parameters, count) =
                counts.entry(key).or_insert_with(|| (&term.head, term.head.parameters(of), 0));
            *count += 1;
            waiting.extend(term.arguments.iter().zip(parameters.iter().flatten().copied()));
        }
        for ((of, _), (head, _, count)) in counts {
            let (of, symbol) = self.key(of, head);
            self.uses.entry(of).or_default().insert(symbol, count);
        }
    }

    /// A function is known by its place, so that it can be renamed.
    fn key(&self, of: Type, head: &Head) -> (String, String) {
        let place =
            self.functions.iter().position(|own| matches!(head, Head::Function(other) if own == other));
        (
            format!("{of:?}").to_lowercase(),
            place.map_or_else(|| head.to_string(), |place| format!("#{place}")),
        )
    }

    /// The grammar's language with these functions, each symbol as likely as its uses plus one.
    pub fn grammar(&self, plain: &Grammar) -> Result<Grammar, Error> {
        let grammar = plain.with_functions(&self.functions);
        let scores = grammar.productions().iter().map(|production| {
            let (of, symbol) = self.key(production.result, &production.head);
            (self.uses.get(&of).and_then(|uses| uses.get(&symbol)).map_or(0.0, |&uses| uses as f64)).ln_1p()
        });
        grammar.weighted(&scores.collect::<Vec<_>>())
    }
}

fn corpus_of(programs: &[Expr]) -> Corpus {
    Corpus::of(programs.iter().map(|program| canonical(program.inlined())))
}

impl Library for Functions {
    fn learn(&mut self, programs: &[Program]) -> Result<(), Error> {
        if programs.iter().any(|program| program.vocabulary() != &self.vocabulary) {
            return Err(Error::Setting("a library learns from programs of one vocabulary".into()));
        }
        let bodies: Vec<Expr> = programs.iter().map(Expr::of).collect::<Result<_, _>>()?;
        self.learn_from(&bodies, Self::MAX_COUNT, &Runner::new()).map(drop)
    }

    /// Names each condition of two or more tests that a function is or holds. Rule text has no other kind of name.
    fn rewrite(&self, program: &Program) -> Result<Program, Error> {
        Ok(pieces::named(program, &self.functions))
    }
}
