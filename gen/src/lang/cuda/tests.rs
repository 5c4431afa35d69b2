//! What is written for CUDA, without a compiler. `tests/lab/cuda_language.rs` has the real ones.

use arbitrary::Unstructured;

use crate::Language::Cuda;
use crate::case::{Demand, Origin};
use crate::ir::{Expr, Grid, Numeric, Packing, Scope, Stmt, Storage};
use crate::mutate::{Parent, by_name, vouch_for};
use crate::ops::find;
use crate::syntax::Tree;
use crate::{Capabilities, Case, Config, Launch, Profile, Program, Scalar, bytes_of_seed, generate};

fn empty() -> Program {
    Program::new(Cuda, Grid { local: [1; 3], groups: [1; 3], subgroup: None })
}

/// The source of one operation on inputs that are all 1.
fn source_of(name: &str, types: &[Numeric]) -> String {
    let (mut program, operation) = (empty(), find(Cuda, name, types, None).unwrap());
    let mut input = |ty: &Numeric| {
        Expr::from(
            program.declare(*ty, Storage::Input(Scope::Launch, vec![ty.scalar.one(); ty.components()])),
        )
    };
    let value = Expr::Apply(operation, types.iter().map(&mut input).collect());
    let output = program.declare(operation.result(), Storage::Output(Scope::Launch));
    program.bodies.push(vec![Stmt::Assign(output.into(), value)]);
    program.lower().case.source.to_string()
}

#[test]
fn a_scalar_operator_is_written_as_it_is_and_needs_no_header() {
    assert_eq!(
        source_of("negate", &[Scalar::I16.into()]),
        "extern \"C\" __global__ void k(const short *in0, short *out0) {\n  out0[0] = (short)(-in0[0]);\n}\n"
    );
}

#[test]
fn a_signed_value_is_shifted_left_as_an_unsigned_one() {
    assert!(source_of("shift-left", &[Scalar::I32.into(); 2]).contains("(int)((unsigned)in0[0] << in1[0])"));
}

#[test]
fn vectors_and_inline_ptx_become_helpers() {
    let sum = source_of("add", &[Numeric::vector(Scalar::U32, 2); 2]);
    assert!(
        sum.contains("uint2 add_uint2(uint2 a, uint2 b) {\n  return make_uint2(a.x + b.x, a.y + b.y);"),
        "{sum}"
    );
    let found = source_of("bfind", &[Scalar::I64.into()]);
    assert!(found.contains(r#"asm("bfind.s64 %0, %1;" : "=r"(result) : "l"(a));"#), "{found}");
}

#[test]
fn a_header_is_included_only_where_it_is_used() {
    let headers = |source: String| source.lines().filter(|line| line.starts_with('#')).collect::<String>();
    assert_eq!(headers(source_of("sin", &[Scalar::F32.into()])), "");
    assert_eq!(headers(source_of("sin", &[Scalar::F16.into()])), "#include <cuda_fp16.h>");
    assert_eq!(headers(source_of("hneg.bfloat16", &[Scalar::F32.into()])), "#include <cuda_bf16.h>");
}

#[test]
fn vectors_are_laid_out_as_the_programming_guide_says() {
    let placed = |scalar, width| {
        let layout = empty().layout(&Numeric::vector(scalar, width).into(), Packing::Cuda);
        (layout.size, layout.align)
    };
    let types = [(Scalar::I8, 3), (Scalar::F32, 3), (Scalar::I16, 4), (Scalar::F64, 2), (Scalar::I64, 4)];
    assert_eq!(
        types.map(|(scalar, width)| placed(scalar, width)),
        [(3, 1), (12, 4), (8, 8), (16, 16), (32, 16)]
    );
}

#[test]
fn a_padded_three_vector_is_refused_in_a_launch_file() {
    let json = br#"{"global": [1], "args": [{"type": "float3", "len": 2}]}"#;
    let launch = Launch::from_json(json, |_| unreachable!()).unwrap();
    assert!(launch.fits(Cuda).unwrap_err().to_string().contains("takes the room of 4"));
    assert!(launch.fits(crate::Language::OpenCl).is_ok());
}

#[test]
fn generated_kernels_without_headers_parse() {
    for (profile, seed) in itertools::iproduct!([Profile::Integer, Profile::Memory, Profile::Barrier], 0..4) {
        let config = Config { profile: Some(profile), ..Config::new(Cuda, Capabilities::typical(Cuda)) };
        let case = generate(&bytes_of_seed(seed), &config).lower().case;
        let tree = Tree::of(&case);
        assert!(
            tree.is_certain(0..case.source.len()) || case.source.starts_with(b"#include"),
            "{}",
            case.source
        );
    }
}

/// The demands of many mutants, each with its source.
fn mutants(source: &str, mutator: &str) -> Vec<(Demand, String)> {
    let mut case =
        Case { language: Cuda, source: source.into(), launch: Launch::default(), origin: Origin::User };
    vouch_for(&mut case);
    let (parent, bytes) = (Parent::of(&case), bytes_of_seed(1));
    let made =
        (0..60).filter_map(|at| parent.mutate(by_name(mutator)?, &mut Unstructured::new(&bytes[at..])));
    made.map(|mutant| (mutant.launch.label.unwrap().demands, mutant.source.to_string())).collect()
}

#[test]
fn only_a_kernel_may_not_call_itself() {
    let source = "extern \"C\" {\n__device__ int f(int a) { return a; }\n__global__ void k(int *p) { p[0] = f(1); }\n}";
    let made = mutants(source, "add-recursion");
    assert!(made.iter().any(|(_, mutant)| mutant.contains(") k(p);")));
    for (demand, mutant) in made {
        assert_eq!(
            demand,
            if mutant.contains(") k(p);") { Demand::Unknown } else { Demand::MustAccept },
            "{mutant}"
        );
    }
}

#[test]
fn nothing_is_claimed_where_an_operator_may_be_overloaded() {
    let source =
        "__device__ int2 operator+(int2 a, int3 b);\n__global__ void k(int2 *p) { int2 v = p[0]; p[1] = v; }";
    let made = mutants(source, "change-vector-width");
    assert!(!made.is_empty() && made.iter().all(|(demand, _)| *demand == Demand::Unknown));
}

#[test]
fn what_inline_ptx_writes_is_not_taken_for_a_value() {
    let source = r#"__global__ void k(int *p) { int r; asm volatile("mov.b32 %0, 1;" : "=r"(r) :: "memory"); *p = r + 1; }"#;
    let made = mutants(source, "outline");
    assert!(!made.is_empty());
    assert!(
        made.iter().all(|(demand, mutant)| *demand == Demand::MustAccept && mutant.contains(r#""=r"(r)"#))
    );
}
