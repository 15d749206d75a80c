//! Running a session through the runtime's C interface.
//!
//! `ort` 2.0.0-rc.14 leaks a type description for each tensor that its own `run` returns, which adds up to
//! hundreds of megabytes in a long rollout. Once that is fixed, this module can go.

#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_void};
use std::ptr;
use std::sync::Arc;

use ort::memory::{Allocator, MemoryInfo};
use ort::session::{Session, SharedSessionInner};
use ort::sys::{ONNXTensorElementDataType as Element, OrtIoBinding, OrtValue};
use ort::{AsPointer, Error};

use super::tensor::Slice;

/// The names of a session's inputs and outputs, in its own order.
pub(super) struct Names([Vec<CString>; 2]);

/// The tensors that one run returned, released when dropped.
pub(super) struct Returned(Vec<*mut OrtValue>);

/// One output of a run, on the host or on a device.
pub struct Held {
    value: Returned,
    is_on_host: bool,
    /// A device's memory is given back to its session, which must therefore be dropped later.
    _session: Arc<SharedSessionInner>,
}

// SAFETY: a tensor belongs to no thread, and the runtime's allocators lock themselves.
unsafe impl Send for Held {}

struct Binding(*mut OrtIoBinding);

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

    fn pointers(&self, inputs: usize) -> ort::Result<[Vec<*const c_char>; 2]> {
        if inputs != self.0[0].len() {
            return Err(Error::new(format!("{inputs} values for {} inputs", self.0[0].len())));
        }
        Ok(self.0.each_ref().map(|names| names.iter().map(|name| name.as_ptr()).collect()))
    }
}

/// Every output comes back to the host. The values must live through the call.
pub(super) fn run(session: &mut Session, names: &Names, values: &[*const OrtValue]) -> ort::Result<Returned> {
    let [input_names, output_names] = names.pointers(values.len())?;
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

/// As [`run`], but the outputs after the first `fetched` stay in the device's memory.
pub(super) fn run_on_device(
    session: &mut Session,
    names: &Names,
    values: &[*const OrtValue],
    fetched: usize,
    device: &MemoryInfo<'_>,
) -> ort::Result<Returned> {
    let [input_names, output_names] = names.pointers(values.len())?;
    let (api, host, mut allocator) = (ort::api(), MemoryInfo::default(), Allocator::default());
    let (mut binding, mut list, mut count) = (Binding(ptr::null_mut()), ptr::null_mut(), 0);
    // SAFETY: names, values and memories outlive the binding, and the list has the length given with it.
    unsafe {
        Error::result_from_status((api.CreateIoBinding)(session.ptr_mut(), &mut binding.0))?;
        for (&name, &value) in input_names.iter().zip(values) {
            Error::result_from_status((api.BindInput)(binding.0, name, value))?;
        }
        for (index, &name) in output_names.iter().enumerate() {
            let memory = if index < fetched { host.ptr() } else { device.ptr() };
            Error::result_from_status((api.BindOutputToDevice)(binding.0, name, memory))?;
        }
        Error::result_from_status((api.SynchronizeBoundInputs)(binding.0))?;
        Error::result_from_status((api.RunWithBinding)(session.ptr_mut(), ptr::null(), binding.0))?;
        let status = (api.GetBoundOutputValues)(binding.0, allocator.ptr_mut(), &mut list, &mut count);
        Error::result_from_status(status)?;
        let returned = Returned(slice(list, count).to_vec());
        Error::result_from_status((api.AllocatorFree)(allocator.ptr_mut(), list.cast()))?;
        Ok(returned)
    }
}

impl Held {
    /// The numbers of a `float32` output that was fetched.
    pub fn floats(&self) -> Result<&[f32], String> {
        let views = self.is_on_host.then(|| self.value.views()).transpose();
        match views.map_err(|error| error.to_string())?.as_deref() {
            Some(&[Output { values: Slice::F32(values), .. }]) => Ok(values),
            _ => Err("an output is not float32 on the host".into()),
        }
    }

    pub(super) fn pointer(&self) -> *const OrtValue {
        self.value.0[0]
    }
}

impl Returned {
    pub fn into_held(mut self, session: &Session, fetched: usize) -> Vec<Held> {
        let hold = |(index, value)| Held {
            value: Self(vec![value]),
            is_on_host: index < fetched,
            _session: session.inner(),
        };
        self.0.drain(..).enumerate().map(hold).collect()
    }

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

impl Drop for Binding {
    fn drop(&mut self) {
        // SAFETY: `CreateIoBinding` handed it over, and releasing null does nothing.
        unsafe { (ort::api().ReleaseIoBinding)(self.0) };
    }
}

/// One output of a run.
pub(super) struct Output<'a> {
    pub shape: &'a [i64],
    pub values: Slice<'a>,
}
