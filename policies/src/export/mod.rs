//! Programs in other languages.

mod needs;
mod onnx;
mod python;
mod rust;
mod source;
mod template;

fn listed(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}
