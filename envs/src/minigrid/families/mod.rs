//! The generators. Each function reads a family's keywords and gives its [`Blueprint`](super::Blueprint).

pub(crate) mod mazes;
