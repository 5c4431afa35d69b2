//! Expressions and places.

use super::buffers::{element, is_arrayed};
use super::{Writer, literal, names};
use crate::ir::{Expr, Id, Logic, Numeric, Place, Root, Scope, Step, SubgroupOp, Type, VariableId};
use crate::ops::Operation;

/// Source for an expression.
pub(super) struct Code {
    pub text: String,
    binding: Binding,
}

/// How tightly an expression holds together, loosest first. Operators are always parenthesised
/// within one another, which no reader has to look up.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Operator,
    Cast,
    Postfix,
}

impl Binding {
    fn of(self, text: String) -> Code {
        Code { text, binding: self }
    }
}

impl Code {
    fn at_least(self, binding: Binding) -> String {
        if self.binding < binding { format!("({})", self.text) } else { self.text }
    }
}

impl Writer<'_> {
    pub(super) fn text(&mut self, expr: &Expr) -> String {
        self.expr(expr).text
    }

    fn operand(&mut self, expr: &Expr) -> String {
        self.expr(expr).at_least(Binding::Cast)
    }

    fn list(&mut self, exprs: &[Expr]) -> String {
        exprs.iter().map(|expr| self.text(expr)).collect::<Vec<_>>().join(", ")
    }

    fn expr(&mut self, expr: &Expr) -> Code {
        use Binding::*;
        match expr {
            Expr::Literal(ty, bits) => self.literal(*ty, bits),
            Expr::Load(place) => self.place(place),
            Expr::Apply(operation, operands) => self.apply(*operation, operands, None),
            Expr::ElementWise(operation, result, operands) => {
                self.apply(*operation, operands, Some(Type::Cooperative(*result)))
            }
            Expr::Swizzle(vector, components) => {
                let selection = self.selection(self.program.numeric_of(vector).width, components);
                Postfix.of(format!("{}.{selection}", self.expr(vector).at_least(Postfix)))
            }
            Expr::Construct(ty, parts) if self.is_glsl() || ty.numeric().is_some() => {
                let parts = self.list(parts);
                self.constructor(ty, &parts)
            }
            Expr::Construct(ty, _) | Expr::Union(ty, ..) => {
                Cast.of(format!("({}){}", self.type_name(ty), self.initialiser(expr)))
            }
            Expr::Choose(operands) => {
                let [condition, a, b] = operands.each_ref().map(|operand| self.operand(operand));
                self.unpromoted(
                    Operator.of(format!("{condition} ? {a} : {b}")),
                    self.program.type_of(expr).numeric(),
                )
            }
            Expr::Logic(logic, operands) => {
                let [a, b] = operands.each_ref().map(|operand| self.operand(operand));
                Operator.of(format!("{a} {} {b}", if *logic == Logic::And { "&&" } else { "||" }))
            }
            Expr::Call(function, arguments) => {
                Postfix.of(format!("{}({})", self.names.function(*function), self.list(arguments)))
            }
            Expr::Id(id) if self.is_glsl() => Postfix.of(self.id(*id)),
            Expr::Id(id) => Cast.of(format!("(uint){}", self.id(*id))),
            Expr::AddressOf(place) if self.is_glsl() => self.place(place),
            Expr::AddressOf(place) => Operator.of(format!("&{}", self.place(place).text)),
            Expr::Offset(operands) => {
                Operator.of(format!("{} + {}", self.operand(&operands[0]), self.operand(&operands[1])))
            }
            Expr::Recast(_, _, pointer) => {
                Cast.of(format!("({}){}", self.type_name(&self.program.type_of(expr)), self.operand(pointer)))
            }
            Expr::VectorLoad(ty, operands) => {
                Postfix.of(format!("vload{}({})", ty.width, self.list(&operands[..])))
            }
            Expr::Subgroup(op, operand) => Postfix.of(self.subgroup(*op, operand)),
            Expr::MulAdd(shape, operands) => {
                let saturation =
                    if shape.saturating { ", gl_MatrixOperandsSaturatingAccumulation" } else { "" };
                Postfix.of(format!("coopMatMulAdd({}{saturation})", self.list(&operands[..])))
            }
        }
    }

    /// An expression where a brace-enclosed list may stand.
    pub(super) fn initialiser(&mut self, expr: &Expr) -> String {
        match expr {
            _ if self.is_glsl() => self.text(expr),
            Expr::Construct(Type::Array(..) | Type::Record(_), parts) => {
                format!(
                    "{{{}}}",
                    parts.iter().map(|part| self.initialiser(part)).collect::<Vec<_>>().join(", ")
                )
            }
            Expr::Union(_, member, value) => format!("{{.m{member} = {}}}", self.initialiser(value)),
            _ => self.text(expr),
        }
    }

    fn constructor(&mut self, ty: &Type, parts: &str) -> Code {
        let name = self.type_name(ty);
        if self.is_glsl() {
            Binding::Postfix.of(format!("{name}({parts})"))
        } else {
            Binding::Cast.of(format!("({name})({parts})"))
        }
    }

    fn literal(&mut self, ty: Numeric, bits: &[u64]) -> Code {
        // One scalar would give a matrix just its diagonal.
        let bits =
            if !ty.is_matrix() && bits.iter().all(|&other| other == bits[0]) { &bits[..1] } else { bits };
        let parts: Vec<_> =
            bits.iter().map(|&bits| literal::scalar(self.program.language, ty.scalar, bits)).collect();
        match parts.join(", ") {
            parts if !ty.is_scalar() => self.constructor(&ty.into(), &parts),
            negative if negative.starts_with('-') => Binding::Operator.of(negative),
            other => Binding::Cast.of(other),
        }
    }

    /// OpenCL C computes narrow scalars as `int`, and the IR does not.
    fn unpromoted(&self, code: Code, ty: Option<Numeric>) -> Code {
        match ty
            .filter(|ty| !self.is_glsl() && ty.is_scalar() && ty.scalar.is_integer() && ty.scalar.bits() < 32)
        {
            Some(ty) => Binding::Cast.of(format!("({})({})", ty.scalar.opencl_name(), code.text)),
            None => code,
        }
    }

    /// The operands, with splats written as their scalars where the row allows.
    pub(super) fn unsplatted<'e>(&self, operation: Operation, operands: &'e [Expr]) -> Vec<&'e Expr> {
        let scalar = |at: usize| match &operands[at] {
            Expr::Construct(Type::Numeric(_), parts)
                if parts.len() == 1 && self.program.numeric_of(&parts[0]).is_scalar() =>
            {
                Some(&parts[0])
            }
            _ => None,
        };
        let chosen = operation.entry.row.splats.iter().find(|set| set.iter().all(|&at| scalar(at).is_some()));
        (0..operands.len())
            .map(|at| {
                chosen.filter(|set| set.contains(&at)).and_then(|_| scalar(at)).unwrap_or(&operands[at])
            })
            .collect()
    }

    fn apply(&mut self, operation: Operation, operands: &[Expr], matrix: Option<Type>) -> Code {
        let (spelling, result) = (operation.spelling(), operation.result());
        let is_cast = spelling.starts_with("($R)");
        let is_call = !is_cast && is_enclosed(spelling);
        let operands = self.unsplatted(operation, operands);
        let scratch = self.scratch.len();
        self.scratch.extend(
            ["$S", "$D"].iter().filter(|name| spelling.contains(*name)).filter_map(|_| operation.scratch()),
        );
        let mut pieces = spelling.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (placeholder, rest) = piece.split_at(1);
            let is_argument = (text.ends_with('(') || text.ends_with(", ")) && rest.starts_with([',', ')']);
            text += &match placeholder {
                "R" => self.type_name(&matrix.clone().unwrap_or(result.into())),
                "T" => self.type_name(&operation.instance.t.into()),
                "U" => self.type_name(&operation.instance.u.into()),
                "N" if operation.instance.n == 1 => String::new(),
                "N" => operation.instance.n.to_string(),
                "S" => format!("t{scratch}"),
                "D" => format!("t{}", scratch + 1),
                digit => {
                    let operand =
                        operands[digit.parse::<usize>().expect("a spelling's placeholders are known")];
                    if is_argument { self.text(operand) } else { self.operand(operand) }
                }
            };
            text += rest;
        }
        match (is_call, is_cast) {
            (true, _) => Binding::Postfix.of(text),
            (_, true) => Binding::Cast.of(text),
            _ => self.unpromoted(Binding::Operator.of(text), Some(result)),
        }
    }

    fn subgroup(&mut self, op: SubgroupOp, operand: &Expr) -> String {
        let (ty, operand) = (self.program.numeric_of(operand), self.text(operand));
        self.extensions.insert(match op {
            SubgroupOp::Reduce(_) | SubgroupOp::Inclusive(_) | SubgroupOp::Exclusive(_) => {
                "GL_KHR_shader_subgroup_arithmetic"
            }
            SubgroupOp::All | SubgroupOp::Any | SubgroupOp::AllEqual => "GL_KHR_shader_subgroup_vote",
            SubgroupOp::Ballot | SubgroupOp::Broadcast(_) => "GL_KHR_shader_subgroup_ballot",
            SubgroupOp::ShuffleXor(_) => "GL_KHR_shader_subgroup_shuffle",
        });
        debug_assert_eq!(ty.scalar.bits(), 32, "other sizes would need the extended types");
        match op {
            SubgroupOp::Reduce(fold) => format!("subgroup{fold:?}({operand})"),
            SubgroupOp::Inclusive(fold) => format!("subgroupInclusive{fold:?}({operand})"),
            SubgroupOp::Exclusive(fold) => format!("subgroupExclusive{fold:?}({operand})"),
            SubgroupOp::All | SubgroupOp::Any | SubgroupOp::AllEqual => format!("subgroup{op:?}({operand})"),
            SubgroupOp::Ballot => format!("subgroupBallot({operand}).x"),
            SubgroupOp::Broadcast(lane) => format!("subgroupBroadcast({operand}, {lane}u)"),
            SubgroupOp::ShuffleXor(mask) => format!("subgroupShuffleXor({operand}, {mask}u)"),
        }
    }

    fn selection(&self, width: u8, components: &[u8]) -> String {
        let half = |first: u8, step: u8| {
            width >= 4 && components.iter().copied().eq((0..width / 2).map(|at| first + at * step))
        };
        let named = [("lo", 0, 1), ("hi", width / 2, 1), ("even", 0, 2), ("odd", 1, 2)];
        match named.into_iter().find(|&(_, first, step)| !self.is_glsl() && half(first, step)) {
            Some((name, ..)) => name.into(),
            None if width <= 4 && components.len() <= 4 => {
                components.iter().map(|&at| char::from(b"xyzw"[usize::from(at)])).collect()
            }
            None => components.iter().fold("s".into(), |text, at| format!("{text}{at:x}")),
        }
    }

    pub(super) fn place(&mut self, place: &Place) -> Code {
        let (mut ty, mut steps) = (self.program.type_of_root(&place.root), &place.path[..]);
        let mut text = match &place.root {
            Root::Pointee(pointer) if self.is_glsl() => self.text(pointer),
            Root::Pointee(pointer) => match (&**pointer, steps.first()) {
                (Expr::Offset(operands), _) => format!(
                    "{}[{}]",
                    self.expr(&operands[0]).at_least(Binding::Postfix),
                    self.text(&operands[1])
                ),
                (_, Some(step @ Step::Field(field))) => {
                    (ty, steps) = (self.program.type_after(&ty, step), &steps[1..]);
                    format!("{}->m{field}", self.expr(pointer).at_least(Binding::Postfix))
                }
                (_, Some(_)) => format!("(*{})", self.operand(pointer)),
                (_, None) => return Binding::Operator.of(format!("*{}", self.operand(pointer))),
            },
            Root::Variable(variable) if self.buffers.home(*variable).is_none() => {
                self.names.variable(*variable).into()
            }
            Root::Variable(variable) if self.is_glsl() => self.glsl_buffer(*variable),
            Root::Variable(variable) => {
                let index = match steps.first() {
                    Some(step @ Step::Index(index)) => {
                        (ty, steps) = (self.program.type_after(&ty, step), &steps[1..]);
                        Some(index)
                    }
                    _ => None,
                };
                self.opencl_buffer(*variable, index)
            }
        };
        for step in steps {
            text += &match step {
                Step::Field(field) => format!(".m{field}"),
                Step::Index(index) => format!("[{}]", self.text(index)),
                Step::Components(components) => {
                    format!(".{}", self.selection(ty.numeric().map_or(1, |ty| ty.width), components))
                }
            };
            ty = self.program.type_after(&ty, step);
        }
        Binding::Postfix.of(text)
    }

    /// The name of the number of the work-item's copy of a variable, if it must be chosen.
    fn own_copy(&mut self, variable: VariableId) -> Option<&'static str> {
        let scope =
            Some(self.program[variable].storage.scope()).filter(|&scope| is_arrayed(self.program, scope))?;
        self.positions.insert(scope);
        Some(names::position(scope))
    }

    fn glsl_buffer(&mut self, variable: VariableId) -> String {
        let copy = self.own_copy(variable).map(|copy| format!("[{copy}]")).unwrap_or_default();
        format!("{}{copy}", self.names.variable(variable))
    }

    fn opencl_buffer(&mut self, variable: VariableId, index: Option<&Expr>) -> String {
        let (buffer, member) = self.buffers.home(variable).expect("the variable is in a buffer");
        let length = element(&self.program[variable].ty).1;
        let terms = [
            Some(member.offset / buffer.ty.size()).filter(|&start| start > 0).map(|start| start.to_string()),
            self.own_copy(variable)
                .map(|copy| if length > 1 { format!("{copy} * {length}") } else { copy.into() }),
            index.map(|index| self.operand(index)),
        ];
        let sum = terms.into_iter().flatten().reduce(|sum, term| format!("{sum} + {term}"));
        format!("{}[{}]", buffer.name, sum.as_deref().unwrap_or("0"))
    }

    pub(super) fn id(&mut self, id: Id) -> String {
        let (function, variable, axis) = match id {
            Id::Global(axis) => ("get_global_id", "gl_GlobalInvocationID", axis),
            Id::Local(axis) => ("get_local_id", "gl_LocalInvocationID", axis),
            Id::Group(axis) => ("get_group_id", "gl_WorkGroupID", axis),
            Id::LocalSize(axis) => ("get_local_size", "gl_WorkGroupSize", axis),
            Id::GroupCount(axis) => ("get_num_groups", "gl_NumWorkGroups", axis),
            Id::Subgroup | Id::Lane => {
                self.extensions.insert("GL_KHR_shader_subgroup_basic");
                return if id == Id::Lane { "gl_SubgroupInvocationID" } else { "gl_SubgroupID" }.into();
            }
            Id::Index => {
                return match self.program.grid.subgroup {
                    Some(size) => format!("({} * {size}u + {})", self.id(Id::Subgroup), self.id(Id::Lane)),
                    None if self.is_glsl() => "gl_LocalInvocationIndex".into(),
                    None => self.linear(Id::Local, self.program.grid.local),
                };
            }
        };
        if self.is_glsl() {
            format!("{variable}.{}", char::from(b"xyz"[usize::from(axis)]))
        } else {
            format!("{function}({axis})")
        }
    }

    /// Counts through a box of ids, with x fastest.
    fn linear(&mut self, id: fn(u8) -> Id, sizes: [u32; 3]) -> String {
        let term = |axis: u8| {
            format!(" + {}u * {}", sizes[..axis.into()].iter().product::<u32>(), self.id(id(axis)))
        };
        let others: String = (1..3).filter(|&axis| sizes[usize::from(axis)] > 1).map(term).collect();
        if others.is_empty() { self.id(id(0)) } else { format!("({}{others})", self.id(id(0))) }
    }

    /// The number of the work-item's copy among those of a scope.
    pub(super) fn position(&mut self, scope: Scope) -> String {
        let grid = self.program.grid;
        match scope {
            Scope::Item if grid.dimensions() == 1 && grid.subgroup.is_none() => self.id(Id::Global(0)),
            Scope::Item if grid.group_count() == 1 => self.id(Id::Index),
            Scope::Item => {
                format!("{} * {}u + {}", self.position(Scope::Group), grid.group_size(), self.id(Id::Index))
            }
            Scope::Group | Scope::Launch => self.linear(Id::Group, grid.groups),
        }
    }
}

/// Whether a spelling is one call, or one parenthesised whole.
fn is_enclosed(spelling: &str) -> bool {
    let rest = spelling.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_' || c == '$');
    let mut depth = 0;
    let close = rest.chars().position(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    });
    rest.starts_with('(') && close == Some(rest.len() - 1)
}
