//! `add-attribute`: the specifications' attributes and pragmas, vendors' own, and misspelt ones.

use arbitrary::Unstructured;

use super::{Claim, Dice, Mutation, Mutator, Parent, rule};
use crate::Feature;
use crate::syntax::types::Type;
use crate::syntax::{Kind, Node, Role};

pub(super) const MUTATOR: Mutator = Mutator {
    name: "add-attribute",
    summary: "Adds a standard, vendor's or malformed attribute or pragma",
    weight: 3,
    propose,
};

const VENDORS: [&str; 7] = [
    "intel_reqd_sub_group_size(16)",
    "amdgpu_waves_per_eu(2, 4)",
    "amdgpu_flat_work_group_size(1, 256)",
    "num_simd_work_items(4)",
    "max_work_group_size(64, 1, 1)",
    "xcl_dataflow",
    "noinline",
];

const MALFORMED: [&str; 4] = [
    "__attribute__(vec_type_hint(int))",
    "__attribute__((8))",
    "__attribute__",
    "__attribute__((work_group_size_hint(8; 1; 1)))",
];

fn propose(parent: &Parent, u: &mut Unstructured) -> Option<Mutation> {
    match (parent.is_glsl(), u.below(4)) {
        (true, 0) => add_pragma(parent, u),
        (true, _) => on_control_flow(parent, u),
        (false, 0) => on_variable(parent, u),
        (false, _) => on_kernel(parent, u),
    }
}

fn on_kernel(parent: &Parent, u: &mut Unstructured) -> Option<Mutation> {
    let qualifier = u.pick(
        parent
            .all(Kind::Qualifier)
            .filter(|word| word.word().ends_with("kernel") && word.is_child_of(Kind::Function)),
    )?;
    let standard = |name: &str, arguments: &str| {
        let attribute = format!("__attribute__(({name}({arguments})))");
        (!parent.mentions(name)).then_some((rule::VALID_ATTRIBUTE, Claim::SameResults, attribute))
    };
    let (rule, claim, attribute) = match u.below(10) {
        0 | 1 => standard("vec_type_hint", u.among(["float4", "int", "uchar16", "float3"]))?,
        2 | 3 => standard("work_group_size_hint", u.among(["1, 1, 1", "64, 1, 1", "4, 4, 2"]))?,
        4 | 5 => {
            // It binds the launch, so it must be the launch's own size.
            let size = |at: usize| parent.case.launch.local.get(at).unwrap_or(&1);
            parent.case.launch.local.first()?;
            standard("reqd_work_group_size", &format!("{}, {}, {}", size(0), size(1), size(2)))?
        }
        6 => (rule::UNKNOWN_ATTRIBUTE, Claim::Open, format!("__attribute__(({}))", u.among(VENDORS))),
        _ => (rule::UNKNOWN_ATTRIBUTE, Claim::Invalid, u.among(MALFORMED).into()),
    };
    Some(Mutation::new(rule, claim).insert(qualifier.span().end, format!(" {attribute}")))
}

fn on_variable(parent: &Parent, u: &mut Unstructured) -> Option<Mutation> {
    let is_local_scalar = |declarator: &Node| {
        let is_scalar = parent
            .meaning
            .declared_by(*declarator)
            .is_some_and(|object| matches!(object.ty, Type::Vector(_, 1)));
        is_scalar && declarator.parent().is_some_and(|declaration| declaration.is_child_of(Kind::Block))
    };
    let name = u
        .pick(parent.all(Kind::InitDeclarator).filter(is_local_scalar))?
        .child(Role::Declarator)
        .filter(|name| name.is_whole())?;
    let attribute = format!(" __attribute__((aligned({})))", u.among([8, 16]));
    Some(Mutation::new(rule::VALID_ATTRIBUTE, Claim::SameResults).insert(name.span().end, attribute))
}

/// A pragma that a compiler does not know, it must ignore.
fn add_pragma(parent: &Parent, u: &mut Unstructured) -> Option<Mutation> {
    let offset = parent.before_item(u.pick(parent.all(Kind::Function))?)?;
    let pragma = u.among([
        "#pragma optimize(off)",
        "#pragma debug(on)",
        "#pragma unroll 4",
        "#pragma vendor_schedule(wide, 2)",
    ]);
    Some(Mutation::new(rule::VALID_ATTRIBUTE, Claim::SameResults).insert(offset, parent.line(offset, pragma)))
}

fn on_control_flow(parent: &Parent, u: &mut Unstructured) -> Option<Mutation> {
    const EXTENSION: &str = "GL_EXT_control_flow_attributes";
    let is_bare = |node: &Node| {
        !parent.tree.tokens()[..node.token_range().start].last().is_some_and(|before| before.is("]"))
    };
    let statement = u.pick(
        parent.editable().filter(|node| matches!(node.kind(), Kind::Loop | Kind::If)).filter(is_bare),
    )?;
    let attribute = match statement.kind() {
        Kind::Loop => u.among(["[[unroll]] ", "[[dont_unroll]] "]),
        _ => u.among(["[[flatten]] ", "[[branch]] "]),
    };
    let (offset, invalid) = (statement.span().start, Mutation::new(rule::UNKNOWN_ATTRIBUTE, Claim::Invalid));
    Some(match u.below(4) {
        0 => invalid.insert(offset, "__attribute__((opencl_unroll_hint(4))) "),
        1 if !parent.mentions_any(|word| word.starts_with("GL_") && word.contains("control_flow")) => {
            invalid.insert(offset, attribute)
        }
        _ => {
            let after_version = parent.version()?.span.end;
            let mutation =
                Mutation::new(rule::VALID_ATTRIBUTE, Claim::SameResults).need(Feature::CompleteGlsl);
            mutation.insert(offset, attribute).insert(
                after_version,
                parent.line(after_version, &format!("#extension {EXTENSION} : require")),
            )
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mutate::testing::{glsl, makes, opencl};

    #[test]
    fn only_a_vendors_attribute_is_unknown() {
        let mut case = opencl("kernel void k() { int i = 0; }");
        case.launch.local = vec![8, 2];
        makes(
            &case,
            &MUTATOR,
            &[
                "MustAccept valid-attribute: kernel __attribute__((reqd_work_group_size(8, 2, 1))) void k()",
                "MustAccept valid-attribute: kernel void k() { int i __attribute__((aligned(16))) = 0; }",
                "MustDiagnose unknown-attribute: kernel __attribute__(vec_type_hint(int)) void k()",
                "Unknown unknown-attribute: kernel __attribute__((intel_reqd_sub_group_size(16))) void k()",
            ],
        );
    }

    #[test]
    fn a_glsl_attribute_needs_its_extension() {
        makes(
            &glsl("void main() { for (;;) {} }"),
            &MUTATOR,
            &[
                "MustReject unknown-attribute: void main() { [[unroll]] for (;;) {} }",
                "MustAccept valid-attribute: #extension GL_EXT_control_flow_attributes : require\nvoid main() { [[unroll]] for",
            ],
        );
    }
}
