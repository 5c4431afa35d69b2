//! The constructs other than operations that a fault can be about.

use std::collections::BTreeSet;

use warpsmith_gen::{Construct, Language, Part};

#[derive(Clone, Copy, PartialEq)]
pub struct Structure {
    pub part: Part,
    /// Its name in a title.
    pub phrase: &'static str,
    /// Whether generation can do without it, and lose little else.
    pub is_avoidable: bool,
    clauses: Clauses,
}

/// Where its meaning is given, by the key of each language that has it.
type Clauses = &'static [(&'static str, &'static str)];

const COOPMAT: Clauses =
    &[("glsl", "GL_KHR_cooperative_matrix"), ("cuda", "CUDA Programming Guide, Warp Matrix Functions")];
const CONTROL: Clauses = &[
    ("opencl", "C99, 6.8 Statements and blocks"),
    ("glsl", "GLSL 4.60, 6 Statements and Structure"),
    ("cuda", "C++17, Statements"),
];
const OBJECTS: Clauses = &[
    ("opencl", "C99, 6.5 Expressions and 6.7.8 Initialization"),
    ("glsl", "GLSL 4.60, 4.1 Basic Types"),
    ("cuda", "C++17, Expressions and Initializers"),
];
const LOGIC: Clauses = &[
    ("opencl", "C99, 6.5.13 and 6.5.14"),
    ("glsl", "GLSL 4.60, 5.9 Expressions"),
    ("cuda", "C++17, Expressions"),
];
const SUBGROUPS: Clauses = &[
    ("opencl", "OpenCL C, Sub-Group Functions"),
    ("glsl", "GL_KHR_shader_subgroup"),
    ("cuda", "CUDA Programming Guide, Warp Functions"),
];
const ATOMICS: Clauses = &[
    ("opencl", "OpenCL C, Atomic Functions"),
    ("glsl", "GLSL 4.60, 8.11 Atomic Memory Functions"),
    ("cuda", "CUDA Programming Guide, Atomic Functions"),
];
const BARRIERS: Clauses = &[
    ("opencl", "OpenCL C, Synchronization Functions"),
    ("glsl", "GLSL 4.60, 8.16 Shader Invocation Control Functions"),
    ("cuda", "CUDA Programming Guide, Synchronization Functions"),
];
const COMPONENTS: Clauses =
    &[("opencl", "OpenCL C, Vector Components"), ("glsl", "GLSL 4.60, 5.5 Vector and Scalar Components")];
const IMAGES: Clauses =
    &[("opencl", "OpenCL C, Image Read and Write Functions"), ("glsl", "GLSL 4.60, 8.12 Image Functions")];
const COPIES: Clauses = &[("opencl", "OpenCL C, Async Copies")];
const BLOCKS: Clauses = &[("glsl", "GLSL 4.60, 4.4.5 Uniform and Shader Storage Block Layout Qualifiers")];
const LAYOUTS: Clauses = &[("opencl", "OpenCL C, Specifying Attributes of Types")];
const WORK_ITEMS: Clauses = &[("opencl", "OpenCL C, Work-Item Functions")];
const VECTOR_DATA: Clauses = &[("opencl", "OpenCL C, Vector Data Load and Store Functions")];
const SPECIALIZATION: Clauses = &[("glsl", "GLSL 4.60, 4.11 Specialization-Constant Qualifier")];

const fn row(part: Part, phrase: &'static str, is_avoidable: bool, clauses: Clauses) -> Structure {
    Structure { part, phrase, is_avoidable, clauses }
}

