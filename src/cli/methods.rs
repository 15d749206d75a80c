//! The paper's methods by name, with the options that `imitate`, `learn` and `train t5` share.

use std::path::Path;

use clap::{Args, ValueEnum};

use super::args::{at_least_one, count, positive};
use crate::oracles::Device;
use crate::{DreamCoder, Enumeration, Error, Exact, Learned, Method, Recipe, T5Method, T5Variant};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum MethodName {
    /// The fewest tests, with a proof
    Exact,
    /// The paper's baseline: programs in order of probability
    Search,
    /// That search, guided by a recognition network
    Dreamcoder,
    /// A T5 proposes programs, with no library
    Codet5,
    /// A T5 proposes programs, and is trained further as its library grows
    Libt5,
    /// The control: libt5 with random weights
    Untrained,
}

/// The methods' own options.
#[derive(Args, Clone)]
pub struct MethodArgs {
    /// Let `exact` use recent actions, the previous view, `ever` and visited cells
    #[arg(long)]
    memory: bool,
    /// The work for each task, where 1 is about a second of one core [default: 1 for exact, 0.1 for search and dreamcoder]
    #[arg(long, value_name = "X", value_parser = positive)]
    pub effort: Option<f64>,
    /// How many programs a T5 proposes for each task
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u16).range(1..=4096))]
    samples: u16,
}

/// How a T5 is trained.
#[derive(Args)]
pub struct RecipeArgs {
    /// Fine-tune this Hugging Face T5, by name or folder, on the paper's text prompts [default: a compact T5, from nothing]
    #[arg(long, value_name = "NAME")]
    pretrained: Option<String>,
    /// The width of the compact T5, a multiple of 16
    #[arg(long, value_name = "N", default_value_t = Recipe::default().width, conflicts_with_all = ["pretrained", "paper_settings"])]
    width: usize,
    /// How many programs the first lesson has, such as 50k; later lessons keep their ratio to it [default: 300k, or 50k with --pretrained]
    #[arg(long, value_name = "N", value_parser = count)]
    dreams: Option<u64>,
    /// How many passes to make over the first lesson [default: 3, or 5 with --pretrained]
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    epochs: Option<std::num::NonZeroUsize>,
    /// Train on random programs as they are drawn, as the paper does, and not on short programs for restless walks
    #[arg(long)]
    paper_dreams: bool,
    /// The paper's own settings: Salesforce/codet5-small, 50,000 of its dreams for five epochs, and 720 s of search
    #[arg(long)]
    pub paper_settings: bool,
}

impl MethodName {
    fn variant(self) -> Option<T5Variant> {
        match self {
            Self::Codet5 => Some(T5Variant::CodeT5),
            Self::Libt5 => Some(T5Variant::LibT5),
            Self::Untrained => Some(T5Variant::Untrained),
            Self::Exact | Self::Search | Self::Dreamcoder => None,
        }
    }

    pub fn has_model(self) -> bool {
        !matches!(self, Self::Exact | Self::Search)
    }

    pub fn uses_device(self) -> bool {
        self.variant().is_some()
    }
}

impl MethodArgs {
    /// A method that has no model yet. A T5 takes its settings from `like`.
    pub fn untaught(&self, name: MethodName, like: &T5Method) -> Result<Box<dyn Method>, Error> {
        let (effort, mut dreamcoder) = (|default| self.effort.unwrap_or(default), DreamCoder::default());
        dreamcoder.search.effort = effort(Enumeration::default().effort);
        Ok(match (name, name.variant()) {
            (MethodName::Exact, _) => {
                Box::new(Exact { memory: self.memory, effort: effort(Exact::default().effort) })
            }
            _ if self.memory => return Err(Error::Setting("only `--method exact` can use --memory".into())),
            (_, Some(variant)) => Box::new(like.sibling(variant)),
            (MethodName::Dreamcoder, _) => Box::new(dreamcoder),
            _ => Box::new(dreamcoder.search),
        })
    }

    /// A method with the model in a folder, or else the built-in one.
    pub fn taught(
        &self,
        name: MethodName,
        like: &T5Method,
        folder: Option<&Path>,
    ) -> Result<Box<dyn Method>, Error> {
        let mut method = self.untaught(name, like)?;
        match folder {
            Some(folder) => {
                method.load(&Learned::load(folder)?.map_or(folder.into(), |run| run.model_folder(folder)))?
            }
            None => method.load_shipped()?,
        }
        Ok(method)
    }

    pub fn t5(&self, seed: u64, device: Device) -> T5Method {
        let mut t5 = T5Method::new(T5Variant::LibT5);
        (t5.samples, t5.seed, t5.device) = (self.samples.into(), seed, device);
        t5
    }
}

impl RecipeArgs {
    pub fn recipe(&self) -> Recipe {
        let mut recipe = match &self.pretrained {
            Some(name) => Recipe::fine_tuning(name),
            None if self.paper_settings => Recipe::paper(),
            None => Recipe { width: self.width, ..Recipe::default() },
        };
        recipe.paper_dreams = self.paper_dreams || self.paper_settings;
        if let Some(first) = self.dreams.map(|first| first as usize) {
            recipe.dreams = [first, first.saturating_mul(recipe.dreams[1]).div_ceil(recipe.dreams[0])];
        }
        if let Some(epochs) = self.epochs.map(usize::from) {
            recipe.epochs = [epochs, recipe.epochs[1].min(epochs)];
        }
        recipe
    }
}
