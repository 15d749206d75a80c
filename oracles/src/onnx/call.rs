//! Running a session through the runtime's C interface.
//!
//! `ort` 2.0.0-rc.14 leaks a type description for each tensor that its own `run` returns, which adds up to
//! hundreds of megabytes in a long rollout. Once that is fixed, this module can go.

#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_void};
use std::ptr;

use ort::session::{Session, SessionInputValue};
use ort::sys::{ONNXTensorElementDataType as Element, OrtValue};
use ort::{AsPointer, Error};

use super::session::Output;
use super::tensor::Slice;

/// The names of a session's inputs and outputs, in its own order.
pub(super) struct Names([Vec<CString>; 2]);

/// The tensors that one run returned, released when dropped.
pub(super) struct Returned(Vec<*mut OrtValue>);

impl Names {
    pub fn of(session: &Session) -> ort::Result<Self> {
        let [inputs, outputs] = [session.inputs(), session.outputs()].map(|outlets| {
            outlets
                .iter()
                .map(|outlet| CString::new(outlet.name()))
                .collect::<Result<Vec<_>, _>>()
                .map_err(|error| Error::new(error.to_string()))
        });
        Ok(Self([inputs?, outputs?]))
    }
}

pub(super) fn run(
    session: &mut Session,
    names: &Names,
    inputs: &[SessionInputValue<'_>],
) -> ort::Result<Returned> {
    let [input_names, output_names] = names
        .0
        .each_ref()
        .map(|names| names.iter().map(|name| name.as_ptr()).collect::<Vec<*const c_char>>());
    if inputs.len() != input_names.len() {
        return Err(Error::new(format!("{} values for {} inputs", inputs.len(), input_names.len())));
    }
    let values: Vec<*const OrtValue> = inputs.iter().map(|input| input.ptr()).collect();
    let mut returned = Returned(vec![ptr::null_mut(); output_names.len()]);
    // SAFETY: each array has the length given with it and outlives the call, and the session is borrowed exclusively.
    unsafe {
        Error::result_from_status((ort::api().Run)(
            session.ptr_mut(),
            ptr::null(),
            input_names.as_ptr(),
            values.as_ptr(),
            values.len(),
            output_names.as_ptr(),
            output_names.len(),
            returned.0.as_mut_ptr(),
        ))?;
    }
    Ok(returned)
}

impl Returned {
    /// Specialised graphs cast every output to `f32` or `f64`.
    pub fn views(&self) -> ort::Result<Vec<Output<'_>>> {
        let view = |&value: &*mut OrtValue| {
            if value.is_null() {
                return Err(Error::new("an output is missing"));
            }
            let (api, mut element) = (ort::api(), Element::ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED);
            let (mut lengths, mut axes, mut data) = (ptr::null(), 0, ptr::null_mut::<c_void>());
            // SAFETY: the shape and the data belong to the value, which lives as long as `self`, and the runtime
            // has just said how many elements there are and of which type.
            unsafe {
                Error::result_from_status((api.GetTensorElementTypeAndShapeDataReference)(
                    value,
                    &mut element,
                    &mut lengths,
                    &mut axes,
                ))?;
                Error::result_from_status((api.GetTensorMutableData)(value, &mut data))?;
                let shape: &[i64] = slice(lengths, axes);
                let count = shape.iter().product::<i64>() as usize;
                let values = match element {
                    Element::ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT => Slice::F32(slice(data.cast(), count)),
                    Element::ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE => Slice::F64(slice(data.cast(), count)),
                    other => return Err(Error::new(format!("an output has the type {other:?}"))),
                };
                Ok(Output { shape, values })
            }
        };
        self.0.iter().map(view).collect()
    }
}

/// As `from_raw_parts`, but the pointer of an empty array may be null.
unsafe fn slice<'a, T>(first: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller vouches for `count` elements.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(first, count) } }
}

impl Drop for Returned {
    fn drop(&mut self) {
        for &value in self.0.iter().filter(|value| !value.is_null()) {
            // SAFETY: `Run` handed each value over, and nothing borrows it any longer.
            unsafe { (ort::api().ReleaseValue)(value) };
        }
    }
}