/// The rarer ones come first.
const STRUCTURES: &[Structure] = &[
    row(Part::LongLoop, "a very long loop", true, CONTROL),
    row(Part::Print, "printf", true, &[("opencl", "OpenCL C, printf")]),
    row(Part::ImageParameter, "an image passed to a function", true, IMAGES),
    row(Part::Image, "an image", true, IMAGES),
    row(Part::StridedCopy, "a strided asynchronous copy", true, COPIES),
    row(Part::AsyncCopy, "an asynchronous copy", true, COPIES),
    row(Part::CompareExchange, "an atomic compare-exchange", true, ATOMICS),
    row(Part::Exchange, "an atomic exchange", true, ATOMICS),
    row(Part::AtomicResult, "the result of an atomic", true, ATOMICS),
    row(Part::BufferReference, "a buffer reference", true, &[("glsl", "GL_EXT_buffer_reference")]),
    row(Part::RowMajor, "a row-major matrix", true, BLOCKS),
    row(Part::Std140, "the std140 layout", true, BLOCKS),
    row(Part::ScalarLayout, "the scalar layout", true, BLOCKS),
    row(Part::PushConstant, "a push constant", true, BLOCKS),
    row(Part::UniformBlock, "a uniform block", true, BLOCKS),
    row(Part::PackedStruct, "a packed struct", true, LAYOUTS),
    row(Part::AlignedStruct, "an aligned struct", true, LAYOUTS),
    row(Part::ByValue, "an argument passed by value", true, OBJECTS),
    row(Part::KernelCall, "a call of a kernel", true, &[("opencl", "OpenCL C, Function Qualifiers")]),
    row(Part::GlobalOffset, "a global offset", true, WORK_ITEMS),
    row(Part::PartialGroup, "a partial group", true, WORK_ITEMS),
    row(Part::SpecializedGroupSize, "a specialized group size", true, SPECIALIZATION),
    row(Part::CoopmatLength, "cooperative-matrix elements", true, COOPMAT),
    row(Part::CoopmatScaling, "a scaled cooperative matrix", true, COOPMAT),
    row(Part::CoopmatElementWise, "an element-wise matrix operation", false, COOPMAT),
    row(Part::CoopmatMulAdd, "a matrix multiply-add", false, COOPMAT),
    row(Part::CoopmatLoad, "a matrix load", false, COOPMAT),
    row(Part::CoopmatStore, "a matrix store", false, COOPMAT),
    row(Part::SpecializedSize, "a specialized size", true, SPECIALIZATION),
    row(Part::Specialization, "a specialization constant", true, SPECIALIZATION),
    row(Part::Subgroup, "a subgroup operation", true, SUBGROUPS),
    row(Part::Atomic, "an atomic", true, ATOMICS),
    row(Part::Barrier, "a barrier", false, BARRIERS),
    row(Part::Union, "a union", true, &[("opencl", "OpenCL C, Reinterpreting Types Using Unions")]),
    row(Part::Goto, "goto", true, CONTROL),
    row(Part::VectorStore, "vstore", true, VECTOR_DATA),
    row(Part::VectorLoad, "vload", true, VECTOR_DATA),
    row(Part::GenericMemory, "a generic pointer", true, &[("opencl", "OpenCL C, The Generic Address Space")]),
    row(Part::PointerCast, "a pointer cast", true, OBJECTS),
    row(Part::Volatile, "volatile", true, OBJECTS),
    row(Part::Table, "a constant table", true, OBJECTS),
    row(
        Part::OutParameter,
        "an out parameter",
        true,
        &[("glsl", "GLSL 4.60, 6.1.1 Function Calling Conventions")],
    ),
    row(Part::Struct, "a struct", false, OBJECTS),
    row(Part::Pointer, "a pointer", false, OBJECTS),
    row(Part::Array, "an array", false, OBJECTS),
    row(Part::Switch, "a switch", true, CONTROL),
    row(Part::Continue, "continue", true, CONTROL),
    row(Part::Break, "break", true, CONTROL),
    row(Part::ShortCircuit, "a short-circuit operator", true, LOGIC),
    row(Part::Loop, "a loop", false, CONTROL),
    row(Part::Call, "a call", false, CONTROL),
    row(Part::If, "a branch", false, CONTROL),
    row(Part::Swizzle, "a swizzle", false, COMPONENTS),
];

/// The structures among some constructs, the rarest first.
pub fn among(constructs: &BTreeSet<Construct>) -> impl Iterator<Item = Structure> {
    STRUCTURES.iter().copied().filter(|structure| constructs.contains(&structure.part.into()))
}

impl Structure {
    pub fn clause(self, language: Language) -> Option<&'static str> {
        self.clauses.iter().find(|(key, _)| *key == language.facts().key).map(|(_, clause)| *clause)
    }

    pub fn is_control_flow(self) -> bool {
        self.clauses == CONTROL
    }
}
