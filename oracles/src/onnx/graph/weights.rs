//! A graph's constant tensors: fetching those stored beside it, and checking them.

use std::io::{Read, Seek, SeekFrom};
use std::path::{Component, Path};

use tract_onnx::pb::tensor_proto::{DataLocation, DataType};
use tract_onnx::pb::{GraphProto, TensorProto};

/// Protobuf's limit on one message.
pub const MAX_MODEL_BYTES: u64 = i32::MAX as u64;

/// Moves every external tensor into the graph, so that it can be loaded from memory, and checks them all.
pub(super) fn gather(graph: &mut GraphProto, folder: &Path, total: &mut u64) -> Result<(), String> {
    let mut tensors: Vec<&mut TensorProto> = graph.initializer.iter_mut().collect();
    for attribute in graph.node.iter_mut().flat_map(|node| &mut node.attribute) {
        tensors.extend(attribute.t.iter_mut().chain(&mut attribute.tensors));
        for inner in attribute.g.iter_mut().chain(&mut attribute.graphs) {
            gather(inner, folder, total)?;
        }
    }
    for tensor in tensors {
        let bytes = byte_length(tensor).filter(|&bytes| bytes <= MAX_MODEL_BYTES - *total);
        let bytes = bytes
            .ok_or_else(|| format!("the weights `{}` {:?} take it past 2 GB", tensor.name, tensor.dims))?;
        *total += bytes;
        if tensor.data_location == Some(DataLocation::External as i32) {
            tensor.raw_data = read_external(tensor, folder, bytes)?;
            tensor.data_location = None;
            tensor.external_data.clear();
        }
        check(tensor, bytes)?;
    }
    Ok(())
}

/// The values of a `float32` tensor; none for another type.
pub(super) fn floats(tensor: &TensorProto) -> impl Iterator<Item = f32> {
    let raw = if tensor.data_type == DataType::Float as i32 { &tensor.raw_data[..] } else { &[] };
    raw.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).chain(tensor.float_data.iter().copied())
}

fn byte_length(tensor: &TensorProto) -> Option<u64> {
    use DataType::*;
    let bits = match DataType::try_from(tensor.data_type).unwrap_or_default() {
        Uint4 | Int4 | Float4e2m1 => 4,
        Uint16 | Int16 | Float16 | Bfloat16 => 16,
        Uint32 | Int32 | Float => 32,
        Uint64 | Int64 | Double | Complex64 => 64,
        Complex128 => 128,
        _ => 8,
    };
    let bits = tensor.dims.iter().try_fold(bits, |bits: u64, &len| bits.checked_mul(len.try_into().ok()?))?;
    Some(bits.div_ceil(8))
}

fn check(tensor: &TensorProto, bytes: u64) -> Result<(), String> {
    let stored = (tensor.raw_data.len() + 4 * tensor.float_data.len()) as u64;
    if stored != bytes && (stored > 0 || tensor.data_type == DataType::Float as i32) {
        return Err(format!(
            "the weights `{}` {:?} need {bytes} bytes and have {stored}",
            tensor.name, tensor.dims
        ));
    }
    // A ReLU or a clamped tanh can turn NaN into a plausible number. A lone NaN may be a deliberate filler.
    if bytes > 4 && floats(tensor).any(f32::is_nan) {
        return Err(format!("the weights `{}` hold NaN", tensor.name));
    }
    Ok(())
}

fn read_external(tensor: &TensorProto, folder: &Path, bytes: u64) -> Result<Vec<u8>, String> {
    let entry =
        |key| tensor.external_data.iter().find(|entry| entry.key == key).map(|entry| entry.value.as_str());
    let location = Path::new(entry("location").unwrap_or_default());
    let path = folder.join(location);
    let fault =
        |cause: &str| format!("the weights `{}` are in {}, which {cause}", tensor.name, path.display());
    if !location.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(fault("is outside the model's folder"));
    }
    let offset =
        entry("offset").map_or(Ok(0), str::parse).map_err(|_| fault("is given an invalid offset"))?;
    let mut data = Vec::new();
    let read = retort_envs::input::open(&path).and_then(|mut file| {
        file.seek(SeekFrom::Start(offset))?;
        file.take(bytes).read_to_end(&mut data)
    });
    match read {
        Ok(len) if len as u64 == bytes => Ok(data),
        Ok(_) => Err(fault("is truncated")),
        Err(error) => Err(fault(&format!("cannot be read: {error}"))),
    }
}
