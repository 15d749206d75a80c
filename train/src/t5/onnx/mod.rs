//! The network as ONNX graphs: two for sampling, and one that makes a whole update on a GPU.

mod descent;
mod device;
mod export;
mod update;
mod writer;

pub(super) use device::OnDevice;
pub(super) use export::export;
