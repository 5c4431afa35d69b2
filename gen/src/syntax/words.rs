//! The words that each language reserves.

use crate::{Language, Scalar};

/// Whether `word` qualifies a declaration: storage, address space, access, precision.
pub fn is_qualifier(language: Language, word: &str) -> bool {
    match language {
        Language::OpenCl => {
            matches!(
                word.trim_matches('_'),
                "const"
                    | "volatile"
                    | "restrict"
                    | "static"
                    | "extern"
                    | "inline"
                    | "kernel"
                    | "global"
                    | "local"
                    | "constant"
                    | "private"
                    | "generic"
                    | "read_only"
                    | "write_only"
                    | "read_write"
            ) && (word.starts_with("__") || !(word.starts_with('_') || word.ends_with('_')))
        }
        Language::Glsl => matches!(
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
        ),
    }
}

/// The keywords that both languages share with C, types and qualifiers apart.
pub fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "if" | "else"
            | "for"
            | "while"
            | "do"
            | "switch"
            | "case"
            | "default"
            | "break"
            | "continue"
            | "return"
            | "goto"
            | "sizeof"
            | "struct"
            | "union"
            | "enum"
            | "typedef"
    )
}

/// The component type and width of a built-in scalar or vector type.
pub fn vector(language: Language, word: &str) -> Option<(Scalar, u8)> {
    let stem = word.trim_end_matches(|last: char| last.is_ascii_digit());
    let width = match (&word[stem.len()..], language) {
        ("", _) => 1,
        (digits @ ("2" | "3" | "4"), _) | (digits @ ("8" | "16"), Language::OpenCl) => digits.parse().ok()?,
        _ => return None,
    };
    let named =
        |name: fn(Scalar) -> &'static str| Scalar::ALL.into_iter().find(|&scalar| name(scalar) == stem);
    let scalar = match (language, width, stem) {
        (Language::OpenCl, ..) => {
            named(Scalar::opencl_name).filter(|&scalar| scalar != Scalar::Bool || width == 1)
        }
        (_, 1, "int32_t") | (_, 2.., "i32vec") => Some(Scalar::I32),
        (_, 1, "uint32_t") | (_, 2.., "u32vec") => Some(Scalar::U32),
        (_, 1, "float32_t") | (_, 2.., "f32vec") => Some(Scalar::F32),
        (_, 1, "float64_t") | (_, 2.., "f64vec") => Some(Scalar::F64),
        (_, 1, _) => named(Scalar::glsl_name),
        _ => named(glsl_vector_stem),
    };
    Some((scalar?, width))
}

pub fn glsl_vector_stem(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "bvec",
        Scalar::I8 => "i8vec",
        Scalar::U8 => "u8vec",
        Scalar::I16 => "i16vec",
        Scalar::U16 => "u16vec",
        Scalar::I32 => "ivec",
        Scalar::U32 => "uvec",
        Scalar::I64 => "i64vec",
        Scalar::U64 => "u64vec",
        Scalar::F16 => "f16vec",
        Scalar::F32 => "vec",
        Scalar::F64 => "dvec",
    }
}

/// Whether `word` is a built-in type, or part of one as `unsigned` is.
pub fn is_type(language: Language, word: &str) -> bool {
    if word == "void" || vector(language, word).is_some() {
        return true;
    }
    match language {
        Language::OpenCl => {
            matches!(
                word,
                "signed"
                    | "unsigned"
                    | "size_t"
                    | "ptrdiff_t"
                    | "intptr_t"
                    | "uintptr_t"
                    | "sampler_t"
                    | "event_t"
            ) || (word.starts_with("image") && word.ends_with("d_t"))
        }
        Language::Glsl => {
            let size =
                ["mat", "dmat", "f16mat", "f32mat", "f64mat"].iter().find_map(|stem| word.strip_prefix(stem));
            word == "coopmat"
                || matches!(size.map(str::as_bytes), Some([b'2'..=b'4'] | [b'2'..=b'4', b'x', b'2'..=b'4']))
        }
    }
}

/// Whether GLSL or an extension may have a built-in function of this name, which a shader's own
/// function would only overload.
pub fn may_be_glsl_builtin(name: &str) -> bool {
    const NAMES: &str = "radians degrees sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh pow exp log exp2 \
        log2 sqrt inversesqrt abs sign floor trunc round roundEven ceil fract mod modf min max clamp mix step \
        smoothstep isnan isinf fma frexp ldexp length distance dot cross normalize faceforward reflect refract \
        matrixCompMult outerProduct transpose determinant inverse equal notEqual any all not uaddCarry usubBorrow \
        umulExtended imulExtended bitCount findLSB findMSB barrier min3 max3 mid3";
    const PARTS: &str = "gl_ subgroup coopMat atomic image tex pack bitfield BitsTo Than Barrier noise Invocation \
        EXT NV AMD ARB ARM QCOM INTEL";
    NAMES.split(' ').any(|known| known == name) || PARTS.split(' ').any(|part| name.contains(part))
}
