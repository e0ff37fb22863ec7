//! `afapi.h`. Its calls cannot return an error, so one that fails ends the process.

use std::{
    ffi::c_int,
    io::{self, Write},
    process,
    sync::{
        Mutex, MutexGuard, Once, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
};

use troop_afapi::{Add, And, Error, Group, Max, Min, Mul, Or, Result};

static GROUP: Mutex<Option<Group>> = Mutex::new(None);
/// These outlast the group, so that a program can still use them after `p_exit`.
static IPROC: AtomicUsize = AtomicUsize::new(0);
static NPROC: AtomicUsize = AtomicUsize::new(1);

unsafe extern "C" {
    safe fn atexit(function: extern "C" fn()) -> c_int;
}

fn group() -> MutexGuard<'static, Option<Group>> {
    GROUP.lock().unwrap_or_else(PoisonError::into_inner)
}

fn complain(who: &str, error: &Error) {
    if !error.is_reported() {
        let _ = io::stderr().write_all(format!("afapi: {who}{error}\n").as_bytes());
    }
}

fn fail(error: &Error) -> ! {
    complain(&format!("process {}: ", p_iproc()), error);
    process::exit(1)
}

fn call<T>(work: impl FnOnce(&mut Group) -> Result<T>) -> T {
    let outside = || Err(Error::Setup("a call has come before p_init or after p_exit".into()));
    let outcome = group().as_mut().map_or_else(outside, work);
    outcome.unwrap_or_else(|error| fail(&error))
}

/// MPI must be left even by a program that does not call `p_exit`.
extern "C" fn drop_group() {
    drop(GROUP.try_lock().ok().and_then(|mut group| group.take()));
}

/// −1 for none.
fn place(place: Option<usize>) -> c_int {
    place.map_or(-1, |place| place as c_int)
}

#[unsafe(no_mangle)]
extern "C" fn p_init() -> c_int {
    static AT_EXIT: Once = Once::new();
    let mut group = group();
    if group.is_none() {
        let Ok(joined) = Group::join().inspect_err(|error| complain("", error)) else { return 1 };
        IPROC.store(joined.iproc(), Ordering::Relaxed);
        NPROC.store(joined.nproc(), Ordering::Relaxed);
        *group = Some(joined);
        AT_EXIT.call_once(|| _ = atexit(drop_group));
    }
    0
}

#[unsafe(no_mangle)]
extern "C" fn p_exit() {
    let left = group().take().map_or(Ok(()), Group::leave);
    left.unwrap_or_else(|error| fail(&error));
}

#[unsafe(no_mangle)]
extern "C" fn p_iproc() -> c_int {
    IPROC.load(Ordering::Relaxed) as c_int
}

#[unsafe(no_mangle)]
extern "C" fn p_nproc() -> c_int {
    NPROC.load(Ordering::Relaxed) as c_int
}

/// Exports functions of the group. The parts of a name are joined.
macro_rules! export {
    ($([$($name:expr),+]($($argument:ident: $kind:ty),*) -> $result:ty = $work:expr;)+) => {$(
        const _: () = {
            #[unsafe(export_name = concat!("p_", $($name),+))]
            extern "C" fn function($($argument: $kind),*) -> $result {
                call($work)
            }
        };
    )+};
}

export! {
    ["wait"]() -> () = Group::wait;
    ["waitvec"](flag: c_int) -> u64 = |it| it.waitvec(flag != 0);
    ["any"](flag: c_int) -> c_int = |it| it.any(flag != 0).map(c_int::from);
    ["all"](flag: c_int) -> c_int = |it| it.all(flag != 0).map(c_int::from);
    ["count"](flag: c_int) -> c_int = |it| Ok(it.count(flag != 0)? as c_int);
    ["vote"](process: c_int) -> u64 = |it| it.vote(process.try_into().ok());
    ["enqueue"](mask: u64) -> () = |it| it.enqueue(mask);
    ["population"]() -> c_int = |it| Ok(it.population() as c_int);
    ["enumerate"]() -> c_int = |it| Ok(place(it.enumerate()));
    ["selectFirst"]() -> c_int = |it| Ok(it.select_first() as c_int);
    ["signal"](signal: c_int) -> () = |it| it.signal(signal.max(0) as u32);
    ["signalled"]() -> c_int = |it| Ok(it.signalled().unwrap_or(0) as c_int);
}

macro_rules! types {
    ($($suffix:literal: $kind:ty, [$($op:ident)+];)+) => {$(
        export! {
            ["bcastPut", $suffix](value: $kind) -> $kind = |it| it.bcast(Some(value));
            ["bcastGet", $suffix]() -> $kind = |it| it.bcast(None);
            ["putget", $suffix](value: $kind, source: c_int) -> $kind = |it| it.putget(value, source as usize);
            ["rank", $suffix](value: $kind) -> c_int = |it| it.rank(value).map(place);
            ["match", $suffix](value: $kind) -> u64 = |it| it.matches(value);
            ["gather", $suffix](array: *mut $kind, value: $kind) -> () = |it| {
                if array.is_null() {
                    return Err(Error::Argument(concat!("p_gather", $suffix, " was given no array").into()));
                }
                let values = it.gather(value)?;
                // SAFETY: the header asks for room for `NPROC` values.
                unsafe { array.copy_from_nonoverlapping(values.as_ptr(), values.len()) };
                Ok(())
            };
            $(
                ["reduce", stringify!($op), $suffix](value: $kind) -> $kind = |it| it.reduce($op, value);
                ["scan", stringify!($op), $suffix](value: $kind) -> $kind = |it| it.scan($op, value);
            )+
        }
    )+};
}

types! {
    "8": i8, [Add Mul Min Max And Or];
    "8u": u8, [Add Mul Min Max And Or];
    "16": i16, [Add Mul Min Max And Or];
    "16u": u16, [Add Mul Min Max And Or];
    "32": i32, [Add Mul Min Max And Or];
    "32u": u32, [Add Mul Min Max And Or];
    "64": i64, [Add Mul Min Max And Or];
    "64u": u64, [Add Mul Min Max And Or];
    "32f": f32, [Add Mul Min Max];
    "64f": f64, [Add Mul Min Max];
}
