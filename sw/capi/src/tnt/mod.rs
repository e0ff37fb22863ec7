//! `tnt.h`. Every function is unsafe for one reason: its pointers have to be as the header says.

mod client;
mod nearest;
mod server;

use std::{
    cell::RefCell,
    env,
    ffi::{CStr, CString, OsStr, OsString, c_char, c_int, c_void},
    os::unix::ffi::OsStrExt,
    slice,
};

use troop_tnt::{Error, Farm, Result};

type Words = *const *const c_char;

thread_local!(static ERROR: RefCell<CString> = RefCell::default());

#[repr(C)]
pub struct Task {
    id: i64,
    data: *const c_void,
    size: usize,
    failed: c_int,
}

/// Bytes that C may keep for a while, aligned and with a zero after them.
#[derive(Default)]
struct Lent(Vec<u128>);

impl Lent {
    fn lend(&mut self, bytes: &[u8]) -> *const c_void {
        self.0.clear();
        self.0.resize(bytes.len() / size_of::<u128>() + 1, 0);
        bytemuck::cast_slice_mut(&mut self.0)[..bytes.len()].copy_from_slice(bytes);
        self.0.as_ptr().cast()
    }

    fn task(&mut self, id: u64, bytes: &[u8], failed: bool) -> Task {
        Task { id: id as i64, data: self.lend(bytes), size: bytes.len(), failed: failed.into() }
    }
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

/// Gives `failure` for an error, and keeps its text.
fn answer<T>(failure: T, call: impl FnOnce() -> Result<T>) -> T {
    call().unwrap_or_else(|error| {
        ERROR.set(c_string(&error.to_string()));
        failure
    })
}

fn given<T>(pointer: Option<T>) -> Result<T> {
    pointer.ok_or(Error::Input("a pointer is null".into()))
}

unsafe fn text(pointer: *const c_char) -> Result<String> {
    // SAFETY: it is a string, if it is not null.
    given(
        (!pointer.is_null())
            .then(|| unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned()),
    )
}

unsafe fn array<'a, T>(start: *const T, length: usize) -> Result<&'a [T]> {
    if length == 0 {
        Ok(&[])
    } else {
        // SAFETY: there are so many, if it is not null.
        given((!start.is_null()).then(|| unsafe { slice::from_raw_parts(start, length) }))
    }
}

unsafe fn words(list: Words) -> Option<Vec<OsString>> {
    // SAFETY: the list holds strings, up to a null.
    let word = |at| unsafe {
        (*list.add(at))
            .as_ref()
            .map(|start| OsStr::from_bytes(CStr::from_ptr(start).to_bytes()).into())
    };
    (!list.is_null()).then(|| (0..).map_while(word).collect())
}

unsafe fn farm(options: Words) -> Result<Farm> {
    // SAFETY: passed on to the caller.
    Farm::from_words(unsafe { words(options) }.unwrap_or_default())
}

unsafe fn command(list: Words) -> Result<Vec<OsString>> {
    let own = || {
        env::current_exe()
            .map(|program| [program.into()].into_iter().chain(env::args_os().skip(1)).collect())
    };
    // SAFETY: passed on to the caller.
    unsafe { words(list) }
        .map_or_else(own, Ok)
        .map_err(|cause| Error::System("cannot find this program".into(), cause))
}

#[unsafe(no_mangle)]
extern "C" fn tnt_error() -> *const c_char {
    ERROR.with_borrow(|error| error.as_ptr())
}
