//! Small tools for threads that must stop promptly and together.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// The longest that a waiting thread takes to notice a change.
pub(crate) const NAP: Duration = Duration::from_millis(20);

/// Sleeps for `length`, or until `enough` holds.
pub(crate) fn wait_unless(length: Duration, enough: impl Fn() -> bool) {
    let start = Instant::now();
    while start.elapsed() < length && !enough() {
        thread::sleep(NAP.min(length));
    }
}

/// Sets a flag when its thread leaves the scope, by a panic too.
pub(crate) struct SetOnDrop<'a>(pub &'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Turns a panic into its message, so that a bug in the generator or a reducer costs one case and
/// not the night.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        text.unwrap_or("no message").into()
    })
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
