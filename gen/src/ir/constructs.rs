//! Names for the things that a program is made of. They show what a campaign exercised, tell one
//! fault from another, and let the generator step around a known one.

use std::collections::BTreeSet;

use super::{Expr, LoopForm, Program, Space, Step, Stmt, Storage, Type, each_expr, each_stmt};
use crate::eval::Site;
use crate::ops::{Operation, entries};
use crate::{Construct, Language, Scalar};

const COMMON: &[&str] = &[
    "stmt:if",
    "stmt:loop",
    "stmt:switch",
    "stmt:break",
    "stmt:continue",
    "stmt:barrier",
    "stmt:atomic",
    "expr:ternary",
    "expr:short-circuit",
    "expr:call",
    "expr:swizzle",
    "expr:subgroup",
    "type:vector",
    "type:array",
    "type:struct",
    "memory:local",
    "memory:table",
];
const OPENCL: &[&str] = &[
    "stmt:goto",
    "stmt:vstore",
    "expr:vload",
    "expr:pointer-cast",
    "type:union",
    "type:pointer",
    "memory:volatile",
    "memory:generic",
];
const GLSL: &[&str] = &[
    "type:matrix",
    "type:out-parameter",
    "type:coopmat",
    "memory:specialization",
    "coopmat:load",
    "coopmat:store",
    "coopmat:muladd",
    "coopmat:element-wise",
    "coopmat:scaling",
    "coopmat:length",
];

/// Everything that the generator can make in a language, apart from a device's matrix shapes.
pub fn all_constructs(language: Language) -> BTreeSet<Construct> {
    let own = if language == Language::OpenCl { OPENCL } else { GLSL };
    let operations = entries(language).iter().map(|entry| Construct::new("op", &entry.row.name));
    let scalars = Scalar::ALL.into_iter().filter(|&scalar| scalar != Scalar::Bool).map(Construct::of_scalar);
    COMMON.iter().chain(own).map(|&name| name.into()).chain(operations).chain(scalars).collect()
}

impl Construct {
    fn of_scalar(scalar: Scalar) -> Construct {
        Construct::new("scalar", scalar.opencl_name())
    }

    /// An operation's family, at any type.
    pub fn of_family(operation: Operation) -> Construct {
        Construct::new("family", operation.family())
    }

    /// An operation's family at one component type, for those too common to step around altogether.
    pub fn of_typed_family(operation: Operation) -> Construct {
        Construct::new("family", &format!("{}/{}", operation.family(), operation.instance.t.opencl_name()))
    }
}

impl Program {
    /// The constructs in the program. `op` names a row of the table, and `shape` a matrix shape.
    pub fn constructs(&self) -> BTreeSet<Construct> {
        self.constructs_where(|_| true)
    }

    pub(crate) fn constructs_where(&self, counts: impl Fn(Site) -> bool) -> BTreeSet<Construct> {
        let (mut names, mut operations) = (BTreeSet::new(), BTreeSet::new());
        let (mut types, mut shapes) = (BTreeSet::new(), BTreeSet::new());
        for block in self.blocks() {
            each_stmt(block, &mut |stmt| {
                if counts(Site::Stmt(stmt)) {
                    names.extend(of_stmt(stmt));
                    names.extend(stmt.place().into_iter().flat_map(|place| self.of_place(place)));
                }
            });
            each_expr(block, &mut |expr| {
                if counts(Site::Expr(expr)) {
                    names.extend(self.of_expr(expr));
                    names.extend(expr.place().into_iter().flat_map(|place| self.of_place(place)));
                    types.insert(self.type_of(expr));
                    types.extend(
                        expr.place()
                            .map(|place| self.type_of_root(&place.root))
                            .filter(|_| !self.is_plain_buffer(expr)),
                    );
                    match expr {
                        Expr::Apply(operation, _) => operations.extend([operation.name()]),
                        Expr::MulAdd(shape, _) => shapes.extend([*shape]),
                        _ => {}
                    }
                }
            });
        }
        let mut scalars = BTreeSet::new();
        for ty in types.iter().filter(|ty| !matches!(ty, Type::Array(_, 0))) {
            self.type_holds(ty, &mut |ty| {
                names.extend(self.of_type(ty));
                scalars.extend(
                    ty.numeric().map(|numeric| numeric.scalar).filter(|&scalar| scalar != Scalar::Bool),
                );
                false
            });
        }
        (names.into_iter().map(Construct::from))
            .chain(operations.into_iter().map(|name| Construct::new("op", name)))
            .chain(scalars.into_iter().map(Construct::of_scalar))
            .chain(shapes.into_iter().map(|shape| Construct::new("shape", &shape.to_string())))
            .collect()
    }

