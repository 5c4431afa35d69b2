//! The words and syntax of GLSL.

use super::facts::vector_stem;
use crate::Scalar;
use crate::source::syntax::Grammar;
use crate::source::syntax::types::positions;

pub const GRAMMAR: Grammar = Grammar {
    is_qualifier,
    kernel: "main",
    component,
    compound: |_| None,
    is_other_type,
    components: |_, name| ["xyzw", "rgba", "stpq"].iter().find_map(|letters| positions(letters, name)),
    variable,
    is_query: |_| false,
    result: |_| None,
    may_overload,
    constructors: true,
    vector_operators: true,
    is_cpp: false,
    tags_are_types: true,
    address_spaces: false,
    always_prototypes: true,
    scope_follows_initialiser: true,
    bare_floats_are_single: true,
};

fn is_qualifier(word: &str) -> bool {
    matches!(
        word,
        "const"
            | "volatile"
            | "restrict"
            | "in"
            | "out"
            | "inout"
            | "uniform"
            | "buffer"
            | "shared"
            | "coherent"
            | "readonly"
            | "writeonly"
            | "precise"
            | "invariant"
            | "precision"
            | "highp"
            | "mediump"
            | "lowp"
            | "devicecoherent"
            | "queuefamilycoherent"
            | "workgroupcoherent"
            | "subgroupcoherent"
            | "nonprivate"
    )
}

fn component(stem: &str, width: u8) -> Option<Scalar> {
    let named =
        |name: fn(Scalar) -> &'static str| Scalar::ALL.into_iter().find(|&scalar| name(scalar) == stem);
    match (width, stem) {
        (1, "int32_t") | (2.., "i32vec") => Some(Scalar::I32),
        (1, "uint32_t") | (2.., "u32vec") => Some(Scalar::U32),
        (1, "float32_t") | (2.., "f32vec") => Some(Scalar::F32),
        (1, "float64_t") | (2.., "f64vec") => Some(Scalar::F64),
        (1, _) => named(Scalar::glsl_name),
        _ => named(vector_stem),
    }
}

fn is_other_type(word: &str) -> bool {
    let size = ["mat", "dmat", "f16mat", "f32mat", "f64mat"].iter().find_map(|stem| word.strip_prefix(stem));
    word == "coopmat"
        || matches!(size.map(str::as_bytes), Some([b'2'..=b'4'] | [b'2'..=b'4', b'x', b'2'..=b'4']))
}

fn variable(name: &str) -> Option<(Scalar, u8)> {
    match name {
        "gl_GlobalInvocationID" | "gl_LocalInvocationID" | "gl_WorkGroupID" | "gl_NumWorkGroups" => {
            Some((Scalar::U32, 3))
        }
        "gl_LocalInvocationIndex" => Some((Scalar::U32, 1)),
        _ => None,
    }
}

/// Whether GLSL or an extension may have a built-in function of this name, which a shader's own
/// function would only overload.
fn may_overload(name: &str) -> bool {
    const NAMES: &str = "radians degrees sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh pow exp log exp2 \
        log2 sqrt inversesqrt abs sign floor trunc round roundEven ceil fract mod modf min max clamp mix step \
        smoothstep isnan isinf fma frexp ldexp length distance dot cross normalize faceforward reflect refract \
        matrixCompMult outerProduct transpose determinant inverse equal notEqual any all not uaddCarry usubBorrow \
        umulExtended imulExtended bitCount findLSB findMSB barrier min3 max3 mid3";
    const PARTS: &str = "gl_ subgroup coopMat atomic image tex pack bitfield BitsTo Than Barrier noise Invocation \
        EXT NV AMD ARB ARM QCOM INTEL";
    NAMES.split(' ').any(|known| known == name) || PARTS.split(' ').any(|part| name.contains(part))
}
