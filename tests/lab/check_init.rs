//! `warpsmith init`, and `check --record`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::tempdir;

use crate::check::{check, reports};
use crate::support::{refusal, warpsmith, write_kernel};

const KERNELS: &str = "
typedef struct { float mass; float3 at; } Body;
__attribute__((reqd_work_group_size(8, 1, 1)))
kernel void spread(int n, Body b, global const float *in, int in_offset, global float *out, local float *tile) {
  size_t i = get_global_id(0);
  tile[i] = in[i + in_offset] * b.at.y + n;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i * 3000] = tile[7 - i];
}
kernel void scatter(global const int *to, global int *out) { out[to[get_global_id(0)]] = get_global_id(0); }
kernel void paint(write_only image2d_t image) { write_imagef(image, (int2)0, 0); }
";

fn init(folder: &Path, targets: &str, args: &[&str]) -> assert_cmd::Command {
    let mut command = warpsmith();
    command.current_dir(folder).args(["init", "--targets", targets]).args(args);
    command
}

fn read(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

#[test]
fn each_kernel_gets_a_launch_that_the_sanitizer_passes_and_none_is_overwritten() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("k.cl"), KERNELS).unwrap();
    let (status, all) = reports(init(folder.path(), "oclgrind", &["k.cl"]));
    assert_eq!(
        json!([status, all[0]["state"], all[1]["state"], all[2]["state"]]),
        json!([1, "clean", "clean", "skipped"])
    );
    let path = folder.path().join("k.cl.spread.json");
    let launch = read(&path);
    assert_eq!(
        json!([launch["local"], launch["args"][3]["value"], launch["args"][2]["fill"]]),
        json!([[8, 1, 1], 0, "random"])
    );
    let len = |at: usize| launch["args"][at]["len"].as_u64().unwrap();
    assert!(len(4) > 21_000 && len(2) < 21_000, "{launch:#}");
    assert!(launch["guessed"].to_string().contains("n = 16"));

    let (status, all) = reports(check(folder.path(), "oclgrind,pocl-7", &["k.cl"]));
    assert_eq!(
        json!([status, all[0]["entry"], all[1]["entry"], all[2]["entry"]]),
        json!([0, null, "scatter", "spread"])
    );
    assert!(all[2]["compared"].as_u64().unwrap() > 21_000);

    fs::write(&path, "mine").unwrap();
    assert_eq!(reports(init(folder.path(), "oclgrind", &["k.cl"])).1[0]["state"], "kept");
    assert_eq!(fs::read_to_string(&path).unwrap(), "mine");
    init(folder.path(), "oclgrind", &["k.cl", "--force", "--fill", "edges"]).assert().code(1);
    assert_eq!(read(&path)["args"][2]["fill"], "edges");
}

#[test]
fn a_shaders_launch_says_that_no_sanitizer_saw_it() {
    let folder = tempdir().unwrap();
    fs::write(
        folder.path().join("head.glsl"),
        "layout(push_constant) uniform P { uint n; float gain; } p;\n",
    )
    .unwrap();
    let source = "#version 450\n#include \"head.glsl\"\nlayout(local_size_x = 32) in;\nlayout(binding = 0) buffer B { float d[]; };\n\
                  void main() { if (gl_LocalInvocationIndex < p.n) d[gl_LocalInvocationIndex] *= p.gain; }\n";
    fs::write(folder.path().join("s.comp"), source).unwrap();
    assert_eq!(reports(init(folder.path(), "shaderc,swiftshader", &["s.comp"])).1[0]["state"], "runs");
    let launch = read(&folder.path().join("s.comp.json"));
    assert_eq!(
        launch["push_constants"],
        json!([{"type": "uint", "value": 16}, {"type": "float", "value": 0.5}])
    );
    assert!(launch["guessed"].to_string().contains("no sanitizer"));
}

#[test]
fn recorded_results_catch_a_later_change_and_are_replaced_only_by_force() {
    let folder = tempdir().unwrap();
    let source = "kernel void k(global const int *in, global int *o, global float *f) { o[0] = in[1] * GAIN; f[0] = sin(1.0f); }";
    let launch = json!({"global": [1], "args": [
        {"type": "int", "len": 2, "fill": "index"}, {"type": "int", "len": 2}, {"type": "float", "len": 1},
    ]});
    let path = write_kernel(folder.path(), "k.cl", source, &launch.to_string()).with_added_extension("json");
    let with = |targets, args: &[&str]| check(folder.path(), targets, &[&["k.cl"], args].concat());
    with("oclgrind", &["--options=-DGAIN=3", "--record"]).assert().success();
    assert_eq!(
        json!([read(&path)["args"][0], read(&path)["args"][1]["expect"]]),
        json!([launch["args"][0], [3, 0]])
    );
    assert_eq!(reports(with("rusticl", &["-DGAIN=3"])).1[0]["compared"], 3);
    assert_eq!(
        reports(with("rusticl", &["-DGAIN=3,4"])).1.iter().map(|it| &it["verdict"]).collect::<Vec<_>>(),
        ["agree", "wrong-value"]
    );
    assert!(refusal(&mut with("oclgrind", &["-DGAIN=4", "--record"])).contains("--force"));
    assert!(
        refusal(&mut with("oclgrind", &["-DGAIN=4,5", "--record", "--force"]))
            .contains("several sets of defines")
    );
    with("oclgrind", &["-DGAIN=4", "--record", "--force"]).assert().success();
    assert_eq!(read(&path)["args"][1]["expect"], json!([4, 0]));
}
