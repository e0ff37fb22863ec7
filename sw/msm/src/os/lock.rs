//! A lock that forked processes share, and that the death of its holder frees.

use std::{
    cell::UnsafeCell,
    io,
    mem::MaybeUninit,
    sync::{Arc, atomic::AtomicU64},
};

use super::Shared;

#[derive(Clone)]
pub struct Lock(Arc<Shared<AtomicU64>>);

struct Held<'a>(&'a Lock);

impl Lock {
    pub fn new() -> io::Result<Self> {
        let lock = Self(Arc::new(Shared::new(size_of::<libc::pthread_mutex_t>().div_ceil(8))?));
        let mut attributes = MaybeUninit::uninit();
        // SAFETY: each call is given memory of its type's size and alignment, which nothing else uses yet.
        let status = unsafe {
            libc::pthread_mutexattr_init(attributes.as_mut_ptr());
            libc::pthread_mutexattr_setpshared(
                attributes.as_mut_ptr(),
                libc::PTHREAD_PROCESS_SHARED,
            );
            libc::pthread_mutexattr_setrobust(attributes.as_mut_ptr(), libc::PTHREAD_MUTEX_ROBUST);
            libc::pthread_mutex_init(lock.mutex(), attributes.as_ptr())
        };
        if status == 0 { Ok(lock) } else { Err(io::Error::from_raw_os_error(status)) }
    }

    /// Does `work` under it.
    pub fn with<R>(&self, work: impl FnOnce() -> R) -> R {
        let _held = self.hold(true).expect("every dead holder's lock has been made consistent");
        work()
    }

    fn mutex(&self) -> *mut libc::pthread_mutex_t {
        self.0.as_ptr().cast_mut().cast()
    }

    fn hold(&self, waits: bool) -> Option<Held<'_>> {
        let lock = if waits { libc::pthread_mutex_lock } else { libc::pthread_mutex_trylock };
        // SAFETY: the mutex has been initialised, and lives as long as `self`.
        let status = unsafe {
            match lock(self.mutex()) {
                libc::EOWNERDEAD => libc::pthread_mutex_consistent(self.mutex()),
                status => status,
            }
        };
        (status == 0).then(|| Held(self))
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        // SAFETY: this thread has locked it.
        unsafe { libc::pthread_mutex_unlock(self.0.mutex()) };
    }
}

/// A value under a [`Lock`], which may guard others too.
pub struct Guarded<T> {
    lock: Lock,
    value: UnsafeCell<T>,
}

// SAFETY: the value is reached only under the lock.
unsafe impl<T: Send> Sync for Guarded<T> {}

impl<T> Guarded<T> {
    pub fn new(lock: Lock, value: T) -> Self {
        Self { lock, value: UnsafeCell::new(value) }
    }

    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        // SAFETY: the lock is held, and is not recursive, so there is no other reference.
        self.lock.with(|| work(unsafe { &mut *self.value.get() }))
    }

    /// The same, unless it would have to wait.
    pub fn try_with<R>(&self, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        let _held = self.lock.hold(false)?;
        // SAFETY: as above.
        Some(work(unsafe { &mut *self.value.get() }))
    }
}
