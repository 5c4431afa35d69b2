//! What libFuzzer is told of an input.

use std::arch::asm;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

const EXTRA_COUNTERS: usize = 1 << 17;

/// libFuzzer clears this section before each input, and reads it afterwards like edge counters.
#[used]
#[unsafe(link_section = "__libfuzzer_extra_counters")]
static EXTRA: [AtomicU8; EXTRA_COUNTERS] = [const { AtomicU8::new(0) }; EXTRA_COUNTERS];

/// Each signal counts as an edge taken once.
pub fn raise(signals: impl IntoIterator<Item = u64>) {
    for signal in signals {
        EXTRA[signal as usize % EXTRA_COUNTERS].store(1, Relaxed);
    }
}

/// Does `work` without its edges counting. `cargo fuzz` instruments the lab too, and an input is no
/// more interesting for having taken a new path through that.
pub fn unobserved<T>(work: impl FnOnce() -> T) -> T {
    let (start, stop) = edge_counters();
    let mut saved = Vec::<u8>::with_capacity(stop.addr() - start.addr());
    let (copy, len) = (saved.as_mut_ptr(), stop.addr() - start.addr());
    // SAFETY: `saved` has room for the section, which is plain bytes to which no reference exists.
    unsafe { copy_counters(start, copy, len) };
    let result = work();
    // SAFETY: the same bytes go back.
    unsafe { copy_counters(copy, start, len) };
    result
}

/// The edges that any input has taken: the top bit of a byte for each counter.
#[derive(Default)]
pub struct Reached(Vec<u64>);

impl Reached {
    /// Returns how many of this input's edges are new.
    pub fn add_this_input(&mut self) -> u32 {
        const LOW_BITS: u64 = u64::from_ne_bytes([0x7f; 8]);
        let (start, stop) = edge_counters();
        let len = stop.addr() - start.addr();
        let mut counts = vec![0u64; len.div_ceil(8)];
        // SAFETY: `counts` has room for the section.
        unsafe { copy_counters(start, counts.as_mut_ptr().cast(), len) };
        self.0.resize(counts.len(), 0);
        // Eight at a time and with no branch, since this loop is instrumented too.
        let add = |(reached, counts): (&mut u64, u64)| {
            let new = (((counts & LOW_BITS) + LOW_BITS) | counts) & !LOW_BITS & !*reached;
            *reached |= new;
            new.count_ones()
        };
        self.0.iter_mut().zip(counts).map(add).sum()
    }
}

/// The bounds that the linker gives the edge counters of all instrumented code. An `extern` declaration
/// would take these names from LLVM's coverage pass, and libFuzzer would then see no counters at all.
fn edge_counters() -> (*mut u8, *mut u8) {
    let (start, stop);
    // SAFETY: it only works out two addresses.
    unsafe {
        asm!(
            "lea {}, [rip + __start___sancov_cntrs]",
            "lea {}, [rip + __stop___sancov_cntrs]",
            out(reg) start,
            out(reg) stop,
            options(nomem, nostack),
        );
    }
    (start, stop)
}

/// AddressSanitizer checks `memcpy` against the bounds of single objects, and the section is many.
///
/// # Safety
/// As for [`std::ptr::copy_nonoverlapping`].
unsafe fn copy_counters(from: *const u8, to: *mut u8, len: usize) {
    // SAFETY: the caller vouches for both ranges, and the ABI leaves the direction flag clear.
    unsafe {
        asm!("rep movsb", inout("rsi") from => _, inout("rdi") to => _, inout("rcx") len => _, options(nostack));
    }
}
