//! Names for the things that a program is made of. They show what a campaign exercised, tell one
//! fault from another, and let the generator step around a known one.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Feature;

macro_rules! parts {
    ($($part:ident = $name:literal,)*) => {
        /// A part of a language other than an operation or a scalar type.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Part {
            $($part,)*
        }

        impl Part {
            /// As it is stored and shown: `stmt:switch`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Part::$part => $name,)*
                }
            }

            fn named(name: &str) -> Option<Part> {
                match name {
                    $($name => Some(Part::$part),)*
                    _ => None,
                }
            }
        }
    };
}

parts! {
    If = "stmt:if",
    Loop = "stmt:loop",
    LongLoop = "stmt:long-loop",
    Goto = "stmt:goto",
    Switch = "stmt:switch",
    Break = "stmt:break",
    Continue = "stmt:continue",
    Barrier = "stmt:barrier",
    Atomic = "stmt:atomic",
    VectorStore = "stmt:vstore",
    Ternary = "expr:ternary",
    ShortCircuit = "expr:short-circuit",
    Call = "expr:call",
    Swizzle = "expr:swizzle",
    Subgroup = "expr:subgroup",
    VectorLoad = "expr:vload",
    PointerCast = "expr:pointer-cast",
    Idiom = "expr:idiom",
    Vector = "type:vector",
    Matrix = "type:matrix",
    Array = "type:array",
    Struct = "type:struct",
    Union = "type:union",
    Pointer = "type:pointer",
    OutParameter = "type:out-parameter",
    Coopmat = "type:coopmat",
    LocalMemory = "memory:local",
    Table = "memory:table",
    Volatile = "memory:volatile",
    GenericMemory = "memory:generic",
    Specialization = "memory:specialization",
    SpecializedSize = "memory:specialized-size",
    CoopmatLoad = "coopmat:load",
    CoopmatStore = "coopmat:store",
    CoopmatMulAdd = "coopmat:muladd",
    CoopmatElementWise = "coopmat:element-wise",
    CoopmatScaling = "coopmat:scaling",
    CoopmatLength = "coopmat:length",
    ByValue = "arg:by-value",
    PushConstant = "arg:push-constant",
    UniformBlock = "arg:uniform-block",
    BufferReference = "arg:buffer-reference",
    Image = "arg:image",
    ImageParameter = "arg:image-parameter",
    RowMajor = "layout:row-major",
    PackedStruct = "layout:packed",
    AlignedStruct = "layout:aligned",
    KernelCall = "stmt:kernel-call",
    AtomicResult = "stmt:atomic-result",
    Exchange = "stmt:atomic-exchange",
    CompareExchange = "stmt:atomic-compare-exchange",
    AsyncCopy = "stmt:async-copy",
    StridedCopy = "stmt:strided-copy",
    Print = "stmt:printf",
    DivergentExit = "stmt:divergent-exit",
    RegisterPressure = "stmt:register-pressure",
    GlobalOffset = "launch:global-offset",
    PartialGroup = "launch:partial-group",
    SpecializedGroupSize = "launch:specialized-group-size",
    LargeGroup = "launch:large-group",
    FloatControls = "launch:float-controls",
    Std140 = "layout:std140",
    ScalarLayout = "layout:scalar",
}

/// A group is large if Vulkan does not promise it (Vulkan, "Required Limits").
pub(crate) const USUAL_GROUP: u32 = 128;

impl Part {
    /// What a target must have for it, beyond the language.
    pub const fn feature(self) -> Option<Feature> {
        Some(match self {
            Part::Image | Part::ImageParameter => Feature::Images,
            Part::BufferReference => Feature::BufferAddresses,
            Part::Print => Feature::Printf,
            Part::GlobalOffset => Feature::GlobalOffset,
            Part::PartialGroup => Feature::PartialGroups,
            Part::FloatControls => Feature::FloatControls,
            _ => return None,
        })
    }
}

/// Something that a program can exercise. It is stored, shown and ordered as `kind:name`:
/// `op:mad_sat`, `scalar:long`, `stmt:switch`.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Construct(Kind);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Kind {
    Part(Part),
    /// A row of the table of operations.
    Operation(String),
    /// Rows that a driver is likely to implement as one, perhaps at one type: `min/uchar`.
    Family(String),
    Scalar(String),
    /// A cooperative-matrix shape.
    Shape(String),
    /// What triage knows a fault by, or what another release stored. It is kept as it is.
    Unknown(String),
}

impl Construct {
    pub fn new(kind: &str, name: &str) -> Construct {
        format!("{kind}:{name}").into()
    }

    pub fn kind(&self) -> &str {
        self.pieces()[0]
    }

    pub fn name(&self) -> &str {
        self.pieces()[2]
    }

    pub fn part(&self) -> Option<Part> {
        if let Kind::Part(part) = self.0 { Some(part) } else { None }
    }

    /// The kind, the colon and the name.
    fn pieces(&self) -> [&str; 3] {
        let whole = match &self.0 {
            Kind::Operation(name) => return ["op", ":", name],
            Kind::Family(name) => return ["family", ":", name],
            Kind::Scalar(name) => return ["scalar", ":", name],
            Kind::Shape(name) => return ["shape", ":", name],
            Kind::Part(part) => part.name(),
            Kind::Unknown(whole) => whole,
        };
        whole.split_once(':').map_or(["", "", whole], |(kind, name)| [kind, ":", name])
    }
}

impl From<Part> for Construct {
    fn from(part: Part) -> Construct {
        Construct(Kind::Part(part))
    }
}

impl From<&str> for Construct {
    fn from(kind_and_name: &str) -> Construct {
        Construct(match kind_and_name.split_once(':') {
            Some(("op", name)) => Kind::Operation(name.into()),
            Some(("family", name)) => Kind::Family(name.into()),
            Some(("scalar", name)) => Kind::Scalar(name.into()),
            Some(("shape", name)) => Kind::Shape(name.into()),
            _ => Part::named(kind_and_name).map_or_else(|| Kind::Unknown(kind_and_name.into()), Kind::Part),
        })
    }
}

impl From<String> for Construct {
    fn from(kind_and_name: String) -> Construct {
        kind_and_name.as_str().into()
    }
}

impl From<Construct> for String {
    fn from(construct: Construct) -> String {
        construct.pieces().concat()
    }
}

impl Ord for Construct {
    fn cmp(&self, other: &Construct) -> Ordering {
        let [own, others] =
            [self, other].map(|construct| construct.pieces().into_iter().flat_map(str::bytes));
        own.cmp(others)
    }
}

impl PartialOrd for Construct {
    fn partial_cmp(&self, other: &Construct) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Construct {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.pieces().concat())
    }
}

impl fmt::Debug for Construct {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Construct").field(&self.to_string()).finish()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn any_stored_name_survives_in_the_order_of_its_text() {
        let stored = r#"["",":x","bare","family:min/uchar","op-new:a","op:a:b","stmt:if","stmt:later"]"#;
        let constructs: BTreeSet<Construct> = serde_json::from_str(stored).unwrap();
        assert_eq!(serde_json::to_string(&constructs).unwrap(), stored);
        assert_eq!(Vec::from_iter(constructs.iter().filter_map(Construct::part)), [Part::If]);
        assert_eq!(Construct::new("stmt", "if"), Part::If.into());
    }
}
