//! The sweep in a campaign, and campaigns over routes of several steps.

use std::fs;

use serde_json::Value;
use tempfile::tempdir;

use crate::campaign::{campaign, findings, lenient, succeed, summary};
use crate::support::declare_only;

#[test]
fn a_sweep_resumes_and_shows_how_much_is_done() {
    let folder = tempdir().unwrap();
    let (out, file) = (folder.path().join("out"), lenient(folder.path()));
    let run = |flags| succeed(campaign(&out, flags).args(["--jobs", "1", "--targets-file"]).arg(&file));
    run("--profile sweep --cases 2");
    let said = run("--cases 8 --no-adapt");
    let figures = summary(&out);
    let (target, swept) = (&figures["targets"]["lenient"], &figures["profiles"]["sweep"]["cases"]);
    assert!((3..8).contains(&swept.as_u64().unwrap()), "{}", figures["profiles"]);
    assert_eq!(target["sweep"]["done"], *swept);
    assert_eq!(
        target["swept"].as_f64(),
        Some(swept.as_f64().unwrap() / target["sweep"]["kernels"].as_f64().unwrap())
    );
    assert!(said.contains("% swept"), "{said}");
}

/// Crashes on one built-in, and notes each kernel that it accepts.
const CRASHES_ON_CLZ: &str = r#"[[target]]
name = 'frail'
command = ['sh', '-c', 'grep -qw clz "$0" && kill -SEGV $$; cat "$0" >> "$1"', '{source}', 'ACCEPTED']
"#;

#[test]
fn a_sweep_kernel_that_crashes_is_bisected_so_that_the_rest_is_checked() {
    let folder = tempdir().unwrap();
    let [out, accepted] = ["out", "accepted"].map(|name| folder.path().join(name));
    let file = declare_only(folder.path(), &CRASHES_ON_CLZ.replace("ACCEPTED", accepted.to_str().unwrap()));
    succeed(campaign(&out, "--profile sweep --cases 1 --jobs 1 --no-adapt --targets-file").arg(file));
    let target = &summary(&out)["targets"]["frail"];
    let [checked, unchecked] =
        [&target["bodies"], &target["sweep"]["unchecked_items"]].map(|it| it.as_u64().unwrap());
    assert!(
        target["outcomes"]["crashed"] == 1 && unchecked > 0 && checked > 3 * unchecked,
        "{checked} {unchecked}"
    );
    assert!(fs::read_to_string(accepted).unwrap().contains("popcount"));
    let found = findings(&out);
    let kernel = fs::read_to_string(out.join(found[0]["dir"].as_str().unwrap()).join("kernel.cl")).unwrap();
    assert!(found.len() == 1 && kernel.contains("clz") && kernel.lines().count() < 12, "{kernel}");
}

/// Turns every exclusive or into an inclusive one.
const WRONG_OPTIMISER: &str = r#"[[target]]
name = "acme-opt-1.0"
takes = "spirv"
gives = "spirv"
command = ["sh", "-c", 'spirv-dis "$0" | sed s/OpBitwiseXor/OpBitwiseOr/ | spirv-as --target-env "spv$2" -o "$1" -', "{source}", "{output}", "{spirv}"]
"#;

#[test]
fn a_translator_has_cases_of_its_own_and_its_wrong_values_are_laid_on_it() {
    let folder = tempdir().unwrap();
    let [out, file] = ["out", "targets.toml"].map(|name| folder.path().join(name));
    fs::write(&file, WRONG_OPTIMISER).unwrap();
    let flags = "--targets acme,shaderc,swiftshader --profile sweep --cases 1 --jobs 1 --targets-file";
    succeed(campaign(&out, flags).arg(file));
    let translator = &summary(&out)["targets"]["acme-opt-1.0"];
    assert!(translator["cases"] == 1 && translator["outputs_checked"].as_u64() > Some(0), "{translator}");
    let is_blamed =
        |finding: &Value| finding["culprits"][0] == "acme-opt-1.0" && finding["verdict"] == "wrong-value";
    assert!(findings(&out).iter().any(is_blamed), "{:#?}", findings(&out));
}

#[test]
fn a_front_end_is_given_sketches() {
    let out = tempdir().unwrap();
    succeed(&mut campaign(out.path(), "--targets shaderc --profile mutants --seed 1 --cases 16 --jobs 1"));
    assert!((2..15).contains(&summary(out.path())["sketches"].as_u64().unwrap()));
}
