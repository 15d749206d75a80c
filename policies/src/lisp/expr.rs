//! Terms with no lambda inside: what grammars derive and libraries compress.

use std::fmt;
use std::sync::Arc;

use super::{Primitive, Type};

/// A call with all its arguments, or a leaf. It prints on one line, with library functions by name.
///
/// ```
/// # use retort_policies::{Expr, Vocabulary};
/// # let maze = retort_envs::make("MultiGrid-PerfectMazeSmall-v0", &[])?;
/// let vocabulary = Vocabulary::of(maze.spaces())?;
/// let lisp = "(lambda (lambda (if (eq-obj? (#(lambda (get $0 2)) $1 1) wall-obj) left-action forward-action)))";
/// let body = Expr::read(lisp, &vocabulary)?;
/// assert_eq!(body.to_string(), "(if (eq-obj? (get map 2 1) wall-obj) left-action forward-action)");
/// assert_eq!(body.to_program(&vocabulary)?.size(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Expr {
    /// What is called, or the leaf.
    pub head: Head,
    /// As many arguments as the head takes.
    pub arguments: Vec<Expr>,
}

/// One symbol of an [`Expr`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Head {
    /// A built-in function.
    Primitive(Primitive),
    /// A library function.
    Function(Arc<Function>),
    /// The view: a program's `$1`.
    Map,
    /// The way that the agent faces: a program's `$0`.
    Direction,
    /// A parameter of the function whose body this is, counted from the first.
    Parameter(usize),
    /// A constant.
    Literal(Literal),
}

/// A constant of the Lisp.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal {
    /// Its type.
    pub of: Type,
    /// The index of the action, kind or direction, or the whole number. Other constants have none.
    pub index: Option<u8>,
    /// How it is written.
    pub word: Arc<str>,
}

/// A named function. Its body may read the map and the direction, which are not among its parameters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Function {
    /// What people call it.
    pub name: String,
    /// How many parameters it has.
    pub arity: usize,
    /// What it gives.
    pub body: Expr,
}

impl From<Head> for Expr {
    fn from(head: Head) -> Self {
        Self { head, arguments: Vec::new() }
    }
}

impl Expr {
    /// That program in the paper's notation, where a library function is written out as `#(...)`.
    pub fn to_lisp(&self) -> String {
        self.closed(0)
    }

    /// Visits itself and every term inside it, in reading order.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        self.arguments.iter().for_each(|argument| argument.walk(visit));
    }

    /// The number of its symbols.
    pub fn symbols(&self) -> usize {
        1 + self.arguments.iter().map(Self::symbols).sum::<usize>()
    }

    /// Its levels: 1 for a leaf.
    pub fn depth(&self) -> usize {
        1 + self.arguments.iter().map(Self::depth).max().unwrap_or(0)
    }

    /// The same term with each library function replaced by its body.
    #[must_use]
    pub fn inlined(&self) -> Self {
        self.inlined_with(&[])
    }

    fn inlined_with(&self, values: &[Self]) -> Self {
        let arguments: Vec<Self> = self.arguments.iter().map(|part| part.inlined_with(values)).collect();
        match &self.head {
            Head::Function(function) => function.body.inlined_with(&arguments),
            Head::Parameter(index) if *index < values.len() => values[*index].clone(),
            head => Self { head: head.clone(), arguments },
        }
    }

    /// Under a lambda each for the map, the direction and `arity` parameters.
    fn closed(&self, arity: usize) -> String {
        let mut text = "(lambda ".repeat(arity + 2);
        self.write(&mut text, &|head| match head {
            Head::Function(function) => format!("#{} ${} ${arity}", function.to_lisp(), arity + 1),
            Head::Map => format!("${}", arity + 1),
            Head::Direction => format!("${arity}"),
            Head::Parameter(index) => format!("${}", arity.wrapping_sub(index + 1)),
            other => other.to_string(),
        });
        text + &")".repeat(arity + 2)
    }

    fn write(&self, text: &mut String, spell: &impl Fn(&Head) -> String) {
        let is_call = matches!(self.head, Head::Primitive(_) | Head::Function(_));
        text.extend(is_call.then_some('('));
        text.push_str(&spell(&self.head));
        for argument in &self.arguments {
            text.push(' ');
            argument.write(text, spell);
        }
        text.extend(is_call.then_some(')'));
    }

    /// Notes the type of each parameter where this term is of type `wanted`. `None` if it cannot be.
    fn spread(&self, wanted: Type, parameters: &mut [Option<Type>]) -> Option<()> {
        if let Head::Parameter(index) = self.head {
            return (*parameters.get_mut(index)?.get_or_insert(wanted) == wanted).then_some(());
        }
        let mut types = self.head.parameters(wanted)?.into_iter().zip(&self.arguments);
        types.try_for_each(|(wanted, argument)| argument.spread(wanted, parameters))
    }
}

impl Head {
    /// The types of its arguments where it gives `result`, or `None` if it never does.
    pub fn parameters(&self, result: Type) -> Option<Vec<Type>> {
        match self {
            Self::Primitive(primitive) => primitive.parameters(result),
            Self::Function(function) => function.parameters(result)?.into_iter().collect(),
            Self::Map => (result == Type::Map).then(Vec::new),
            Self::Direction => (result == Type::Direction).then(Vec::new),
            Self::Literal(literal) => (result == literal.of).then(Vec::new),
            Self::Parameter(_) => None,
        }
    }
}

impl Function {
    /// A closed term that takes the map, the direction and then the parameters.
    pub fn to_lisp(&self) -> String {
        self.body.closed(self.arity)
    }

    /// Each parameter's type, if it is used, where the function gives `result`. `None` if it never does.
    pub fn parameters(&self, result: Type) -> Option<Vec<Option<Type>>> {
        let mut parameters = vec![None; self.arity];
        self.body.spread(result, &mut parameters).map(|()| parameters)
    }
}

impl fmt::Display for Head {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Primitive(primitive) => f.write_str(primitive.name()),
            Self::Function(function) => f.write_str(&function.name),
            Self::Map => f.write_str("map"),
            Self::Direction => f.write_str("direction"),
            Self::Parameter(index @ ..3) => f.write_str(["x", "y", "z"][*index]),
            Self::Parameter(index) => write!(f, "x{index}"),
            Self::Literal(literal) => f.write_str(&literal.word),
        }
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(&mut text, &Head::to_string);
        f.write_str(&text)
    }
}
