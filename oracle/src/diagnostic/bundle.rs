//! What the program made by `warpsmith bundle` printed on a customer's machine.

use itertools::Itertools;
use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct BundleRun {
    pub device: Option<String>,
    pub driver: Option<String>,
    pub options: Option<String>,
    /// The last stage that began.
    pub stage: Option<String>,
    /// Absent if the driver took the program down with it.
    pub result: Option<String>,
    /// Each output that was not as expected.
    pub wrong: Vec<String>,
}

/// The run and its build log. A `repro.c` prints the same, without the first line.
pub(super) fn read(text: &str) -> Option<(BundleRun, String)> {
    const LOG_BEGINS: &str = "--- build log ---";
    let mut lines = text.lines();
    if !lines.clone().any(|line| line.trim() == LOG_BEGINS || line.trim() == "warpsmith bundle 1") {
        return None;
    }
    let (mut run, mut logs) = (BundleRun::default(), Vec::new());
    while let Some(line) = lines.next().map(str::trim) {
        let (key, value) = line.split_once(' ').unwrap_or_default();
        let field = match key {
            "device:" => &mut run.device,
            "driver:" => &mut run.driver,
            "options:" => &mut run.options,
            "stage:" => &mut run.stage,
            "result:" => &mut run.result,
            "wrong" if value.contains(": expected ") => {
                run.wrong.push(value.into());
                continue;
            }
            _ if line == LOG_BEGINS => {
                logs.push(
                    lines.by_ref().take_while(|line| line.trim() != "--- end of build log ---").join("\n"),
                );
                continue;
            }
            _ => continue,
        };
        *field = Some(value.into());
    }
    Some((run, logs.join("\n")))
}
