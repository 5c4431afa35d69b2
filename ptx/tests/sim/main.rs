//! The interpreter, through its public interface.

mod floats;
mod hostile;
mod instructions;
mod kernels;
mod unknown;

use warpsmith_ptx::{Argument, Contents, Error, Launch, Module};

/// A kernel `k` around `body`, with the address of its buffer in `%out` and its thread's number in `%t`.
fn kernel(before: &str, body: &str) -> String {
    format!(
        ".version 8.8 .target sm_90 .address_size 64 {before}
        .visible .entry k(.param .u64 buffer) {{
            .reg .pred %p<4>; .reg .b16 %h<4>; .reg .b32 %r<16>, %t; .reg .b64 %d<8>, %out, %own;
            ld.param.u64 %out, [buffer]; mov.u32 %t, %tid.x; mad.wide.u32 %own, %t, 4, %out;
            {body}
            ret;
        }}"
    )
}

/// Runs one block on a buffer of a word for each thread, and at least two.
fn run(ptx: &str, threads: u32) -> Result<Contents, Error> {
    let zeros = vec![0; 4 * threads.max(2) as usize];
    let mut launch = Launch::new([1; 3], [threads, 1, 1], vec![Argument::Buffer(&zeros)]);
    launch.thread_steps = 100_000;
    Ok(Module::parse(ptx)?.run("k", &launch)?.remove(0))
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// The bits and the unknown bits of whichever of `%h0`, `%r0`, `%d0` and `%p0` the last statement writes.
fn evaluate(code: &str) -> Result<(u64, u64), Error> {
    let last = code.rsplit(';').next().unwrap();
    let store = match last.split_once('%').unwrap().1.as_bytes()[0] {
        b'h' => "st.u16 [%out], %h0",
        b'r' => "st.u32 [%out], %r0",
        b'd' => "st.u64 [%out], %d0",
        _ => "selp.u32 %r0, 1, 0, %p0; st.u32 [%out], %r0",
    };
    let Contents { bytes, unknown, .. } = run(&kernel("", &format!("{code}; {store};")), 1)?;
    let [bits, unknown] = [bytes, unknown].map(|bytes| u64::from_le_bytes(bytes.try_into().unwrap()));
    Ok((bits & !unknown, unknown))
}
