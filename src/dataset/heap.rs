//! Giving freed memory back to the system.

/// glibc seldom reuses the holes that an ONNX runtime's aligned tensors leave, and keeps them resident until it is
/// asked. Other allocators need nothing.
pub fn release_holes() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // SAFETY: this is glibc's own signature. The call is thread-safe, and touches only memory that is free.
        #[allow(unsafe_code)]
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}
