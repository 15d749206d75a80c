//! A checkpoint's tensors, from safetensors or PyTorch's own format. No pickled code is run.

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;

use half::{bf16, f16};
use pytorch_reader::{DType, PytorchReader};
use safetensors::{Dtype, SafeTensors};

use super::Source;

#[derive(PartialEq)]
pub(super) struct Tensor {
    pub dims: Vec<usize>,
    pub values: Vec<f32>,
}

type Tensors = HashMap<String, Tensor>;
type Reader = fn(&Path) -> Result<Tensors, Box<dyn Error>>;

pub(super) fn load(source: &Source<'_>) -> Result<Tensors, String> {
    let formats: [(&str, Reader); 2] =
        [("model.safetensors", read_safetensors), ("pytorch_model.bin", read_pytorch)];
    for (name, read) in formats {
        let Some(path) = source.file(name)? else { continue };
        let mut tensors = read(&path).map_err(|error| format!("{name}: {error}"))?;
        // A file may keep tensors that share their memory under any one of their names.
        for alias in ["encoder.embed_tokens.weight", "decoder.embed_tokens.weight"] {
            if let Some(embedding) = tensors.remove(alias) {
                tensors.entry("shared.weight".into()).or_insert(embedding);
            }
        }
        return Ok(tensors);
    }
    Err("it has neither model.safetensors nor pytorch_model.bin".into())
}

fn read_safetensors(path: &Path) -> Result<Tensors, Box<dyn Error>> {
    let bytes = retort_envs::input::read(path, 8 << 30)?;
    let tensors = SafeTensors::deserialize(&bytes)?.tensors().into_iter();
    tensors.map(|(name, view)| decode(name, view.shape(), view.dtype(), view.data())).collect()
}

fn read_pytorch(path: &Path) -> Result<Tensors, Box<dyn Error>> {
    let decode = |tensor: &pytorch_reader::Tensor| {
        let kind = match tensor.dtype() {
            DType::F32 => Dtype::F32,
            DType::F16 => Dtype::F16,
            DType::BF16 => Dtype::BF16,
            other => return Err(unknown_type(&tensor.name, other)),
        };
        decode(tensor.name.clone(), tensor.shape(), kind, &tensor.read()?)
    };
    PytorchReader::new(path)?.tensors().values().map(decode).collect()
}

fn decode(
    name: String,
    dims: &[usize],
    kind: Dtype,
    bytes: &[u8],
) -> Result<(String, Tensor), Box<dyn Error>> {
    let values = match kind {
        Dtype::F32 => bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
        Dtype::F16 => bytes.as_chunks().0.iter().map(|&bytes| f16::from_le_bytes(bytes).to_f32()).collect(),
        Dtype::BF16 => bytes.as_chunks().0.iter().map(|&bytes| bf16::from_le_bytes(bytes).to_f32()).collect(),
        other => return Err(unknown_type(&name, other)),
    };
    Ok((name, Tensor { dims: dims.into(), values }))
}

fn unknown_type(name: &str, kind: impl std::fmt::Debug) -> Box<dyn Error> {
    format!("`{name}` holds {kind:?}, not F32, F16 or BF16").into()
}
