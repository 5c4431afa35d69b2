//! Finds what a front end can do by giving it a small shader for each feature.

use itertools::Itertools;
use warpsmith_gen::capabilities::SpirvVersion;
use warpsmith_gen::{Capabilities, Feature};

use super::{Compiler, Options};
use crate::spirv::{self, BlockLayout};

const TYPES: &str = "GL_EXT_shader_explicit_arithmetic_types";

/// A feature, the extensions that it needs, declarations, and the body of `main`.
type Probe = (Feature, &'static [&'static str], &'static str, &'static str);

#[rustfmt::skip]
const PROBES: [Probe; 16] = [
    (Feature::Int8, &[TYPES], "", "d[0] = uint(int8_t(d[1]) + i8vec2(d[2]).y);"),
    (Feature::Int16, &[TYPES], "", "d[0] = uint(int16_t(d[1]) + 1s);"),
    (Feature::Int64, &[TYPES], "", "d[0] = uint(int64_t(d[1]) + 1l);"),
    (Feature::Half, &[TYPES], "", "d[0] = float16BitsToUint16(float16_t(d[1]) + 1.0hf);"),
    (Feature::Double, &[], "", "d[0] = unpackDouble2x32(double(d[1]) + 1.0lf).y;"),
    (Feature::SubgroupBasic, &["GL_KHR_shader_subgroup_basic"], "",
        "subgroupBarrier(); if (subgroupElect()) d[gl_SubgroupID] = gl_SubgroupSize;"),
    (Feature::SubgroupVote, &["GL_KHR_shader_subgroup_vote"], "",
        "d[0] = uint(subgroupAllEqual(d[1]) || subgroupAny(d[2] > 0u));"),
    (Feature::SubgroupArithmetic, &["GL_KHR_shader_subgroup_arithmetic"], "",
        "d[0] = subgroupAdd(d[1]) + subgroupExclusiveMax(d[2]);"),
    (Feature::SubgroupBallot, &["GL_KHR_shader_subgroup_ballot"], "",
        "d[0] = subgroupBallotBitCount(subgroupBallot(d[1] > 0u)) + subgroupBroadcastFirst(d[2]);"),
    (Feature::SubgroupShuffle, &["GL_KHR_shader_subgroup_shuffle"], "",
        "d[0] = subgroupShuffleXor(d[1], 1u);"),
    (Feature::ScalarBlockLayout, &["GL_EXT_scalar_block_layout"],
        "layout(scalar, binding = 1) buffer S { uvec3 s[]; };", "d[0] = s[1].x;"),
    (Feature::CooperativeMatrix, &["GL_KHR_cooperative_matrix", "GL_KHR_memory_scope_semantics"], "",
        "coopmat<uint, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA> m; coopMatLoad(m, d, 0, 8, 0);"),
    (Feature::Images, &[], "layout(rgba8ui, binding = 2) uniform readonly uimage2D picture;", "d[0] = imageLoad(picture, ivec2(d[1])).x;"),
    (Feature::BufferAddresses, &["GL_EXT_buffer_reference"],
        "layout(buffer_reference) buffer R { uint r; }; layout(push_constant) uniform P { R to_r; };", "d[0] = to_r.r;"),
    (Feature::FloatControls, &["GL_EXT_spirv_intrinsics"],
        r#"spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4466], 4461, 32);"#, ""),
    (Feature::CompleteGlsl, &[], "layout(constant_id = 0) const uint N = 1u;",
        "precise float x = float(N); uint c; d[0] = (atomicAdd(d[1], uint(x)), uaddCarry(d[2], d[3], c));"),
];

/// A front end sets no limits of its own.
pub(super) fn capabilities(compiler: &dyn Compiler) -> Capabilities {
    let versions = [SpirvVersion::V1_6, SpirvVersion::V1_5, SpirvVersion::V1_3, SpirvVersion::V1_0];
    let spirv = versions.into_iter().find(|&version| compiles(compiler, version, &shader(&[])));
    Capabilities {
        features: spirv.iter().flat_map(|&version| passed(compiler, version, &PROBES)).collect(),
        max_group_size: u32::MAX,
        local_memory: u32::MAX.into(),
        max_buffers: u32::MAX,
        subgroup_size: None,
        spirv,
        matrix_shapes: Vec::new(),
    }
}

/// Most front ends have most features, so probes are tried together, and halved only if that fails.
fn passed(compiler: &dyn Compiler, spirv: SpirvVersion, probes: &[Probe]) -> Vec<Feature> {
    if compiles(compiler, spirv, &shader(probes)) {
        return probes.iter().map(|probe| probe.0).collect();
    }
    let halves = probes.chunks(probes.len().div_ceil(2)).filter(|half| half.len() < probes.len());
    halves.flat_map(|half| passed(compiler, spirv, half)).collect()
}

fn shader(probes: &[Probe]) -> String {
    let extensions =
        probes.iter().flat_map(|probe| probe.1).map(|name| format!("#extension {name} : require\n")).join("");
    let declarations = probes.iter().map(|probe| probe.2).join("\n");
    let body = probes.iter().map(|probe| format!("{{ {} }}", probe.3)).join("\n");
    format!(
        "#version 450\n{extensions}layout(local_size_x = 8) in;\n\
         layout(std430, binding = 0) buffer D {{ uint d[]; }};\n{declarations}\nvoid main() {{ {body} }}\n"
    )
}

fn compiles(compiler: &dyn Compiler, spirv: SpirvVersion, source: &str) -> bool {
    let answer = compiler.compile(source.as_bytes(), &Options { spirv, ..Options::default() });
    let module = answer.ok().and_then(|answer| answer.module());
    module.is_some_and(|module| spirv::validate(&module, BlockLayout::Scalar).is_ok())
}
