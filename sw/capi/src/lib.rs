//! `libtroop`: the C interface. The headers in `include/` are its documentation.

#![allow(unsafe_code, reason = "C finds a function by its unmangled name, and passes pointers")]

mod afapi;
mod msm;
mod tnt;
