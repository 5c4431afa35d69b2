//! What a reduced program is about: the constructs left in it, less those that any program needs.

use std::collections::BTreeSet;

use itertools::Itertools;
use warpsmith_gen::ir::{Expr, Sizes, Type, each_expr};
use warpsmith_gen::ops::Operation;
use warpsmith_gen::{Construct, Lowered, Program};

use crate::Verdict;

/// Families that mostly carry a value from the fault to an output.
const CARRIERS: [&str; 6] = ["convert", "as", "from-bool", "to-bool", "from-bool.float", "to-bool.float"];

/// Families that are also how indices, conditions and guards are computed.
const EVERYDAY: [&str; 16] = [
    "add",
    "subtract",
    "multiply",
    "divide",
    "remainder",
    "and",
    "or",
    "xor",
    "complement",
    "negate",
    "shift-left",
    "shift-right",
    "compare",
    "not",
    "min",
    "max",
];

/// A structural construct, its name in a title, whether generation can do without it, and where its
/// meaning is given. Rarer ones come first.
type Structure = (&'static str, &'static str, bool, [&'static str; 2]);

const COOPMAT: [&str; 2] = ["", "GL_KHR_cooperative_matrix"];
const CONTROL: [&str; 2] = ["C99, 6.8 Statements and blocks", "GLSL 4.60, 6 Statements and Structure"];
const OBJECTS: [&str; 2] = ["C99, 6.5 Expressions and 6.7.8 Initialization", "GLSL 4.60, 4.1 Basic Types"];
const VECTOR_DATA: [&str; 2] = ["OpenCL C, Vector Data Load and Store Functions", ""];
const SPECIALIZATION: [&str; 2] = ["", "GLSL 4.60, 4.11 Specialization-Constant Qualifier"];

const STRUCTURES: [Structure; 32] = [
    ("stmt:long-loop", "a very long loop", true, CONTROL),
    ("coopmat:length", "cooperative-matrix elements", true, COOPMAT),
    ("coopmat:scaling", "a scaled cooperative matrix", true, COOPMAT),
    ("coopmat:element-wise", "an element-wise matrix operation", false, COOPMAT),
    ("coopmat:muladd", "coopMatMulAdd", false, COOPMAT),
    ("coopmat:load", "coopMatLoad", false, COOPMAT),
    ("coopmat:store", "coopMatStore", false, COOPMAT),
    ("memory:specialized-size", "a specialized size", true, SPECIALIZATION),
    ("memory:specialization", "a specialization constant", true, SPECIALIZATION),
    (
        "expr:subgroup",
        "a subgroup operation",
        true,
        ["OpenCL C, Sub-Group Functions", "GL_KHR_shader_subgroup"],
    ),
    (
        "stmt:atomic",
        "an atomic",
        true,
        ["OpenCL C, Atomic Functions", "GLSL 4.60, 8.11 Atomic Memory Functions"],
    ),
    (
        "stmt:barrier",
        "a barrier",
        false,
        ["OpenCL C, Synchronization Functions", "GLSL 4.60, 8.16 Shader Invocation Control Functions"],
    ),
    ("type:union", "a union", true, ["OpenCL C, Reinterpreting Types Using Unions", ""]),
    ("stmt:goto", "goto", true, CONTROL),
    ("stmt:vstore", "vstore", true, VECTOR_DATA),
    ("expr:vload", "vload", true, VECTOR_DATA),
    ("memory:generic", "a generic pointer", true, ["OpenCL C, The Generic Address Space", ""]),
    ("expr:pointer-cast", "a pointer cast", true, OBJECTS),
    ("memory:volatile", "volatile", true, OBJECTS),
    ("memory:table", "a constant table", true, OBJECTS),
    ("type:out-parameter", "an out parameter", true, ["", "GLSL 4.60, 6.1.1 Function Calling Conventions"]),
    ("type:struct", "a struct", false, OBJECTS),
    ("type:pointer", "a pointer", false, OBJECTS),
    ("type:array", "an array", false, OBJECTS),
    ("stmt:switch", "a switch", true, CONTROL),
    ("stmt:continue", "continue", true, CONTROL),
    ("stmt:break", "break", true, CONTROL),
    (
        "expr:short-circuit",
        "a short-circuit operator",
        true,
        ["C99, 6.5.13 and 6.5.14", "GLSL 4.60, 5.9 Expressions"],
    ),
    ("stmt:loop", "a loop", false, CONTROL),
    ("expr:call", "a call", false, CONTROL),
    ("stmt:if", "a branch", false, CONTROL),
    (
        "expr:swizzle",
        "a swizzle",
        false,
        ["OpenCL C, Vector Components", "GLSL 4.60, 5.5 Vector and Scalar Components"],
    ),
];

/// The most structures that a signature names. The commoner ones differ from case to case of one fault.
const NAMED: usize = 2;

pub struct Essence {
    operations: Vec<Operation>,
    structures: Vec<Structure>,
    present: BTreeSet<Construct>,
    /// The type to mention in a title.
    ty: Option<String>,
    pub clauses: Vec<String>,
    pub caveats: Vec<String>,
}

impl Essence {
    pub fn of(program: &Program, lowered: &Lowered) -> Essence {
        let mut present = &program.constructs() | &lowered.exercised;
        present.extend((program.options.sizes != Sizes::Literal).then(|| "memory:specialized-size".into()));
        let all: Vec<_> =
            STRUCTURES.into_iter().filter(|structure| present.contains(&structure.0.into())).collect();
        let mut operations = Vec::new();
        for block in program.blocks() {
            each_expr(block, &mut |expr| {
                operations.extend(
                    if let Expr::Apply(operation, _) | Expr::ElementWise(operation, ..) = expr {
                        Some(*operation)
                    } else {
                        None
                    },
                )
            });
        }
        present.extend(operations.iter().map(|&operation| Construct::of_family(operation)));
        let is_rare = |operation: &Operation| {
            !CARRIERS.contains(&operation.family()) && !EVERYDAY.contains(&operation.family())
        };
        let computes_matrices = ["length", "scaling", "element-wise", "muladd"]
            .iter()
            .any(|name| present.contains(&Construct::new("coopmat", name)));
        // These are mostly how a value gets to the fault, or from it.
        let is_incidental = |structure: &Structure| match structure.0 {
            "expr:swizzle" => !operations.is_empty() || all.len() > 1,
            "coopmat:load" | "coopmat:store" => {
                computes_matrices || present.contains(&"memory:specialized-size".into())
            }
            _ => false,
        };
        let mut structures =
            all.iter().copied().filter(|structure| !is_incidental(structure)).take(NAMED).collect_vec();
        if computes_matrices {
            operations.clear();
        } else if operations.iter().any(is_rare) {
            operations.retain(is_rare);
            // A built-in that goes wrong only under a branch is the same built-in.
            structures.retain(|structure| structure.3 != CONTROL);
        } else if !structures.is_empty() {
            operations.clear();
        } else if operations.iter().any(|operation| !CARRIERS.contains(&operation.family())) {
            operations.retain(|operation| !CARRIERS.contains(&operation.family()));
        }
        let operations = operations
            .into_iter()
            .sorted_by_key(|operation| operation.family())
            .unique_by(|operation| operation.family())
            .collect_vec();

        let of_structures = all.iter().map(|structure| structure.3[program.language as usize]).take(NAMED);
        let clauses = operations
            .iter()
            .map(|operation| operation.clause())
            .chain(of_structures)
            .filter(|clause| !clause.is_empty());
        let has_float_matrix = program.variables.values().any(|variable| matches!(variable.ty.innermost(), Type::Cooperative(matrix) if matrix.scalar.is_float()));
        let caveat = "No order or precision is promised for arithmetic on cooperative matrices of floats. The lab assumes an exact result here, because every value and partial sum is a whole number that half precision holds. The sign of zero is not checked.";
        Essence {
            ty: operations
                .first()
                .and_then(|operation| operation.parameters().next())
                .map(|ty| ty.name(program.language)),
            clauses: clauses.unique().map(String::from).collect(),
            caveats: has_float_matrix.then(|| caveat.into()).into_iter().collect(),
            operations,
            structures,
            present,
        }
    }

    fn parts(&self) -> BTreeSet<&str> {
        self.operations
            .iter()
            .map(|operation| operation.family())
            .chain(self.structures.iter().map(|structure| structure.0))
            .collect()
    }

    pub fn detail(&self) -> String {
        // Hardware works in 32 bits, and one slip in emulating another size shows in every operator.
        let size = |operation: &Operation| {
            EVERYDAY.contains(&operation.family()).then(|| operation.instance.t.bits().max(16))
        };
        if let (Ok(Some(bits @ (16 | 64))), []) =
            (self.operations.iter().map(size).all_equal_value(), &self.structures[..])
            && self.operations.iter().all(|operation| operation.instance.t.is_integer())
        {
            return format!("operators on {} integers", if bits == 16 { "narrow" } else { "wide" });
        }
        Some(self.parts().iter().join(" + "))
            .filter(|detail| !detail.is_empty())
            .unwrap_or("assignment".into())
    }

    /// Whether one of this and another's [`Essence::detail`] holds all of the other, as two
    /// reductions of one fault mostly do.
    pub fn resembles(&self, detail: &str) -> bool {
        let (ours, theirs) = (self.detail(), detail.split(" + ").collect::<BTreeSet<_>>());
        let ours: BTreeSet<_> = ours.split(" + ").collect();
        // Control flow that our detail leaves out may still be what the fault is about.
        let holds = |part: &&str| {
            ours.contains(part)
                || STRUCTURES.iter().any(|it| it.0 == *part && it.3 == CONTROL && self.needs(&it.0.into()))
        };
        ours.is_subset(&theirs) || theirs.iter().all(holds)
    }

    /// Whether the program, which has nothing to spare, holds a construct that can be stepped around.
    pub fn needs(&self, construct: &Construct) -> bool {
        self.present.contains(construct)
    }

    /// Whether it is one operation, which needs no more reducing for any other target.
    pub fn is_single(&self) -> bool {
        self.operations.len() == 1 && self.structures.is_empty()
    }

    /// `mad_sat on long`, `a barrier with a loop`.
    pub fn subject(&self) -> String {
        let names = self
            .operations
            .iter()
            .take(NAMED + 1)
            .map(|operation| operation.name().replace(".float", ""))
            .join(", ");
        let operations = self.ty.as_ref().map(|ty| format!("{names} on {ty}"));
        let parts = operations
            .into_iter()
            .chain(self.structures.iter().map(|structure| structure.1.into()))
            .collect_vec();
        match &parts[..] {
            [] => "a plain assignment".into(),
            [only] => only.clone(),
            [first, rest @ ..] => format!("{first} with {}", rest.join(" and ")),
        }
    }

    /// The one construct whose absence will hide the fault at least cost to the search.
    pub fn avoid(&self, verdict: Verdict) -> Option<Construct> {
        let is_common = |operation: &Operation| {
            CARRIERS.contains(&operation.family())
                || EVERYDAY.contains(&operation.family())
                || operation.is_operator()
        };
        match (&self.operations[..], self.structures.iter().find(|structure| structure.2)) {
            (operations, _) if !operations.iter().all(is_common) => operations
                .iter()
                .find(|operation| !is_common(operation))
                .map(|&rare| Construct::of_family(rare)),
            (_, Some(structure)) => Some(structure.0.into()),
            // Anything but a wrong value costs the whole pack, whatever the type.
            ([only], _) if verdict == Verdict::WrongValue => Some(Construct::of_typed_family(*only)),
            ([only], _) => Some(Construct::of_family(*only)),
            ([], _) => None,
            _ => Some("expr:idiom".into()),
        }
    }
}
