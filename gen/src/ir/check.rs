//! Checks that a program is well typed. A compiler that refused one that is not would be blamed for
//! it, so nothing that a reducer makes is trusted without this.

use super::{Attribute, Block, Expr, Passing, Place, Program, Space, Step, Stmt, Type, Update, each_stmt};
use crate::Scalar;

impl Program {
    pub fn is_well_typed(&self) -> bool {
        let functions = self.functions.values().map(|function| (&function.body, function.result.as_ref()));
        functions
            .chain(self.bodies.iter().map(|body| (body, None)))
            .all(|(block, result)| self.block_fits(block, result))
            && self.attributes_fit()
    }

    fn block_fits(&self, block: &Block, result: Option<&Type>) -> bool {
        let mut fits = true;
        each_stmt(block, &mut |stmt| {
            fits = fits
                && stmt.operands().into_iter().all(|operand| self.expr_fits(operand))
                && stmt.place().is_none_or(|place| self.place_fits(place))
                && self.stmt_fits(stmt, result);
        });
        fits
    }

    fn stmt_fits(&self, stmt: &Stmt, result: Option<&Type>) -> bool {
        let is = |expr, ty: &Type| self.type_of(expr) == *ty;
        match stmt {
            Stmt::Let(variable, value) | Stmt::MatrixMap { element: variable, value, .. } => {
                is(value, &self[*variable].ty)
            }
            Stmt::Assign(place, value) | Stmt::Atomic { place, value, .. } => {
                is(value, &self.type_of_place(place))
            }
            Stmt::Fetch { result, update, place, operands } => {
                let ty = self.type_of_place(place);
                self[*result].ty == ty && self.update_fits(*update, &ty, operands)
            }
            Stmt::Contend { update, pair, operands } => match self.type_of_place(pair) {
                Type::Array(ty, 2) => self.update_fits(*update, &ty, operands),
                _ => false,
            },
            Stmt::GroupCopy { pointers, .. } => {
                match pointers.each_ref().map(|pointer| self.type_of(pointer)) {
                    [
                        Type::Pointer(Space::Local, to),
                        Type::Pointer(Space::Global | Space::GlobalReadOnly, from),
                    ]
                    | [Type::Pointer(Space::Global, to), Type::Pointer(Space::Local, from)] => to == from,
                    _ => false,
                }
            }
            Stmt::Print { text, values } => {
                let mark = Attribute::Passed(text.clone(), Passing::Printed);
                self.each_attribute().any(|attribute| *attribute == mark)
                    && values.iter().all(|(_, value)| {
                        self.type_of(value).numeric().is_some_and(|ty| ty.scalar.is_integer())
                    })
            }
            Stmt::If(condition, ..) => self.is_condition(condition),
            Stmt::Loop(looped) => {
                let counter = &self[looped.counter].ty;
                is(&looped.start, counter)
                    && is(&looped.step, counter)
                    && self.is_condition(&looped.condition)
            }
            Stmt::Switch(selector, _) => self.is_integer(selector),
            Stmt::Return(value) => value.as_ref().map(|value| self.type_of(value)).as_ref() == result,
            _ => true,
        }
    }

    fn update_fits(&self, update: Update, ty: &Type, operands: &[Expr]) -> bool {
        [Scalar::I32.into(), Scalar::U32.into()].contains(ty)
            && operands.len() == update.operands()
            && operands.iter().all(|operand| self.type_of(operand) == *ty)
    }

    /// Operands are checked first, since the type of an expression is found from theirs.
    fn expr_fits(&self, expr: &Expr) -> bool {
        let types = || expr.operands().into_iter().map(|operand| self.type_of(operand));
        expr.operands().into_iter().all(|operand| self.expr_fits(operand))
            && match expr {
                Expr::Literal(ty, bits) => bits.len() == ty.components(),
                Expr::Load(place) | Expr::AddressOf(place) => self.place_fits(place),
                Expr::Apply(operation, _) => types().eq(operation.parameters().map(Type::from)),
                Expr::Swizzle(vector, components) => selects(&self.type_of(vector), components),
                Expr::Construct(ty, _) => self.parts_fit(ty, &types().collect::<Vec<_>>()),
                Expr::Union(ty, member, _) => types().eq([self.type_after(ty, &Step::Field(*member))]),
                Expr::Choose(operands) => {
                    self.is_condition(&operands[0])
                        && self.type_of(&operands[1]) == self.type_of(&operands[2])
                }
                Expr::Logic(_, operands) => operands.iter().all(|operand| self.is_condition(operand)),
                Expr::Call(function, _) => {
                    types().eq(self[*function].parameters.iter().map(|&parameter| self[parameter].ty.clone()))
                }
                Expr::Offset(operands) => self.is_integer(&operands[1]),
                Expr::MulAdd(shape, _) => {
                    types().eq(shape.types().into_iter().take(3).map(Type::Cooperative))
                }
                Expr::Id(_)
                | Expr::Recast(..)
                | Expr::VectorLoad(..)
                | Expr::Subgroup(..)
                | Expr::ElementWise(..) => true,
            }
    }

    fn parts_fit(&self, ty: &Type, parts: &[Type]) -> bool {
        let members = match ty {
            Type::Numeric(whole) => {
                let components = parts.iter().map(|part| {
                    part.numeric().filter(|part| part.scalar == whole.scalar).map(|part| part.components())
                });
                return components
                    .sum::<Option<usize>>()
                    .is_some_and(|sum| sum == whole.components() || (sum == 1 && !whole.is_matrix()));
            }
            Type::Cooperative(matrix) => vec![matrix.scalar.into()],
            Type::Record(record) => self[*record].fields.clone(),
            Type::Array(element, length) => vec![Type::clone(element); *length as usize],
            Type::Pointer(..) => return false,
        };
        if self.language.facts().initialiser_lists {
            !parts.is_empty() && members.starts_with(parts)
        } else {
            members == parts
        }
    }

    fn place_fits(&self, place: &Place) -> bool {
        let step = |ty: Type, step: &Step| {
            let fits = match (step, &ty) {
                (Step::Field(field), Type::Record(record)) => (*field as usize) < self[*record].fields.len(),
                (Step::Field(_), _) => false,
                (Step::Index(index), _) => ty.elements().is_some() && self.is_integer(index),
                (Step::Components(components), _) => selects(&ty, components),
            };
            fits.then(|| self.type_after(&ty, step))
        };
        place.path.iter().try_fold(self.type_of_root(&place.root), step).is_some()
    }

    fn is_integer(&self, expr: &Expr) -> bool {
        self.type_of(expr).numeric().is_some_and(|ty| ty.is_scalar() && ty.scalar.is_integer())
    }

    fn is_condition(&self, expr: &Expr) -> bool {
        if self.language.facts().condition == Scalar::Bool {
            self.type_of(expr) == Scalar::Bool.into()
        } else {
            self.is_integer(expr)
        }
    }
}

fn selects(ty: &Type, components: &[u8]) -> bool {
    ty.numeric()
        .is_some_and(|ty| !ty.is_scalar() && !ty.is_matrix() && components.iter().all(|&at| at < ty.width))
}
