/// How a [`T5Method`](crate::T5Method) is trained.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recipe {
    /// The name or folder of a Hugging Face checkpoint to start from, which reads the paper's text prompts. Without
    /// one, a compact model starts from nothing.
    pub pretrained: Option<String>,
    /// The width of a compact model, a multiple of 16.
    pub width: usize,
    /// How many dreams the first lesson has, and each later one.
    pub dreams: [usize; 2],
    /// How many passes are made over the first lesson's dreams, and over each later one's.
    pub epochs: [usize; 2],
    /// Whether dreams are as in the paper. If not, they are [restless](crate::Dreams::restless), and each has its
    /// program replaced by a short list of rules that fits its steps.
    pub paper_dreams: bool,
}

impl Default for Recipe {
    /// A compact model, in minutes on two cores.
    fn default() -> Self {
        Self { pretrained: None, width: 64, dreams: [300_000, 50_000], epochs: [3, 1], paper_dreams: false }
    }
}

impl Recipe {
    /// Fine-tunes a Hugging Face checkpoint on the paper's number of dreams, for its five epochs.
    pub fn fine_tuning(name: &str) -> Self {
        Self { pretrained: Some(name.into()), dreams: [50_000; 2], epochs: [5; 2], ..Self::default() }
    }

    /// The paper's own settings, which need a GPU.
    pub fn paper() -> Self {
        Self { paper_dreams: true, ..Self::fine_tuning("Salesforce/codet5-small") }
    }
}
