//! Saves what a run left in its buffers as the launch file's expectations.

use std::io;

use serde_json::{Value, json};
use warpsmith_gen::case::{Arg, readable_json};
use warpsmith_gen::{Case, Launch};

use super::{Checked, Kernel, values};
use crate::case_file::{self, MAX_LAUNCH_BYTES};
use crate::{Error, Verdict};

/// More would make a launch file that is over its own limit.
const MOST_VALUES: usize = 1 << 22;

/// Says what was done. All else in the file stays as it is.
pub fn save(kernel: &Kernel, case: &Case, checked: &Checked) -> Result<String, Error> {
    let path = kernel.launch_path();
    let refuse = |why: &str| Error::file(path)(io::Error::other(format!("nothing is recorded: {why}")));
    let runs: Vec<_> = values::runs(&checked.attempts).map(|(_, results)| results).collect();
    if checked.judgement.verdict == Verdict::Undefined {
        return Err(refuse("the kernel is undefined, as a check without --record shows"));
    }
    let first = runs.first().ok_or_else(|| refuse("no target ran the kernel"))?;
    let mut launch = values::expecting(case, first);
    if runs.iter().any(|results| launch.mismatches(results).next().is_some()) {
        return Err(refuse("the targets give different values; choose the one to trust with --targets"));
    }
    let count = keep_outputs(&mut launch, first);
    if !(1..=MOST_VALUES).contains(&count) {
        return Err(refuse(&format!(
            "the buffers that it changes hold {count} values, and 1 to {MOST_VALUES} can be saved"
        )));
    }
    let text = case_file::read_within(path, MAX_LAUNCH_BYTES).map_err(Error::file(path))?;
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
    let mut file: Value = serde_json::from_slice(text).map_err(|error| Error::file(path)(error.into()))?;
    let recorded = json!(launch);
    let args = file.get_mut("args").and_then(Value::as_array_mut).into_iter().flatten();
    for (at, arg) in args.filter_map(Value::as_object_mut).enumerate() {
        arg.retain(|key, _| !["expect", "expect_file", "ulps"].contains(&key.as_str()));
        arg.extend(recorded["args"][at].get("expect").map(|expect| ("expect".into(), expect.clone())));
    }
    case_file::replace(path, readable_json(&file).as_bytes())?;
    Ok(format!("recorded {count} values in {}", path.display()))
}

/// Expects nothing of a buffer that the run left as it was, and counts the rest.
fn keep_outputs(launch: &mut Launch, results: &[Vec<u8>]) -> usize {
    let mut count = 0;
    for (arg, after) in launch.args.iter_mut().zip(results) {
        if let Arg::Buffer(buffer) | Arg::Image { buffer, .. } | Arg::Address(buffer) = arg {
            if buffer.bytes == *after {
                buffer.expect.clear();
            }
            count += buffer.expect.len();
        }
    }
    count
}