    /// An array that a group shares is how any kernel would lay its data out, not a construct.
    fn is_plain_buffer(&self, expr: &Expr) -> bool {
        let variable = expr.place().and_then(|place| place.variable()).map(|variable| &self[variable]);
        variable.is_some_and(|variable| {
            variable.storage.scope() == super::Scope::Group && variable.ty.innermost().numeric().is_some()
        })
    }

    fn of_place(&self, place: &super::Place) -> impl Iterator<Item = &'static str> {
        let storage = place.variable().and_then(|variable| match self[variable].storage {
            Storage::Shared => Some("memory:local"),
            Storage::Volatile => Some("memory:volatile"),
            Storage::Table(_) => Some("memory:table"),
            Storage::Specialization { .. } => Some("memory:specialization"),
            _ => None,
        });
        storage
            .into_iter()
            .chain(matches!(place.path.last(), Some(Step::Components(_))).then_some("expr:swizzle"))
    }

    fn of_expr(&self, expr: &Expr) -> Option<&'static str> {
        Some(match expr {
            Expr::Choose(_) => "expr:ternary",
            Expr::Logic(..) => "expr:short-circuit",
            Expr::Call(..) => "expr:call",
            Expr::Swizzle(..) => "expr:swizzle",
            Expr::Recast(Space::Generic, ..) => "memory:generic",
            Expr::Recast(..) => "expr:pointer-cast",
            Expr::VectorLoad(..) => "expr:vload",
            Expr::Subgroup(..) => "expr:subgroup",
            Expr::ElementWise(_, _, operands)
                if operands.iter().any(|operand| self.type_of(operand).numeric().is_some()) =>
            {
                "coopmat:scaling"
            }
            Expr::ElementWise(..) => "coopmat:element-wise",
            Expr::MulAdd(..) => "coopmat:muladd",
            _ => return None,
        })
    }

    fn of_type(&self, ty: &Type) -> Option<&'static str> {
        Some(match ty {
            Type::Numeric(numeric) if numeric.is_scalar() => return None,
            Type::Numeric(numeric) if numeric.is_matrix() => "type:matrix",
            Type::Numeric(_) => "type:vector",
            Type::Array(..) => "type:array",
            Type::Record(record) if self[*record].is_union => "type:union",
            Type::Record(_) => "type:struct",
            Type::Pointer(..) if self.language == Language::Glsl => "type:out-parameter",
            Type::Pointer(..) => "type:pointer",
            Type::Cooperative(_) => "type:coopmat",
        })
    }
}

fn of_stmt(stmt: &Stmt) -> Option<&'static str> {
    Some(match stmt {
        Stmt::If(..) => "stmt:if",
        Stmt::Loop(looped) if looped.form == LoopForm::Goto => "stmt:goto",
        Stmt::Loop(_) => "stmt:loop",
        Stmt::Switch(..) => "stmt:switch",
        Stmt::Break => "stmt:break",
        Stmt::Continue => "stmt:continue",
        Stmt::Barrier { .. } => "stmt:barrier",
        Stmt::Atomic { per_subgroup: true, .. } => "expr:subgroup",
        Stmt::Atomic { .. } => "stmt:atomic",
        Stmt::VectorStore(_) => "stmt:vstore",
        Stmt::MatrixLoad(..) => "coopmat:load",
        Stmt::MatrixStore(..) => "coopmat:store",
        Stmt::MatrixMap { .. } => "coopmat:length",
        Stmt::Let(..) | Stmt::Assign(..) | Stmt::Call(_) | Stmt::Return(_) => return None,
    })
}
